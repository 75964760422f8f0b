"""The pretrained image-text model (SigLIP 2), whose vectors for drawings and for texts can be compared.

Importing this loads nothing heavy. A vector depends on its own picture or text alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ideameter.core.errors import InputError
from ideameter.core.manifest import EncoderSpec, ImageEncoderSpec
from ideameter.core.vectors import Vectors
from ideameter.encoders import hub
from ideameter.encoders.int8.weights import read_config, read_weights

if TYPE_CHECKING:
    from ideameter.encoders.int8.siglip import PictureTower

Gray = NDArray[np.uint8]

#: About how many bytes a worker holds once it has encoded a picture.
MEMORY = 500 * 2**20
_SIZE = 224
#: Lines are redrawn to this share of the picture's side.
_LINE_WIDTH = 0.015
#: The shares of the network's layers after which a picture's features take the mean of its patches.
DEPTHS = (0.6, 0.8, 0.95)


class ImageModelUnavailableError(InputError):
    """The image model is neither on this machine nor to be fetched. The message has the cause and the remedy."""


def image_spec(model: str | None = None) -> ImageEncoderSpec:
    """Fetch the default image model, or another SigLIP by its name or folder, and pin it for norms and cards."""
    with _fetching():
        spec = hub.resolve(model or hub.SIGLIP2)
        folder = hub.model_folder(spec)
    if read_config(folder).get("model_type") != "siglip" or not (folder / "model.safetensors").exists():
        raise InputError(f"{spec.model}: the image model must be a SigLIP with one model.safetensors.")
    return ImageEncoderSpec(model=spec.model, revision=spec.revision, size=_SIZE)


class ImageEncoder:
    """Turns drawings and texts into vectors of unit length, on a GPU where there is one.

    Opening it loads no weights, and raises `ImageModelUnavailableError` where they cannot be had.
    """

    def __init__(self, spec: ImageEncoderSpec) -> None:
        self.spec = spec
        with _fetching():
            self._folder: Path = hub.model_folder(EncoderSpec(model=spec.model, revision=spec.revision))
        weights = read_weights(self._folder)
        self.dimensions: int = len(weights["text_model.head.bias"])
        #: Times a picture's cosine with each of some texts, this gives the logits of a choice among them.
        self.logit_scale = float(np.exp(weights["logit_scale"][0]))

    def pictures(self, pictures: Iterable[Gray]) -> Vectors:
        """Return the vectors of grey pictures, dark on light, in the shape (pictures, dimensions).

        Pass crops and files as they are, of any size: each goes through `prepared`. A generator is read a few
        pictures at a time.
        """
        rows = list(self._picture_tower.vectors(prepared(picture, self.spec.size) for picture in pictures))
        return np.array(rows, np.float32).reshape(len(rows), self.dimensions)

    def features(self, pictures: Iterable[Gray]) -> Vectors:
        """Return what a model of ratings learns from, in the shape (pictures, dimensions * (1 + len(DEPTHS))).

        A picture's vector says what it shows, and its patches at the `DEPTHS` say more of how it is drawn. Each
        is the mean with the picture's mirror image, which is just as original.
        """
        squares = (prepared(picture, self.spec.size) for picture in pictures)
        views = (view for square in squares for view in (square, square[:, ::-1]))
        rows = np.array(list(self._picture_tower.vectors(views, DEPTHS)), np.float32)
        return np.asarray(rows.reshape(-1, 2, self.dimensions * (1 + len(DEPTHS))).mean(axis=1))

    def texts(self, texts: Sequence[str]) -> Vectors:
        """Return the vectors of texts such as "a drawing of a bell", in the shape (texts, dimensions).

        The text network is loaded for this call alone, which takes seconds, so pass all texts at once.
        """
        from ideameter.encoders.int8.siglip import TextTower

        rows = list(TextTower(self._folder).vectors_of(texts)) if texts else []
        return np.array(rows, np.float32).reshape(len(rows), self.dimensions)

    @cached_property
    def _picture_tower(self) -> "PictureTower":
        from ideameter.encoders.int8.siglip import PictureTower

        return PictureTower(self._folder, self.spec.size)


@lru_cache(maxsize=1)
def image_encoder(spec: ImageEncoderSpec) -> ImageEncoder:
    """Return the process's one encoder for this spec, so that norms and models share its weights."""
    return ImageEncoder(spec)


def prepared(picture: Gray, size: int = _SIZE) -> Gray:
    """Return a picture as the model sees it: its lines alone, black on white and of one width, filling a square.

    Crops of scans and users' files both pass through this, so a model that is trained on one can rate the other.
    """
    from ideameter.encoders.strokes import lines_of, redrawn

    lines = lines_of(picture) if picture.size else None
    return np.full((size, size), 255, np.uint8) if lines is None else redrawn(lines, size, _LINE_WIDTH)


@contextmanager
def _fetching() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ImageModelUnavailableError(str(error)) from error

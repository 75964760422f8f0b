"""A request to train a model of pictures."""

import logging
from dataclasses import dataclass, replace

import pyarrow as pa

from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.errors import InputError
from ideameter.core.manifest import ImageEncoderSpec
from ideameter.core.storage import StoragePath
from ideameter.core.study import Study
from ideameter.core.text import digest
from ideameter.encoders.images import image_spec
from ideameter.io.cells import listed
from ideameter.models.originality.examples import OriginalityExamples, load_examples
from ideameter.models.pictures.files import read_rated_pictures
from ideameter.ratings.pictures import FILE
from ideameter.ratings.reading.files import RatedIdeas
from ideameter.training.kind import TrainingFiles, TrainingJob

log = logging.getLogger(__name__)

#: The regression compares every picture with every other, which takes about 4 GB for so many.
MOST_PICTURES = 15_000
_FOR_TEXTS = ("preset", "encoder", "learning_rate", "batch_size", "epochs", "accelerate")


@dataclass(frozen=True)
class PictureJob(TrainingJob):
    """One request to train a model of pictures."""

    #: Each `text` is a picture's hash.
    examples: OriginalityExamples
    #: A file with each of those hashes.
    files: dict[str, str]
    image_encoder: ImageEncoderSpec
    dimension: str


def prepare(inputs: TrainingFiles, study: Study) -> PictureJob:
    """Read and split the rated pictures."""
    if inputs.unrated is not None:
        raise InputError("--unrated serves models of written answers. Leave it out for pictures.")
    settings, usual = study.training, Study().training
    if unused := [name for name in _FOR_TEXTS if getattr(settings, name) != getattr(usual, name)]:
        log.info("Pictures have one recipe, so these settings play no part: %s.", listed(unused))
    files: dict[str, str] = {}

    def read(place: StoragePath, study: Study, dimension: str) -> RatedIdeas:
        rated = read_rated_pictures(place, study, dimension)
        pairs = zip(rated.ideas["text"].to_pylist(), rated.ideas[FILE].to_pylist(), strict=True)
        files.update({text: file for text, file in pairs if file and text not in files})
        return rated

    examples = load_examples(inputs.train, inputs.validation, inputs.test, study, read)
    if (count := len(examples.train) + len(examples.validation)) > MOST_PICTURES:
        raise InputError(
            f"{StoragePath.of(inputs.train).name}: {count:,} training pictures are more than the "
            f"{MOST_PICTURES:,} allowed. Train on a sample."
        )
    examples = replace(
        examples,
        data=examples.data.model_copy(update={"languages": [], "longest": 0}),
        splits_made={name: _with_files(table, files) for name, table in examples.splits_made.items()},
    )
    sizes = ", ".join(f"{count:,} {name}" for name, count in examples.data.sizes.items())
    log.info("Pictures: %s (split %s)", sizes, examples.data.split)
    spec, dimension = image_spec(), settings.dimension or ORIGINALITY
    rows = [table.to_pydict() for table in (examples.train, examples.validation, examples.test)]
    job_id = digest(rows, spec.model_dump(), dimension, settings.seed)
    return PictureJob(job_id, examples, files, spec, dimension)


def _with_files(split: pa.Table, files: dict[str, str]) -> pa.Table:
    """Put the pictures' files in place of their hashes."""
    named = pa.array([files[text] for text in split["response"].to_pylist()], pa.string())
    return split.set_column(split.column_names.index("response"), FILE, named)

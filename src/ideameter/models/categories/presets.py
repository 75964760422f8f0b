"""The presets of a category model, and the settings that one of them comes to. Loads no torch."""

import math

from pydantic import BaseModel

from ideameter.core.errors import InputError
from ideameter.core.manifest import EncoderSpec
from ideameter.core.settings.scoring import DEFAULT_ENCODER
from ideameter.core.settings.training import Preset, Training
from ideameter.encoders.hub import resolve
from ideameter.training.self_training import TEXT_THRESHOLD, THRESHOLD_GRID

#: The encoder, the share of its layers that learn, and their learning rate.
_PLANS: dict[Preset, tuple[str, float, float]] = {
    "quick": (DEFAULT_ENCODER, 0, 0),
    "standard": (DEFAULT_ENCODER, 1 / 6, 1e-4),
    "best": ("sentence-transformers/paraphrase-multilingual-mpnet-base-v2", 1 / 3, 5e-5),
    "paper": ("google-bert/bert-base-multilingual-cased", 1, 3e-5),
}
#: Small data sets get more epochs, up to this many, to reach this many steps.
_MOST_EPOCHS, _FEWEST_STEPS = 8, 80


class CategoryRecipe(BaseModel, frozen=True):
    """The settings with which a category model is trained."""

    encoder: EncoderSpec
    #: The share of the layers, from the top, that learn. The embeddings never do.
    trained_share: float
    learning_rate: float
    batch_size: int
    #: None where the number of ideas decides.
    epochs: int | None
    thresholds: list[float]
    seed: int

    def epochs_for(self, ideas: int) -> int:
        """Return the number of epochs for this many training ideas."""
        return self.epochs or min(max(2, math.ceil(_FEWEST_STEPS * self.batch_size / ideas)), _MOST_EPOCHS)


def recipe_for(settings: Training) -> CategoryRecipe:
    """Return the preset's recipe with the study's changes. It fetches the encoder, and pins its revision."""
    encoder, trained_share, learning_rate = _PLANS[settings.preset]
    for name in ("learning_rate", "batch_size", "epochs"):
        if getattr(settings, name) and not trained_share:
            raise InputError(
                f"The preset {settings.preset} fine-tunes nothing, so {name} would have no effect. "
                "Leave it out, or choose another preset."
            )
    return CategoryRecipe(
        encoder=resolve(settings.encoder or encoder),
        trained_share=trained_share,
        learning_rate=settings.learning_rate or learning_rate,
        batch_size=settings.batch_size or 16,
        epochs=settings.epochs,
        thresholds=THRESHOLD_GRID if settings.threshold == "grid" else [settings.threshold or TEXT_THRESHOLD],
        seed=settings.seed,
    )

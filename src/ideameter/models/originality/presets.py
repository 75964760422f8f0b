"""The presets, and the settings that one of them comes to on given data. Loads no torch."""

import math
from operator import not_
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from ideameter.core.errors import InputError
from ideameter.core.manifest import EncoderSpec
from ideameter.core.settings.scoring import DEFAULT_ENCODER
from ideameter.core.settings.training import Preset, Search, Training
from ideameter.encoders.hub import SMALL_ENGLISH, in_int8, is_default, resolve
from ideameter.scoring.builtin.model import BuiltIn

_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
_ENGLISH = "sentence-transformers/all-mpnet-base-v2"
_XLM_R = "FacebookAI/xlm-roberta-base"
_ROBERTA = "FacebookAI/roberta-base"


class _Plan(NamedTuple):
    #: The first also finds filler, in any language.
    frozen: list[str]
    tuned: str | None = None
    learning_rate: float = 8e-5
    trained_share: float = 0.5
    language_model: str | None = None


#: For English, and for any other language or mix.
_PLANS: dict[Preset, tuple[_Plan, _Plan]] = {
    "quick": (_Plan([DEFAULT_ENCODER]),) * 2,
    "standard": (
        _Plan([DEFAULT_ENCODER, _ENGLISH], _ROBERTA),
        _Plan([DEFAULT_ENCODER, _MULTILINGUAL], _MULTILINGUAL),
    ),
    "best": (
        _Plan([DEFAULT_ENCODER], _ROBERTA, language_model="HuggingFaceTB/SmolLM2-1.7B-Instruct"),
        _Plan([DEFAULT_ENCODER, _MULTILINGUAL, _XLM_R], _MULTILINGUAL, 6e-5, 0.9),
    ),
    "paper": (_Plan([], _XLM_R, 4.37e-6, 1),) * 2,
}
_OVERRIDES = ("learning_rate", "batch_size", "epochs", "patience")
#: Small data sets get more epochs, up to this many, to reach this many steps.
_MOST_EPOCHS, _FEWEST_STEPS = 6, 300
#: With fewer training ideas, the validation ideas are too many to spare, and fitting again costs little.
_FEW_IDEAS = 2000

_PAPER_SPACE = Search(
    learning_rate=[5e-7, 5e-6, 5e-5, 5e-4, 5e-3, 5e-2], batch_size=[4, 8, 16, 32], epochs=[10, 150]
)
_SPACE = Search(learning_rate=[1e-5, 4e-5, 1.6e-4], batch_size=[16, 32], epochs=[2, 6])


Style = Literal["lean", "paper", "student"]


class Finetuning(BaseModel, frozen=True):
    """Holds the settings that an encoder is fine-tuned with."""

    encoder: EncoderSpec
    learning_rate: float
    batch_size: int
    epochs: int
    patience: int | None
    #: The share of the layers, from the top, that learn. At 1 the embeddings learn too.
    trained_share: float
    #: "paper" is the prompt and the answer as written, in random batches, with dropout and a plain MSE.
    #: "lean" is a few words of the prompt and the condensed answer, in batches of like length, with a
    #: head for each item and more weight on precise scores.
    #: "student", the stored name of a distilled network's style, is the same without the prompt, and its
    #: network is also the recipe's first frozen encoder.
    style: Style
    seed: int


class OriginalityRecipe(BaseModel, frozen=True):
    """Says which parts an originality model has."""

    #: The encoders behind the kernel regression; none where the model has no such part.
    frozen: list[EncoderSpec]
    finetuning: Finetuning | None
    #: Gives the kernel regression further views, of the items that it was trained on.
    language_model: EncoderSpec | None = Field(None, exclude_if=not_)
    #: Whether the kernel regression learns from the validation ideas too, once they have served their purpose.
    refit: bool = Field(False, exclude_if=not_)
    #: The hash of the built-in weights that the model starts from. They adapt the first frozen encoder.
    builtin: str | None = Field(None, exclude_if=not_)

    @property
    def plain(self) -> list[EncoderSpec]:
        """Return the frozen encoders but the built-in model's."""
        return self.frozen[1:] if self.builtin else self.frozen

    @property
    def encoders(self) -> list[EncoderSpec]:
        """Return every pretrained model that scoring loads."""
        tuned = self.finetuning.encoder if self.finetuning and not self.is_distilled else None
        return [spec for spec in (*self.frozen, tuned, self.language_model) if spec]

    @property
    def is_distilled(self) -> bool:
        """Tell whether the model was distilled from a larger one."""
        return bool(self.finetuning and self.finetuning.style == "student")

    def in_int8(self) -> "OriginalityRecipe":
        """Return the recipe with each encoder in 8 bits, where it has such a form."""
        tuned = self.finetuning
        if tuned:
            tuned = tuned.model_copy(update={"encoder": in_int8(tuned.encoder) or tuned.encoder})
        return self.model_copy(
            update={"frozen": [in_int8(spec) or spec for spec in self.frozen], "finetuning": tuned}
        )


class Acceleration(BaseModel, frozen=True, serialize_by_alias=True):
    """Says which speed-ups to try."""

    int8: bool
    #: A job's id hashes this under its first name.
    distilled: EncoderSpec | None = Field(serialization_alias="student")


def recipe_for(
    settings: Training, languages: list[str], ideas: int, *, short_answers: bool = False
) -> OriginalityRecipe:
    """Return the recipe that a preset comes to. The encoders are fetched, and each is pinned to its revision."""
    for_english, for_others = _PLANS[settings.preset]
    plan = for_english if languages == ["en"] else for_others
    frozen, tuned = plan.frozen, plan.tuned
    if settings.encoder:
        frozen, tuned = [settings.encoder] if frozen else [], settings.encoder if tuned else None
    # A named encoder is all that is fetched.
    language_model = settings.language_model or (None if settings.encoder else plan.language_model)
    if language_model and not frozen:
        raise InputError(
            f"The preset {settings.preset} has no kernel regression, so language_model would have no effect. "
            "Leave it out, or choose another preset."
        )
    given = {name: value for name in _OVERRIDES if (value := getattr(settings, name))}
    if not tuned and given:
        raise InputError(
            f"The preset {settings.preset} fine-tunes nothing, so {next(iter(given))} would have no effect. "
            "Leave it out, or choose another preset."
        )
    finetuning = (
        _finetuning(settings, plan, resolve(tuned), ideas, short_answers).model_copy(update=given)
        if tuned
        else None
    )
    specs, builtin = [resolve(name) for name in frozen], None
    # It helps where ratings are few. With many, its filler tagger costs a little accuracy.
    if specs and is_default(specs[0]) and (not tuned or ideas < _FEW_IDEAS):
        # The built-in model was fitted in int8.
        specs[0], builtin = in_int8(specs[0]) or specs[0], BuiltIn.packaged(default_encoder=True).sha256
    return OriginalityRecipe(
        frozen=specs,
        finetuning=finetuning,
        language_model=resolve(language_model) if language_model else None,
        refit=settings.preset == "best" or (bool(builtin) and ideas < _FEW_IDEAS),
        builtin=builtin,
    )


def acceleration_for(settings: Training, recipe: OriginalityRecipe, languages: list[str]) -> Acceleration:
    """Return the speed-ups to try. Distilling costs a little accuracy, so only `standard` does it unasked."""
    by_default = (
        "distil" if settings.student or (settings.preset == "standard" and not settings.encoder) else "int8"
    )
    # A language model takes nearly all the time, and has no 8-bit form.
    wanted = settings.accelerate or ("none" if recipe.language_model and by_default == "int8" else by_default)
    if settings.student and wanted != "distil":
        raise InputError(f"With accelerate: {wanted}, training.student would have no effect. Leave one out.")
    distilled = None
    if wanted == "distil":
        name = settings.student or (SMALL_ENGLISH if languages == ["en"] else DEFAULT_ENCODER)
        if not (distilled := in_int8(resolve(name))):
            raise InputError(
                f"{name}: distillation needs a BERT, RoBERTa, XLM-R or MPNet with a tokenizer.json. Name one."
            )
    return Acceleration(int8=wanted != "none", distilled=distilled)


def search_space(settings: Training) -> Search:
    """Return the study's search. A setting that it does not list keeps its fixed value or the preset's range."""
    default = _PAPER_SPACE if settings.preset == "paper" else _SPACE
    space = {}
    for name in ("learning_rate", "batch_size", "epochs"):
        fixed = getattr(settings, name)
        space[name] = sorted(
            set(getattr(settings.search, name) or ([fixed] if fixed else getattr(default, name)))
        )
    return settings.search.model_copy(update=space)


def _finetuning(
    settings: Training, plan: _Plan, encoder: EncoderSpec, ideas: int, short_answers: bool
) -> Finetuning:
    is_paper = settings.preset == "paper"
    batch_size = settings.batch_size or (4 if is_paper else 32 if ideas >= 3000 else 16)
    # On answers of a few words the kernel regression does as well as the network, so the default saves time.
    fewest = 1 if short_answers and settings.preset == "standard" else 2
    epochs = min(max(fewest, math.ceil(_FEWEST_STEPS * batch_size / ideas)), _MOST_EPOCHS)
    return Finetuning(
        encoder=encoder,
        learning_rate=plan.learning_rate,
        batch_size=batch_size,
        epochs=11 if is_paper else epochs,
        patience=None if is_paper else 2,
        trained_share=plan.trained_share,
        style="paper" if is_paper else "lean",
        seed=settings.seed,
    )

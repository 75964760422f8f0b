"""What a service is started with, checked before any replica loads."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from ideameter.core.errors import InputError
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.study import Study, StudySource
from ideameter.encoders import images
from ideameter.io.inputs import has_sheet
from ideameter.io.surveys.kept_columns import asked_names
from ideameter.pipeline.drawings import ImageModel
from ideameter.pipeline.models import Models, open_models
from ideameter.pipeline.online import OnlineScorer
from ideameter.predictor.model import Predictor, PredictorCard
from ideameter.scoring.norms.norms import norms_folder
from ideameter.sheets.extra import require_ocr
from ideameter.sheets.ocr.models import find_models, named_folder, with_named_folder
from ideameter.web.guard import hash_key

KEY_VARIABLE = "IDEAMETER_API_KEY"
_SHORTEST_KEY = 16


@dataclass(frozen=True)
class Settings:
    """Holds all that a replica needs to start."""

    study: Study
    norms: StoragePath | None
    #: Those for scoring and reading.
    models: tuple[StoragePath, ...]
    predictor: StoragePath | None
    reads_sheets: bool
    key_hash: str | None
    #: Whether replies may hold text that only one or two students gave.
    quote_rare_answers: bool
    #: The columns that the study keeps, which a response may have.
    kept: tuple[str, ...]

    def open_models(self) -> Models:
        """Open the models for scoring and reading."""
        return open_models(self.models)

    def scorer(self) -> OnlineScorer:
        """Return the scorer, which has not loaded its models yet."""
        return OnlineScorer(
            self.study, self.norms, self.open_models(), quote_rare_answers=self.quote_rare_answers
        )

    def replica_bytes(self) -> int:
        """Return about how much memory a scoring replica needs for its models."""
        scorer = self.scorer()
        sees_drawings = self.reads_sheets and ImageModel.is_needed(scorer.norms.card, scorer.models)
        return scorer.encoder.model_bytes + (images.MEMORY if sees_drawings else 0)


def make_settings(
    norms: PathLike | None,
    models: Sequence[PathLike],
    study: StudySource,
    sheets: bool | None,
    key_hash: str | None,
    quote_rare_answers: bool = False,
) -> Settings:
    """Check what a service is to be started with.

    Where `sheets` is None, they are read if the study, the models or the environment speak of them.
    """
    folders, loaded = [StoragePath.of(model) for model in models], Study.load(study)
    predictors = [folder for folder in folders if PredictorCard.describes(folder)]
    if len(set(predictors)) > 1:
        raise InputError(f"{predictors[1]}: a service takes one predictor. Drop this one or {predictors[0]}.")
    others = tuple(folder for folder in folders if folder not in predictors)
    used = open_models(others)
    if used.categories and not norms:
        raise InputError(
            f"{used.categories.folder}: online, a category model comes with the norms that were made with it. "
            "Score a cohort with this model, and give that run's norms."
        )
    if sheets is None:
        on_paper = any(has_sheet(item) or item.drawing for item in loaded.items.values())
        sheets = bool(used.drawings or used.pictures or named_folder(loaded) or on_paper)
    if sheets:
        require_ocr()
        from ideameter.sheets.registration.cleaning import PageCleaner

        loaded = with_named_folder(loaded)
        find_models(loaded)
        PageCleaner(loaded)
    predictor = predictors[0] if predictors else None
    if predictor:
        Predictor.load(predictor)
    folder = norms_folder(norms) if norms else None
    kept = tuple(asked_names(loaded))
    return Settings(loaded, folder, others, predictor, sheets, key_hash, quote_rare_answers, kept)


def key_hash(needed_for: str | None) -> str | None:
    """Return the hash of the environment's API key. Only the hash goes to Ray, whose dashboard shows arguments."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    remedy = f"Set {KEY_VARIABLE} to a long random text, such as one from `openssl rand -hex 32`."
    if not key and needed_for:
        raise InputError(f"The service needs an API key {needed_for}. {remedy}")
    if key and (len(key) < _SHORTEST_KEY or not key.isascii()):
        raise InputError(f"The API key must have at least {_SHORTEST_KEY} characters, all ASCII. {remedy}")
    return hash_key(key) if key else None

"""`train`, `tune` and `train_sheets`: from labelled data to a model folder."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from ideameter.api.workers import RayWorkers
from ideameter.core.dimensions import dimension_name
from ideameter.core.errors import InputError
from ideameter.core.settings.training import Accelerate, Method, Preset, Target
from ideameter.core.storage import PathLike, StoragePath, as_list
from ideameter.core.study import Study, StudySource
from ideameter.jobs.folder import WORK, FolderKind, JobFolder
from ideameter.models.categories.card import CategoryCard
from ideameter.models.kinds import KINDS, drawings, kind_named, kind_to_train, originality
from ideameter.models.originality.card import OriginalityCard
from ideameter.models.pictures.card import PictureCard
from ideameter.pipeline.idea_pool import read_unrated
from ideameter.sheets.drawings.card import DEFAULT_ENCODER, DEFAULT_STEPS, DrawingCard
from ideameter.sheets.extra import require_extra
from ideameter.training.kind import Card, Inputs, ModelKind, TrainingFiles
from ideameter.training.self_training import IMAGE_THRESHOLD

log = logging.getLogger(__name__)


def train(
    file: PathLike,
    output: PathLike,
    *,
    dimension: str | None = None,
    validation: PathLike | None = None,
    test: PathLike | None = None,
    keep_overlap: bool | None = None,
    unrated: PathLike | Sequence[PathLike] = (),
    accelerate: Accelerate | None = None,
    target: Target | None = None,
    preset: Preset | None = None,
    encoder: str | os.PathLike[str] | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    study: StudySource = None,
    address: str | None = None,
) -> OriginalityCard | PictureCard | CategoryCard:
    """Train a model of originality, of another rated dimension or of categories.

    Repeating an interrupted call continues it. Settings that are left at None come from the study's `training`
    section, or else from the preset.

    Args:
        file: Answers with a column `score` or `category`, or with raters' ratings. A column `file` may name
            pictures in place of answers.
        output: A new folder for the model.
        dimension: The rated dimension to learn, such as usefulness, from the column or the ratings of that name.
            By default it is originality.
        validation: Ideas that guide training. By default they are a part of the file.
        test: Ideas for the final figures. By default they are a fifth of the file, unless a validation file is
            given.
        keep_overlap: Keep texts that are also in the validation or test file, to reproduce a published split.
        unrated: Tables of answers, or runs. They show which ideas are common, and serve distillation.
        accelerate: The speed-ups to try. By default that is `distil` for the preset `standard`, and `int8` for
            others.
        target: What to learn. By default that is pictures where most rows name one, and categories where the file
            has no scores or ratings.
        preset: A set of encoders and settings, by default `standard`.
        encoder: A Hugging Face model or a local folder, in place of the preset's encoders.
        learning_rate: The peak learning rate of fine-tuning.
        batch_size: The ideas in a step, over all workers.
        epochs: The most passes over the training ideas.
        seed: Decides the split and the order of batches. By default it is 0.
        workers: How many fine-tune together. By default there is one for each GPU, or else one.
        study: A YAML study file with the columns, items and thresholds. In Python, also a mapping or a `Study`.
        address: A running Ray cluster, which `RAY_ADDRESS` may name too. By default ideameter starts its own Ray.

    Returns:
        The model's card.

    Files:
        card.html, card.json: The data, settings, figures and limits.
        *.safetensors: What was learned. Pretrained weights are fetched at their recorded revision.
        ideas.parquet, cohort.parquet: For a rating model, the answers that ideas are compared with, without
            ids.
        pseudo_labels.csv, seen.parquet: For a category model, the labels that it gave itself, and hashes of the
            texts that it saw. To accept such a label, copy its row to the training file and clear `origin`.
        split/: The splits that were made here, with students' ids. Scoring does not need them.

    Example:
        >>> card = ideameter.train("ratings.csv", "model", preset="quick")
        >>> card.figures["test"].pearson_r
    """
    settings = with_training(
        Study.load(study),
        dimension=None if dimension is None else dimension_name(dimension),
        target=target,
        accelerate=accelerate,
        keep_overlap=keep_overlap,
        preset=preset,
        encoder=encoder and os.fspath(encoder),
        learning_rate=learning_rate,
        batch_size=batch_size,
        epochs=epochs,
        seed=seed,
    )
    files = TrainingFiles(
        file, validation, test, read_unrated(as_list(unrated), settings) if unrated else None
    )
    card: OriginalityCard | PictureCard | CategoryCard = _train(
        kind_to_train(file, settings), files, output, settings, workers, address
    )
    return card


def tune(
    file: PathLike,
    output: PathLike,
    *,
    dimension: str | None = None,
    validation: PathLike | None = None,
    test: PathLike | None = None,
    keep_overlap: bool | None = None,
    unrated: PathLike | Sequence[PathLike] = (),
    accelerate: Accelerate | None = None,
    preset: Preset | None = None,
    encoder: str | os.PathLike[str] | None = None,
    method: Method | None = None,
    trials: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    study: StudySource = None,
    address: str | None = None,
) -> OriginalityCard:
    """Search a rating model's learning rate, batch size and epochs, and keep the best model.

    Repeating an interrupted call continues it, and may give it another budget.

    Args:
        file: Answers with a column `score`, or with raters' ratings.
        output: A new folder for the best model, `trials.csv` and `tuning.html`.
        dimension: The rated dimension to learn, such as usefulness, from the column or the ratings of that name.
            By default it is originality.
        validation: Ideas that judge the trials. By default they are a part of the file.
        test: Ideas for the final figures. By default they are a fifth of the file, unless a validation file is
            given.
        keep_overlap: Keep texts that are also in the validation or test file, to reproduce a published split.
        unrated: Tables of answers, or runs. They show which ideas are common, and serve distillation.
        accelerate: The speed-ups to try. By default that is `distil` for the preset `standard`, and `int8` for
            others.
        preset: A set of encoders and settings, by default `standard`. `quick` has nothing to search.
        encoder: A Hugging Face model or a local folder, in place of the preset's encoders.
        method: Optuna, which is the default and stops poor trials early, or a grid.
        trials: The most trials. By default Optuna runs 20, and a grid runs whole.
        minutes: The most minutes of searching.
        seed: Decides the split and the order of batches. By default it is 0.
        study: A YAML study file with the columns, items and thresholds. In Python, also a mapping or a `Study`.
        address: A running Ray cluster, which `RAY_ADDRESS` may name too. By default ideameter starts its own Ray.

    Returns:
        The best model's card.

    Example:
        >>> card = ideameter.tune("ratings.csv", "model", trials=20)
        >>> card.recipe.finetuning.learning_rate
    """
    settings = with_training(
        Study.load(study),
        dimension=None if dimension is None else dimension_name(dimension),
        preset=preset,
        accelerate=accelerate,
        keep_overlap=keep_overlap,
        encoder=encoder and os.fspath(encoder),
        method=method,
        trials=trials,
        minutes=minutes,
        seed=seed,
    )
    kind = kind_to_train(file, settings)
    if kind.reads_drawings:
        raise InputError("A model of pictures finds its own settings. Run `ideameter train`.")
    if kind is not originality.KIND:
        raise InputError(
            "`tune` searches the settings of rating models, and this would learn categories. Run `ideameter "
            "train`; with `training: {threshold: grid}` in the study, it searches the pseudo-labels' threshold."
        )
    if settings.training.preset == "quick":
        raise InputError(
            "The preset quick finds its own settings. Run `ideameter train`, or tune another preset."
        )
    # Imported here, so that `train` does not wait for Ray Tune.
    from ideameter.ray_backend.tune import TunedOriginality

    files = TrainingFiles(
        file, validation, test, read_unrated(as_list(unrated), settings) if unrated else None
    )
    return _train(TunedOriginality(settings.training, address), files, output, settings, None, address)


def train_sheets(
    inputs: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    steps: int = DEFAULT_STEPS,
    threshold: float | Literal["grid"] = IMAGE_THRESHOLD,
    encoder: str | os.PathLike[str] = DEFAULT_ENCODER,
    seed: int | None = None,
    model: PathLike | None = None,
    study: StudySource = None,
    address: str | None = None,
) -> DrawingCard:
    """Train a model that finds and names drawings. Repeating an interrupted call continues it.

    Args:
        inputs: Labels in YOLO format or from Label Studio, and their images. Scans among them that have no
            labels are pseudo-labelled.
        output: A new folder for the model.
        steps: The steps of the detector's training, by default 700.
        threshold: The confidence that a pseudo-label needs, by default 0.5. `grid` tries 0.3 to 0.8.
        encoder: A DINOv2 model on Hugging Face or in a local folder.
        seed: Decides the split and the training. By default it is the study's `training.seed`, or 0.
        model: A category model, which serves the report alone.
        study: A YAML study file with the columns, items and thresholds. In Python, also a mapping or a `Study`.
        address: A running Ray cluster, which `RAY_ADDRESS` may name too. By default ideameter starts its own Ray.

    Returns:
        The model's card.

    Files:
        card.html, card.json: The labels, settings and figures, with no student's name, words or drawing.
        detector.onnx, encoder.onnx, classifier.safetensors: The model.
        split.csv: Each page's split, or why it was left out.
        predictions.csv: Each test drawing's given and likeliest label, and whether it is left unnamed.
        pseudo_labels.csv: Each pseudo-label's page, box, round and confidence.
        distributions.csv: The scores behind the card's distributions.

    Example:
        >>> card = ideameter.train_sheets("labels", "drawing-model", study="study.yaml")
        >>> card.finding["test"].recall
    """
    require_extra("paddleocr", "ultralytics")
    from ideameter.models.drawings.request import DrawingInputs

    given = DrawingInputs(as_list(inputs), steps, threshold, os.fspath(encoder), model)
    return _train(drawings.KIND, given, output, with_training(Study.load(study), seed=seed), 1, address)


def with_training(study: Study, **given: object) -> Study:
    """Return the study, with a call's arguments in place of those in its `training` section."""
    content = study.model_dump()
    search = content["training"]["search"]
    for name, value in given.items():
        if value is not None:
            (search if name in ("method", "trials", "minutes") else content["training"])[name] = value
    return Study.load(content)


def _train(
    kind: ModelKind[Inputs, Any, Card],
    inputs: Inputs,
    output: PathLike,
    study: Study,
    workers: int | None,
    address: str | None,
) -> Card:
    """Train a model of any kind into `output`, unless that folder holds this very model already."""
    path = StoragePath.of(output)
    layout = FolderKind(
        "train",
        kind.card_type,
        "model from other data or settings",
        # The unfinished job that this one replaces may be of any kind.
        outputs=("card.html", *{name for other in KINDS for name in kind_named(other).outputs()}),
        replaces_unfinished=True,
        old_marker=r"unfinished/README\.txt",
    )
    # Preparing may download gigabytes.
    JobFolder.require_usable(path, layout)
    job = kind.prepare(inputs, study)
    # Hours of training must not go because a flag was changed or forgotten.
    has_checkpoint = path.is_folder() and any(
        file.name.endswith(".safetensors") for file in (path / WORK).files()
    )
    layout = replace(layout, replaces_unfinished=not has_checkpoint)
    with JobFolder.open(path, job.id, layout, work_id=job.work_id) as folder:
        if folder.finished:
            log.info("%s holds this model already.", path)
            return folder.finished
        # `forget` deletes the tables of the app's models, and stays away only once this folder is claimed.
        if isinstance(inputs, TrainingFiles) and not StoragePath.of(inputs.train).exists():
            raise InputError(
                f"{inputs.train}: this was deleted while it was read, so no model is trained on it."
            )
        # An interrupted fit may have got as far as files that this one does not write.
        for name in layout.outputs:
            (path / name).delete()
        with RayWorkers(workers, address, folder.markers("fit")) as machines:
            card, page = kind.fit(job, folder, machines)
        (path / "card.html").write_bytes(page.encode())
        folder.commit(card)
    return card

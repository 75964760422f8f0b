"""Applying and exporting a run's decisions, and forgetting a student."""

from collections.abc import Sequence

from ideameter.api.engine import executor_for_change
from ideameter.core.manifest import Manifest
from ideameter.core.storage import PathLike, StoragePath, as_list
from ideameter.jobs.executor import Engine
from ideameter.jobs.folder import JobFolder
from ideameter.pipeline.run import Run
from ideameter.review.carry_over import carry_over
from ideameter.review.export import export
from ideameter.review.forget import Forgetting, Forgotten, without_training
from ideameter.review.log import read_log
from ideameter.review.named_student import find_student
from ideameter.review.transaction import current_run, lock_run
from ideameter.review.update import apply_log


def apply_review(
    run: PathLike,
    *,
    continue_from: PathLike | None = None,
    models: PathLike | Sequence[PathLike] = (),
    engine: Engine = "auto",
    address: str | None = None,
) -> Run:
    """Bring a run's scores, workbook and report up to date with its decisions, and return the run.

    Repeating a call continues an interrupted update.

    Args:
        run: The folder of a finished run, on a disk or in an object store.
        continue_from: An earlier run of the same answers, whose decisions and ratings this run takes over.
        models: The run's rating models, which rate corrected ideas. Each is found if it lies beside the run.
        engine: Where to compute, with the same result: `local` is this process, and `auto` takes Ray where that
            is faster or a cluster is named.
        address: A running Ray cluster, which `RAY_ADDRESS` may name too. By default ideameter starts its own Ray.

    Example:
        >>> ideameter.apply_review("run").manifest.review.decisions
        12
    """
    with lock_run(run) as folder:
        if continue_from:
            carry_over(Run.open(continue_from), current_run(folder))
        return update_locked(folder, as_list(models), engine, address)


def export_review(
    run: PathLike,
    output: PathLike,
    *,
    models: PathLike | Sequence[PathLike] = (),
    engine: Engine = "auto",
    address: str | None = None,
) -> dict[str, int]:
    """Apply a run's decisions, write them as training data, and return the number of examples in each part.

    Args:
        run: The folder of a finished run, on a disk or in an object store.
        output: The folder for the training data, outside the run.
        models: As for `apply_review`.
        engine: As for `apply_review`.
        address: As for `apply_review`.

    Files:
        categories.csv: The accepted, moved and rated ideas that have words, with their categories.
        ratings.csv: The rated ideas, with the reviewer's rating as `score`.
        drawing_ratings.csv, pictures/: The same for drawings, each as a picture.
        sheets/: The ink of settled pages with drawings, with boxes and labels in YOLO format.

    Example:
        >>> ideameter.export_review("run", "decided")
        {'categories.csv': 40, 'ratings.csv': 12}
    """
    return export(apply_review(run, models=models, engine=engine, address=address), StoragePath.of(output))


def forget(
    run: PathLike,
    student: str,
    *,
    school: str | None = None,
    wave: str | None = None,
    models: PathLike | Sequence[PathLike] = (),
    engine: Engine = "auto",
    address: str | None = None,
) -> Forgotten:
    """Remove a student's words, images and scores from a run, its review log and its own norms, for good.

    Args:
        run: The folder of a finished run, on a disk or in an object store.
        student: The student's id.
        school: Needed where several schools have the id; "" names the student without one.
        wave: The one wave to remove, in place of all of the person's; "" names the rows without one. Needed where
            ids are given afresh in each wave.
        models: The run's rating models, which rate corrected ideas. Each is found if it lies beside the run.
        engine: Where to compute, with the same result: `local` is this process, and `auto` takes Ray where that
            is faster or a cluster is named.
        address: A running Ray cluster, which `RAY_ADDRESS` may name too. By default ideameter starts its own Ray.

    Raises:
        InputError: The arguments name no student, or several.

    Example:
        >>> ideameter.forget("run", "17", school="North").changed[0]
        "Ideas removed, with their vectors and the student's scores: 9"
    """
    with lock_run(run) as folder, without_training(folder.path):
        opened = current_run(folder)
        found = find_student(opened, str(student), school, wave)
        with executor_for_change(opened.manifest, engine, address) as executor:
            return Forgetting(folder, opened, found, executor).run(as_list(models))


def update_locked(
    folder: JobFolder[Manifest], models: list[PathLike], engine: Engine, address: str | None
) -> Run:
    """Apply the decisions of a run whose lock the caller holds, and return the run."""
    run = current_run(folder)
    log = read_log(run.folder)
    if not log or log[-1].number <= run.manifest.review.applied:
        return run
    with executor_for_change(run.manifest, engine, address) as executor:
        return apply_log(folder, run, log, models, executor)

"""Making again the files that a finished run has lost, for `score`."""

import logging
from collections.abc import Callable
from dataclasses import replace

from ideameter.core.integrity import (
    Damage,
    Part,
    can_be_repaired,
    damage_error,
    find_damage,
)
from ideameter.core.manifest import UNFINISHED, Manifest, is_changing
from ideameter.core.storage import StoragePath
from ideameter.io.cells import listed
from ideameter.jobs.executor import Executor
from ideameter.jobs.folder import JobFolder, file_names
from ideameter.pipeline.drawings import ImageModel
from ideameter.pipeline.folder import REPAIR, SHEETS
from ideameter.pipeline.paper import READ_SOURCE, require_as_read
from ideameter.pipeline.request import Request
from ideameter.pipeline.run import Run
from ideameter.review import log as review_log
from ideameter.review.decisions import Decision
from ideameter.review.transaction import Draft, finish, lock_run
from ideameter.review.update import Update, apply_log, encoded_shards

log = logging.getLogger(__name__)


def can_be_completed(run: Run, request: Request) -> bool:
    """Tell whether the run lacked the image model, which is there now. Forgotten students' input stays unread."""
    manifest = run.manifest
    if not manifest.lacks_image_model or manifest.review.forgotten:
        return False
    return ImageModel.for_request(request).spec is not None


def needs_repair(run: Run) -> bool:
    """Tell whether any file of the run is not as its record says."""
    if is_changing(run.folder) or review_log.needs_mending(run.folder):
        return True
    review_log.applied_decisions(run.folder, run.manifest.review)
    return bool(find_damage(run.folder, run.manifest, Part))


def repair(
    folder: JobFolder[Manifest], request: Request, score_anew: Callable[[Request], Run], executor: Executor
) -> Run:
    """Redo as little as restores the run, which stays as it is until the new files are complete."""
    folder.hold()
    finish(folder.lock)
    run = Run(folder.path, Manifest.load(folder.path))
    decisions = review_log.applied_decisions(run.folder, run.manifest.review)
    review_log.mend(run.folder)
    found = find_damage(run.folder, run.manifest, Part)
    if can_be_completed(run, request):
        found.append(Damage(Part.VECTORS, "the drawings' vectors", "is missing"))
    if not found:
        return run
    if not can_be_repaired(run.manifest, found):
        raise damage_error(run.folder, run.manifest, [damage for damage in found if damage.needs_input])
    if all(damage.name != READ_SOURCE for damage in found):
        require_as_read(run)
    log.warning("Making again what is lost or cut short: %s.", listed([damage.name for damage in found], 5))

    draft, manifest, obsolete = (
        Draft(folder, run, executor, cause=("repair", found)),
        run.manifest,
        list[str](),
    )
    if any(damage.needs_input for damage in found):
        manifest = _from_input(
            replace(request, folder=folder.work / REPAIR), score_anew, decisions, found, draft
        )
        obsolete = [name for name in run.manifest.files if _is_superseded(name, manifest)]
    elif any(damage.part is Part.SCORES for damage in found):
        manifest, obsolete = Update(draft, encoded_shards(run), decisions, _model_folders(request)).write()

    old = run.manifest
    if (manifest.norms, manifest.counts, manifest.image_model) == (old.norms, old.counts, old.image_model):
        # People may have saved their own changes in a workbook that is whole.
        lost_reports = [damage.name for damage in found if damage.part is Part.REPORTS]
        return draft.commit(run.manifest, obsolete, lost_reports)
    log.warning("The run came out differently this time, so its norms, workbook and report are all new.")
    return draft.commit(manifest, obsolete)


def _from_input(
    request: Request,
    score_anew: Callable[[Request], Run],
    decisions: list[Decision],
    found: list[Damage],
    draft: Draft,
) -> Manifest:
    """Score the input in the request's folder, apply the decisions there, and copy the result into the draft."""
    run, scratch = draft.run, request.folder
    # Only an interrupted scoring is continued, and not a finished one or what a kill left of it.
    if (scratch / Manifest.file_name).exists() or not (scratch / UNFINISHED).exists():
        scratch.delete()
    if not any(damage.name.startswith(f"{SHEETS}/") for damage in found):
        # With these in place, no scan is read again.
        for name in run.manifest.files:
            if name.startswith(f"{SHEETS}/"):
                (run.folder / name).copy_to(scratch / name)
    again = score_anew(request)
    corrected = run.folder / READ_SOURCE
    if (
        run.manifest.scans
        and corrected.exists()
        and not (scratch / READ_SOURCE).read_bytes().startswith(corrected.read_bytes())
    ):
        # It is more than cut short, so it may hold a person's corrections.
        require_as_read(run)
    if decisions:
        with lock_run(scratch) as folder:
            again = apply_log(folder, again, decisions, _model_folders(request), draft.executor)
    for name in file_names(scratch):
        if name != Manifest.file_name and not Part.REPORTS.holds(name):
            (scratch / name).copy_to(draft.files / name)
    return again.manifest.model_copy(update={"created": run.manifest.created})


def _is_superseded(name: str, new: Manifest) -> bool:
    return name not in new.files and not Part.REPORTS.holds(name)


def _model_folders(request: Request) -> list[StoragePath]:
    return [model.folder for model in request.models.rating.values()]

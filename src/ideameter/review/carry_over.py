"""Giving a run the decisions and the ratings of an earlier run of the same answers."""

from collections.abc import Iterator, Sequence

from ideameter.core.drawings import DRAWING_GROUP
from ideameter.core.errors import InputError
from ideameter.core.storage import StoragePath
from ideameter.io.cells import listed
from ideameter.io.excel_writer import Sheet, write_workbook
from ideameter.pipeline.run import Run
from ideameter.review.decisions import Decision, ReviewOutcome
from ideameter.review.json_lines import as_log
from ideameter.review.log import COPY, LOG, read_log
from ideameter.review.rating_log import RATINGS_LOG, read_entries
from ideameter.review.stages import unmerged_codebook
from ideameter.scoring.codebook.codebook import ADDED_IN_REVIEW
from ideameter.scoring.codebook.table import HEADER, codebook_rows
from ideameter.scoring.norms.norms import Norms


def write_unmerged_codebook(run: Run, file: StoragePath) -> None:
    """Write the codebooks that people gave a run as a file for `--codebook`, without the review's changes.

    Decisions name the concepts as they were before any merge, so a run that takes them over must start there.
    """
    norms = Norms.load(run.folder / "norms")
    codebooks = (unmerged_codebook(run.folder, key) for key in run.manifest.norms.authored or norms.items)
    rows = (
        row
        for codebook in filter(None, codebooks)
        for row in codebook_rows(codebook, norms.card.scoring.rule(codebook.key[0]).phrases)
    )
    write_workbook(file, [Sheet.of("Codebook", HEADER, rows)])


def carry_over(earlier: Run, run: Run) -> None:
    """Copy both logs into a locked run that has none of its own. Repeating it changes nothing."""
    hashes = [{record.sha256 for record in own.manifest.inputs} for own in (earlier, run)]
    if hashes[0] != hashes[1] or earlier.manifest.review.forgotten or run.manifest.review.forgotten:
        raise InputError(
            f"{earlier.folder}: this run was made from other answers than {run.folder.name}, or a student was "
            "forgotten in one of them, so its decisions do not carry over. Leave out --continue-from."
        )
    decisions, own_decisions = read_log(earlier.folder), read_log(run.folder)
    ratings, own_ratings = read_entries(earlier.folder), read_entries(run.folder)
    if decisions[: len(own_decisions)] != own_decisions or ratings[: len(own_ratings)] != own_ratings:
        raise InputError(
            f"{run.folder}: this run has decisions or ratings of its own, which those of {earlier.folder.name} "
            "would replace. Leave out --continue-from, or score the answers into a new folder."
        )
    if lacking := list(_lacking_concepts(earlier, run, decisions)):
        raise InputError(
            f"{run.folder}: this run lacks concepts that the decisions of {earlier.folder.name} are about "
            f"({listed(lacking, 3)}), so those would be lost. Score with that run's own settings, codebook file "
            "and release, or undo those decisions there."
        )
    if decisions != own_decisions:
        for name in (COPY, LOG):
            (run.folder / name).write_bytes(as_log(decisions))
    if ratings != own_ratings:
        (run.folder / RATINGS_LOG).write_bytes(as_log(ratings))


def _lacking_concepts(earlier: Run, run: Run, decisions: Sequence[Decision]) -> Iterator[str]:
    """Yield the names of the decided concepts that only the earlier run has, but for those that an update makes."""
    for key, changes in ReviewOutcome(decisions).concepts.items():
        before, now = (unmerged_codebook(own.folder, key) for own in (earlier, run))
        for concept in before.concepts.values() if before else ():
            is_needed = concept.id in changes.named and not concept.id.startswith(
                (ADDED_IN_REVIEW, DRAWING_GROUP)
            )
            if is_needed and not (now and concept.id in now.concepts):
                yield concept.name

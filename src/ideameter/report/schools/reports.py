"""A report and a workbook for each school, with its own students only."""

import difflib
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import get_args

import pyarrow as pa
import pyarrow.compute as pc

from ideameter.core.errors import InputError
from ideameter.core.integrity import Part
from ideameter.core.manifest import Manifest
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.study import Study
from ideameter.core.text import digest
from ideameter.jobs.folder import WORK, FolderKind, JobFolder, file_names
from ideameter.jobs.progress import progress
from ideameter.jobs.stats import StageStats
from ideameter.pipeline.run import Output, Run
from ideameter.report.common.ordering import natural
from ideameter.report.run.method import Method
from ideameter.report.run.publish import publish
from ideameter.report.schools.card import SchoolReports
from ideameter.report.schools.page import write_school_page
from ideameter.report.schools.school_view import SchoolView
from ideameter.report.schools.standing import ComparisonGroups
from ideameter.report.schools.wording import LANGUAGES, students_languages

log = logging.getLogger(__name__)

#: Schools are read together, up to this many ideas at a time.
IDEAS_AT_A_TIME = 200_000
_PAGE, _WORKBOOK, _TABLES = "report.html", "scores.xlsx", "tables"
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]", re.IGNORECASE)


def write_school_reports(
    run: Run, output: PathLike, schools: Sequence[str] | None, study: Study, language: str | None
) -> dict[str, StoragePath]:
    """Write the missing or outdated reports of these schools, or of all, and return each school's folder."""
    language = language or study.report.language
    if language and language not in LANGUAGES:
        raise InputError(
            f"There are no reports in the language '{language}'. Give one of: {', '.join(LANGUAGES)}."
        )
    run.require(Part.SCORES, Part.NORMS)
    manifest = _with_report_settings(run.manifest, study)
    sizes = _ideas_by_school(run)
    chosen = _chosen(run, sizes, schools)
    names = folder_names(sizes)
    settings = manifest.settings.model_dump(
        mode="json", include={"name", "data_note", "report"}, exclude={"report": {"language"}}
    )
    other = "set of reports of another run, or with other settings"
    kind = FolderKind("report", SchoolReports, other, outputs=tuple(names.values()), id_field="run_id")
    with JobFolder.open(output, manifest.run_id, kind) as job:
        job.hold()
        if job.finished and job.finished.settings != settings:
            raise InputError(f"{job.path}: it holds a {other}. Give -o a new or empty folder.")
        card = SchoolReports(
            run_id=manifest.run_id,
            settings=settings,
            folders=names,
            review=manifest.review,
            languages=_languages(job, run, names, language),
        )
        _write_missing(job, card, Run(run.folder, manifest), chosen, sizes)
        if job.finished != card:
            job.commit(card)
    log.info("The reports are in %s. Send each school its own folder only.", job.path)
    return {school: job.path / names[school] for school in chosen}


def _languages(
    job: JobFolder[SchoolReports], run: Run, schools: Collection[str], asked: str | None
) -> dict[str, str]:
    """Return each school's language: the one that it has here, else that asked for, else its students' own."""
    if job.finished:
        earlier = {school: job.finished.languages.get(school, "en") for school in schools}
        if asked and set(earlier.values()) != {asked}:
            raise InputError(
                f"{job.path}: it holds reports in another language than '{asked}'. Give -o a new or empty folder."
            )
        return earlier
    language = asked or run.manifest.settings.report.language
    return dict.fromkeys(schools, language) if language else students_languages(run, schools)


def _write_missing(
    job: JobFolder[SchoolReports], card: SchoolReports, run: Run, chosen: list[str], sizes: Counter[str]
) -> None:
    """Write the reports that are chosen and missing, and again those that show an earlier state of the run."""
    names, files = card.folders, set(file_names(job.path))
    numbers = {school: number for number, school in enumerate(names)}
    markers = job.markers(digest(card.model_dump()))
    if job.finished and job.finished.model_copy(update={"languages": card.languages}) == card:
        current = {school for school in names if f"{names[school]}/{_PAGE}" in files}
    else:
        marked, begun = markers.finished(), {name.partition("/")[0] for name in files}
        current = {school for school in names if numbers[school] in marked}
        chosen = [school for school in names if school in chosen or names[school] in begun]
        if job.finished:
            log.warning("The run has changed since these reports were written, so all are written again.")
            _remove_emptied(job.path, job.finished, names.values())
    missing = [school for school in chosen if school not in current]
    if kept := len(chosen) - len(missing):
        log.info("Schools whose reports are there already, and stay as they are: %d.", kept)
    if not missing:
        return
    faults, method, groups = run.page_faults(), Method.of(run), ComparisonGroups(run)
    for school, outputs in progress(_split(run, missing, sizes), "schools", total=len(missing)):
        job.lock.require_held()
        folder = job.path / names[school]
        # A table without rows has no file, so writing alone would leave its old one.
        (folder / _TABLES).delete()
        view = SchoolView.of(outputs, faults.filter(pc.field("school") == school), run, folder)
        standings = groups.standings(outputs["item_scores"], outputs["student_scores"])
        language = card.languages[school]
        publish(
            view,
            partial(write_school_page, school=school, method=method, standings=standings, language=language),
        )
        markers.mark(numbers[school], StageStats(), folder.files())


def folder_names(schools: Iterable[str]) -> dict[str, str]:
    """Return folder names that are safe and distinct on Windows, macOS and Linux. A changed one ends in a hash."""
    plain = {
        school: re.sub(r"[^\w -]+", "_", school)[:50].strip(" -") for school in sorted(schools, key=natural)
    }
    folded = {
        school: unicodedata.normalize("NFKC", name).upper().casefold() for school, name in plain.items()
    }
    uses = Counter([WORK, *(folded[school] for school in plain if plain[school] == school)])
    return {
        school: name
        if name == school and uses[folded[school]] == 1 and not _WINDOWS_DEVICE.fullmatch(name)
        else f"{name or 'school'}~{digest(school)[:12]}"
        for school, name in plain.items()
    }


def _with_report_settings(manifest: Manifest, study: Study) -> Manifest:
    given = study.model_dump(include={"name", "data_note"}, exclude_unset=True)
    # Key by key, so that a study that sets only the language leaves the run's min_group.
    given["report"] = manifest.settings.report.model_copy(update=study.report.model_dump(exclude_unset=True))
    return manifest.model_copy(update={"settings": manifest.settings.model_copy(update=given)})


def _ideas_by_school(run: Run) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for shard in run.shards("ideas", ["school"]):
        sizes.update(shard["school"].drop_null().to_pylist())
    if not sizes:
        raise InputError(
            f"{run.folder}: no student in this run has a school. Add a school column to the input and "
            "score it again, or use the run's own report.html."
        )
    if without := sum(shard["school"].null_count for shard in run.shards("student_scores", ["school"])):
        log.warning("Students who have no school, and so are in no school's report: %d.", without)
    return sizes


def _chosen(run: Run, known: Counter[str], schools: Sequence[str] | None) -> list[str]:
    if schools is None:
        return sorted(known, key=natural)
    chosen = list(dict.fromkeys(unicodedata.normalize("NFC", str(school)).strip() for school in schools))
    for school in chosen:
        if school not in known:
            nearest = ", ".join(sorted(difflib.get_close_matches(school, known, n=8, cutoff=0), key=natural))
            raise InputError(
                f"{run.folder}: this run has no school '{school}'. Give one of its own, such as: {nearest}."
            )
    return chosen


def _remove_emptied(folder: StoragePath, earlier: SchoolReports, names: Collection[str]) -> None:
    """Delete the reports of schools whose last student has been forgotten."""
    for name in set(folder_names(earlier.folders).values()) - set(names):
        for file in (_PAGE, _WORKBOOK, _TABLES):
            (folder / name / file).delete()
        (folder / name).delete_if_empty()


def _split(run: Run, schools: list[str], sizes: Counter[str]) -> Iterator[tuple[str, dict[Output, pa.Table]]]:
    for batch in _batches(schools, sizes):
        wanted = pc.field("school").isin(batch)
        outputs = {
            output: pa.concat_tables(shard.filter(wanted) for shard in run.shards(output))
            for output in get_args(Output)
        }
        for school in batch:
            yield (
                school,
                {output: rows.filter(pc.field("school") == school) for output, rows in outputs.items()},
            )


def _batches(schools: list[str], sizes: Counter[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    ideas = 0
    for school in schools:
        if batch and ideas + sizes[school] > IDEAS_AT_A_TIME:
            yield batch
            batch, ideas = [], 0
        batch.append(school)
        ideas += sizes[school]
    if batch:
        yield batch

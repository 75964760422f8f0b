"""`sheets read`: from scans and photos to a table of ideas."""

import logging
from collections.abc import Sequence

from ideameter.api.engine import open_executor
from ideameter.core.errors import InputError
from ideameter.core.storage import PathLike, StoragePath, as_list
from ideameter.core.study import Study, StudySource
from ideameter.core.text import digest
from ideameter.core.version import __version__
from ideameter.encoders import hub
from ideameter.io.files import PAGE_IMAGES, source_names
from ideameter.io.inputs import find_scans, scan_hash, unread_inputs
from ideameter.jobs.executor import Engine
from ideameter.jobs.folder import JobFolder
from ideameter.jobs.step import Needs
from ideameter.pipeline.models import Models, open_models
from ideameter.sheets.batch.card import ReadingCard
from ideameter.sheets.extra import require_ocr
from ideameter.sheets.ocr.models import find_models, with_named_folder

log = logging.getLogger(__name__)

#: A worker with PaddleOCR, at work on a full page.
_READER_BYTES = 1_500_000_000
#: A page is read on one core.
_SECONDS_PER_PAGE = 0.6
_NAMED_FAULTS = 5


def read_sheets(
    inputs: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    study: StudySource = None,
    models: PathLike | Sequence[PathLike] = (),
    engine: Engine = "auto",
    address: str | None = None,
) -> ReadingCard:
    """Read scanned sheets into a table of ideas.

    A page or file that cannot be read is listed, and the others go on. Repeating an interrupted call continues
    it.

    Args:
        inputs: PNG, JPEG, HEIC, TIFF or PDF files, or folders of them.
        output: A new folder for `ideas.csv`, `pages.csv` and a picture of each page.
        study: A YAML study file with the columns, items and thresholds. In Python, also a mapping or a `Study`.
        models: A drawing model, a category model, or both.
        engine: Where to compute, with the same result: `local` is this process, and `auto` takes Ray where that
            is faster or a cluster is named.
        address: A running Ray cluster, which `RAY_ADDRESS` may name too. Without one, this machine does the work.

    Returns:
        The counts of pages and ideas, and notes on the pages that need a look.

    Files:
        ideas.csv: A row for each idea, piece of unread ink, blank page and lost page, ready for scoring. Its
            columns are those of a run's ideas, `as_read`, which restores ids that a spreadsheet changes, and
            `close_readings`, the texts that doubtful ink allows.
        pages.csv: A row for each page, with its student, item, `reason` and `status`, which is read, blank,
            missing, not given, failed, doubled or unknown.
        pages/: Each page as an upright picture, and pages with drawings also as their ink alone. Pictures that
            end in `-held.jpg` may show names, and are for the review.
        sheets.json: Counts, notes and the models' hashes.

    Example:
        >>> ideameter.read_sheets("scans", "read", study="study.yaml").pages
    """
    require_ocr()
    from ideameter.sheets.batch.absences import mark_absences
    from ideameter.sheets.batch.accounting import account
    from ideameter.sheets.batch.folder import READING, PageStore, require_lists
    from ideameter.sheets.batch.output import write_results
    from ideameter.sheets.batch.work import ReadStep, list_pages
    from ideameter.sheets.printing.roster import absences, expected_pages, kept_values
    from ideameter.sheets.registration.cleaning import PageCleaner

    settings, folder = with_named_folder(Study.load(study)), StoragePath.of(output)
    files = _scans(as_list(inputs), folder, settings)
    given = open_models(as_list(models))
    used = Models(*filter(None, (given.drawings, given.categories)))
    expected = expected_pages(settings.sheets.roster, settings) if settings.sheets.roster else []
    kept = kept_values(settings.sheets.roster, settings) if settings.sheets.roster else {}
    absent = absences(settings.sheets.roster, settings) if settings.sheets.roster else set()
    # A template that does not load is named here, before Ray starts.
    PageCleaner(settings)
    hashes = {model.name: model.sha256() for model in find_models(settings)}
    hashes |= {record.kind: record.sha256 for record in used.records}

    with JobFolder.open(folder, _reading_id(files, settings, hashes), READING) as job:
        if job.finished:
            require_lists(folder)
            log.info("These scans are already read with these settings.")
            return job.finished
        pages, store = list(list_pages(files)), PageStore(folder)
        waiting = len(pages) - len(job.markers("read").finished())
        with open_executor(engine, address, serial_seconds=waiting * _SECONDS_PER_PAGE) as executor:
            log.info("Reading %s of %s pages", f"{waiting:,}", f"{len(pages):,}")
            needs, crashes = Needs(_worker_bytes(used, settings)), executor.crash_log(job.work / "attempts")
            step = ReadStep(files, settings, *used.for_reading, needs, crashes)
            try:
                job.stream("read", [page.as_batch for page in pages], step, store.save, executor)
                if not any(page.image_in(folder) for page in pages):
                    problems = dict.fromkeys(str(store.load(page).problem) for page in pages[:_NAMED_FAULTS])
                    raise InputError(f"No page could be opened. {' '.join(problems)}")
            except InputError:
                job.abandon()
                raise
        entries = account(pages, store.load, expected, settings)
        mark_absences(entries, absent, store.load)
        card = write_results(job, entries, store.load, hashes, kept)
        job.commit(card)
    for advice in card.advice:
        log.warning("Note: %s", advice)
    return card


def _scans(places: list[PathLike], output: StoragePath, study: Study) -> dict[str, StoragePath]:
    for place in map(StoragePath.of, places):
        if not place.exists():
            raise InputError(f"{place}: there is no such file or folder. Check the path.")
    pictures = f"{(output / PAGE_IMAGES).path}/"
    files = [file for file in find_scans(places, study) if not file.path.startswith(pictures)]
    if not files:
        named = ", ".join(map(str, places[:3]))
        raise InputError(
            f"{named}: there are no scans here. Give PNG, JPEG, HEIC, TIFF or PDF files, or their folder."
        )
    for note in unread_inputs(places, files, study):
        log.warning("Note: %s", note)
    return source_names(files)


def _reading_id(files: dict[str, StoragePath], study: Study, models: dict[str, str]) -> str:
    settings = study.model_dump(mode="json", include={"defaults", "items", "sheets", "encoder", "keep"})
    beside = [file.sha256() for file in map(StoragePath.of, study.files()) if file.exists()]
    return digest(
        __version__, {source: scan_hash(file) for source, file in files.items()}, settings, beside, models
    )


def _worker_bytes(used: Models, study: Study) -> int:
    if not used.drawings:
        return _READER_BYTES
    encoder = hub.resolve(study.encoder.model, study.encoder.revision)
    return _READER_BYTES + hub.weight_bytes(encoder) + sum(model.weight_bytes for model in used)

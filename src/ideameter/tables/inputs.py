"""Telling scans from tables, among the places that a user names."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from ideameter.records.errors import raise_if_outage
from ideameter.records.sheets import PAGE_SUFFIXES
from ideameter.records.storage import Location, Place
from ideameter.records.study import Item, Study
from ideameter.tables.cells import listed
from ideameter.tables.files import answer_files
from ideameter.tables.grid import SUFFIXES, has_suffix

_NO_PAGES = (".yaml", ".yml", ".json", ".xml", ".md", ".cache", ".db", ".ini")
_log = logging.getLogger(__name__)


class Inputs(NamedTuple):
    #: Files and folders, for `open_inputs`.
    tables: list[Location]
    #: Images and PDFs.
    scans: list[Location]


def split_inputs(places: Sequence[Place], study: Study) -> Inputs:
    """A place that holds neither counts as a table, whose reader says what is wrong with it."""
    found = Inputs([], [])
    for place in map(Location.of, places):
        files = answer_files(place, study.files()) if place.is_folder() else [place] * place.exists()
        scans = [file for file in files if has_suffix(file, PAGE_SUFFIXES)]
        has_tables = not scans or any(has_suffix(file, SUFFIXES) for file in files)
        if has_tables:
            found.tables.append(place)
        else:
            _name_others(files)
        # A questionnaire's PDF beside its export must not be read as a student's sheet.
        if scans and has_tables and not _describes_sheets(study):
            _log.warning(
                "%s: not read, as they lie among tables: %s. If these are answer sheets, give them a folder of "
                "their own.",
                place.name,
                listed([file.name for file in scans], 5),
            )
        else:
            found.scans.extend(scans)
    return Inputs(found.tables, _each_once(found.scans))


def find_scans(places: Sequence[Place], study: Study) -> list[Location]:
    """All images and PDFs that may be students' pages, whatever lies beside them."""
    files = [
        file
        for place in map(Location.of, places)
        for file in (answer_files(place, study.files()) if place.is_folder() else [place])
    ]
    scans = [file for file in files if has_suffix(file, PAGE_SUFFIXES)]
    if scans:
        _name_others(files)
    return _each_once(scans)


def scan_hash(file: Location) -> str | None:
    """A file that does not open stops no run: it is listed when its turn comes."""
    try:
        return file.sha256()
    except OSError as error:
        raise_if_outage(error)
        return None


def has_sheet(item: Item) -> bool:
    return bool(item.figure or item.template or item.pages or item.lines)


def _describes_sheets(study: Study) -> bool:
    return study.sheets != Study().sheets or any(map(has_sheet, study.items.values()))


def _name_others(files: list[Location]) -> None:
    """A page that was saved as GIF or in Word must not go missing in silence."""
    if others := [
        file.name for file in files if not has_suffix(file, (*PAGE_SUFFIXES, *SUFFIXES, *_NO_PAGES))
    ]:
        _log.warning(
            "Not read, as they are not PNG, JPEG, TIFF or PDF (%s): %s. If they hold answers, save them as one of "
            "these.",
            f"{len(others):,}",
            listed(others, 5),
        )


def _each_once(files: list[Location]) -> list[Location]:
    return list({file.path: file for file in files}.values())

"""This module tells scans from tables, among the places that a user names."""

from collections.abc import Sequence
from typing import NamedTuple

from ideameter.core.errors import InputError, raise_if_outage
from ideameter.core.integrity import require_whole_input
from ideameter.core.settings.items import Item
from ideameter.core.settings.sheets import PAGE_SUFFIXES
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.study import Study
from ideameter.io.files import answer_files, as_inputs, each_once, folder_notes, tables_among
from ideameter.io.folders import STUDY_SUFFIXES, data_files, unread_reason
from ideameter.io.formats.registry import PARQUET, has_suffix


class Inputs(NamedTuple):
    """Holds the tables and the scans among a command's inputs."""

    #: Files, and folders of Parquet files, for `open_inputs`.
    tables: list[StoragePath]
    #: Images and PDFs.
    scans: list[StoragePath]


def split_inputs(places: Sequence[PathLike], study: Study) -> Inputs:
    """Tell tables from scans. A place that holds neither counts as a table, whose reader says what is wrong."""
    found = Inputs([], [])
    for place in map(StoragePath.of, places):
        if not place.is_folder():
            is_scan = has_suffix(place, PAGE_SUFFIXES) and place.exists()
            (found.scans if is_scan else found.tables).append(place)
            continue
        require_whole_input(place)
        files = answer_files(place, study.files())
        tables = tables_among(files, study)
        scans = [file for file in files if has_suffix(file, PAGE_SUFFIXES)]
        found.tables.extend(as_inputs(place, tables) if tables or scans else [place])
        # A questionnaire's PDF beside its export must not be read as a student's sheet.
        if not tables or _describes_sheets(study):
            found.scans.extend(scans)
    return Inputs(found.tables, each_once(found.scans))


def find_scans(places: Sequence[PathLike], study: Study) -> list[StoragePath]:
    """Return all images and PDFs that may be students' pages, whatever lies beside them."""
    files = [
        file
        for place in map(StoragePath.of, places)
        for file in (answer_files(place, study.files()) if place.is_folder() else [place])
    ]
    return each_once([file for file in files if has_suffix(file, PAGE_SUFFIXES)])


def unread_inputs(places: Sequence[PathLike], read: Sequence[StoragePath], study: Study) -> list[str]:
    """Return notes that name every file in the given folders that is not among the tables and scans `read`."""
    notes, paths = [], {location.path for location in read}
    for place in each_once(map(StoragePath.of, places)):
        if place.is_folder():
            used = [
                file
                for file in data_files(place)
                if (place.path in paths and has_suffix(file, PARQUET.suffixes)) or _is_study(file, study)
            ]
            notes += folder_notes(place, [*read, *used], study.files())
        elif place.path not in paths:
            notes.append(f"{place.name}: not read. {unread_reason(place)}.")
    return notes


def scan_hash(file: StoragePath) -> str | None:
    """Hash a scan. One that does not open stops no run: it is listed when its turn comes."""
    try:
        return file.sha256()
    except OSError as error:
        raise_if_outage(error)
        return None


def has_sheet(item: Item) -> bool:
    """Tell whether the study describes a paper sheet for an item."""
    return bool(item.figure or item.template or item.pages or item.lines)


def _describes_sheets(study: Study) -> bool:
    return study.sheets != Study().sheets or any(map(has_sheet, study.items.values()))


def _is_study(file: StoragePath, study: Study) -> bool:
    try:
        return has_suffix(file, STUDY_SUFFIXES) and Study.load(file).model_dump() == study.model_dump()
    except InputError:
        return False

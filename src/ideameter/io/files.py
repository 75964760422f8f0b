"""This module finds the files to read in the places that a user names."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from ideameter.core.errors import InputError
from ideameter.core.integrity import require_whole_input
from ideameter.core.manifest import UNFINISHED, Manifest
from ideameter.core.settings.sheets import PAGE_SUFFIXES
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.study import Study
from ideameter.io.folders import STUDY_SUFFIXES, data_files, unread_notes
from ideameter.io.formats.registry import FORMATS, PARQUET, SUFFIXES, has_suffix
from ideameter.io.grid import open_grid
from ideameter.io.surveys.headers import Names

#: In the folder that `sheets read` writes.
READING_CARD: str = "sheets.json"
READ_IDEAS, PAGE_LIST, PAGE_IMAGES = "ideas.csv", "pages.csv", "pages"
_AUGMENTED_CARD = "augmented.json"
#: The ending of the pictures that may show names.
HELD_PICTURE = "-held.jpg"
_log = logging.getLogger(__name__)


def ink_of(image: str) -> str:
    """Return the picture of a page without its print. Only pages with drawings have one."""
    return f"{image.removesuffix('.jpg')}-ink.jpg"


def held_of(image: str) -> str:
    """Return the picture of what may be names on a page. Only the review shows it."""
    return f"{image.removesuffix('.jpg')}{HELD_PICTURE}"


def list_inputs(places: Sequence[PathLike], study_files: Collection[str] = ()) -> dict[str, StoragePath]:
    """Return each input under a name of its own. The Parquet files of a folder are one input, the folder."""
    if not places:
        raise InputError(f"There is no input. Give at least one file: {FORMATS}.")
    inputs = _without_repeats(
        [file for place in places for file in _expand(StoragePath.of(place), study_files)]
    )
    return source_names(inputs)


def source_names(inputs: Sequence[StoragePath]) -> dict[str, StoragePath]:
    """Give each input the shortest name that tells it from the others."""
    by_name = defaultdict(list)
    for location in inputs:
        by_name[location.name].append(location)
    return {_shortest_name(location, by_name[location.name]): location for location in inputs}


def answer_files(folder: StoragePath, study_files: Collection[str] = ()) -> list[StoragePath]:
    """Return a folder's files, less the study's roster and templates, and what `sheets read` keeps beside ideas."""
    files = data_files(folder)
    for file in files:
        if file.name == UNFINISHED:
            raise InputError(
                f"{file.parent}: a command has not finished writing this folder. Repeat that command, give "
                f"other files, or delete {UNFINISHED}."
            )
        if file.name == Manifest.file_name:
            raise InputError(
                f"{file.parent}: this folder is a run, which holds scores as well as answers. "
                f"Give the files with the answers, or {file.parent / 'ideas'}."
            )
        if file.name == _AUGMENTED_CARD:
            raise InputError(
                f"{file.parent}: this folder holds augmented copies, which are for training and are no "
                "students' answers. Give the originals."
            )
    readings = [file.parent for file in files if file.name == READING_CARD]
    beside = {(reading / name).path for reading in readings for name in (READING_CARD, PAGE_LIST)}
    images = tuple(f"{(reading / PAGE_IMAGES).path}/" for reading in readings)
    return [
        file
        for file in files
        if not (file.path in study_files or file.path in beside or file.path.startswith(images))
    ]


def tables_among(files: list[StoragePath], study: Study) -> list[StoragePath]:
    """Return the tables among a folder's files.

    Beside tables or scans, a JSON file holds settings or labels, and a .txt file without a header is a read-me.
    """
    tables = [file for file in files if has_suffix(file, SUFFIXES) and not _is_prose(file, study)]
    if tables or any(has_suffix(file, PAGE_SUFFIXES) for file in files):
        return tables
    return [file for file in files if has_suffix(file, (".json",))]


def _is_prose(file: StoragePath, study: Study) -> bool:
    if not has_suffix(file, (".txt",)):
        return False
    try:
        header = open_grid(file, study, quiet=True).header
    except InputError:
        # It may be a table with a fault, which its reader will name.
        return file.size() == 0
    return len(header) < 2 or not Names(study).count(header)


def as_inputs(folder: StoragePath, tables: list[StoragePath]) -> list[StoragePath]:
    """Return a folder's tables, with the folder itself in place of its Parquet files."""
    singles = [file for file in tables if not has_suffix(file, PARQUET.suffixes)]
    return singles if singles == tables else [folder, *singles]


def folder_notes(
    folder: StoragePath, read: Iterable[StoragePath], study_files: Collection[str] = ()
) -> list[str]:
    """Name what a folder holds besides the files that are `read`, and those that a study or a reading uses."""
    unread = {file.path for file in answer_files(folder, study_files)} - {file.path for file in read}
    return unread_notes(folder, unread)


def _expand(place: StoragePath, study_files: Collection[str]) -> list[StoragePath]:
    require_whole_input(place)
    if not place.exists():
        raise InputError(f"{place}: there is no such file or folder. Check the path.")
    if not place.is_folder():
        return [place]
    files = answer_files(place, study_files)
    tables = tables_among(files, Study())
    # A table of ratings may name pictures, and the caller knows whether it reads those.
    others = [file for file in files if has_suffix(file, (*PAGE_SUFFIXES, *STUDY_SUFFIXES))]
    notes = folder_notes(place, [*tables, *others], study_files)
    if not tables:
        raise InputError(" ".join([f"{place}: this folder holds no table. Give files as {FORMATS}.", *notes]))
    for note in notes:
        _log.warning("%s", note)
    return as_inputs(place, tables)


def each_once(files: Iterable[StoragePath]) -> list[StoragePath]:
    """Return the files in order, with only the first mention of each."""
    return list({file.path: file for file in files}.values())


def _without_repeats(inputs: list[StoragePath]) -> list[StoragePath]:
    """Leave out copies of a file. Only files of one size are hashed."""
    by_size = defaultdict(list)
    for location in inputs:
        by_size[location.path if location.is_folder() else location.size()].append(location)
    first: dict[object, StoragePath] = {}
    for size, same in by_size.items():
        for location in same:
            key = (size, location.sha256() if len(same) > 1 else "")
            if key in first:
                _log.warning("%s is the same as %s, and is read once.", location, first[key])
            first.setdefault(key, location)
    kept = {location.path for location in first.values()}
    return each_once(location for location in inputs if location.path in kept)


def _shortest_name(location: StoragePath, namesakes: list[StoragePath]) -> str:
    """Return the file's name, with as many of its folders as tell it from the others."""
    parts = location.path.strip("/").split("/")
    others = [other.path for other in namesakes if other.path != location.path]
    names = ("/".join(parts[-length:]) for length in range(1, len(parts) + 1))
    return next((name for name in names if not any(o.endswith(f"/{name}") for o in others)), "/".join(parts))

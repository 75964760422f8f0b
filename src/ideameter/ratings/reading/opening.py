"""This module opens a file of ideas, and chooses among a workbook's sheets."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace

from ideameter.core.errors import InputError
from ideameter.core.settings.reading import Columns, Reading
from ideameter.core.storage import StoragePath
from ideameter.core.study import Study
from ideameter.io.cells import listed
from ideameter.io.grid import Grid, open_grids
from ideameter.ratings.sheet_columns import in_english

#: Columns by which sheets, scores, picks and splits that ideameter wrote are known.
_WRITTEN_HERE = (
    {"idea_code", "rater"},
    {"score", "se", "n_ratings"},
    {"text", "modality", "times_given"},
    {"file", "modality", "times_given"},
    {"response", "split", "source_row"},
    {"file", "split", "source_row"},
)
_log = logging.getLogger(__name__)


def open_tables(location: StoragePath, study: Study, source: str) -> tuple[list[Grid], Study]:
    """Return a file's tables, and the study that applies to them.

    How the study reads the survey says nothing of the files that ideameter wrote.
    """
    sheet = study.reading.sheet
    reading = study.reading.model_copy(update={"sheet": None})
    grids = open_grids(location, study.model_copy(update={"reading": reading}), source)
    grids = [replace(grid, header=in_english(grid.header)) for grid in grids]
    for note in (note for grid in grids for note in grid.notes):
        _log.warning("%s", note)
    if ours := [grid for grid in grids if _is_written_here(grid.header)]:
        return ours, study.model_copy(update={"columns": Columns(), "reading": Reading()})
    if sheet is None or grids[0].table.sheet is None:
        return grids, study
    if named := [
        grid for grid in grids if str(grid.table.sheet).strip().casefold() == sheet.strip().casefold()
    ]:
        return named, study
    raise InputError(
        f"{source}: the sheet {sheet}, which the study names (reading.sheet), is missing, empty or hidden. "
        f"Unhide it, or use one of: {_sheet_names(grids)}."
    )


def choose_sheets(
    grids: list[Grid], study: Study, fit: Callable[[Grid], int], notes: list[str]
) -> list[tuple[Grid, Study]]:
    """Return the sheets with the best `fit`, or the first where all have 0. `notes` names the others.

    Several are read only where the study says what a sheet is. Its name may then be its rows' default.
    """
    fits, role = list(map(fit, grids)) if len(grids) > 1 else [0], study.reading.each_sheet
    chosen = [grid for grid, rank in zip(grids, fits, strict=True) if 0 < rank == max(fits)] or grids[:1]
    source = grids[0].source
    if len(chosen) > 1 and not role:
        raise InputError(
            f"{source}: several sheets could be the one to read ({_sheet_names(chosen)}). Name one in the study "
            "file (reading.sheet), or have all read with reading.each_sheet: item, wave, school or part. "
            "With part, a sheet that has a column rating is one rater's."
        )
    if others := [grid for grid in grids if all(grid is not taken for taken in chosen)]:
        notes.append(
            f"{source}: Only {_sheet_names(chosen)} of its sheets {'is' if len(chosen) == 1 else 'are'} read, and "
            f"not {_sheet_names(others)}. The study's reading.sheet names another."
        )
    if not role or chosen[0].table.sheet is None:
        return [(chosen[0], study)]
    sheets = []
    for grid in chosen:
        defaults = study.defaults.model_copy(update={} if role == "part" else {role: grid.table.sheet})
        named = replace(grid, source=f"{source}, sheet {grid.table.sheet}")
        sheets.append((named, study.model_copy(update={"defaults": defaults})))
    return sheets


def _sheet_names(grids: list[Grid]) -> str:
    return listed([str(grid.table.sheet) for grid in grids])


def _is_written_here(header: Iterable[str]) -> bool:
    """Tell whether these are the columns of a file that ideameter wrote."""
    names = set(header)
    return any(map(names.issuperset, _WRITTEN_HERE)) or any(name.endswith("_n_ratings") for name in names)

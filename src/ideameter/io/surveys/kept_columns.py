"""This module finds the columns that are kept beside the scores, such as condition and class, and reads them."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping

from ideameter.core import schemas
from ideameter.core.errors import InputError
from ideameter.core.kept import pack_kept
from ideameter.core.study import Study
from ideameter.io.cells import BrokenCell, shown
from ideameter.io.grid import Grid, tidy
from ideameter.io.missing import EXCEL_ERRORS, is_missing
from ideameter.io.surveys.columns import require_single
from ideameter.io.surveys.exports import code_and_text, name_key
from ideameter.io.surveys.kept_names import KEPT_NAMES, usual_name
from ideameter.io.surveys.wave_names import WaveName

#: By output name and then by wave, the column with its values. The wave None stands for all.
KeptColumns = dict[str, dict[str | None, int]]

#: The outputs have these anyway.
_LABELS = frozenset(("student_id", "school", "wave", "form", "language", "grade", "gender"))
_MISSING_CODE = re.compile(r"-(9{2,}|88|77|66)")
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ]+")
#: pandas writes 12 as 12.0 in a column with gaps.
_WHOLE_NUMBER = re.compile(r"^(-?\d+)\.0+$")
_MOST_REMEMBERED = 10_000


def asked_names(study: Study) -> list[str]:
    """Return the output names of the columns that the study asks to keep, and refuse one that an output has."""
    outputs = [schemas.output_schema(output) for output in ("ideas", "item_scores", "student_scores")]
    in_use = {"as_read", *(name for schema in (*outputs, schemas.RESPONSES) for name in schema.names)}
    names: dict[str, str] = {}
    for name in map(tidy, study.keep):
        lower = name.casefold()
        if not name:
            raise InputError("--keep, or keep in the study, has an empty name. Give a column's heading.")
        if lower not in _LABELS and (lower in in_use or lower.startswith("rated_")):
            raise InputError(
                f"The column {shown(name)} cannot be kept, as ideameter uses that name for a column of its own. "
                f"Rename it in the file, for example to {shown(f'my_{name}')}, and keep it by that name."
            )
        if lower not in _LABELS:
            names.setdefault(lower, lower if lower in KEPT_NAMES else name)
    return list(names.values())


def find_kept(
    grid: Grid, study: Study, free: Collection[int], waves: Mapping[int, WaveName] | None = None
) -> KeptColumns:
    """Return the columns that the study asks for, and those among `free` that have a usual name.

    `waves` has the columns such as `pre_age`, in a file with columns for each wave.
    """
    waves = waves or {}
    kept: KeptColumns = {}
    for name in asked_names(study):
        if columns := _named(grid, name, waves):
            kept[name] = columns
    asked = {column for columns in kept.values() for column in columns.values()}
    found = {
        column: (heading, usual)
        for column in sorted(set(free) - asked)
        for heading in ([waves[column].rest] if column in waves else _headings(grid, column))
        if (usual := usual_name(heading))
    }
    names = {name.casefold() for name in kept}
    # Beside `condition`, a `treatment` keeps its own name.
    for column, (heading, usual) in sorted(found.items(), key=lambda one: name_key(one[1][0]) != one[1][1]):
        wave = waves[column].wave if column in waves else None
        for name in (usual, heading if wave else grid.header[column]):
            is_free = name.casefold() not in names and (name == usual or name.casefold() != usual)
            if is_free and wave not in kept.get(name, ()):
                kept.setdefault(name, {})[wave] = column
                break
    return dict(sorted(kept.items(), key=lambda one: min(one[1].values())))


def _named(grid: Grid, name: str, waves: Mapping[int, WaveName]) -> dict[str | None, int]:
    """Return the column of a name, or its column in each wave. The closest spelling wins."""
    for spelt in (str, str.casefold, name_key):
        wanted = spelt(name)
        found = [i for i in range(len(grid.header)) if wanted and wanted in map(spelt, _headings(grid, i))]
        require_single(grid, found)
        in_waves: dict[str | None, int] = {
            one.wave: i for i, one in waves.items() if spelt(one.rest) == wanted
        }
        if found or in_waves:
            return in_waves | ({None: found[0]} if found else {})
    return {}


def _headings(grid: Grid, column: int) -> Iterator[str]:
    """Yield what a column is called: by its question, its code in a survey tool, and last by its heading."""
    heading = grid.header[column]
    yield from filter(None, (grid.labels[column], *code_and_text(heading)[::-1], heading))


class KeptCells:
    """Reads the kept values of rows. Cells in `missing` are empty."""

    def __init__(self, grid: Grid, kept: KeptColumns, missing: Collection[str]) -> None:
        self._kept, self._missing, self._labels = kept, {*missing, *EXCEL_ERRORS}, grid.table.value_labels
        self.columns = tuple(column for columns in kept.values() for column in columns.values())
        self._known: dict[tuple[str | None, ...], str | None] = {}

    def read(self, cells: list[str], wave: str | None = None) -> str | None:
        """Return a row's `kept` cell. A wave's own column goes before one for all waves."""
        key = (wave, *[cells[column] for column in self.columns])
        if key not in self._known:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            self._known[key] = pack_kept(
                {
                    name: self._value(cells, columns.get(wave)) or self._value(cells, columns.get(None))
                    for name, columns in self._kept.items()
                }
            )
        return self._known[key]

    def _value(self, cells: list[str], column: int | None) -> str | None:
        if column is None or isinstance(cells[column], BrokenCell):
            return None
        value = _FULL_WIDTH.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), tidy(cells[column]))
        value = _WHOLE_NUMBER.sub(r"\1", value)
        if value in self._missing or is_missing(value) or _MISSING_CODE.fullmatch(value):
            return None
        return tidy(self._labels.get(column, {}).get(value, value))

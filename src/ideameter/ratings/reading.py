"""Files of scores or ratings: wide, long, bare matrices, and rating sheets as raters return them."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from ideameter.ratings.key import CODE_PREFIX, SHEETS_FOLDER, is_plan, plan_above, read_key
from ideameter.ratings.layout import Layout, find_layout
from ideameter.ratings.scale import Scale, settle_scale
from ideameter.ratings.sparse import Indices, Ratings
from ideameter.records.errors import InputError
from ideameter.records.storage import Location, Place
from ideameter.records.students import Row
from ideameter.records.study import Study, StudySource
from ideameter.records.text import normalise
from ideameter.tables.columns import clean_label
from ideameter.tables.grid import Grid, read_grid
from ideameter.tables.numbers import parse_number

log = logging.getLogger(__name__)

_LABELS = ("student_id", "school", "wave", "item", "prompt", "text", "form", "language", "grade", "gender")
IDEAS = pa.schema(
    [
        *[(name, pa.string()) for name in _LABELS],
        ("score", pa.float64()),
        ("se", pa.float64()),
        ("source", pa.string()),
        ("source_row", pa.int64()),
    ]
)
_IDENTITY = ("school", "wave", "student_id", "item")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".sav", ".parquet")
#: A rater with a larger share of cells off the scale has not made typos, but used another scale or a code.
_TYPO_SHARE = 0.02
_CELLS_NAMED = 20

OffScale = Literal["auto", "skip", "stop"]


class Cell(NamedTuple):
    source: str
    cell: str
    rater: str
    content: str

    def __str__(self) -> str:
        return f"{self.source} cell {self.cell} ({self.content[:30]!r} by {self.rater})"


@dataclass(frozen=True)
class RatedIdeas:
    #: A row an idea in input order, rated or not, in the columns of `IDEAS`.
    ideas: pa.Table
    #: None where the files hold only scores. The ratings of a lone rater are taken as the scores.
    ratings: Ratings | None
    scale: Scale | None = None
    #: Cells that were treated as missing.
    off_scale: list[Cell] = field(default_factory=list)
    #: What else a user should know about the reading.
    notes: list[str] = field(default_factory=list)
    #: Where a plan had identical texts rated once: a row for each student's copy, and its row in `ideas`.
    copies: tuple[pa.Table, Indices] | None = None


def read_rated(
    places: Sequence[Place],
    study: StudySource = None,
    *,
    scale: Scale | None = None,
    off_scale: OffScale = "auto",
    rater_columns: Sequence[str] = (),
    plans: Sequence[Place] = (),
) -> RatedIdeas:
    """Read files, or folders of them. `plans` hold the keys of sheets that have left their plan's folder.

    Cells off the scale are named in any case. `auto` treats them as missing while they are rare enough to be
    typos, `skip` always does, and `stop` never.
    """
    settings = Study.load(study)
    locations = [Location.of(place) for place in places]
    collector = _Collector(settings)
    for name, file in _distinct_files(locations, collector.notes).items():
        grid = read_grid(file, settings.reading)
        collector.add(name, grid, find_layout(grid, settings, rater_columns))
    if not collector.ideas:
        raise InputError(f"{_listed(locations)}: there are no rows below the header. Check the file.")
    folders = [*map(Location.of, plans), *filter(None, map(plan_above, locations))]
    keys = [read_key(folder) for folder in {folder.path: folder for folder in folders}.values()]
    rated = collector.finish(scale, off_scale, keys)
    for note in rated.notes:
        log.warning("%s", note)
    return rated


def _listed(locations: Sequence[Location]) -> str:
    return ", ".join(location.name for location in locations[:5])


def _distinct_files(locations: list[Location], notes: list[str]) -> dict[str, Location]:
    """Each file under a name of its own; a folder stands for the tables in it."""
    files: dict[str, Location] = {}
    seen: dict[str, str] = {}
    for location in locations:
        if not location.exists():
            raise InputError(f"{location}: there is no such file. Check the path.")
        for file in _tables_in(location) if location.is_folder() else [location]:
            name, parent = file.name, file.parent
            while name in files and files[name] != file:
                name, parent = f"{parent.name}/{name}", parent.parent
            content = file.sha256()
            if content in seen:
                notes.append(f"{name} is a copy of {seen[content]}, and counts once.")
            else:
                seen[content], files[name] = name, file
    return files


def _tables_in(folder: Location) -> list[Location]:
    folder = folder / SHEETS_FOLDER if is_plan(folder) else folder
    tables = [
        file
        for file in folder.files()
        # Excel and macOS leave such files beside the real ones.
        if file.name.lower().endswith(_TABLE_SUFFIXES) and not file.name.startswith(("~$", "."))
    ]
    if not tables:
        raise InputError(
            f"{folder}: this folder holds no Excel or CSV file. Give the files with the ratings."
        )
    return tables


class _Entry(NamedTuple):
    """One filled cell. `value` is NaN where it holds no number."""

    idea: int
    rater: str
    value: float
    content: str
    source: str
    row: int
    column: int


class _Collector:
    """Joins the rows of all files into ideas."""

    def __init__(self, study: Study) -> None:
        self.ideas: list[Row] = []
        self.notes: list[str] = []
        self._study = study
        self._grids: dict[str, Grid] = {}
        self._entries: list[_Entry] = []
        self._numbers: dict[Any, int] = {}
        self._occurrences: Counter[Any] = Counter()
        self._scales: dict[Scale, str] = {}
        #: The rows of rating sheets: code, text, source and row.
        self._coded: list[tuple[str, str, str, int]] = []
        self._codes: dict[str, int] = {}
        self._values: dict[str, float | None] = dict.fromkeys(study.reading.missing)

    def add(self, source: str, grid: Grid, layout: Layout) -> None:
        self._grids[source] = grid
        if layout.scale:
            self._scales.setdefault(layout.scale, source)
        asked: Counter[str] = Counter()
        filled = len(self._entries)
        for row, cells in grid.rows():
            rater = "" if layout.rater is None else clean_label("rater", cells[layout.rater])
            raters = {column: name or rater for column, name in layout.ratings.items()}
            idea = self._number(self._described(source, row, cells, layout), cells, layout, raters)
            asked[rater] += 1
            for column, name in raters.items():
                value = self._value(cells[column])
                if value is None:
                    continue
                if not name:
                    raise InputError(
                        f"{source}, row {row}: the rating has no rater. Fill in the rater's name."
                    )
                self._entries.append(_Entry(idea, name, value, cells[column], source, row, column))
        filled = len(self._entries) - filled
        if layout.scale and filled < asked.total():
            self.notes.append(
                f"{source}: {asked.total() - filled:,} of {asked.total():,} ideas are not rated."
            )

    def _value(self, cell: str) -> float | None:
        content = cell.strip()
        if content not in self._values:
            try:
                self._values[content] = parse_number(content)
            except ValueError:
                self._values[content] = np.nan
        return self._values[content]

    def _described(self, source: str, row: int, cells: list[str], layout: Layout) -> Row:
        idea: Row = {**dict.fromkeys(IDEAS.names), **dict(self._study.defaults)}
        idea.update(source=source, source_row=row)
        for name, column in layout.described.items():
            if name in ("score", "se"):
                idea[name] = self._value(cells[column])
                if idea[name] is not None and np.isnan(idea[name]):
                    raise InputError(
                        f"{source}, cell {self._grids[source].cell_name(row, column)}: the {name} "
                        f"{cells[column][:30]!r} is not a number. Correct it or empty the cell."
                    )
            elif name == "text":
                idea[name] = (
                    "" if cells[column].strip() in self._study.reading.missing else cells[column].strip()
                )
            elif name in _LABELS:
                idea[name] = clean_label(name, cells[column]) or idea[name]
        idea["item"] = idea["item"] or idea["prompt"]
        if item := self._study.items.get(idea["item"]):
            idea["prompt"] = item.prompt_in(idea["language"]) or idea["prompt"]
        return idea

    def _number(self, idea: Row, cells: list[str], layout: Layout, raters: dict[int, str]) -> int:
        """The idea's place in `ideas`, where it is added if it is new."""
        idea_id = "" if layout.idea_id is None else cells[layout.idea_id].strip()
        is_long = None in layout.ratings.values()
        key: Any = (*(idea[name] for name in _IDENTITY), idea_id, idea["text"])
        if layout.scale and idea_id.lower().startswith(CODE_PREFIX):
            key = idea_id.lower()
            self._coded.append((key, idea["text"] or "", idea["source"], idea["source_row"]))
            self._codes.setdefault(key, len(self.ideas))
        elif is_long and idea["text"] is None and not (idea_id or idea["student_id"] or idea["item"]):
            raise InputError(
                f"{idea['source']}, row {idea['source_row']}: nothing says which idea was rated. "
                "Add a column response or idea_id."
            )
        elif not raters:
            key = len(self.ideas)
        elif not (is_long and (idea_id or idea["text"] is None)):
            if not any(key):
                key = idea["source"]
            # Equal texts may be several ideas: each rater's second rating of the text is of the second.
            counted = (key, frozenset(raters.values()))
            self._occurrences[counted] += 1
            key = (key, self._occurrences[counted])
        number = self._numbers.setdefault(key, len(self.ideas))
        if number == len(self.ideas):
            self.ideas.append(idea)
        return number

    def finish(self, stated: Scale | None, policy: OffScale, keys: list[pa.Table]) -> RatedIdeas:
        copies = self._rejoin(keys)
        scale, outside = self._set_aside_off_scale(stated, policy) if self._entries else (None, [])
        self._fold_repeats()
        raters = list(dict.fromkeys(entry.rater for entry in self._entries))
        ratings = None
        if len(raters) == 1:
            for entry in self._entries:
                if self.ideas[entry.idea]["score"] is None:
                    self.ideas[entry.idea]["score"] = entry.value
        elif raters:
            number = {name: index for index, name in enumerate(raters)}
            idea, rater, value, *_ = zip(*self._entries, strict=True)
            numbers = np.array([number[name] for name in rater])
            ratings = Ratings(np.array(idea), numbers, np.array(value), raters, len(self.ideas))
        return RatedIdeas(
            pa.Table.from_pylist(self.ideas, IDEAS), ratings, scale, outside, self.notes, copies
        )

    def _cell(self, entry: _Entry) -> Cell:
        name = self._grids[entry.source].cell_name(entry.row, entry.column)
        return Cell(entry.source, name, entry.rater, entry.content)

    def _set_aside_off_scale(self, stated: Scale | None, policy: OffScale) -> tuple[Scale, list[Cell]]:
        if len(self._scales) > 1:
            scales = " and ".join(f"{scale} in {source}" for scale, source in self._scales.items())
            raise InputError(f"The sheets have different scales: {scales}. Fit each scale on its own.")
        stated = stated or next(iter(self._scales), None)
        values = np.array([entry.value for entry in self._entries])
        if np.isnan(values).all():
            raise InputError(
                f"{self._cell(self._entries[0])} is not a number, nor is any other rating. Use numbers."
            )
        scale = settle_scale(values[~np.isnan(values)], stated)
        holds = scale.holds(values)
        outside = [self._cell(self._entries[index]) for index in np.flatnonzero(~holds)]
        if outside:
            given, off = Counter(e.rater for e in self._entries), Counter(cell.rater for cell in outside)
            typos = all(off[rater] <= _TYPO_SHARE * given[rater] for rater in off)
            named = "; ".join(map(str, outside[:_CELLS_NAMED]))
            more = f"; and {len(outside) - _CELLS_NAMED:,} more" if len(outside) > _CELLS_NAMED else ""
            count = "1 rating is" if len(outside) == 1 else f"{len(outside):,} ratings are"
            found = f"{count} off the {'' if stated else 'inferred '}scale of {scale}"
            if policy == "stop" or (policy == "auto" and not typos):
                raise InputError(
                    f"{found}: {named}{more}. Correct or empty the cells. Or run `ideameter ratings fit` with "
                    "--scale LOW-HIGH if the scale is another, or with --off-scale skip to treat them as missing."
                )
            self.notes.append(f"{found} and treated as missing: {named}{more}.")
            self._entries = [entry for entry, held in zip(self._entries, holds, strict=True) if held]
        for end in () if stated else {scale.low, scale.high}:
            users = np.flatnonzero(values[holds] == end)
            if len(users) <= 2 and not scale.fine:
                self.notes.append(
                    f"The inferred scale of {scale} takes {end:g} for a rating, which stands only in "
                    f"{' and '.join(str(self._cell(self._entries[i])) for i in users)}. If it is a typo, give --scale."
                )
        return scale, outside

    def _fold_repeats(self) -> None:
        """One rating for each rater and idea."""
        given = Counter(entry.idea for entry in self._entries)
        # A student's idea that one rater alone met a second time is that rater's repeat, not another idea.
        firsts = {
            number: self._numbers[key[0], 1]
            for key, number in self._numbers.items()
            if isinstance(key, tuple)
            and len(key) == 2
            and key[1] > 1
            and given[number] == 1
            and self.ideas[number]["student_id"]
            and given[self._numbers[key[0], 1]] > 1
        }
        kept: dict[tuple[int, str], _Entry] = {}
        for entry in self._entries:
            first = kept.get((firsts.get(entry.idea, entry.idea), entry.rater))
            if first is None:
                kept[entry.idea, entry.rater] = entry
            elif first.value != entry.value:
                raise InputError(
                    f"{entry.rater} rated one idea twice, differently: {self._cell(first)} and "
                    f"{self._cell(entry)}. Keep only the rating or the file that counts; if two people rated, "
                    "give each a name of their own in the rater column."
                )
        if repeats := len(self._entries) - len(kept):
            self.notes.append(
                f"Ratings that stand twice for the same rater and idea count once: {repeats:,}."
            )
        self._entries = list(kept.values())

    def _rejoin(self, keys: list[pa.Table]) -> tuple[pa.Table, Indices] | None:
        """Give the sheets' ideas their students back."""
        if not self._codes:
            return None
        rows = [row for key in keys for row in key.to_pylist() if row["idea_code"] in self._codes]
        originals = {row["idea_code"]: row for row in reversed(rows)}
        self._require_rows_intact(originals)
        if lacking := len(self._codes) - len(originals):
            code, _, source, row = next(coded for coded in self._coded if coded[0] not in originals)
            if keys:
                raise InputError(
                    f"{source}, row {row}: the code {code} is not in the plan's key. Restore the code if it was "
                    "edited, or name the sheet's own plan with --plan."
                )
            self.notes.append(
                f"The sheets' key was not found, so their {lacking:,} ideas have no students. "
                "To rejoin them, run `ideameter ratings fit` with --plan and the plan's folder."
            )
            return None
        for code, row in originals.items():
            self.ideas[self._codes[code]] = {name: row.get(name) for name in IDEAS.names}
        # Two plans may hold the same student's idea.
        distinct = {
            tuple(row[name] for name in (*_IDENTITY, "idea_code", "source", "source_row")): row
            for row in rows
        }
        coded = set(self._codes.values())
        others = [number for number in range(len(self.ideas)) if number not in coded]
        table = pa.Table.from_pylist([*distinct.values(), *(self.ideas[number] for number in others)], IDEAS)
        return table, np.array([*(self._codes[row["idea_code"]] for row in distinct.values()), *others])

    def _require_rows_intact(self, originals: dict[str, Row]) -> None:
        """Sorting only some columns parts the codes from their texts. A mended spelling does no harm."""
        texts = {
            code: normalise(originals.get(code, self.ideas[i])["text"] or "")
            for code, i in self._codes.items()
        }
        known = set(texts.values())
        for code, text, source, row in self._coded:
            if normalise(text) != texts[code] and normalise(text) in known:
                raise InputError(
                    f"{source}, row {row}: the text beside the code {code} is another idea's, so some columns "
                    "were sorted without the others. Undo the sorting, or have the sheet rated again."
                )

"""This module reads scores or ratings: wide, long, bare matrices, and rating sheets as raters return them."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.errors import InputError
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.students import Row
from ideameter.core.study import Study, StudySource
from ideameter.io.cells import listed
from ideameter.io.files import each_once
from ideameter.ratings.design.key import RatingPlan, plan_above, rejoin, require_intact
from ideameter.ratings.ideas import IDEAS
from ideameter.ratings.reading.cleaning import OffScale, split_by_scale, without_derived, without_repeats
from ideameter.ratings.reading.collector import Cell, Collected, Collector
from ideameter.ratings.reading.layout import NoRatings
from ideameter.ratings.reading.qualities import UNNAMED, Qualities
from ideameter.ratings.reading.tables import RatingTable, rating_tables
from ideameter.ratings.scale import RatingScale
from ideameter.ratings.sparse import Indices, Ratings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RatedIdeas:
    """Holds the ideas that some files describe, with their ratings or scores."""

    #: A row an idea in input order, rated or not, in the columns of `IDEAS`.
    ideas: pa.Table
    #: None where the files hold only scores. The ratings of a lone rater are taken as the scores.
    ratings: Ratings | None
    scale: RatingScale | None = None
    #: Cells that were treated as missing.
    off_scale: list[Cell] = field(default_factory=list)
    #: What else a user should know about the reading.
    notes: list[str] = field(default_factory=list)
    #: Where a plan had identical texts rated once: a row for each student's copy, and its row in `ideas`.
    copies: tuple[pa.Table, Indices] | None = None


def read_rated(
    places: Sequence[PathLike], study: StudySource = None, *, dimension: str = ORIGINALITY
) -> RatedIdeas:
    """Read one dimension from files, or folders of them. Files that name no dimension are taken to hold it."""
    return read_dimensions(places, study, [dimension])[dimension]


def read_dimensions(
    places: Sequence[PathLike],
    study: StudySource = None,
    dimensions: Sequence[str] = (),
    *,
    scale: RatingScale | None = None,
    off_scale: OffScale = "auto",
    rater_columns: Sequence[str] = (),
    plans: Sequence[PathLike] = (),
    file_a_rater: bool = False,
) -> dict[str, RatedIdeas]:
    """Read these dimensions, or else all, with originality first. All have the same ideas.

    `plans` hold the keys of sheets that have left their plan's folder. Cells off the scale are named in any case.
    `auto` treats them as missing while they are rare enough to be typos, `skip` always does, and `stop` never.
    With `file_a_rater`, columns that are named after dimensions in several files hold ratings, and not scores.
    """
    settings, collector = Study.load(study), Collector()
    locations = [StoragePath.of(place) for place in places]
    notes: list[str] = []
    tables = rating_tables(locations, settings, rater_columns, dimensions, notes, file_a_rater=file_a_rater)
    for grid, layout, applied in _only(tables, dimensions, notes):
        collector.add(grid, layout, applied)
    folders = [*map(StoragePath.of, plans), *filter(None, map(plan_above, locations))]
    copies = _read_sheets(collector, each_once(folders), notes)

    qualities, found = Qualities([*settings.dimensions, *dimensions]), {}
    for name in sorted(collector.dimensions, key=lambda name: name != ORIGINALITY):
        cells, its_notes = collector.dimensions[name].cells, _unfinished(collector.dimensions[name])
        outside: list[Cell] = []
        try:
            if fault := collector.dimensions[name].fault:
                raise fault
            # A plan's raters are people, and so are those whom the user names.
            if not collector.sheet_rows and len(rater_columns) < 2:
                cells = without_derived(cells, its_notes)
            used = scale
            if cells:
                qualities.require_unmixed(cells[0].source, dict.fromkeys(cell.rater for cell in cells))
                stated = scale or _stated(collector.dimensions[name])
                used, cells, outside = split_by_scale(cells, stated, off_scale, its_notes)
            found[name] = _Cleaned(*without_repeats(cells, collector, its_notes), used, outside, its_notes)
        except InputError as error:
            if not found or collector.sheet_rows or name in (*settings.dimensions, *dimensions):
                raise
            notes.append(f"The ratings of {name} are left out. {error}")
    for note in [*notes, *(about(name, note, found) for name, read in found.items() for note in read.notes)]:
        log.warning("%s", note)
    return _on_the_same_ideas(found, collector, copies, notes)


def about(dimension: str, sentence: str, dimensions: Collection[str]) -> str:
    """Return a sentence with the name of its dimension before it, unless there is only originality."""
    return sentence if list(dimensions) == [ORIGINALITY] else f"{dimension}: {sentence}"


class _Cleaned(NamedTuple):
    cells: list[Cell]
    #: The ideas that proved to be only a rater's repeats.
    repeats: list[int]
    scale: RatingScale | None
    outside: list[Cell]
    notes: list[str]


def _on_the_same_ideas(
    found: dict[str, _Cleaned],
    collector: Collector,
    copies: tuple[pa.Table, Indices] | None,
    notes: list[str],
) -> dict[str, RatedIdeas]:
    """The first dimension gets the `notes` that concern all."""
    repeats = {idea for read in found.values() for idea in read.repeats}
    repeats -= {
        c.idea for read in found.values() for c in read.cells if repeats and c.idea not in read.repeats
    }
    real = np.setdiff1d(np.arange(len(collector.ideas)), list(repeats))
    if copies:
        kept = np.isin(copies[1], real)
        copies = copies[0].filter(kept), np.searchsorted(real, copies[1][kept])
    rated: dict[str, RatedIdeas] = {}
    for name, read in found.items():
        scores = collector.dimensions[name].scores
        rows = [idea | scores.get(number, {}) for number, idea in enumerate(collector.ideas)]
        ratings = _ratings(read.cells, rows)
        ideas, said = pa.Table.from_pylist(rows, IDEAS).take(real), [*([] if rated else notes), *read.notes]
        rated[name] = RatedIdeas(
            ideas, ratings and ratings.take(real), read.scale, read.outside, said, copies
        )
    return rated


def _only(tables: list[RatingTable], wanted: Sequence[str], notes: list[str]) -> list[RatingTable]:
    """Return the tables with only the wanted dimensions, or with all, and with a name for each."""
    named = {name for table in tables for name in table.layout.dimensions}
    default = wanted[0] if len(wanted) == 1 and named == {UNNAMED} else ORIGINALITY
    there = sorted({name or default for name in named})
    if absent := [name for name in wanted if name not in there]:
        raise NoRatings(
            f"{listed([table.grid.source for table in tables], 5)}: found ratings of {listed(there)}, but none of "
            f"{listed(absent)}. Choose among them with --dimension, or name a column {absent[0]}."
        )
    if default != ORIGINALITY:
        log.info("%s names no dimension, so it is read as %s.", tables[0].grid.source, default)
    if wanted and (others := [name for name in there if name not in wanted]):
        log.info("The ratings of %s are used, and not those of %s.", listed(list(wanted)), listed(others))
    chosen = []
    for table in tables:
        dimensions = {name or default: columns for name, columns in table.layout.dimensions.items()}
        if kept := {name: columns for name, columns in dimensions.items() if not wanted or name in wanted}:
            chosen.append(table._replace(layout=replace(table.layout, dimensions=kept)))
            notes += [f"{table.grid.source}: {note}" for note in table.layout.notes]
    return chosen


def _stated(collected: Collected) -> RatingScale | None:
    if len(collected.scales) > 1:
        scales = " and ".join(f"{scale} in {source}" for scale, source in collected.scales.items())
        raise InputError(f"The sheets have different scales: {scales}. Fit each scale on its own.")
    return next(iter(collected.scales), None)


def _read_sheets(
    collector: Collector, plans: list[StoragePath], notes: list[str]
) -> tuple[pa.Table, Indices] | None:
    """Check the rows that came from rating sheets, and find their students."""
    if not collector.sheet_rows:
        return None
    expected = {rater for plan in plans for rater in RatingPlan.load(plan).raters}
    copies = rejoin(collector.ideas, collector.sheet_rows, plans) if plans else None
    require_intact(collector.ideas, collector.sheet_rows)
    if not plans:
        notes.append(
            "The sheets are outside their plan's folder, so their ideas have no students. "
            "To rejoin them, run `ideameter ratings fit` with --plan and that folder."
        )
    if absent := sorted(
        expected.difference(*(collected.asked for collected in collector.dimensions.values()))
    ):
        notes.append(f"No sheet was given for {listed(absent)}.")
    return copies


def _unfinished(collected: Collected) -> list[str]:
    """Return a note on the sheets that are not filled to the end, if there are any."""
    done = defaultdict(set)
    for cell in collected.cells if collected.asked else ():
        done[cell.rater].add(cell.idea)
    unfinished = [
        f"{rater} ({len(asked - done[rater]):,} of {len(asked):,})"
        for rater, asked in collected.asked.items()
        if asked - done[rater]
    ]
    return [f"Ideas left without a rating: {listed(unfinished)}."] if unfinished else []


def _natural(name: str) -> tuple[str, str]:
    """Return a sort key by which rater2 comes before rater10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name), name


def _ratings(cells: list[Cell], ideas: list[Row]) -> Ratings | None:
    """Return the ratings. Those of a lone rater become the ideas' scores instead."""
    numbers = {
        name: number for number, name in enumerate(sorted({cell.rater for cell in cells}, key=_natural))
    }
    if len(numbers) < 2:
        for cell in cells:
            if ideas[cell.idea]["score"] is None:
                ideas[cell.idea]["score"] = cell.value
        return None
    return Ratings(
        np.array([cell.idea for cell in cells]),
        np.array([numbers[cell.rater] for cell in cells]),
        np.array([cell.value for cell in cells]),
        list(numbers),
        len(ideas),
    )

"""The first rows of the dropped tables, with what each column is read as."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from ideameter.core.errors import InputError
from ideameter.core.settings.reading import Columns
from ideameter.core.storage import StoragePath
from ideameter.core.study import Study
from ideameter.io.files import list_inputs
from ideameter.io.grid import Grid, open_grid, open_grids
from ideameter.io.response_file import ResponseFile
from ideameter.io.surveys.columns import find_columns
from ideameter.io.surveys.exports import name_key
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.layout_finder import find_layout
from ideameter.io.surveys.questions import find_questions
from ideameter.io.surveys.wave_columns import WaveColumns

_ROWS, _EXAMPLES, _CELL_LENGTH = 100, 4, 100
#: Files with the same columns are shown as one table.
_MOST_TABLES, _MOST_OPENED = 8, 30


@dataclass(frozen=True)
class Column:
    """Describes one column of a table."""

    name: str
    #: The question that a survey tool gives for it, or "".
    label: str
    #: Its first few different values.
    cells: list[str]
    #: A role such as "student_id", "answers" for a column of one item, "keep", or None where it is not read.
    use: str | None
    #: The item that it answers or, where it is not read, would answer.
    item: str | None
    #: The wording that the file gives for that item.
    prompt: str | None
    #: It seems to hold an open question's answers.
    is_open: bool
    #: It belongs to the survey tool, as a start date does.
    is_tools: bool


@dataclass(frozen=True)
class TablePreview:
    """Describes the files that share one header."""

    sources: list[str]
    format: str
    columns: list[Column]
    #: The workbook's sheets, where it has several.
    sheets: list[str]

    def column_of(self, use: str) -> str | None:
        """Return the name of the column that has a role."""
        return next((column.name for column in self.columns if column.use == use), None)


def previews(files: Sequence[ResponseFile], study: Study) -> list[TablePreview]:
    """Describe files whose layouts were found."""
    alike: dict[tuple[str, ...], list[ResponseFile]] = {}
    for file in files:
        alike.setdefault(tuple(file.header), []).append(file)
    found = []
    for first, *others in islice(alike.values(), _MOST_TABLES):
        grid = open_grid(first.location, study, first.source, first.sheet, quiet=True)
        found.append(_preview(grid, first.layout, [file.source for file in (first, *others)], first.format))
    return found


def previews_as_stated(tables: Sequence[StoragePath], study: Study) -> list[TablePreview]:
    """Describe files that `check` refuses, as far as they open."""
    alike: dict[tuple[str, ...], list[Grid]] = {}
    for grid in islice(_grids(tables, study), _MOST_OPENED):
        alike.setdefault(tuple(grid.header), []).append(grid)
    found = []
    for grids in islice(alike.values(), _MOST_TABLES):
        names = [f"{grid.source}, {grid.table.sheet}" if grid.other_sheets else grid.source for grid in grids]
        with suppress(InputError):
            preview = _preview(grids[0], _stated_layout(grids[0], study), names, grids[0].table.format)
            sheets = [grids[0].table.sheet or "", *grids[0].other_sheets] if grids[0].other_sheets else []
            found.append(replace(preview, sheets=sheets))
    return found


def _grids(tables: Sequence[StoragePath], study: Study) -> Iterator[Grid]:
    with suppress(InputError):
        for source, location in list_inputs(tables).items():
            with suppress(InputError):
                yield from open_grids(location, study, source)


def _stated_layout(grid: Grid, study: Study) -> TableLayout:
    with suppress(InputError):
        return find_layout(grid, study)
    places = {name: column for column, name in enumerate(grid.header)}
    roles = {role: places[name] for role, name in study.columns if name in places}
    with suppress(InputError):
        ignored = set(study.reading.ignore)
        visible = replace(grid, header=["" if name in ignored else name for name in grid.header])
        roles = find_columns(visible, Columns(**{role: grid.header[own] for role, own in roles.items()}))
    items = {
        name: tuple(places[own] for own in item.columns if own in places)
        for name, item in study.items.items()
    }
    kept: dict[str, dict[str | None, int]] = {
        name: {None: places[name]} for name in study.keep if name in places
    }
    return TableLayout(roles, items=items, kept=kept)


def _preview(grid: Grid, layout: TableLayout, sources: list[str], format_name: str) -> TablePreview:
    uses = {column: "keep" for columns in layout.kept.values() for column in columns.values()}
    for roles in (layout.roles, *layout.wave_roles.values()):
        uses |= {column: role for role, column in roles.items()}
    uses |= dict.fromkeys(layout.answers, "response")
    items = {column: item for item, columns in layout.items.items() for column in columns}
    named = WaveColumns.of(grid).without_waves() if layout.waves else grid
    questions, rows = {}, []
    # A faulty row is among the problems, and only cuts the preview short.
    with suppress(InputError):
        for _, cells in islice(grid.rows(), _ROWS):
            rows.append(cells)
        if "response" not in uses.values():
            questions = {column: own for own in find_questions(named, set(uses)) for column in own.columns}
    columns = []
    for column, name in enumerate(grid.header):
        question = questions.get(column)
        values = dict.fromkeys(cells[column].strip()[:_CELL_LENGTH] for cells in rows)
        columns.append(
            Column(
                name=name,
                label=grid.labels[column] if grid.labels[column] != name else "",
                cells=list(filter(None, values))[:_EXAMPLES],
                use="answers" if column in items else uses.get(column),
                item=items.get(column) or (question.name if question else None),
                prompt=question.prompt if question else None,
                is_open=bool(question and not question.objection),
                is_tools=bool(grid.export and grid.export.owns(name_key(name))),
            )
        )
    return TablePreview(sources, format_name, columns, [])

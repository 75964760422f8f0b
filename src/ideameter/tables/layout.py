"""Where a file keeps its students, items and answers."""

from dataclasses import dataclass, field
from itertools import islice

from ideameter.records.errors import InputError
from ideameter.records.study import Columns, Study
from ideameter.tables.cells import listed, shown
from ideameter.tables.columns import (
    candidate_columns,
    find_columns,
    holds_ready_ideas,
    named_column,
    require_single,
)
from ideameter.tables.drafts import study_needed
from ideameter.tables.exports import name_key
from ideameter.tables.grid import Grid, tidy
from ideameter.tables.names import Names, numbered
from ideameter.tables.questions import PERSONAL, find_questions
from ideameter.tables.sheet_ideas import sheet_columns


@dataclass(frozen=True)
class Layout:
    """Columns are given by index."""

    #: The columns that describe a row: its student, item, school and so on.
    roles: dict[str, int]
    #: The columns with answers, in a file whose rows name their item.
    answers: tuple[int, ...] = ()
    #: Each item's columns, in a file with a row a student.
    items: dict[str, tuple[int, ...]] = field(default_factory=dict)
    #: Question texts that the file gives for those items.
    prompts: dict[str, str] = field(default_factory=dict)
    #: Further columns with a usual name for the id. They must tell the same students apart.
    rival_ids: tuple[int, ...] = ()
    #: The further columns of ideas that were read from paper.
    sheet: dict[str, int] = field(default_factory=dict)
    #: What a user should know about columns that are not read.
    notes: tuple[str, ...] = ()


def find_layout(grid: Grid, study: Study) -> Layout:
    ready = holds_ready_ideas(grid)
    listed_columns = {name.casefold() for item in study.items.values() for name in item.columns}
    claimed = {i for i, name in enumerate(grid.header) if name.casefold() in listed_columns and not ready}
    roles = find_columns(grid, _columns_for(grid, study.columns) if ready else study.columns)
    roles = {role: i for role, i in roles.items() if i not in claimed or getattr(study.columns, role)}
    if "student_id" not in roles:
        raise _missing(grid, "student_id", "names the student")
    rivals = () if study.columns.student_id else tuple(candidate_columns(grid, "student_id", claimed)[1:])
    if ready:
        roles["modality"] = [name_key(name) for name in grid.header].index("modality")

    names_item = "item" in roles or "prompt" in roles
    answers = (roles.pop("response"),) if "response" in roles else _numbered_answers(grid, study)
    long = Layout(roles, answers, rival_ids=rivals, sheet=sheet_columns(grid.header) if ready else {})
    if names_item and answers:
        return long
    if "item" in roles and not claimed and not grid.export:
        raise _missing(grid, "response", "holds the answers")
    if answers and not listed_columns and len(study.items) == 1:
        return long

    roles = {role: i for role, i in roles.items() if role not in ("item", "prompt")}
    items = _study_items(grid, study)
    if listed_columns:
        return Layout(roles, items=items, rival_ids=rivals)
    questions = find_questions(grid, {*roles.values(), *rivals, *(c for own in items.values() for c in own)})
    if not grid.export:
        items |= {q.name: q.columns for q in questions if q.numbered and q.objection in (None, "is empty")}
    if not items:
        if len(answers) == 1 and not grid.export:
            raise _missing(grid, "item", "names the item")
        if not answers and not grid.export and (names_item or _ids_repeat(grid, roles)):
            raise _missing(grid, "response", "holds the answers")
        raise study_needed(grid, study, roles["student_id"], questions)
    for own in items.values():
        for column in own:
            require_single(
                grid, [i for i in own if grid.header[i].casefold() == grid.header[column].casefold()]
            )
    notes = [
        f"{grid.source}: {listed([grid.header[i] for i in q.columns], 3)} is not read, as it "
        f"{q.objection or 'is not named like lake_1, lake_2'}. If it is an item, list it in a study file."
        for q in questions
        if q.name not in items and (q.objection is None or (q.numbered and q.objection == PERSONAL))
    ]
    prompts = {q.name: q.prompt for q in questions if q.name in items and q.prompt}
    return Layout(roles, items=items, prompts=prompts, rival_ids=rivals, notes=tuple(notes))


def _ids_repeat(grid: Grid, roles: dict[str, int]) -> bool:
    """Whether students have several rows each, as in a long file."""
    students = [tuple(cells[i] for i in roles.values()) for _, cells in islice(grid.rows(), 200)]
    return len(set(students)) < 0.75 * len(students)


def _columns_for(grid: Grid, columns: Columns) -> Columns:
    """Ready ideas have ideameter's own column names, even beside an export that needs the study's."""
    present = set(map(name_key, grid.header))
    return Columns(**{role: name for role, name in columns if name and name_key(name) in present})


def _numbered_answers(grid: Grid, study: Study) -> tuple[int, ...]:
    """Columns such as `idea_1` and `idea_2`."""
    names = Names(Study(columns=study.columns))
    stems = [parts["stem"] if (parts := numbered(name)) else "" for name in grid.header]
    return tuple(i for i, stem in enumerate(stems) if "response" in names.roles(stem))


def _study_items(grid: Grid, study: Study) -> dict[str, tuple[int, ...]]:
    """The columns that the study lists for each item, else those that bear the item's name."""
    items = {}
    for name, item in study.items.items():
        own = [named_column(grid, column, f"items.{name}.columns") for column in item.columns]
        items[name] = tuple(dict.fromkeys(own)) or tuple(
            i for i, column in enumerate(grid.header) if tidy(name).casefold() in _own_and_stem(column)
        )
    owners: dict[int, str] = {}
    for name, columns in items.items():
        for column in columns:
            if owners.setdefault(column, name) != name:
                raise InputError(
                    f"{grid.source}: the study gives the column {shown(grid.header[column])} to two items, "
                    f"{owners[column]} and {name}. List each column under one item (items.{name}.columns)."
                )
    return {name: columns for name, columns in items.items() if columns}


def _own_and_stem(column: str) -> set[str]:
    parts = numbered(column)
    # `Q12` is not a box of the item `Q1`, nor `Q1` of `Q`.
    is_box = parts and (parts["gap"] or len(parts["stem"]) > 1)
    return {column.casefold(), *([parts["stem"].casefold()] if parts and is_box else [])}


def _missing(grid: Grid, role: str, purpose: str) -> InputError:
    where = f", row {grid.header_rows[0][0]}" if grid.header_rows else ""
    return InputError(
        f"{grid.source}{where}: no column {purpose}. The columns are: {listed(grid.header)}. "
        f"Add or rename one as {role}, or name it in a study file (columns.{role})."
    )

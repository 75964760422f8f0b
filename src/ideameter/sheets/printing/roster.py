"""Who gets which pages."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ideameter.core.errors import InputError
from ideameter.core.kept import unpack_kept
from ideameter.core.settings.items import Item
from ideameter.core.settings.reading import Columns
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.students import Row, StudentKey, student_key, student_name
from ideameter.core.study import Study
from ideameter.io.cells import listed, shown
from ideameter.io.grid import Grid, open_grid
from ideameter.io.kept_summary import KeptSummary
from ideameter.io.sheet_ideas import says_not_given
from ideameter.io.surveys.columns import candidate_columns, clean_label, find_columns, ignored_columns
from ideameter.io.surveys.kept_columns import find_kept
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.rows import RowReader
from ideameter.sheets.layout.codes import SheetId
from ideameter.sheets.layout.template import Pictures

_ROLES = ("student_id", "school", "wave", "form", "language", "item")
_YES = re.compile("x|y|yes|ja?|1|true|wahr|是|✓|√", re.IGNORECASE)
_NAME_COLUMN = re.compile(
    r"(student|pupil|child|schüler|学生)?s?((full|first|last|given|family|sur|fore|nick|vor|nach|ruf|familien)?namen?"
    r"|姓名|名字|姓|名)|student|pupil|child|schüler(in)?|kind|学生"
)


def expected_pages(roster: PathLike, study: Study, items: Sequence[str] = ()) -> list[SheetId]:
    """Return a roster's pages in its order.

    A student gets every item, unless the roster has a column that names one.
    """
    return list(roster_pages(roster, study, items))


def roster_pages(roster: PathLike, study: Study, items: Sequence[str] = ()) -> Iterator[SheetId]:
    """Yield the pages that a roster asks for, and refuse unknown items and repeated students."""
    pictures = Pictures(study)
    known = list(pictures.items)
    if not known:
        raise InputError("Sheets need a study that lists the items and their prompts. Give one with --study.")
    chosen = [clean_label("item", name) for name in items] or known
    if unknown := [name for name in chosen if name not in known]:
        raise InputError(f"The study has no item {shown(unknown[0])}. Use one of: {listed(known)}.")
    first_rows: dict[tuple[str, ...], int] = {}
    for row in _rows(StoragePath.of(roster), study):
        place = f"{row['source']}, row {row['source_row']}"
        if row["item"] and row["item"] not in known:
            raise InputError(
                f"{place}: the study has no item {shown(row['item'])}. Use one of: {listed(known)}."
            )
        first = first_rows.setdefault((*student_key(row), row["item"]), row["source_row"])
        if first != row["source_row"]:
            raise InputError(
                f"{place}: {shown(student_name(row), 120)} also stands in row {first}. If these are two "
                "students, give each an id of their own, or add a school column; otherwise keep one row."
            )
        form, language = row["form"] or "", row["language"] or ""
        for name in known:
            if name in chosen and row["item"] in (None, name):
                pages = pictures.pages(name, language)
                for page in range(1, pages + 1):
                    yield SheetId(*student_key(row), name, page, pages, form, language)


def kept_values(roster: PathLike, study: Study) -> dict[StudentKey, Mapping[str, str]]:
    """Return each student's values in the roster's kept columns, such as the class."""
    rows, kept = list(_rows(StoragePath.of(roster), study)), KeptSummary(study)
    kept.add_rows(rows)
    for note in kept.left_out.values():
        logging.getLogger(__name__).warning("%s", note)
    names, values = kept.names, dict[StudentKey, Mapping[str, str]]()
    for row in rows:
        own = {name: value for name, value in unpack_kept(row["kept"]).items() if name in names}
        values[student_key(row)] = {**values.get(student_key(row), {}), **own}
    return values


def absences(roster: PathLike, study: Study) -> set[tuple[StudentKey, str | None]]:
    """Return the students whom a roster marks as absent, each with an item, or with None for all items.

    A column may be named after an item. One that is named `absent` takes any yes.
    """
    file, items = StoragePath.of(roster), {name.casefold(): clean_label("item", name) for name in study.items}
    grid, marked = _open(file, study), dict[int, list[str | None]]()
    for number, cells in grid.rows():
        for name, cell in zip(grid.header, cells, strict=False):
            if says_not_given(cell) or (says_not_given(name) and _YES.fullmatch(cell.strip())):
                marked.setdefault(number, []).append(items.get(name.casefold()))
    rows = _rows(file, study) if marked else ()
    return {
        (student_key(row), item or row["item"]) for row in rows for item in marked.get(row["source_row"], ())
    }


def roster_names(study: Study) -> list[str]:
    """Return the names in the study's roster, to know them on a page. A service may lack the roster's file."""
    if not study.sheets.roster or not (file := StoragePath.of(study.sheets.roster)).exists():
        return []
    grid = _open(file, study)
    columns = [
        i for i, name in enumerate(grid.header) if _NAME_COLUMN.fullmatch(re.sub(r"[\W_]", "", name.lower()))
    ]
    # Ids may be names too.
    columns = columns or candidate_columns(grid, "student_id", set())[:1]
    names = (
        " ".join(cells[i] for i in columns if not re.search(r"\d", cells[i])) for _, cells in grid.rows()
    )
    return [name for name in names if name.strip()]


def _open(file: StoragePath, study: Study) -> Grid:
    """The study's Excel sheet and column names are those of the answers, and a roster need not have them."""
    return open_grid(
        file, study.model_copy(update={"reading": study.reading.model_copy(update={"sheet": None})})
    )


def _rows(file: StoragePath, study: Study) -> Iterator[Row]:
    """Ids and labels are checked and spelt as those of typed answers are, so that the two join."""
    grid = _open(file, study)
    header = {name.casefold() for name in grid.header}
    columns = Columns(**{role: name for role, name in study.columns if name and name.casefold() in header})
    roles = {role: i for role, i in find_columns(grid, columns).items() if role in _ROLES}
    if "student_id" not in roles:
        raise InputError(
            f"{grid.source}: no column names the student (there are: {listed(grid.header)}). "
            "Put the heading student_id above the ids, or name their column in the study (columns.student_id)."
        )
    rivals = () if columns.student_id else tuple(candidate_columns(grid, "student_id", set())[1:])
    free = set(range(len(grid.header))) - {*roles.values(), *ignored_columns(grid, study)}
    layout = TableLayout(roles, (roles["student_id"],), rival_ids=rivals, kept=find_kept(grid, study, free))
    # The reader would compare the students' names, but any id that repeats is refused here.
    unnamed = replace(
        grid, header=[name if i in (*roles.values(), *rivals) else "" for i, name in enumerate(grid.header)]
    )
    has_items = "item" in roles
    reader = RowReader(
        unnamed, layout, study if has_items else study.model_copy(update={"items": {"a sheet": Item()}})
    )
    # A school that stands only on its first row, as in merged cells, would leave the others without one.
    needed = [role for role in ("school", "wave") if role in roles and not getattr(study.defaults, role)]
    filled = {role for _, cells in grid.rows() for role in needed if cells[roles[role]].strip()}
    is_empty = True
    for number, cells in grid.rows():
        for role in ("student_id", *sorted(filled)):
            if not cells[roles[role]].strip():
                raise InputError(
                    f"{grid.source}, row {number}: the {role} is empty. Fill it in, or delete the row."
                )
        if not isinstance(rows := reader.read(number, cells), str):
            is_empty = False
            yield rows[0] if has_items else rows[0] | {"item": None}
    if is_empty:
        raise InputError(f"{grid.source}: there are no students below the header. Add a row for each.")

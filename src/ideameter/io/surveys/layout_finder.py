"""This module finds where a file keeps its students, items and answers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from ideameter.core.study import Study
from ideameter.io.cells import shown
from ideameter.io.grid import Grid
from ideameter.io.surveys.columns import (
    candidate_columns,
)
from ideameter.io.surveys.item_layouts import long_layout, wide_layout
from ideameter.io.surveys.kept_columns import find_kept
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.layout_draft import LayoutDraft
from ideameter.io.surveys.personal_columns import looks_personal
from ideameter.io.surveys.sample import RowSample
from ideameter.io.surveys.sittings import counts_occasions, find_parallel_tests, find_wave, sole_wave
from ideameter.io.surveys.student_column import (
    asked_id,
    id_behind_row_numbers,
    is_one_run,
    is_surely_student,
    numbers_rows,
)
from ideameter.io.surveys.study_drafts import InputProblem, refusal


def find_layout(grid: Grid, study: Study, sheet_says: Mapping[str, str] | None = None) -> TableLayout:
    """Return how a grid is read, going by the study, then by usual names, then by the first rows.

    `sheet_says` has the item, wave, school or part that its sheet's name gives.
    """
    draft = LayoutDraft(grid, study, sheet_says or {})
    draft.student_per = _find_students(draft)
    found = long_layout(draft) or wide_layout(draft)
    missing = found if isinstance(found, list) else []
    problems = [found] if isinstance(found, InputProblem) else []
    if "student_id" not in draft.roles and not draft.student_per:
        missing.insert(0, "student_id")
    if missing:
        is_wide = bool(found.items if isinstance(found, TableLayout) else problems and not draft.answers)
        problems.insert(
            0, draft.guesser(has_groups=not is_wide).problem(missing, draft.study, is_wide=is_wide)
        )
    if problems or not isinstance(found, TableLayout):
        raise refusal(problems, draft.study)
    _find_wave(draft, found)
    wave_roles = draft.in_waves.roles(draft.unread(found))
    taken = {column for roles in wave_roles.values() for column in roles.values()}
    unread = [column for column in draft.unread(found) if column not in taken]
    return replace(
        found,
        wave_roles=wave_roles,
        roles=draft.roles,
        rival_ids=draft.rivals,
        notes=tuple(f"{draft.grid.source}: {note}" for note in draft.notes),
        labels=draft.labels,
        student_per=draft.student_per,
        filters=draft.filters,
        unread=tuple(unread),
        kept=find_kept(draft.sample.grid, draft.study, unread, draft.in_waves.names),
        sole_wave=sole_wave(draft.sample, unread),
    )


def _find_students(draft: LayoutDraft) -> Literal["row", "file"] | None:
    """Settle the column of ids, and return what stands for a student if there is none."""
    grid, roles, sample = draft.grid, draft.roles, draft.sample
    if draft.study.reading.student_per_row and not draft.ready:
        roles.pop("student_id", None)
        return "row"
    if draft.study.columns.student_id:
        return None
    if grid.export and grid.export.is_form and not {"item", "prompt"} & roles.keys():
        usual = roles.pop("student_id", None)
        asked = asked_id(sample, draft.unread())
        if asked is None and (usual is None or looks_personal(sample.filled(usual))):
            draft.notes.append(
                "no column names the student, so each row is one, named after the file and row."
            )
            return "row"
        roles["student_id"] = next(column for column in (asked, usual) if column is not None)
    elif "student_id" not in roles:
        if grid.export and grid.export.id_comes_first and 0 in draft.unread():
            roles["student_id"] = 0
        elif is_one_run(sample):
            draft.notes.append("no column names the student, so the file is one, named after it.")
            return "file"
    elif draft.answers and (better := id_behind_row_numbers(sample, roles, draft.unread())) is not None:
        names = [shown(grid.header[column]) for column in (better, roles["student_id"])]
        draft.notes.append(f"{names[0]} names the student, since {names[1]} differs in every row.")
        roles["student_id"] = better
    else:
        rivals = candidate_columns(grid, "student_id", draft.claimed)[1:]
        is_sure = is_surely_student(grid.header[roles["student_id"]])
        draft.rivals = tuple(i for i in rivals if not (is_sure and numbers_rows(sample, i)))
    return None


def _find_wave(draft: LayoutDraft, layout: TableLayout) -> None:
    """Settle the column of waves, where one tells sittings apart under another name."""
    if draft.student_per or layout.waves or draft.wave_is_settled:
        return
    columns = [draft.roles.get(role) for role in ("school", "student_id", "item", "prompt")]
    answers = [*layout.answers, *(column for item in layout.items.values() for column in item)]
    # In a wide file, only rows with answers are sittings: REDCap has a row for every event.
    answered = RowSample(
        draft.grid, [row for row in draft.sample.rows if any(row[i].strip() for i in answers)]
    )
    unread = draft.unread(layout)
    wave = find_wave(answered, unread, answered.keys(columns))
    if wave is None and layout.answers:
        students, items = answered.keys(columns[:2]), answered.keys(columns[2:])
        wave = find_parallel_tests(answered, unread, students, items)
        if wave is not None and not counts_occasions(name := draft.grid.header[wave]):
            draft.notes.append(
                f"each {shown(name)} has other items, so all are scored as parts of one test. If they are "
                f"waves, such as before and after, say so in a study file (columns.wave: {shown(name)})."
            )
            return
    if wave is not None:
        draft.roles["wave"] = wave
        draft.notes.append(
            f"{shown(draft.grid.header[wave])} is read as the wave. To pool its values, list it under "
            "reading.ignore in a study file."
        )

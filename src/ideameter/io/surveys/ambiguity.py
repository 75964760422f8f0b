"""This module notices ids and labels that are ambiguous, which shows only across a file's rows."""

from functools import cached_property

from ideameter.core.students import Row, student_key, student_name
from ideameter.core.study import Study
from ideameter.core.text import normalise
from ideameter.io.cells import shown
from ideameter.io.disk_dict import DiskDict
from ideameter.io.grid import Grid
from ideameter.io.surveys.columns import ignored_columns
from ideameter.io.surveys.exports import name_key
from ideameter.io.surveys.headers import WITNESSES
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.sample import RowSample
from ideameter.io.surveys.sittings import repeated_rows_settings, sitting_remedy, sitting_settings
from ideameter.io.surveys.study_drafts import InputProblem, Settings


def two_spellings(role: str, label: str, place: str, first: str, first_place: str) -> InputProblem:
    """Return the problem of one label that is typed in two ways."""
    return InputProblem(
        f"{place}: the {role} '{shown(label)}' differs from '{shown(first)}' in {first_place} only in how it "
        "is typed. Spell them alike if they are the same, and rename one if not.",
        kind=("spelling", role, role == "student_id" or label),
    )


class AmbiguityCheck:
    """This remembers the students and labels in one file's rows, and refuses those that may mean two things."""

    def __init__(self, grid: Grid, layout: TableLayout, study: Study, answer_columns: list[int]) -> None:
        self._grid, self._layout = grid, layout
        self.spellings: dict[tuple[str, ...], tuple[str, int]] = {}
        self._students, self._id_spellings, self._witnessed = DiskDict(), DiskDict(), DiskDict()
        self._key_rows, self._id_pairs = DiskDict(), DiskDict()
        passed_over = {*layout.roles.values(), *answer_columns, *ignored_columns(grid, study)}
        #: The columns, such as a name or a date, that tell when one id stands for two students or sittings.
        self.witnesses = [
            i for i, key in enumerate(map(name_key, grid.header)) if key in WITNESSES and i not in passed_over
        ]
        self._key_roles = [role for role in ("school", "wave") if role in layout.roles]

    def note_student(self, row: Row, cells: list[str]) -> int:
        """Remember a student, and return their first row."""
        key, number = student_key(row), row["source_row"]
        first = self._students.setdefault(key, number)
        if first == number and row["student_id"].lower() != row["student_id"].upper():
            self.require_one_spelling(("student_id", *key[:2]), row["student_id"], number)
        if first == number and self._key_roles:
            self._require_whole_key(row)
        for rival in self._layout.rival_ids:
            student, other = row["student_id"], cells[rival].strip()
            for side, (known, partner) in enumerate([(student, other), (other, student)]):
                before, where = self._id_pairs.setdefault((rival, side, *key[:2], known), (partner, number))
                if other and before and before != partner:
                    names = [self._grid.header[i] for i in (self._layout.roles["student_id"], rival)]
                    raise InputProblem(
                        f"{self._grid.source}, row {number}: the columns {shown(names[0])} and {shown(names[1])} "
                        f"could each name the student, and disagree on whether row {where} is the same one. "
                        "Name the right column in a study file (columns.student_id), or rename it student_id.",
                        {"columns": {"student_id": names[side]}},
                        kind="rival ids",
                    )
        return int(first)

    def _require_whole_key(self, row: Row) -> None:
        """Refuse a school or wave that stands on only some of a student's rows, which would make two of one."""
        for role in self._key_roles:
            filled = bool(row[role])
            self._key_rows.setdefault((role, row["student_id"], filled), row["source_row"])
            if other := self._key_rows.get((role, row["student_id"], not filled)):
                given, empty = (row["source_row"], other) if filled else (other, row["source_row"])
                raise InputProblem(
                    f"{self._grid.source}, row {empty}: the {role} is empty, but row {given} gives one for the "
                    f"id {shown(row['student_id'])}. Fill in the {role} on every row.",
                    kind=("partly empty", role),
                )

    def require_one_sitting(self, row: Row, cells: list[str]) -> None:
        """Refuse a second answer to an item whose row differs from the first in one of the `witnesses`."""
        for column in self.witnesses:
            if value := normalise(cells[column]):
                # Only hashes are held, since these may be names.
                response = hash((column, student_key(row), row["item"]))
                before, where = self._witnessed.setdefault(response, (hash(value), row["source_row"]))
                if before != hash(value):
                    name = self._grid.header[column]
                    raise InputProblem(
                        f"{self._grid.source}, row {row['source_row']}: {shown(student_name(row), 120)} also "
                        f"answers {shown(row['item'])} in row {where}, with another value in the column "
                        f"{shown(name)}. {sitting_remedy(name)}",
                        sitting_settings(name, [*self._layout.roles]),
                        kind=("sitting", column),
                    )

    def require_one_spelling(self, scope: tuple[str, ...], label: str, number: int) -> None:
        """Refuse a label that differs from an earlier one only in how it is typed. `scope` starts with its role."""
        known = self._id_spellings if scope[0] == "student_id" else self.spellings
        first, where = known.setdefault((*scope, normalise(label)), (label, number))
        if first != label:
            raise two_spellings(scope[0], label, f"{self._grid.source}, row {number}", first, f"row {where}")

    def repeated_id(self, row: Row, first: int) -> InputProblem:
        """Return the problem of a student's second row, in a file that should have one for each."""
        number = row["source_row"]
        return InputProblem(
            f"{self._grid.source}, row {number}: {shown(student_name(row), 120)} also has answers in row "
            f"{first}. If these are two students or sittings, give each an id, or add or name a column that "
            "tells them apart (columns.school, columns.wave); if all rows are one student's answers, set "
            "reading.students_span_rows: true in a study file.",
            self._repeated_rows_settings,
            kind="repeated id",
        )

    @cached_property
    def _repeated_rows_settings(self) -> Settings:
        layout, sample = self._layout, RowSample.head(self._grid, self._layout.filters)
        return repeated_rows_settings(sample, layout.unread, sample.students(layout.roles), [*layout.roles])

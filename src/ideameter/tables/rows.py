"""From a row's cells to its responses."""

import re
import unicodedata
from typing import NoReturn

from ideameter.records import schemas
from ideameter.records.errors import InputError
from ideameter.records.students import Row, student_key, student_name
from ideameter.records.study import Study
from ideameter.records.text import normalise
from ideameter.tables.cells import MAX_ANSWER, BrokenCell, DateCell, shown
from ideameter.tables.columns import clean_label, study_prompt
from ideameter.tables.exports import name_key
from ideameter.tables.grid import Grid
from ideameter.tables.layout import Layout
from ideameter.tables.memo import Memo
from ideameter.tables.names import WITNESSES
from ideameter.tables.origin import made_up
from ideameter.tables.sheet_ideas import SheetCells

#: What Excel leaves, even in a CSV file, of text that it took for a formula.
_EXCEL_ERRORS = {"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#WERT!", "#BEZUG!", "#ZAHL!"}
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_MOST_LABELS = 10_000
_RESTORE = "Restore it from the original export, with the column formatted as text."


def two_spellings(role: str, label: str, place: str, first: str, first_place: str) -> InputError:
    return InputError(
        f"{place}: the {role} '{shown(label)}' differs from '{shown(first)}' in {first_place} only in how it "
        "is typed. Spell them alike if they are the same, and rename one if not."
    )


class RowReader:
    """Reads one file's rows in order. It remembers students and labels, to notice ambiguous ones."""

    def __init__(self, grid: Grid, layout: Layout, study: Study) -> None:
        self._grid, self._layout = grid, layout
        markers = [*study.reading.missing, *(grid.export.missing if grid.export else ())]
        self._missing = {"", *(marker.strip() for marker in markers)}
        self._items = {clean_label("item", name): item for name, item in study.items.items()}
        self._study_names = {normalise(name): name for name in self._items}
        self._defaults = dict.fromkeys(schemas.RESPONSES.names) | {
            role: clean_label(role, value) for role, value in study.defaults if value
        }
        self._defaults["source"] = grid.source
        if "modality" in layout.roles:
            self._defaults["modality"] = "typed"
        if layout.answers and not {"item", "prompt"} & layout.roles.keys():
            (self._defaults["item"],) = self._items
        trials = grid.export.trials if grid.export else {}
        self._trials = [(i, trials[key]) for i, key in enumerate(map(name_key, grid.header)) if key in trials]
        self._labels: dict[str, dict[str, str]] = {role: {} for role in layout.roles}
        self._prompts: dict[tuple[str, str | None], str | None] = {}
        self.spellings: dict[tuple[str, ...], tuple[str, int]] = {}
        self._students, self._id_spellings, self._witnessed = Memo(), Memo(), Memo()
        self._key_rows, self._id_pairs = Memo(), Memo()
        self._witnesses = [
            i
            for i, key in enumerate(map(name_key, grid.header))
            if key in WITNESSES and i not in layout.roles.values()
        ]
        self._key_roles = [role for role in ("school", "wave") if role in layout.roles]
        self._made_up = made_up(grid.header)
        self._sheet = SheetCells(grid, layout.sheet, layout.roles, self._refuse) if layout.sheet else None

    def read(self, number: int, cells: list[str]) -> list[Row] | str:
        """The row's responses, or the reason why it has none."""
        if self._trials and any(pattern.fullmatch(cells[i].strip()) for i, pattern in self._trials):
            return "preview or test of the survey"
        if reason := self._made_up(cells):
            return reason
        if self._sheet:
            cells = self._sheet.restored(cells)
        row = self._defaults | {"source_row": number}
        for role, column in self._layout.roles.items():
            label = self._labels[role].get(cells[column])
            if label is None:
                if len(self._labels[role]) > _MOST_LABELS:
                    self._labels[role].clear()
                label = self._labels[role][cells[column]] = self._label(role, number, column, cells[column])
            if label:
                row[role] = label
        return self._wide(row, cells) if self._layout.items else self._long(row, cells)

    def _long(self, row: Row, cells: list[str]) -> list[Row] | str:
        texts = self._answers(row["source_row"], cells, self._layout.answers)
        if "item" not in self._layout.roles and row["prompt"]:
            row["item"] = row["prompt"]
        for role in ("student_id", "item"):
            if not row[role]:
                if texts:
                    self._refuse_empty(role, row["source_row"])
                return f"no {role} and no answer"
        self._note_student(row, cells)
        self._require_one_sitting(row, cells)
        if row["item"] in self._items:
            stated = self._prompt(row["item"], row["language"])
            row["prompt"] = stated or row["prompt"]
        responses = [row | {"response": text} for text in texts or [""]]
        if self._sheet:
            return [own | self._sheet.read(row["source_row"], cells, own) for own in responses]
        return responses

    def _wide(self, row: Row, cells: list[str]) -> list[Row] | str:
        number, responses = row["source_row"], []
        for name, columns in self._layout.items.items():
            item = clean_label("item", name)
            texts = self._answers(number, cells, columns)
            if not texts and item in self._items and self._items[item].given:
                texts = [""]
            prompt = self._prompt(item, row["language"]) or self._layout.prompts.get(name)
            responses += [row | {"item": item, "prompt": prompt, "response": text} for text in texts]
        if not any(response["response"] for response in responses):
            return responses if responses and row["student_id"] else "no answer to any item"
        if not row["student_id"]:
            self._refuse_empty("student_id", number)
        if (first := self._note_student(row, cells)) != number:
            raise InputError(
                f"{self._grid.source}, row {number}: {shown(student_name(row), 120)} also has answers in row "
                f"{first}. If these are two students, add a school or wave column that tells them apart; "
                "otherwise keep one row."
            )
        return responses

    def _answers(self, number: int, cells: list[str], columns: tuple[int, ...]) -> list[str]:
        texts = []
        for column in columns:
            cell = cells[column]
            bare = cell.replace("\x00", "").strip()
            if "┋" in bare:  # Wenjuanxing joins a question's boxes, empty ones too.
                bare = "┋".join(box for box in bare.split("┋") if box.strip() not in self._missing)
            if bare in self._missing:
                continue
            self._require_value(number, column, cell)
            if len(cell) > MAX_ANSWER:
                self._refuse(number, column, f"passes the limit of {MAX_ANSWER:,} characters. Shorten it.")
            texts.append(unicodedata.normalize("NFC", bare.replace("\r\n", "\n").replace("\r", "\n")))
        return texts

    def _label(self, role: str, number: int, column: int, cell: str) -> str:
        if cell.strip() in self._missing or not (label := clean_label(role, cell)):
            return ""
        self._require_value(number, column, cell)
        if role in ("student_id", "school") and _ROUNDED_ID.fullmatch(label):
            self._refuse(number, column, f"holds {label}, an id that a spreadsheet has rounded. {_RESTORE}")
        if role == "student_id" and isinstance(cell, DateCell):
            self._refuse(number, column, f"holds the date {label}, into which Excel turned an id. {_RESTORE}")
        if role == "modality":
            if label.lower() not in schemas.MODALITIES:
                self._refuse(number, column, f"holds '{shown(label)}'. Use {', '.join(schemas.MODALITIES)}.")
            return label.lower()
        if role == "item" or (role == "prompt" and "item" not in self._layout.roles):
            label = label if label in self._items else self._study_names.get(normalise(label), label)
            if label not in self._items:
                self._require_one_spelling(("item",), label, number)
        elif role in ("school", "wave", "form"):
            self._require_one_spelling((role,), label, number)
        return str(label)

    def _prompt(self, item: str, language: str | None) -> str | None:
        """The study's wording of an item."""
        if (item, language) not in self._prompts:
            self._prompts[item, language] = study_prompt(self._items.get(item), language)
        return self._prompts[item, language]

    def _note_student(self, row: Row, cells: list[str]) -> int:
        """The first row of this student."""
        key, number = student_key(row), row["source_row"]
        first = self._students.setdefault(key, number)
        if first == number and row["student_id"].lower() != row["student_id"].upper():
            self._require_one_spelling(("student_id", *key[:2]), row["student_id"], number)
        if first == number:
            self._require_whole_key(row)
        for rival in self._layout.rival_ids:
            own, other = row["student_id"], cells[rival].strip()
            for side, (known, partner) in enumerate([(own, other), (other, own)]):
                before, where = self._id_pairs.setdefault((rival, side, *key[:2], known), (partner, number))
                if other and before and before != partner:
                    names = [shown(self._grid.header[i]) for i in (self._layout.roles["student_id"], rival)]
                    raise InputError(
                        f"{self._grid.source}, row {number}: the columns {' and '.join(names)} could each "
                        f"name the student, and disagree on whether row {where} is the same one. Name the "
                        "right column in a study file (columns.student_id), or rename it student_id."
                    )
        return int(first)

    def _require_whole_key(self, row: Row) -> None:
        """A school that stands only on a student's first row would make two students of one."""
        for role in self._key_roles:
            filled = bool(row[role])
            self._key_rows.setdefault((role, row["student_id"], filled), row["source_row"])
            if other := self._key_rows.get((role, row["student_id"], not filled)):
                given, empty = (row["source_row"], other) if filled else (other, row["source_row"])
                raise InputError(
                    f"{self._grid.source}, row {empty}: the {role} is empty, but row {given} gives one for the "
                    f"id {shown(row['student_id'])}. Fill in the {role} on every row."
                )

    def _require_one_sitting(self, row: Row, cells: list[str]) -> None:
        for column in self._witnesses:
            if value := normalise(cells[column]):
                # Only hashes are held, since these may be names.
                response = hash((column, student_key(row), row["item"]))
                before, where = self._witnessed.setdefault(response, (hash(value), row["source_row"]))
                if before != hash(value):
                    raise InputError(
                        f"{self._grid.source}, row {row['source_row']}: {shown(student_name(row), 120)} also "
                        f"answers {shown(row['item'])} in row {where}, with another value in the column "
                        f"{shown(self._grid.header[column])}. If these are two students, give each an id of "
                        "their own; if two sittings, rename that column wave; if neither, delete it."
                    )

    def _require_one_spelling(self, scope: tuple[str, ...], label: str, number: int) -> None:
        known = self._id_spellings if scope[0] == "student_id" else self.spellings
        first, where = known.setdefault((*scope, normalise(label)), (label, number))
        if first != label:
            raise two_spellings(scope[0], label, f"{self._grid.source}, row {number}", first, f"row {where}")

    def _require_value(self, number: int, column: int, cell: str) -> None:
        if isinstance(cell, BrokenCell) or cell in _EXCEL_ERRORS:
            remedy = f"{_RESTORE} If it is lost, clear the cell." if cell[0] == "#" else "Store it as text."
            self._refuse(number, column, f"holds {cell} in place of its text. {remedy}")

    def _refuse_empty(self, role: str, number: int) -> NoReturn:
        roles = self._layout.roles
        column = roles[role] if role in roles else roles["prompt"]
        self._refuse(number, column, f"is empty, so the row's answer has no {role}. Fill it in on every row.")

    def _refuse(self, number: int, column: int, problem: str) -> NoReturn:
        cell = f"cell {self._grid.cell_name(number, column)} " if self._grid.header_rows else "the value "
        raise InputError(
            f"{self._grid.source}, row {number}: {cell}({shown(self._grid.header[column])}) {problem}"
        )

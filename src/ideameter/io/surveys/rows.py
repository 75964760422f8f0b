"""This module turns a row's cells into its responses."""

import re
import unicodedata
from typing import NoReturn

from ideameter.core import schemas
from ideameter.core.students import Row
from ideameter.core.study import Study
from ideameter.core.text import normalise
from ideameter.io.cells import MAX_ANSWER, BrokenCell, DateCell, shown
from ideameter.io.grid import Grid
from ideameter.io.missing import EXCEL_ERRORS, MISSING_WORDS, is_missing
from ideameter.io.origin import made_up
from ideameter.io.sheet_ideas import SheetCells
from ideameter.io.surveys.ambiguity import AmbiguityCheck
from ideameter.io.surveys.columns import clean_label, study_prompt
from ideameter.io.surveys.exports import LEFT_EMPTY, NOT_SHOWN, name_key
from ideameter.io.surveys.filters import reason_to_drop
from ideameter.io.surveys.headers import stem
from ideameter.io.surveys.kept_columns import KeptCells
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.nested import OPENINGS, answers_to, unpacked
from ideameter.io.surveys.study_drafts import InputProblem, Settings
from ideameter.io.surveys.titles import without_suffix

_ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_MOST_LABELS = 10_000
#: What programs write for a missing value. A student may type a dash or a full stop.
_NOT_AVAILABLE = frozenset(word for word in MISSING_WORDS if len(word) > 1)
_RESTORE = "Restore it from the original export, with the column formatted as text."


class RowReader:
    """This reads one file's rows in order."""

    def __init__(self, grid: Grid, layout: TableLayout, study: Study) -> None:
        self._grid, self._layout = grid, layout
        export = grid.export
        self._left_empty = {*LEFT_EMPTY, *(export.left_empty if export else ())}
        self._not_shown = {*NOT_SHOWN, *(export.not_given if export else ())}
        self.missing = {"", *self._left_empty, *self._not_shown, *map(str.strip, study.reading.missing)}
        self._na_is_open = bool(grid.header_rows or grid.table.header) and (
            "missing" not in study.reading.model_fields_set and "modality" not in layout.roles
        )
        self._answer_columns = [*layout.answers, *(i for columns in layout.items.values() for i in columns)]
        self._items = {clean_label("item", name): item for name, item in study.items.items()}
        self._study_names = {normalise(name): name for name in self._items}
        self._defaults = dict.fromkeys(schemas.RESPONSES.names) | {
            role: clean_label(role, value)
            for role, value in (*study.defaults, *layout.labels.items())
            if value
        }
        self._defaults["source"] = grid.source
        if "modality" in layout.roles:
            self._defaults["modality"] = "typed"
        names_item = {"item", "prompt"} & layout.roles.keys() or self._defaults["item"] or layout.keyed
        if layout.answers and not names_item:
            (self._defaults["item"],) = self._items
        self._title = without_suffix(grid.source)
        if layout.student_per == "file":
            self._defaults["student_id"] = self._title
        self._keyed_items = {name_key(name): name for name in self._items}
        self._labels: dict[str, dict[str, str]] = {role: {} for role in layout.roles}
        self._prompts: dict[tuple[str, str | None], str | None] = {}
        self.ambiguity = AmbiguityCheck(grid, layout, study, self._answer_columns)
        self.kept = KeptCells(grid, layout.kept, self.missing)
        self._made_up = made_up(grid.header) if "origin" in map(name_key, grid.header) else None
        self._sheet = SheetCells(grid, layout.sheet, layout.roles, self._refuse) if layout.sheet else None

    @property
    def has_simple_rows(self) -> bool:
        """Tell whether each row has an id and one answer, and no further column decides what becomes of it."""
        layout = self._layout
        further = (
            layout.filters or layout.rival_ids or self.ambiguity.witnesses or self._made_up or self._sheet
        )
        is_long = len(layout.answers) == 1 and not layout.items and not layout.keyed
        return is_long and "student_id" in layout.roles and not layout.student_per and not further

    def read(self, number: int, cells: list[str]) -> list[Row] | str:
        """Return the row's responses, or the reason why it has none."""
        layout = self._layout
        if layout.filters and (reason := reason_to_drop(layout.filters, cells)):
            return reason
        if len(cells[self._answer_columns[0]]) < 7 and self._na_is_open and self._is_not_available(cells):
            return "empty row, filled with NA or the like"
        if self._made_up and (reason := self._made_up(cells)):
            return reason
        if self._sheet:
            if self._sheet.is_not_given(cells):
                return "the item was not given"
            cells = self._sheet.restored(cells)
        row = self._defaults.copy()
        row["source_row"] = number
        if layout.student_per == "row":
            row["student_id"] = f"{self._title} row {number}"
        for role, column in layout.roles.items():
            label = self._labels[role].get(cells[column])
            if label is None:
                if len(self._labels[role]) > _MOST_LABELS:
                    self._labels[role].clear()
                label = self._labels[role][cells[column]] = self._label(role, number, column, cells[column])
            if label:
                row[role] = label
        if layout.waves:
            return self._in_waves(row, cells)
        if layout.kept:
            row["kept"] = self.kept.read(cells)
        if layout.items:
            return self._wide(row, cells, layout.items)
        return self._keyed(row, cells) if layout.keyed else self._long(row, cells, layout.answers)

    def _is_not_available(self, cells: list[str]) -> bool:
        """Tell whether this is one of the rows of `NA` that R and pandas leave after a join."""
        if not all(is_missing(cells[column]) for column in self._answer_columns):
            return False
        roles = self._layout.roles
        named = [roles.get("student_id"), roles.get("item", roles.get("prompt"))]
        if any(cells[i].strip().casefold() in _NOT_AVAILABLE for i in named if i is not None):
            return True
        # SPSS and Stata fill such a row with full stops.
        labels = [cells[i].strip() for i in named if i is not None]
        if labels and all(label and is_missing(label) for label in labels):
            return True
        # One `NA` may be the student's own, but not one in each box.
        boxes = [cells[i].strip().casefold() in _NOT_AVAILABLE for i in self._answer_columns]
        if self._layout.items:
            return len(boxes) > 1 and all(boxes)
        return any(boxes) and any(not cells[i].strip() for i in named if i is not None)

    def _long(self, row: Row, cells: list[str], columns: tuple[int, ...]) -> list[Row] | str:
        if row["prompt"] and "item" not in self._layout.roles:
            row["item"] = row["prompt"]
        texts = self._answers(row["source_row"], cells, columns, row["item"])
        if not (row["student_id"] and row["item"]):
            role = "item" if row["student_id"] else "student_id"
            if texts:
                self._refuse_empty(role, row["source_row"])
            return f"no {role} and no answer"
        if not texts and all(cells[column].strip() in self._not_shown for column in columns):
            return "the item was not shown"
        self.ambiguity.note_student(row, cells)
        if self.ambiguity.witnesses:
            self.ambiguity.require_one_sitting(row, cells)
        if row["item"] in self._items:
            stated = self._prompt(row["item"], row["language"])
            row["prompt"] = stated or row["prompt"]
        # Most rows hold one answer, and need no copy.
        row["response"] = texts[0] if texts else ""
        responses = [row, *[row | {"response": text} for text in texts[1:]]] if len(texts) > 1 else [row]
        if self._sheet:
            return [response | self._sheet.read(row["source_row"], cells, response) for response in responses]
        return responses

    def _keyed(self, row: Row, cells: list[str]) -> list[Row] | str:
        """Read an object whose keys name items. Its other keys are other questions."""
        boxes: dict[str, list[str]] = {}
        for key, text in unpacked(cells[self._layout.answers[0]].strip()) or ():
            if item := self._keyed_items.get(name_key(key)) or self._keyed_items.get(name_key(stem(key))):
                boxes.setdefault(item, []).append(text)
        if not boxes:
            return "no answer to any item"
        if not row["student_id"]:
            self._refuse_empty("student_id", row["source_row"])
        self.ambiguity.note_student(row, cells)
        return [
            row | {"item": item, "prompt": self._prompt(item, row["language"]), "response": text}
            for item, texts in boxes.items()
            for text in self._box_texts(texts) or [""]
        ]

    def _in_waves(self, row: Row, cells: list[str]) -> list[Row] | str:
        """Read a row with columns for each wave. Whoever left all of a wave's cells empty was not there."""
        responses: list[Row] = []
        for wave, items in self._layout.waves.items():
            filled = (cells[column] for columns in items.values() for column in columns)
            if any(cell.strip() not in self.missing or self._is_left_empty(cell) for cell in filled):
                sitting = row | {"wave": wave, "kept": self.kept.read(cells, wave)}
                for role, column in self._layout.wave_roles.get(wave, {}).items():
                    if label := self._label(role, row["source_row"], column, cells[column]):
                        sitting[role] = label
                read = (
                    self._long(sitting, cells, items[""])
                    if "" in items
                    else self._wide(sitting, cells, items)
                )
                responses += [] if isinstance(read, str) else read
        return responses or "no answer to any item"

    def _wide(self, row: Row, cells: list[str], items: dict[str, tuple[int, ...]]) -> list[Row] | str:
        number, responses = row["source_row"], []
        for name, columns in items.items():
            item = clean_label("item", name)
            texts = self._answers(number, cells, columns, item)
            if not texts and (
                (item in self._items and self._items[item].given)
                or any(self._is_left_empty(cells[column]) for column in columns)
            ):
                texts = [""]
            prompt = self._prompt(item, row["language"]) or self._layout.prompts.get(name)
            responses += [row | {"item": item, "prompt": prompt, "response": text} for text in texts]
        if not any(response["response"] for response in responses):
            return responses if responses and row["student_id"] else "no answer to any item"
        if not row["student_id"]:
            self._refuse_empty("student_id", number)
        first = self.ambiguity.note_student(row, cells)
        if self._layout.spans_rows:
            self.ambiguity.require_one_sitting(row | {"item": responses[0]["item"]}, cells)
        elif first != number:
            raise self.ambiguity.repeated_id(row, first)
        return responses

    def _is_left_empty(self, cell: str) -> bool:
        return bool(cell) and any(box.strip() in self._left_empty for box in cell.split("┋"))

    def _box_texts(self, boxes: list[str]) -> list[str]:
        # JSON can spell half a character, which no file can store.
        texts = (box.encode(errors="replace").decode().replace("\x00", "").strip() for box in boxes)
        return [_plain(text) for text in texts if text not in self.missing]

    def _answers(
        self, number: int, cells: list[str], columns: tuple[int, ...], item: str | None
    ) -> list[str]:
        texts = []
        for column in columns:
            cell = cells[column]
            bare = (cell.replace("\x00", "") if "\x00" in cell else cell).strip()
            if "┋" in bare:  # Wenjuanxing joins a question's boxes, empty ones too.
                bare = "┋".join(box for box in bare.split("┋") if box.strip() not in self.missing)
            if bare in self.missing:
                continue
            self._require_value(number, column, cell)
            if len(cell) > MAX_ANSWER:
                self._refuse(
                    number, column, f"passes the limit of {MAX_ANSWER:,} characters. Divide it in two."
                )
            if (
                bare.startswith(OPENINGS)
                and "modality" not in self._layout.roles
                and (boxes := unpacked(bare))
            ):
                texts += self._box_texts(answers_to(item, boxes))
            else:
                texts.append(_plain(bare))
        return texts

    def _label(self, role: str, number: int, column: int, cell: str) -> str:
        if cell.strip() in self.missing or not (label := clean_label(role, cell)):
            return ""
        self._require_value(number, column, cell)
        if role in ("student_id", "school") and _ROUNDED_ID.fullmatch(label):
            self._refuse(number, column, f"holds {label}, an id that a spreadsheet has rounded. {_RESTORE}")
        if role == "student_id" and isinstance(cell, DateCell):
            self._refuse(number, column, f"holds the date {label}, into which Excel turned an id. {_RESTORE}")
        if self._na_is_open and label.casefold() in _NOT_AVAILABLE and self._is_no_label(role, label):
            self._refuse(
                number,
                column,
                f"holds {label}, so the row's answer has no {role}. Fill it in; if that is really its name, put "
                "`reading: {missing: []}` in a study file.",
            )
        if role == "modality":
            if label.lower() not in schemas.MODALITIES:
                self._refuse(number, column, f"holds '{shown(label)}'. Use {', '.join(schemas.MODALITIES)}.")
            return label.lower()
        if role == "item" or (role == "prompt" and "item" not in self._layout.roles):
            label = label if label in self._items else self._study_names.get(normalise(label), label)
            if label not in self._items:
                self.ambiguity.require_one_spelling(("item",), label, number)
        elif role in ("school", "wave", "form"):
            self.ambiguity.require_one_spelling((role,), label, number)
        return str(label)

    def _is_no_label(self, role: str, label: str) -> bool:
        """Tell whether `NA` marks a missing label. It may be someone's initials, but not among ids with digits."""
        if role == "student_id":
            return any(re.search(r"\d", known) for known in self._labels[role].values())
        names_item = role == "item" or (role == "prompt" and "item" not in self._layout.roles)
        return names_item and label not in self._items

    def _prompt(self, item: str, language: str | None) -> str | None:
        """Return the study's wording of an item."""
        if (item, language) not in self._prompts:
            self._prompts[item, language] = study_prompt(self._items.get(item), language)
        return self._prompts[item, language]

    def _require_value(self, number: int, column: int, cell: str) -> None:
        if isinstance(cell, BrokenCell) or cell in EXCEL_ERRORS:
            remedy = f"{_RESTORE} If it is lost, clear the cell." if cell[0] == "#" else "Store it as text."
            self._refuse(number, column, f"holds {cell} in place of its text. {remedy}")

    def _refuse_empty(self, role: str, number: int) -> NoReturn:
        roles = self._layout.roles
        column = roles[role] if role in roles else roles["prompt"]
        problem = f"is empty, so the row's answer has no {role}. Fill it in on every row."
        if role == "item" and self._grid.export and self._grid.export.events:
            problem += " If such rows hold the log's other questions, leave them out (reading.drop_rows)."
            self._refuse(
                number, column, problem, {"reading": {"drop_rows": {self._grid.header[column]: [""]}}}
            )
        self._refuse(number, column, problem)

    def _refuse(self, number: int, column: int, problem: str, mend: Settings | None = None) -> NoReturn:
        cell = f"cell {self._grid.cell_name(number, column)} " if self._grid.header_rows else "the value "
        raise InputProblem(
            f"{self._grid.source}, row {number}: {cell}({shown(self._grid.header[column])}) {problem}",
            mend,
            kind=(column, problem.partition(". ")[2]),
        )


def _plain(text: str) -> str:
    lines = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    return unicodedata.normalize("NFC", lines)

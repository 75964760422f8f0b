"""How cells become numbers. Fitting and applying a model read them by the same stored description."""

import re
from contextlib import suppress
from typing import Literal, NamedTuple, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from ideameter.core.errors import InputError
from ideameter.core.text import normalise
from ideameter.io.cells import listed, shown
from ideameter.io.missing import MISSING_WORDS
from ideameter.io.numbers import number_or_none, parse_number
from ideameter.predictor.data.questionnaire import Questionnaire

Kind = Literal["rating", "number", "category"]

#: No answer, where a number is wanted.
NO_ANSWER = re.compile(
    r"(i )?do(n't| not) know|prefer not to (say|answer)|no answer|not (answered|applicable)|missing|refused"
    r"|unknown|k\. ?a|keine angabe|weiß (ich )?nicht|nicht beantwortet|fehlend|不知道|不清楚|未答|缺失"
)
#: `5 = strongly agree`, `4 (often)` and `3 or more`.
_NUMBERED = re.compile(r"(\d{1,2}) ?(?:[=:(.)、–-] ?[^\W\d]\D*|\+|or more|oder mehr)")
_DIGIT_GAP = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_NEGATIVE_CODES = (-1, -7, -8, -9, -66, -77, -88, -98, -99, -999)
#: Wenjuanxing's and SoSci's codes, which are also points of a scale from -3 to +3.
_NEAR_CODES = (-2, -3)
_USUAL_CODES = (9, 77, 88, 97, 98, 99, 997, 998, 999, 9999, 99999, *_NEGATIVE_CODES)
#: Columns in which 9 is a real answer, however far from the others.
_YEARS = re.compile(r"(?<![a-z])(age|alter|grade|year|klasse|jahr)|年龄|年级", re.IGNORECASE)
#: Beyond this, a model's single precision would overflow.
_LARGEST = 1e18


class Variable(BaseModel, frozen=True):
    """One input of the models: a column, or the mean of a scale's items."""

    name: str
    kind: Kind
    columns: list[str]
    reversed: list[str] = []
    #: The lowest and highest value, and whether the study gave them, so that any other is a mistake.
    span: tuple[float, float] | None = None
    span_is_stated: bool = False
    #: The number or code that each worded answer stands for.
    labels: dict[str, float] = {}
    #: Those of the labels that the study gives. They also hold for a cell that is a number or an SPSS code.
    stated_labels: list[str] = []
    categories: list[str] = []
    missing: list[str] = []
    #: It says whether the student gave an idea of some category.
    from_ideas: bool = False

    def read(self, answers: Questionnaire) -> np.ndarray:
        """Return each student's number, or position in `categories`: NaN for no answer, -1 for another one."""
        if self.kind == "category":
            spellings, index = self.spellings(answers)
            known = {category_key(name): position for position, name in enumerate(self.categories)}
            found = [
                next((known[key] for key in map(category_key, forms) if key in known), -1)
                if forms
                else np.nan
                for forms in spellings
            ]
            return np.array(found, float)[index]
        items = self.read_items(answers)
        answered = np.isfinite(items).sum(1)
        means = np.nansum(items, 1) / np.maximum(answered, 1)
        return np.where(2 * answered >= len(self.columns), means, np.nan)

    def read_items(self, answers: Questionnaire) -> np.ndarray:
        """Return the values in the shape (students, columns), with reversed items turned round."""
        items = []
        for name in self.columns:
            values = self._numbers(answers, answers.find(name) or name)
            items.append(sum(self.span) - values if self.span and name in self.reversed else values)
        return np.column_stack(items)

    def spellings(self, answers: Questionnaire) -> tuple[list[list[str]], np.ndarray]:
        """Return each distinct answer's label and code (no answer has neither), and who gave which."""
        column = answers.find(self.columns[0]) or self.columns[0]
        texts, index = distinct(answers.cells[column])
        codes = {
            label: f"{code:.15g}" for label, code in (self.labels | answers.labels.get(column, {})).items()
        }
        by_code = {code: label for label, code in codes.items()}
        by_label = {category_key(label): code for label, code in codes.items()}
        blank = set(map(category_key, [*MISSING_WORDS, *self.missing]))
        found = []
        for text in texts.to_pylist():
            key = category_key(text)
            code = by_label.get(key, key)
            found.append([] if {key, code} & blank else [by_code.get(key, text), code])
        return found, index

    def parse(self, answers: Questionnaire, *columns: str) -> "Parsed":
        """Parse the cells of these columns, one column after the other."""
        cells = pa.concat_arrays([self._renumbered(answers, column) for column in columns])
        return _parse(cells, self.labels, self.missing)

    def _renumbered(self, answers: Questionnaire, column: str) -> pa.Array:
        if not self.stated_labels:
            return answers.cells[column]
        stated = {category_key(label): f"{self.labels[label]:.15g}" for label in self.stated_labels}
        names = {f"{code:.15g}": label for label, code in answers.labels.get(column, {}).items()}
        if stated.keys().isdisjoint(map(category_key, names.values())):
            names = {}
        texts, index = distinct(answers.cells[column])
        said = (text if text in self.missing else names.get(text, text) for text in texts.to_pylist())
        return pa.array([stated.get(category_key(text), text) for text in said], texts.type).take(index)

    def _numbers(self, answers: Questionnaire, column: str) -> np.ndarray:
        values, is_text, texts, index = self.parse(answers, column)
        if is_text.any():
            known = f" and the answers {listed(list(self.labels))}" if self.labels else ""
            problem = (
                f"is text, but the column is read as numbers{known}. Correct the cell, say in the study that it "
                "means no answer (predict.missing) or which number it stands for (predict.labels), or fit with "
                "the column under predict.categories."
            )
            _refuse(answers, column, is_text[index], problem)
        if (unclear := _thousands(texts, values)).any():
            problem = "may have a decimal mark or a thousands separator. Save the column without separators."
            _refuse(answers, column, unclear[index], problem)
        if self.span:
            values[are_missing_codes(self.name, values, *self.span)] = np.nan
        if self.span and self.span_is_stated:
            low, high = self.span
            if (outside := (values < low) | (values > high)).any():
                problem = (
                    f"lies outside the range of the scale {shown(self.name)}, {low:g} to {high:g}. Correct the "
                    "cell or the range, or list the value under predict.missing."
                )
                _refuse(answers, column, outside[index], problem)
        return values[index]


class Parsed(NamedTuple):
    """Cells as numbers. The first three have an entry for each distinct cell, and `index` for each student."""

    values: np.ndarray
    is_text: np.ndarray
    texts: pa.Array
    index: np.ndarray  # type: ignore[assignment]


def distinct(cells: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Return the distinct cells, and each cell's position among them."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def category_key(text: str) -> str:
    """Return a form that is the same for `Female` and `female`, and for `4` and `4.0`."""
    number = number_or_none(text)
    return normalise(text) if number is None else f"{number:.15g}"


def _parse(cells: pa.Array, labels: dict[str, float], missing: list[str]) -> Parsed:
    texts, index = distinct(cells)
    plain = pc.match_substring_regex(texts, r"^-?[0-9]{1,18}([.,][0-9]+)?$")
    numbers = pc.if_else(plain, pc.replace_substring(texts, ",", "."), None).cast(pa.float64())
    values, is_text = np.array(numbers.to_numpy(zero_copy_only=False)), np.zeros(len(texts), bool)
    known = {category_key(label): code for label, code in labels.items()}
    blank = set(map(category_key, [*MISSING_WORDS, *missing]))
    others = np.flatnonzero(np.isnan(values))
    for position, text in zip(others, texts.take(others).to_pylist(), strict=True):
        key = category_key(text)
        if key in blank:
            continue
        if key in known:
            values[position] = known[key]
        elif numbered := _NUMBERED.fullmatch(key):
            values[position] = int(numbered[1])
        elif not NO_ANSWER.fullmatch(key):
            try:
                values[position] = _number(text)
            except ValueError:
                is_text[position] = True
    for code in missing:
        with suppress(ValueError):
            values[values == parse_number(code)] = np.nan
    return Parsed(values, is_text | (np.abs(values) > _LARGEST), texts, index)


def _number(text: str) -> float | None:
    """Parse a number, also `45%`, as a spreadsheet stores it, and `7 790`."""
    number = parse_number(_DIGIT_GAP.sub("", text.removesuffix("%")))
    return number / 100 if number and text.endswith("%") else number


def are_missing_codes(name: str, values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Say which values are a usual code for no answer, such as -99, and lie far from the real answers."""
    gap = np.maximum(low - values, values - high)
    far = (gap >= max(high - low, 4)) | ((values < 0) & (low >= 0) & (gap >= 2))
    usual = np.isin(values, _USUAL_CODES) & far & ((values != 9) | (not _YEARS.search(name)))
    return np.asarray(usual | (np.isin(values, _NEAR_CODES) & (low >= 1)))


def find_missing_codes(name: str, cells: Parsed, span: tuple[float, float] | None) -> np.ndarray:
    """Return the numbers among the cells that seem to stand for no answer."""
    values = cells.values
    real = np.array(span) if span else values[np.isfinite(values) & ~np.isin(values, _USUAL_CODES)]
    near = np.unique(values[np.isin(values, _NEAR_CODES)])
    if len(near) and not span and _stand_apart(cells, real[~np.isin(real, near)]):
        others = cells._replace(values=np.where(np.isin(values, near), np.nan, values))
        return np.union1d(near, find_missing_codes(name, others, None))
    if not len(real) and cells.is_text.any():
        # Among words, such a number is no category.
        return np.unique(values[np.isfinite(values) & (values != 9)])
    if not len(real) or real.min() == real.max():
        return np.empty(0)
    return np.unique(values[are_missing_codes(name, values, real.min(), real.max())])


def _stand_apart(cells: Parsed, answers: np.ndarray) -> bool:
    """Return whether -2 and -3 are codes, and not the low end of a scale that runs through -1 and 0."""
    if not len(answers):
        return bool(cells.is_text.any())
    if answers.min() < 0:
        return False
    has_gap = 1 in answers and -1 not in cells.values
    if answers.min() < 1:
        return has_gap and bool(np.isin(cells.values, _NEAR_CODES)[cells.index].sum() >= 5)
    return has_gap or bool(answers.max() > 3)


def _thousands(texts: pa.Array, values: np.ndarray) -> np.ndarray:
    """Mark cells such as `1,200`, where the column's other cells are such as `900`."""
    marked, grouped = (
        pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
        for pattern in (r"[0-9][.,][0-9]", r"^[1-9][0-9]{0,2}[.,][0-9]{3}$")
    )
    return grouped & (np.array_equal(marked, grouped) and bool((values[~marked] >= 100).any()))


def _refuse(answers: Questionnaire, column: str, faulty: np.ndarray, problem: str) -> NoReturn:
    first = min(np.flatnonzero(faulty), key=answers.rows.__getitem__)
    cell = shown(answers.cells[column][first].as_py())
    raise InputError(f"{answers.source}, row {answers.rows[first]}: '{cell}' in {shown(column)} {problem}")

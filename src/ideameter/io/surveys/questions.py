"""This module finds the questions of a file with a row a student, and judges whether they are open."""

import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache

from ideameter.core.text import UNSPACED
from ideameter.io.grid import Grid
from ideameter.io.surveys.exports import (
    IMPORT_ID,
    LEFT_EMPTY,
    LIMESURVEY,
    NOT_SHOWN,
    code_and_text,
    is_sentence,
    name_key,
)
from ideameter.io.surveys.headers import asks_for_id, numbered
from ideameter.io.surveys.kept_values import are_surely_groups
from ideameter.io.surveys.personal_columns import asks_personal, looks_personal

PERSONAL = "seems to hold personal details"
_SAMPLE = 200
#: `2、Why ...` from Wenjuanxing, and `Q[SQ001]` from LimeSurvey.
_LISTED = re.compile(r"(\d{1,3})(?:、|\. ?(?=\D))\s*(.*)")
_BRACKETED = re.compile(r"(.+?) ?\[[^\]]*\]")
#: `Why? (2)` is the second box of a question.
_BOX_OF_SENTENCE = re.compile(r"(.+[?？:：.。)])\s*[-–(（#]?\s*\d{1,2}[)）]?")
#: `Use 2 for a brick` and `Second use for a brick` are boxes too.
_BOX_WORDS = r"use|idea|answer|response|idee|antwort|verwendung"
_BOX_NUMBER = re.compile(
    rf"\b({_BOX_WORDS}) ?#?\d{{1,2}}\b(?=.)"
    rf"|\b(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
    rf"|\d\d?(?:st|nd|rd|th|\.)) ({_BOX_WORDS})\b",
    re.IGNORECASE,
)
#: SoSci's question for any number of mentions has the boxes `AB01x01`, `AB01x02` and so on.
_MENTION = re.compile(r"([A-Z][A-Z\d]\d\d)x\d\d")
#: What survey tools add to a question: "other" boxes, points, text analysis, display order and browser details.
_ADDITION = re.compile(
    r"\[(other|comment|score|feedback|punktzahl|得分|反馈|分數|意見回饋)\]$"
    r"|^(points|feedback|punkte|分数|点数|反馈) - "
    r"| - (parent )?(topic|sentiment)|_(DO|Browser|Version|Operating System|Resolution)$",
    re.IGNORECASE,
)
#: Stems whose number counts questions, or may do so, rather than one question's ideas.
_GENERIC = re.compile(
    r"[a-z]|item|task|question|prompt|var|col(umn)?|unnamed|response|answer|idea|text|frage|aufgabe|antwort|idee"
    r"|第?题目?|问题|回答|答案|想法",
    re.IGNORECASE,
)
_WORDLESS = re.compile(r"[\W\d_]*(NA|[AP]M|T[\d:.]+Z?|秒)?|A[O0]?\d+|[YN]|\[not completed\]")
#: Open questions that a form asks beside its tasks.
_OPINION = re.compile(
    r"\b(favou?rite|did you|have you|are you|were you|do you (like|have|want)|yourself|anything else|who"
    r"|this (test|survey|study|form|task)|lieblings\w*|hast du|haben sie|bist du|gefallen|fandest|fanden|wer"
    r"|diese[mnrs]? (test|umfrage))\b"
    r"|喜欢|感受|感想|意见|本次|这次|是否|谁",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    r"yes|no|true|false|ja|nein|是|否|never|rarely|sometimes|often|always|nie|selten|manchmal|oft|immer|neutral"
    r"|一般|((strongly|somewhat|slightly|neither agree nor) )?(dis)?agree"
    r"|(stimme|trifft) .{0,20}zu|.{0,3}(同意|符合)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    """Describes the columns that belong to one question."""

    name: str
    columns: tuple[int, ...]
    prompt: str | None
    #: Its columns are named like `lake_1` and `lake_2`.
    numbered: bool
    #: Why it cannot be an item, or None for an open question.
    objection: str | None
    #: Its answers repeat so often that they are probably fixed choices.
    repetitive: bool
    #: Its wording is a task's, and its answers are phrases or lists, so it can be read unasked.
    is_task: bool


def is_generic(name: str) -> bool:
    """Tell whether a name such as `Q` or `answer` says nothing of its question."""
    return bool(_GENERIC.fullmatch(name))


def holds_choices(cells: list[str]) -> bool:
    """Tell whether these answers are numbers or fixed choices."""
    return _mostly(_WORDLESS, cells) or _mostly(_CHOICE, cells)


def find_questions(grid: Grid, taken: set[int]) -> list[Question]:
    """Group the columns that serve no role, and judge each group by its names and its first cells."""
    groups: dict[str, list[int]] = defaultdict(list)
    for column, name in enumerate(grid.header):
        if name and column not in taken and not (grid.export and grid.export.owns(name_key(name))):
            groups[_question_name(grid, column).casefold()].append(column)
    samples = _samples(grid, list(groups.values()))
    return [_question(grid, columns, cells) for columns, cells in zip(groups.values(), samples, strict=True)]


def _code(grid: Grid, column: int) -> str:
    return code_and_text(grid.header[column])[0] if grid.export is LIMESURVEY else grid.header[column]


def _question_name(grid: Grid, column: int) -> str:
    name = _code(grid, column)
    if _ADDITION.search(name):
        return name
    if in_list := _LISTED.fullmatch(name):
        # A form's sections may each count from 1, whereas Wenjuanxing gives a question's boxes one number.
        if not (grid.export and grid.export.is_form and _repeats_numbers(tuple(grid.header))):
            return f"Q{in_list[1]}"
        name = in_list[2]
    box = _BRACKETED.fullmatch(name) or _MENTION.fullmatch(name)
    if box := box or (_BOX_OF_SENTENCE.fullmatch(name) if is_sentence(name) else None):
        return box[1]
    if question := _question_of_box(grid, name):
        return question
    parts = numbered(name.removesuffix("_TEXT"))
    # `AUT1` and `AUT2` are more likely two items of a test than two boxes of an item.
    if (
        not parts
        or _GENERIC.fullmatch(parts["stem"])
        or (not parts["gap"] and ((grid.export and grid.export.coded_names) or name.isupper()))
    ):
        return name
    # `Q3_4_TEXT` beside `Q3` is the "other" box of a choice.
    return name if name.endswith("_TEXT") and parts["stem"] in grid.header else parts["stem"]


def _question_of_box(grid: Grid, name: str) -> str | None:
    """Return `Use for a brick` for `Use 2 for a brick`, if another column differs only in that number."""
    question = name if _BRACKETED.fullmatch(name) else _without_box_number(name)
    is_box = question != name and is_sentence(name) and _box_counts(tuple(grid.header))[question] > 1
    return question if is_box else None


def _without_box_number(name: str) -> str:
    return _BOX_NUMBER.sub(lambda box: box[1] or box[2], name, count=1)


@lru_cache(maxsize=1)
def _box_counts(header: tuple[str, ...]) -> Counter[str]:
    return Counter(map(_without_box_number, header))


@lru_cache(maxsize=1)
def _repeats_numbers(header: tuple[str, ...]) -> bool:
    """Tell whether two questions have one number. What stands in brackets names a part of a question."""
    questions = {
        (parts[1], parts[2].partition(" [")[0]) for name in header if (parts := _LISTED.fullmatch(name))
    }
    return len({number for number, _ in questions}) < len(questions)


def _samples(grid: Grid, groups: list[list[int]]) -> list[list[str]]:
    missing = {"", "NA", *LEFT_EMPTY, *NOT_SHOWN, *(grid.export.missing if grid.export else ())}
    samples: list[list[str]] = [[] for _ in groups]
    short = list(zip(groups, samples, strict=True))
    for _, cells in grid.rows():
        for columns, sample in short:
            sample += (text for column in columns if (text := cells[column].strip()) not in missing)
        short = [(columns, sample) for columns, sample in short if len(sample) < _SAMPLE]
        if not short:
            break
    return samples


def _question(grid: Grid, columns: list[int], cells: list[str]) -> Question:
    name = _question_name(grid, columns[0])
    is_numbered = _is_numbered(name, [grid.header[column] for column in columns])
    is_text_box = _import_id(grid, columns[0]).endswith("_TEXT")
    repetitive = not is_text_box and len(cells) >= 20 and len(set(cells)) <= min(7, len(cells) // 5)
    wordings = [wording for column in columns if (wording := _wording(grid, column))]
    objection = _objection(grid, name, columns, wordings, cells)
    prompt = _shared(wordings)
    is_task = bool(prompt) and not repetitive and not _OPINION.search(wordings[0]) and _are_phrases(cells)
    return Question(name, tuple(columns), prompt, is_numbered, objection, repetitive, is_task)


def _are_phrases(cells: list[str]) -> bool:
    """Tell whether most cells are phrases. A name is one word, or capitalised ones."""
    phrases = sum(
        "\n" in cell
        or (len(cell.split()) > 1 and not cell.istitle())
        or len(re.findall(f"[{UNSPACED}]", cell)) > 3
        for cell in cells
    )
    return 2 * phrases > len(cells)


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return sum(bool(pattern.fullmatch(cell)) for cell in cells) >= 0.9 * len(cells)


def _is_numbered(name: str, headers: list[str]) -> bool:
    parts = numbered(headers[0])
    if not parts or parts["stem"] != name:
        return False
    return "_" in parts["gap"] or len(headers) > 1 or int(parts["number"]) == 1


def _objection(
    grid: Grid, name: str, columns: list[int], wordings: list[str], cells: list[str]
) -> str | None:
    header, import_id = _code(grid, columns[0]), _import_id(grid, columns[0])
    if any(map(asks_personal, [name, *wordings])) or asks_for_id(name) or looks_personal(cells):
        return PERSONAL
    if not cells:
        return "is empty"
    if _mostly(_WORDLESS, cells):
        return "holds no words"
    if _mostly(_CHOICE, cells) or grid.table.coded.issuperset(columns) or re.fullmatch(r"QID\d+", import_id):
        return "holds fixed choices"
    if are_surely_groups(name, cells):
        return "holds the names of groups"
    is_other_box = header == name and header.endswith("_TEXT") and numbered(header.removesuffix("_TEXT"))
    if _ADDITION.search(header) or is_other_box or (import_id and "QID" not in import_id):
        return "is not a question"
    return None


def _import_id(grid: Grid, column: int) -> str:
    cells = grid.header_rows[-1][1] if grid.header_rows else []
    found = IMPORT_ID.match(cells[column]) if column < len(cells) else None
    return found[1] if found else ""


def _wording(grid: Grid, column: int) -> str:
    name = grid.header[column]
    if in_list := _LISTED.fullmatch(name):
        return re.sub(r"^[(（]\d+[)）]|_{2,}", "", in_list[2]).strip()
    if grid.export is LIMESURVEY and (text := code_and_text(name)[1]):
        return text
    if not is_sentence(name) or grid.labels[column]:
        return grid.labels[column]
    return _question_of_box(grid, name) or (box[1] if (box := _BOX_OF_SENTENCE.fullmatch(name)) else name)


def _shared(wordings: list[str]) -> str | None:
    """Return a question's text without the ending that names each of its boxes, such as ` - Idea 1`."""
    if len(wordings) < 2:
        return wordings[0] if wordings else None
    start = os.path.commonprefix(wordings)  # noqa: RUF071
    if len(set(wordings)) > 1:
        start = re.sub(r"(?: - | \[|: |[-—])[^-—\[:]{0,20}$", "", start)
    return start.strip() or wordings[0]

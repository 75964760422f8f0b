"""What a page says about its student. It is no idea, and must not reach any output."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from rapidfuzz import fuzz, process

from ideameter.scoring.validity.spelling import fold
from ideameter.sheets.boxes import Box
from ideameter.sheets.ocr.names import CALLED, Likeness, Names
from ideameter.sheets.ocr.wording import runs_on

_NAME = (
    r"(?:(?:full|first|last|given|family|your|my|student|pupil|child|dein|mein|ihr|voller)(?:['’]?s)? ?"
    r"|vor- ?und nach|sur|fore|nick|vor|nach|zu|familien|schüler)?namen?"
)
_NUMBERED = (
    r"class|klasse|date|datum|age|alter|grade|year|jahrgang|(?:student |pupil )?id|geburtstag|birthday"
)
_CHINESE_NAME, _CHINESE_OTHER = (
    "(?:学生|我的)?(?:姓\\s?名|名字(?=[:：是叫]))",
    "班级|学号|日期|年级|年龄|性别|座号",
)
_COLON = r"\s*[:：;]"
_STUDENT = re.compile(
    rf"\W*(?:(?:{_NAME}(?: of \w+| des \w+)?|signature|unterschrift){_COLON}|{_CHINESE_NAME}[:：是叫]"
    rf"|{CALLED}|签名[:：])",
    re.IGNORECASE,
)
_OTHER = re.compile(rf"\W*(?:{_NUMBERED}|school|schule|{_CHINESE_OTHER}|学校){_COLON}", re.IGNORECASE)
#: These may begin an idea too: `Teacher: let her open a window`.
_ROLE = re.compile(
    r"\W*(?:(?P<student>student(?:in)?|pupil|child|author|by|from|sch.{0,2}ler(?:\W?in)?|kind|von|学生|作者)"
    rf"|teacher|lehrer(?:\W?in)?|lehrkraft|老师|教师){_COLON}",
    re.IGNORECASE,
)
#: At the head of a page a label needs no colon. A name tag is still an idea.
_BARE_STUDENT = re.compile(rf"(?i:{_NAME})(?:[\W_]*$|[\W_]+(?=[A-ZÄÖÜ]))|{_CHINESE_NAME}")
_BARE_OTHER = re.compile(rf"(?i:{_NUMBERED})[\W_]*(?:$|(?=\d))|{_CHINESE_OTHER}|\d\d?[./]\d\d?[./]\d{{2,4}}$")
_WITHIN_LINE = re.compile(rf"(?:\b{_NAME}|{_CHINESE_NAME}){_COLON}", re.IGNORECASE)
_NEXT_FIELD = re.compile(
    rf"\b(?:{_NUMBERED})\b|\b(?:{_NAME}|school|schule|teacher|lehrer\w*){_COLON}|{_CHINESE_OTHER}|学校",
    re.IGNORECASE,
)
#: A label that is misread is still nearly one of these.
_SPELT = ("name", "full name", "your name", "first name", "last name", "surname", "vorname", "nachname")
_NEARLY = 75
#: The head of a page and its margins, as shares of its height.
_HEAD, _MARGIN = 0.12, 0.2
#: In heights of the label: how far from it an entry may start, the gaps within one, and its height.
_TO_ENTRY, _WITHIN_ENTRY, _TALLEST = 10, 3, 3
#: A line stands apart where its gap is this many times the usual one, or this many times its own height.
_WIDER, _FAR = 1.5, 2.5
_LONGEST_ENTRY = 3


class Writing(NamedTuple):
    """Holds a line of writing, as far as it was read."""

    text: str
    box: Box


class Detail(NamedTuple):
    """Holds a name, class or date that was found on a page."""

    box: Box
    #: Below `LIKELY`, a person must decide. A label makes it `CERTAIN`.
    likeness: Likeness
    #: The student's name, where it is that and was read.
    name: str = ""


def find_details(lines: Sequence[Writing], drawn: Sequence[Box], height: float, names: Names) -> list[Detail]:
    """Return the names, classes and dates among a page's lines, by their labels, their places and their words."""
    details = [field for line in lines if (field := _labelled(line, lines, drawn, height, names))]
    details += list(_unlabelled(_outside(details, lines), drawn, height, names))
    return [*details, *_in_sentences(_outside(details, lines), names)]


def is_within(box: Box, field: Box) -> bool:
    """Tell whether a box lies wholly in another."""
    return field.union(box) == field


def _outside(details: Sequence[Detail], lines: Sequence[Writing]) -> list[Writing]:
    free = (line for line in lines if not any(is_within(line.box, detail.box) for detail in details))
    return sorted(free, key=lambda line: line.box.top)


def _labelled(
    line: Writing, lines: Sequence[Writing], drawn: Sequence[Box], height: float, names: Names
) -> Detail | None:
    """A label such as `Name:`, with the entry beside or below it."""
    text, label = line
    of_student, other, role = (
        _STUDENT.match(text) or _misread_label(text),
        _OTHER.match(text),
        _ROLE.match(text),
    )
    if label.bottom < _HEAD * height:
        of_student, other = of_student or _BARE_STUDENT.match(text), other or _BARE_OTHER.match(text)
    if other or label.top < _MARGIN * height:
        of_student = of_student or _WITHIN_LINE.search(text)
    if not (found := of_student or other or role):
        return None
    entry = text[found.end() :].strip(" _.")
    field = _with_entry(label, [*(own.box for own in lines), *drawn], is_begun=bool(entry))
    entry = " ".join(
        [entry, *(own.text for own in lines if own != line and is_within(own.box, field))]
    ).strip()
    if found is role and not _is_entry(entry, names):
        return None
    if not entry and field == label and (below := _entry_below(label, lines, names)):
        entry, field = below.text, field.union(below.box)
    name = _NEXT_FIELD.split(entry)[0] if of_student or (role and role["student"]) else ""
    # An idea that shares the line must not be lost with the name.
    return (
        Detail(field, Likeness.POSSIBLE) if names.says_more(name) else Detail(field, Likeness.CERTAIN, name)
    )


def _misread_label(text: str) -> re.Match[str] | None:
    found = re.match(r"([^:：]{4,12})[:：]", text)
    nearest = found and process.extractOne(fold(found[1]), _SPELT, scorer=fuzz.ratio, score_cutoff=_NEARLY)
    # `Game:` and `Frame:` begin ideas.
    return found if found and nearest and fold(found[1])[0] == nearest[0][0] else None


def _with_entry(label: Box, others: Sequence[Box], *, is_begun: bool) -> Box:
    field, reach = label, _WITHIN_ENTRY if is_begun else _TO_ENTRY
    for box in sorted(others):
        level = min(box.bottom, label.bottom) - max(box.top, label.top) > 0.3 * min(box.height, label.height)
        near = label.left < box.left < field.right + reach * label.height
        if level and near and box.height < _TALLEST * label.height:
            field, reach = field.union(box), _WITHIN_ENTRY
    return field


def _is_entry(text: str, names: Names) -> bool:
    words = text.split()
    is_short = len(words) <= _LONGEST_ENTRY and all(word[0].isupper() for word in words)
    return is_short or names.likeness(text) > Likeness.NONE


def _entry_below(label: Box, lines: Sequence[Writing], names: Names) -> Writing | None:
    return next(
        (line for line in _below(label, lines) if names.likeness(line.text) >= Likeness.POSSIBLE), None
    )


def _below(box: Box, lines: Sequence[Writing]) -> Iterator[Writing]:
    return (line for line in lines if line.box.top > box.top and line.box.distance(box) < 2 * box.height)


def _in_sentences(lines: list[Writing], names: Names) -> Iterator[Detail]:
    """Where a name ends is not known, so a person gets its whole line, and the next where that carries on."""
    taken = set()
    for line in lines:
        if line in taken:
            continue
        text, box = line
        below = next(_below(box, lines), None)
        wraps = below and runs_on(text, below.text, "") is not False and not names.is_in_sentence(below.text)
        if below and wraps and names.is_in_sentence(f"{text} {below.text}"):
            taken.add(below)
            yield Detail(box.union(below.box), Likeness.POSSIBLE)
        elif names.is_in_sentence(text):
            yield Detail(box, Likeness.POSSIBLE)


def _unlabelled(lines: list[Writing], drawn: Sequence[Box], height: float, names: Names) -> Iterator[Detail]:
    """The nearer a line is to where people sign, the less its words need look like a name."""
    gaps = [lower.box.top - upper.box.bottom for upper, lower in pairwise(lines)]
    for place, (text, box) in enumerate(lines):
        if not (likeness := names.likeness(text)):
            continue
        is_caption = any(box.distance(drawing) < 1.5 * box.height for drawing in drawn)
        in_margin = box.top < _MARGIN * height or box.bottom > (1 - _HEAD) * height
        is_end = place in (0, len(lines) - 1)
        at_edge = box.bottom < _HEAD * height or (not is_caption and (is_end or in_margin))
        is_apart = is_end and _stands_apart(box, gaps if place == 0 else gaps[::-1])
        if likeness == Likeness.CERTAIN or (
            likeness == Likeness.LIKELY and at_edge and (in_margin or is_apart)
        ):
            yield Detail(box, likeness, text)
        elif likeness == Likeness.LIKELY or (
            at_edge and (in_margin or is_apart if likeness == Likeness.POSSIBLE else in_margin and is_apart)
        ):
            yield Detail(box, Likeness.POSSIBLE)


def _stands_apart(box: Box, gaps: list[float]) -> bool:
    """The first of the gaps is the line's own."""
    if len(gaps) < 2:
        return not gaps or gaps[0] > _FAR * box.height
    return gaps[0] > max(_WIDER * median(gaps[1:]), box.height)

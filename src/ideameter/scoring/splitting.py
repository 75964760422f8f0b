"""Splitting a response into its ideas."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ideameter.records.text import UNSPACED
from ideameter.scoring.mashing import Mashing, mashing

_SEPARATOR = re.compile(
    rf"[\n\r\v\f\x85\u2028\u2029；┋•●◦▪‣\uf0b7]|(?<=[{UNSPACED}]);(?!-?\))|;(?=[{UNSPACED}])"
)
# A dash or plus directly before a digit is a sign, and *stars* around a word are emphasis.
_BULLET = re.compile(
    r"(?:[-=]{1,2}>|[·・○■□◆◇★☆►▶➢➤→✓✔]|[-–—－*](?=\s|$)|[-–—－](?=[^\W\d_])|[+>](?=\s+[^\W\d_])|\*(?=\w[^*]*$))\s*"
)
_HAN_NUMERALS = "一二三四五六七八九十"
_NUMBER = rf"\d{{1,2}}|[{_HAN_NUMERALS}]{{1,3}}"
_MARKER = re.compile(
    rf"""
      (?P<circled>[①-⒛❶-❿])[.、]?
    | [(（](?P<bracketed>{_NUMBER}|[a-hA-H])[)）][.、]?
    | (?<![\dA-Za-zäöüß])(?<!\d[.,:/-])
      (?: (?P<closed>\d{{1,2}}|[a-hA-H])\.?[)）]
        | (?P<dotted>\d{{1,2}})(?:、|[.．](?![\d.])|[:：，](?!\s?\d)) )
    | (?P<han>[{_HAN_NUMERALS}]{{1,3}})[、.．](?![{_HAN_NUMERALS}](?:年|个|楼|月|天|次))
    """,
    re.VERBOSE,
)
# German writes ordinals as lists write numbers, and Chinese "1、2个" is "one or two".
_COUNTED = re.compile(
    r"\d|\s*(?:(?:schul)?klasse|weltkrieg|jahrhundert|jahrtausend|stock(?:werk)?|etage|hilfe|platz|preis|gang"
    r"|(?:schul)?stunde|mal|liga|advent|geburtstag|dimension|januar|februar|märz|april|mai|juni|juli|august"
    r"|september|oktober|november|dezember)\b",
    re.IGNORECASE,
)
#: Words after which a number belongs to the sentence.
_BEFORE_A_NUMBER = re.compile(
    r"(?:\b(?:der|die|das|de[mns]|eine?[mnrs]?|im|am|zum|zur|beim|vom|jede[mnrs]?|bis|gruppe|schritt|nr\."
    r"|to|of|than|or|step|group|number|grade|level|day|no\.)\s+|第)$",
    re.IGNORECASE,
)
#: A line that only announces a list.
HEADING = re.compile(
    r"(?:(?:my |meine )?(?:ideas?|answers?|reasons|questions|uses|ideen|antwort(?:en)?|gründe|fragen)"
    r"|答案?|原因|想法|问题|用途)\s?[:：]\s*",
    re.IGNORECASE,
)
_SEMICOLON = re.compile(r";(?!-?[)(]|-?[DP]\b)")
_NOT_A_LIST = re.compile(r"&#?\w{2,6};|\([^();]*;[^()]{0,200}\)")
_REFERS_BACK = re.compile(
    r"(?:it|they|this|that|then|so|but|because|however|therefore|dann|denn|aber|also|deshalb|dadurch)\b",
    re.IGNORECASE,
)
#: The longest entry of a list with semicolons, in words. Two long parts are clauses of one sentence.
_WORDS_IN_A_PAIR, _WORDS_IN_A_LIST = 6, 12
_LOOK_BACK = 40


class _Marker(NamedTuple):
    """Something that looks like a list number."""

    start: int
    end: int
    style: str
    number: int
    #: It could as well be part of the text, as in "4. Klasse".
    ambiguous: bool


def split_ideas(response: str) -> list[str]:
    """The ideas in a response, in order and without list markers. A blank response has none."""
    lines = [part for line in _SEPARATOR.split(response) for part in _split_bullets(line.strip())]
    markers = [list(_markers(line)) for line in lines]
    certain = {(m.style, m.number) for line in markers for m in line if not m.ambiguous}
    ideas = []
    for line, found in zip(lines, markers, strict=True):
        listed = [m for m in found if not m.ambiguous or _has_neighbour(m, certain)]
        for entry in _split_numbering(line, listed):
            ideas += _split_semicolons(entry.strip())
    return ideas


def _split_bullets(line: str) -> list[str]:
    bullet = _BULLET.match(line)
    if not bullet:
        return [line]
    rest = line[bullet.end() :]
    entries = [entry.strip() for entry in rest.split(f" {bullet[0].strip()} ")]
    # A single further dash more often starts an explanation than an entry.
    return entries if len(entries) > 2 else [rest]


def _markers(line: str) -> Iterator[_Marker]:
    for match in _MARKER.finditer(line):
        style = match.lastgroup or ""
        before = line[max(0, match.start() - _LOOK_BACK) : match.start()]
        in_brackets = style == "closed" and before.rfind("(") > before.rfind(")")
        if in_brackets or (style == "dotted" and _BEFORE_A_NUMBER.search(before)):
            continue
        ambiguous = style == "dotted" and bool(_COUNTED.match(line, match.end()))
        yield _Marker(*match.span(), style, _value(match[style]), ambiguous)


def _value(label: str) -> int:
    if label.isdecimal():
        return int(label)
    if label.isascii():
        return ord(label.lower()) - ord("a") + 1
    value = 0
    for numeral in label:
        digit = int(unicodedata.numeric(numeral))
        value = (value or 1) * 10 if numeral == "十" else value + digit
    return value


def _has_neighbour(marker: _Marker, certain: set[tuple[str, int]]) -> bool:
    """Whether the list has entries around this number and no better claim to it."""
    before, same, after = ((marker.style, marker.number + step) in certain for step in (-1, 0, 1))
    return (before or after) and not same


def _split_numbering(line: str, markers: list[_Marker]) -> list[str]:
    """Cut at numbers that count up from the line's start. A count that starts mid-sentence lists steps."""
    if not markers:
        return [line]
    run = [markers[0]]
    for marker in markers[1:]:
        if (marker.style, marker.number) == (run[-1].style, run[-1].number + 1):
            run.append(marker)
    opening = line[: run[0].start]
    first_is_unnumbered = run[0].number == 2 and len(run) > 1
    if opening and not first_is_unnumbered and not HEADING.fullmatch(opening):
        return [line]
    starts = [0, *(marker.end for marker in run)]
    cut = [
        line[start : marker.start].rstrip().rstrip(",，、")
        for start, marker in zip(starts, run, strict=False)
    ]
    return [*cut, line[starts[-1] :]]


def _split_semicolons(text: str) -> list[str]:
    parts = [part for part in map(str.strip, _SEMICOLON.split(text)) if part]
    if ";" not in text or not parts:
        return parts
    # The semicolon is a key of the home row, and shreds of mashing would pass for acronyms.
    if _NOT_A_LIST.search(text) or mashing(text) is Mashing.ALL:
        return [text]
    if len(parts) == 1:
        return parts
    longest = max(len(part.split()) for part in parts)
    # Between two letters, a lone semicolon is a slip for the L beside it.
    pair_limit = _WORDS_IN_A_PAIR if "; " in text or " ;" in text else 1
    is_list = longest <= (pair_limit if len(parts) == 2 else _WORDS_IN_A_LIST)
    continues = len(parts) == 2 and _REFERS_BACK.match(parts[1])
    return parts if is_list and not continues else [text]

"""Splitting a response into its ideas."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

from ideameter.core.settings.scoring import Split
from ideameter.core.text import UNSPACED
from ideameter.scoring.ideas import inline_lists
from ideameter.scoring.ideas.inline_lists import split_at_every_mark
from ideameter.scoring.ideas.line_wrapping import join_lines, unwrap
from ideameter.scoring.validity.keyboard_mashing import Mashing, mashing

#: Most responses have nothing at which any rule below could split.
_ONE_PHRASE = re.compile("[A-Za-zäöüÄÖÜ][A-Za-zäöüßÄÖÜ '’-]*[.?!]?")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_CHINESE_SEMICOLON = re.compile(rf"；|(?<=[{UNSPACED}]);(?!-?\))|;(?=[{UNSPACED}])")
_INLINE_BULLET = re.compile(r"[┋•●◦▪‣\uf0b7]")
_INLINE_MARK = re.compile(r"[,，、､،/／|｜.。．!！?？]")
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
#: Also spares a wink with a small letter, at which `lines` must go on splitting.
_SEMICOLON_BUT_WINKS = re.compile(rf"{_SEMICOLON.pattern}(?!-?[dp](?:\s|$))")
_NOT_A_LIST = re.compile(r"&#?\w{2,6};|\([^();]*;[^()]{0,200}\)")
_REFERS_BACK = re.compile(
    r"(?:it|they|this|that|then|so|but|because|however|therefore|dann|denn|aber|also|deshalb|dadurch)\b",
    re.IGNORECASE,
)
#: The longest entry of a list with semicolons, in words. Two long parts are clauses of one sentence.
_WORDS_IN_A_PAIR, _WORDS_IN_A_LIST = 6, 12
_LOOK_BACK = 40
#: A marked line of at most so many words, with its marker, was ended on purpose.
_WORDS_BEFORE_A_WRAP = 3
#: The fewest entries that make a list within an entry of a longer list.
_FEWEST_IN_AN_ENTRY = 4


class _Marker(NamedTuple):
    """Something that looks like a list number."""

    start: int
    end: int
    style: str
    number: int
    #: It could as well be part of the text, as in "4. Klasse".
    ambiguous: bool


class Way(StrEnum):
    """What was done to a cell, in the words of `ideameter check`."""

    LINES = "split at line breaks"
    MARKERS = "split at numbering or bullets"
    SEMICOLONS = "split at semicolons"
    COMMAS = "split at commas"
    SLASHES = "split at slashes"
    STOPS = "split at full stops or question marks"
    EVERY_MARK = "split at every comma, slash and full stop"
    UNWRAPPED = "with lines joined into a sentence"


class Splitting(NamedTuple):
    """A response's ideas, and the ways in which they were found."""

    ideas: list[str]
    ways: set[Way]


#: The ways that judge punctuation, where the others follow what the student marked.
INLINE_WAYS = frozenset([Way.COMMAS, Way.SLASHES, Way.STOPS, Way.EVERY_MARK])
_INLINE_RULES: list[tuple[Way, inline_lists.Rule]] = [
    (Way.SLASHES, inline_lists.split_at_spaced_slashes),
    (Way.STOPS, inline_lists.split_at_stops),
    (Way.COMMAS, inline_lists.split_at_commas),
    (Way.SLASHES, inline_lists.split_at_slashes),
]


def split_ideas(response: str, setting: Split = "auto") -> list[str]:
    """Return the ideas in a response, in order and without list markers. A blank response has none."""
    return split_response(response, setting).ideas


def split_response(response: str, setting: Split = "auto") -> Splitting:
    """Split a response as the setting says, by its own text alone."""
    if not setting or (setting != "always" and _ONE_PHRASE.fullmatch(response)):
        return Splitting([response.strip()] if response.strip() else [], set())
    ways: set[Way] = set()

    def noted(way: Way, parts: list[str]) -> list[str]:
        if len(parts) > 1 and sum(1 for part in parts if part.strip()) > 1:
            ways.add(way)
        return parts

    lines = _LINE_BREAK.split(response)
    if setting == "auto" and len(lines) > 1:
        typed, lines = lines, _unwrapped(lines)
        if len(lines) < sum(1 for line in typed if line.strip()):
            ways.add(Way.UNWRAPPED)
    semicolon = _SEMICOLON_BUT_WINKS if setting in ("auto", "always") else _SEMICOLON
    ideas = _split_marked(noted(Way.LINES, lines), semicolon, noted)
    if setting == "always":
        ideas = [part for idea in ideas for part in noted(Way.EVERY_MARK, split_at_every_mark(idea))]
    elif setting == "auto" and _INLINE_MARK.search(response):
        for way, rule in _INLINE_RULES:
            # Whoever separates ideas in another way mostly keeps these marks for use within one.
            fewest = min(len(ideas) + 1 + _is_marked(response.lstrip()), _FEWEST_IN_AN_ENTRY)
            ideas = [part for idea in ideas for part in noted(way, rule(idea, fewest))]
    return Splitting(ideas, ways)


def _unwrapped(lines: list[str]) -> list[str]:
    """A blank line or a list marker starts afresh, whatever came before."""
    blocks: list[list[str]] = [[]]
    for line in lines:
        if not line.strip() or _is_marked(line.strip()):
            blocks.append([])
        if line.strip():
            blocks[-1].append(line)
    blocks = [block for block in blocks if block]
    unwrapped = []
    for block, following in zip_longest(blocks, blocks[1:], fillvalue=[""]):
        stripped = [line.strip() for line in block]
        # In a marked list, a line without a marker goes on with its entry.
        is_enclosed = _is_marked(following[0].strip()) or all(line[0].isspace() for line in block[1:])
        is_entry = _is_marked(stripped[0]) and is_enclosed and all(line[0].islower() for line in stripped[1:])
        unwrapped += (
            [join_lines(stripped)]
            if is_entry and len(stripped[0].split()) > _WORDS_BEFORE_A_WRAP
            else unwrap(stripped)
        )
    return unwrapped


def _is_marked(line: str) -> bool:
    return any(pattern.match(line) for pattern in (_BULLET, _INLINE_BULLET, _MARKER))


def _split_marked(
    lines: list[str], semicolon: re.Pattern[str], noted: Callable[[Way, list[str]], list[str]]
) -> list[str]:
    """Split at bullets, numbering and semicolons. Stored norms rely on these rules as they are."""
    lines = [part for line in lines for part in noted(Way.SEMICOLONS, _CHINESE_SEMICOLON.split(line))]
    lines = [part for line in lines for part in noted(Way.MARKERS, _INLINE_BULLET.split(line))]
    lines = [part for line in lines for part in noted(Way.MARKERS, _split_bullets(line.strip()))]
    markers = [list(_markers(line)) for line in lines]
    certain = {(m.style, m.number) for line in markers for m in line if not m.ambiguous}
    ideas = []
    for line, found in zip(lines, markers, strict=True):
        listed = [m for m in found if not m.ambiguous or _has_neighbour(m, certain)]
        for entry in noted(Way.MARKERS, _split_numbering(line, listed)):
            ideas += noted(Way.SEMICOLONS, _split_semicolons(entry.strip(), semicolon))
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


def _split_semicolons(text: str, semicolon: re.Pattern[str]) -> list[str]:
    parts = [part for part in map(str.strip, semicolon.split(text)) if part]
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

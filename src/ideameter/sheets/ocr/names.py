"""How much some words look like a person's name. The lists come from scripts/list_names.py."""

import json
import re
import zlib
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein

from ideameter.lexicon.dictionary import dictionary_of
from ideameter.lexicon.frequency import is_compound
from ideameter.scoring.validity.spelling import fold
from ideameter.sheets.ocr.lexicon import HAN, is_word

_WORD = re.compile(r"[^\W\d_]+")
#: What may stand round a name: an unknown label, `by`, a title, a class or a date.
_BEFORE = re.compile(
    r"(?:[^:：]{1,16}[:：])?\W*(?:(?:(?:written |made |ideas |ideen )?(?:by|von)"
    r"|name|from|i am|i'm|ich bin|mrs?|ms|miss|herr|frau)\b\W*|我是)?",
    re.I,
)
_AFTER = re.compile(
    r"(?:[\s,(（]+(?:class|klasse|kl|year|grade)\b.{0,16}|[\s,(（]*\d[\d\W]*(?:[a-z]\b[\d\W]*|[年级班号月日\d\W]*)"
    r"|[(（]?[一二三四五六七八九初高][一二三四五六七八九十年级\d\W]*[班级]\W*)$",
    re.I,
)
#: A name follows these words, and may follow the next.
CALLED = (
    r"my ?name ?(?:is|['’]s)|i(?: a|['’])m called|mein ?name ?ist|(?<![dms])ich ?hei(?:ß|ss?|b)e"
    r"|hei(?:ß|ss|b)e ich|我叫(?![它他她这那])|我的名字[是叫]"
)
_I_AM = re.compile(r"(?:\b(?:i ?am|i['’]?m|ich ?bin|bin ich)\W+(?:(?:der|die) )?|我是)([^\W\d_]+)", re.I)
_CLAUSE_END = re.compile(r"[,.;:!()，。；：！（）–—]| - ")
_PARTICLES = frozenset(("von", "van", "de", "der", "den", "di", "da", "al", "el", "la", "le", "bin"))
_MOST_WORDS = 4
#: The Zipf frequency from which a German or Chinese word is an ordinary one, and one that is also a name.
_ORDINARY, _FREQUENT = 2.5, 3.6
#: How much more frequent a German word is in German than in English.
_MORE_GERMAN = 1.0
#: How alike a line and a roster's name must be, and the letters that allow one misreading.
_ALIKE, _LONG_NAME = 0.84, 6
_UNMISTAKABLE_BYTES, _FINGERPRINT_BITS = 9, 256

#: Chinese surnames that begin few words, and those that begin many.
_SURNAMES = (
    "王李张刘陈杨赵吴徐孙朱胡郭何罗郑梁谢宋唐韩冯邓曹彭曾肖董袁潘蒋蔡杜苏魏吕丁沈姚卢姜崔谭陆范廖贾韦邹孟秦邱尹薛闫"
    "侯陶贺郝龚邵覃戴莫孔汤汪傅赖聂俞鲁葛倪詹邢岳翟殷庞樊焦柯阮涂翁霍裴邬"
)
_WORDLIKE_SURNAMES = (
    "黄周马林高许于余叶程任钟金石夏付方白熊江段雷龙史黎顾毛万钱严武向常温康施文牛洪田易乔伍颜庄章安齐梅柳"
)
_DOUBLE_SURNAMES = ("欧阳", "司马", "上官", "诸葛", "司徒", "皇甫", "慕容", "东方", "夏侯")
_IN_GIVEN_NAMES = frozenset(
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉兰萍红玲燕彬鹏辉斌宇浩凯健俊帆旭宁龙林欣怡梓涵轩子萱诗"
    "雨佳琪思睿泽博文昊然一诺依晨曦语桐若沐辰奕铭航皓嘉豪天佑梦瑶婷雪慧颖悦妍彤馨雅晓小志建国海春丹倩璐莉琳晶"
    "洁瑞阳亮峰波飞鑫毅哲远翔锦瑾熙煜俞晗芷可心雯蕾薇莹媛珊婉淑美惠芬凤云月家永德庆东成荣新立振宏鸿楠钰琦玥歆"
    "妤宸逸乐安恩清紫艺菲昕晴岚松柏坤锐恒承启智彦祥福贵"
)


class Likeness(IntEnum):
    """Says how much some words look like a name."""

    NONE = 0
    #: Capitalised and unknown, or a word that might be a name.
    FAINT = 1
    POSSIBLE = 2
    LIKELY = 3
    #: A whole name from the roster.
    CERTAIN = 4


class _Word(NamedTuple):
    given: bool
    family: bool
    #: It is an English or German word, whether or not it is a name too.
    ordinary: bool
    capital: bool


class Names:
    """Knows common names, and those of a roster."""

    def __init__(self, roster: Iterable[str] = ()) -> None:
        names = [words for name in roster if (words := _WORD.findall(fold(name)))]
        self._parts = {word for words in names for word in words if len(word) > 1}
        whole = (words for words in names if len(words) > 1 or HAN.match(words[0]))
        self._whole = sorted(
            {"".join(order) for words in whole for order in (words, words[-1:] + words[:-1])}
        )

    def likeness(self, text: str) -> Likeness:
        """Return how much a line looks like a name, with or without a class or date."""
        words = _WORD.findall(bare_name(text))
        letters = fold("".join(words))
        if not letters:
            return Likeness.NONE
        if self._is_near_roster(letters):
            return Likeness.CERTAIN if letters in self._whole else Likeness.LIKELY
        if HAN.search(letters):
            return _chinese(letters)
        named = [word for word in words if len(word) > 1 and word.lower() not in _PARTICLES]
        if not 0 < len(named) <= _MOST_WORDS or words[0].lower() == "a":
            return Likeness.NONE
        if len(named) > 1:
            return _several_words([self._word(word) for word in named])
        has_initial = len(words[-1]) == 1 and words[-1].isupper()
        likeness = _one_word(self._word(named[0]), named[0], has_initial=has_initial)
        is_pupils = fold(named[0]) in self._parts and not is_word(named[0], "en")
        return Likeness.LIKELY if is_pupils and not _is_german(named[0]) else likeness

    def is_in_sentence(self, text: str) -> bool:
        """Tell whether a name may stand among other words: after `my name is`, from the roster, or as a clause."""
        letters, clauses = "".join(_WORD.findall(fold(text))), _CLAUSE_END.split(text)
        return (
            bool(re.search(CALLED, text, re.I))
            or any(self._starts_with_name(word) for word in _I_AM.findall(text))
            or any(name in letters for name in self._whole if len(name.encode()) >= _UNMISTAKABLE_BYTES)
            or (len(clauses) > 1 and any(self.likeness(clause) >= Likeness.LIKELY for clause in clauses))
        )

    def says_more(self, entry: str) -> bool:
        """Tell whether other words follow the name at the start of a text. One may be a surname."""
        entry = bare_name(entry)
        if HAN.search(entry):
            return len(HAN.findall(entry)) > _MOST_WORDS
        later = [self._word(word) for word in _WORD.findall(entry)[1:] if word.lower() not in _PARTICLES]
        others = sum(word.ordinary and not (word.given or word.family) for word in later)
        return len(later) > _MOST_WORDS or others > (0 if "," in entry else 1)

    def _starts_with_name(self, word: str) -> bool:
        if not HAN.match(word):
            return self.likeness(word) >= Likeness.POSSIBLE
        is_given = len(word) > 1 and _IN_GIVEN_NAMES.issuperset(word[:2])
        return is_given or max(self.likeness(word[:2]), self.likeness(word[:3])) >= Likeness.POSSIBLE

    def _is_near_roster(self, letters: str) -> bool:
        """The line is a roster's name, though it may be misread."""
        scorer = Indel.normalized_similarity
        return bool(process.extractOne(letters, self._whole, scorer=scorer, score_cutoff=_ALIKE))

    def _word(self, text: str) -> _Word:
        folded = fold(text)
        is_pupils = folded in self._parts
        is_ordinary = is_word(folded, "en") or (not is_pupils and _is_german(text))
        # Only a capital letter makes it worth asking whether a name was misread.
        misread = text[0].isupper() and not is_ordinary
        given, family = (is_pupils or _is_listed(folded, kind, misread=misread) for kind in _lists())
        return _Word(given, family, is_ordinary, text[0].isupper())


def _one_word(word: _Word, text: str, *, has_initial: bool) -> Likeness:
    if word.given and (word.capital or not word.ordinary):
        return Likeness.LIKELY if has_initial and not word.ordinary else Likeness.POSSIBLE
    is_unknown = not word.ordinary and not is_compound(text.lower(), dictionary_of("de"))
    return Likeness.FAINT if word.capital and is_unknown else Likeness.NONE


def _several_words(words: list[_Word]) -> Likeness:
    first, capitals = words[0], all(word.capital for word in words)
    listed = [word.given or word.family for word in words]
    has_word = any(word.ordinary and not is_name for word, is_name in zip(words, listed, strict=True))
    has_given = any(word.given and not word.ordinary for word in words)
    if has_given and not has_word:
        return Likeness.LIKELY if capitals or all(listed) else Likeness.POSSIBLE
    if not capitals or (first.ordinary and not first.given):
        return Likeness.NONE
    if not has_word:
        has_surname = first.given and words[-1].family and not words[-1].ordinary
        return Likeness.LIKELY if has_surname else Likeness.POSSIBLE
    # A surname may be any word.
    if len(words) == 2:
        return Likeness.POSSIBLE if first.given else Likeness.FAINT
    return Likeness.NONE


def bare_name(text: str) -> str:
    """Return a line without the `by`, title, class or date that may stand round a name."""
    opening = _BEFORE.match(text)
    return _AFTER.sub("", text[opening.end() if opening else 0 :])


def name_fingerprint(name: str) -> int:
    """Return a bit for each pair of a name's letters. Two readings can be compared by it, and it quotes neither."""
    words = _WORD.findall(fold(bare_name(name)))
    pairs = {pair for word in words for pair in zip(f" {word}", f"{word} ", strict=True)}
    return sum({1 << zlib.crc32("".join(pair).encode()) % _FINGERPRINT_BITS for pair in pairs})


def shared_letters(first: int, second: int) -> float:
    """Return the share of the shorter name's pairs of letters that the other has too, from their fingerprints."""
    return (first & second).bit_count() / max(min(first.bit_count(), second.bit_count()), 1)


def _chinese(text: str) -> Likeness:
    given = text[2:] if text.startswith(_DOUBLE_SURNAMES) else text[1:]
    is_telling = text[0] in _SURNAMES or len(given) < len(text) - 1
    if not (1 <= len(given) <= 2 and (is_telling or text[0] in _WORDLIKE_SURNAMES)):
        return Likeness.NONE
    usual = sum(character in _IN_GIVEN_NAMES for character in given)
    # The dictionary lists names too, but as rare words.
    if _zipf(text, "zh") >= _FREQUENT:
        return Likeness.NONE if usual < len(given) else Likeness.POSSIBLE if is_telling else Likeness.FAINT
    if usual == len(given):
        is_long = len(given) > 1 and _zipf(text[:2], "zh") < _ORDINARY
        return Likeness.LIKELY if is_telling or is_long else Likeness.POSSIBLE
    if max(_zipf(part, "zh") for part in (text, text[:2], text[-2:])) >= _ORDINARY:
        return (
            Likeness.POSSIBLE
            if is_telling and usual
            else Likeness.FAINT
            if is_telling or usual
            else Likeness.NONE
        )
    return Likeness.POSSIBLE


def _is_german(word: str) -> bool:
    """The German list has names among its words, but the English list has those too."""
    frequency = _zipf(word, "de")
    least = _FREQUENT if fold(word) in _lists()["given"] else _ORDINARY
    return frequency >= least and frequency > _zipf(word, "en") + _MORE_GERMAN


def _zipf(word: str, language: str) -> float:
    dictionary = dictionary_of(language)
    return dictionary.zipf(word) if dictionary else 0


def _is_listed(word: str, kind: str, *, misread: bool) -> bool:
    names = _lists()[kind]
    if word in names or not misread or len(word) < _LONG_NAME:
        return word in names
    return bool(process.extractOne(word, names, scorer=Levenshtein.distance, score_cutoff=1))


@cache
def _lists() -> dict[str, frozenset[str]]:
    lists = json.loads(files(__package__).joinpath("names.json").read_bytes())
    return {kind: frozenset(names.split()) for kind, names in lists.items()}

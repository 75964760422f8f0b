"""The words that the answers to one item are made of."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any, Self

from ideameter.core.text import normalise
from ideameter.lexicon.frequency import is_unspaced, words
from ideameter.lexicon.languages import checked_language, main_language, other_language

#: What fewer students wrote may be a name, and is not kept.
_FEWEST_STUDENTS = 3


@dataclass(frozen=True)
class Lexicon:
    """Holds an item's language, and the words and pairs of words that several of its students wrote."""

    prompt: str
    #: The ISO code of the language of most answers, or None where it is unknown.
    language: str | None
    #: The number of ideas that it was learned from.
    ideas: int
    #: The number of ideas that hold each word. Han and kana are here as characters and as pairs of them.
    words: dict[str, int]
    #: The same for adjacent words, joined by a space.
    pairs: dict[str, int]
    #: Phrases that many students put round their ideas.
    frames: tuple[str, ...] = ()
    #: Words that so many ideas share that they belong to the question, whether or not the prompt has them.
    subject: tuple[str, ...] = ()

    @classmethod
    def learn(
        cls,
        texts: Sequence[str],
        students: Sequence[Hashable],
        prompt: str,
        stated_language: str | None,
        *,
        pooled: bool = False,
    ) -> Self:
        """Learn from normalised ideas, each with its student, leaving out those who write in another language.

        Where languages are `pooled`, the lexicon has none, and nobody is left out.
        """
        by_student: dict[Hashable, list[str]] = defaultdict(list)
        for text, student in zip(texts, students, strict=True):
            by_student[student].append(text)
        responses = list(by_student.values())
        # Without words as yet, or three students who share another language would vouch for one another.
        empty = cls(prompt, None if pooled else main_language(responses, prompt, stated_language), 0, {}, {})
        if not stated_language:
            empty = replace(empty, language=checked_language(responses, empty))
        kept = [response for response in responses if other_language(response, empty) is None]
        return replace(
            empty, ideas=sum(map(len, kept)), words=_shared(kept, _terms), pairs=_shared(kept, _pairs)
        )

    @classmethod
    def of_prompt(cls, prompt: str, stated_language: str | None) -> Self:
        """Return the lexicon of an item that has no answers to learn from."""
        return cls.learn([], [], normalise(prompt), stated_language)

    def within(self, texts: Sequence[str]) -> Self:
        """Return the lexicon without the words and pairs that none of these texts holds."""
        held = {entry for text in texts for entry in _terms(text) | _pairs(text)}
        return replace(
            self,
            words={word: count for word, count in self.words.items() if word in held},
            pairs={pair: count for pair, count in self.pairs.items() if pair in held},
            frames=tuple(frame for frame in self.frames if held.issuperset(frame.split())),
            subject=tuple(word for word in self.subject if word in held),
        )

    def likeliest_reading(self, readings: Sequence[str]) -> str:
        """Choose among the texts that some doubtful ink allows, which come with the best first.

        Another wins only by having the item's words in the place of words that the item lacks.
        """
        prompt = _terms(self.prompt)
        known, unknown = {}, {}
        for text in readings:
            terms = _terms(normalise(text))
            known[text] = sum(term in self.words or term in prompt for term in terms)
            unknown[text] = len(terms) - known[text]
        best = readings[0]
        return min([best, *(text for text in readings if known[text] > known[best])], key=unknown.__getitem__)

    def to_json(self) -> dict[str, Any]:
        """Return the fields as JSON values."""
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Rebuild a lexicon from what `to_json` returned."""
        return cls(
            stored["prompt"],
            stored["language"],
            stored["ideas"],
            dict(stored["words"]),
            dict(stored["pairs"]),
            tuple(stored["frames"]),
            tuple(stored["subject"]),
        )


def _terms(text: str) -> set[str]:
    found = words(text)
    joined = (
        first + second for first, second in pairwise(found) if is_unspaced(first) and is_unspaced(second)
    )
    return {*found, *(pair for pair in joined if pair in text)}


def _pairs(text: str) -> set[str]:
    return {
        f"{first} {second}"
        for first, second in pairwise(words(text))
        if not is_unspaced(first) and not is_unspaced(second)
    }


def _shared(responses: list[list[str]], entries_of: Callable[[str], set[str]]) -> dict[str, int]:
    """Count the ideas that hold each entry, and keep the entries that enough students wrote."""
    ideas: Counter[str] = Counter()
    students: Counter[str] = Counter()
    for response in responses:
        entries = [entry for text in response for entry in entries_of(text)]
        ideas.update(entries)
        students.update(set(entries))
    return {entry: ideas[entry] for entry in sorted(ideas) if students[entry] >= _FEWEST_STUDENTS}

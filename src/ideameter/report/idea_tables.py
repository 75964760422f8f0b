"""What the report says of ideas: concepts, categories, and what was set aside or flagged."""

import zlib
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ideameter.records import schemas
from ideameter.records.students import Row, student_key
from ideameter.report.ordering import natural, natural_labels
from ideameter.report.reading import Table, shard_rows
from ideameter.runs.run import Run

EXAMPLES = ("example_1", "example_2", "example_3")
_COMMON, _RARE = 8, 5
_LONGEST_EXAMPLE = 200
_UNREAD = "unreadable, and not counted until someone types it in"


@dataclass
class Gathering:
    """Ideas with something in common: how many, from how many students, and a few examples."""

    ideas: int = 0
    students: int = 0
    #: The concept, category and rarity, where the ideas share a concept.
    labels: Row = field(default_factory=dict)
    _sample: list[tuple[int, str]] = field(default_factory=list)

    def add(self, text: str) -> None:
        self.ideas += 1
        # The texts with the lowest checksums are the same sample in any order of reading.
        entry = zlib.crc32(text.encode()), text
        if text and entry not in self._sample:
            insort(self._sample, entry)
            del self._sample[len(EXAMPLES) + 1 :]

    def examples(self) -> Row:
        texts = [_shortened(text) for _, text in self._sample if text != self.labels.get("concept")]
        return dict(zip(EXAMPLES, [*texts, *[None] * len(EXAMPLES)], strict=False))


class ItemIdeas:
    """The ok ideas for one item in one language. Novel ideas have a concept each, so they are kept as one."""

    def __init__(self) -> None:
        self.students = 0
        self.novel = Gathering()
        self._concepts: dict[str, Gathering] = defaultdict(Gathering)
        self._categories: Counter[str] = Counter()

    def add(self, response: list[Row]) -> None:
        """One student's ok ideas."""
        self.students += 1
        self.novel.students += any(idea["novel"] for idea in response)
        self._categories.update({idea["category"] for idea in response} - {None})
        for concept_id in {idea["concept_id"] for idea in response if not idea["novel"]} - {None}:
            self._concepts[concept_id].students += 1
        for idea in response:
            if idea["novel"]:
                self.novel.add(idea["text"])
            elif idea["concept_id"]:
                concept = self._concepts[idea["concept_id"]]
                concept.add(idea["text"])
                concept.labels = {name: idea[name] for name in ("concept", "category", "rarity")}

    def concepts(self) -> Iterator[Row]:
        """The most given concepts, a sample of the least given, and the novel ideas."""
        # Ties go by id, which is a hash, so that the rare ones are a fair sample.
        ranked = [self._concepts[key] for key in sorted(self._concepts)]
        ranked.sort(key=lambda concept: -concept.students)
        common = [concept for concept in ranked[:_COMMON] if concept.students > 1]
        rare = [concept for concept in ranked[len(common) :] if concept.labels["rarity"] in (2, None)]
        for kind, concepts in (("common", common), ("rare", rare[-_RARE:])):
            for concept in concepts:
                yield {"kind": kind, **concept.labels, **self._given(concept.students), **concept.examples()}
        if self.novel.ideas:
            labels = dict.fromkeys(("concept", "category", "rarity"))
            yield {"kind": "novel", **labels, **self._given(self.novel.students), **self.novel.examples()}

    def categories(self) -> Iterator[Row]:
        concepts = Counter(concept.labels["category"] for concept in self._concepts.values())
        for name in sorted(self._categories, key=lambda name: (-self._categories[name], natural(name))):
            yield {"category": name, "concepts": concepts[name], **self._given(self._categories[name])}

    def _given(self, students: int) -> Row:
        return {"students": students, "share": students / self.students}


class Ideas:
    """Counts and examples over all of a run's ideas."""

    def __init__(self, run: Run) -> None:
        self.by_status: Counter[str] = Counter()
        self.items: dict[tuple[str | None, str], ItemIdeas] = defaultdict(ItemIdeas)
        self._set_aside: dict[tuple[str, str | None], Gathering] = defaultdict(Gathering)
        self._flagged: dict[str, Gathering] = defaultdict(Gathering)
        verdict = ["status", "reason", "review_reason"]
        labels = ["concept_id", "concept", "category", "novel", "rarity"]
        for rows in shard_rows(run, "ideas", [*schemas.STUDENT_KEY, "item", "text", *verdict, *labels]):
            self._add(rows)

    def _add(self, shard: list[Row]) -> None:
        responses = defaultdict(list)
        for idea in shard:
            self.by_status[idea["status"]] += 1
            if idea["status"] == "ok":
                responses[idea["language"], idea["item"], student_key(idea)].append(idea)
            else:
                self._set_aside[idea["status"], idea["reason"]].add(idea["text"])
            if idea["review_reason"]:
                # Each unreadable idea may have a request of its own, with the best guess at its text.
                reason = _UNREAD if idea["status"] == "unreadable" else idea["review_reason"]
                self._flagged[reason].add(idea["text"])
        for (language, item, _), response in responses.items():
            self.items[language, item].add(response)

    def set_aside(self) -> Table:
        return [
            {"status": status, "reason": reason, "ideas": found.ideas, **found.examples()}
            for (status, reason), found in sorted(
                self._set_aside.items(), key=lambda entry: (-entry[1].ideas, natural_labels(entry[0]))
            )
        ]

    def flagged(self) -> Table:
        return [
            {"reason": reason, "ideas": found.ideas, **found.examples()}
            for reason, found in sorted(self._flagged.items(), key=lambda entry: (-entry[1].ideas, entry[0]))
        ]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_EXAMPLE else f"{text[:_LONGEST_EXAMPLE]}…"

"""How many students gave each concept once the decisions so far are applied, and what a merge would change."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ideameter.core.drawings import ConceptSource
from ideameter.core.settings.rules import Rule
from ideameter.core.students import Row, StudentKey, person_key, student_key
from ideameter.core.text import normalise
from ideameter.review.decisions import ConceptChanges, IdeaDecisions
from ideameter.scoring.codebook.drawings import resembled
from ideameter.scoring.formulae import rarity


class Mention(NamedTuple):
    """One idea that counts, with who gave it."""

    idea_id: str
    concept_id: str | None
    student: StudentKey
    #: None where the response stays out of the norms.
    person: StudentKey | None
    #: Its normalised text.
    wording: str


@dataclass(frozen=True)
class MergeEffect:
    """What merging one concept into another does. Each concept is a row with its students, share and rarity."""

    source: Row
    target: Row
    merged: Row
    #: The ideas that change their concept.
    ideas: int
    #: The students who gave both concepts, and so lose one point of fluency.
    both: int
    #: The students whose fluency or originality changes, and the sum of the changes in originality.
    changed: int
    points: int


def mentions_of(ideas: list[Row], provisional: set[StudentKey], linked: bool) -> list[Mention]:
    """Return an item's ok ideas as mentions. As in the norms, provisional and uncompared responses count nobody."""
    uncompared = {student_key(idea) for idea in ideas if idea.get("concept_source") == ConceptSource.NONE}
    left_out = provisional | uncompared
    return [
        Mention(
            idea["idea_id"],
            idea["concept_id"],
            student := student_key(idea),
            None if student in left_out else person_key(idea, linked),
            normalise(idea["text"]),
        )
        for idea in ideas
    ]


class Frequencies:
    """Counts one codebook's concepts after people's merges, moves and rejections.

    Only an update can place a corrected or newly accepted idea, so those are counted as the run stores them.
    """

    def __init__(
        self,
        mentions: Iterable[Mention],
        verdicts: Mapping[str, IdeaDecisions],
        changes: ConceptChanges,
        rule: Rule | None,
    ) -> None:
        """`rule` is None under norms that were passed in, which keep their frequencies."""
        self._rule, self._resolve = rule, changes.resolve
        self._mentions: dict[str, list[Mention]] = defaultdict(list)
        answered = set()
        for mention in mentions:
            verdict = verdicts.get(mention.idea_id)
            if verdict and verdict.counts is False:
                continue
            answered.add(mention.person)
            by_wording = changes.regrouped.get(mention.wording, mention.concept_id)
            if concept_id := verdict.into if verdict and verdict.moved else by_wording:
                self._mentions[changes.resolve(concept_id)].append(mention)
        self._of = max(1, len(answered - {None}))

    def counted(self, concept: Row, *others: Row) -> Row:
        """Return a concept's row with the students, share and rarity that it has, together with any others."""
        if not (rule := self._rule):
            return concept
        people = {own.person for row in (concept, *others) for own in self._mentions[row["concept_id"]]}
        students, points = len(people - {None}), concept["rarity"]
        if like := resembled(concept["concept_id"], concept["concept"]):
            students = max(
                students, len({own.person for own in self._mentions[self._resolve(like)]} - {None})
            )
        if points is not None and not rule.is_checklist:
            points = rarity(students, self._of, rule.rare_below, rule.uncommon_below, rule.points)
        return concept | {"students": students, "share": students / self._of, "rarity": points}

    def merge_effect(self, source: Row, target: Row) -> MergeEffect:
        """Return what would change if all ideas of `source` joined `target`."""
        merged = self.counted(target, source)
        first, second = (
            {own.student for own in self._mentions[row["concept_id"]]} for row in (source, target)
        )
        before, other, after = (row["rarity"] or 0 for row in (source, target, merged))
        both = len(first & second)
        alone = [(len(first) - both, after - before), (len(second) - both, after - other)]
        return MergeEffect(
            source,
            target,
            merged,
            ideas=len(self._mentions[source["concept_id"]]),
            both=both,
            changed=both + sum(students for students, change in alone if change),
            points=both * (after - before - other) + sum(students * change for students, change in alone),
        )

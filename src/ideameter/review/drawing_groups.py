"""Drawings without captions, shown together by their concept, and decisions on a whole group of them."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, Self, get_args

import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict, Field, model_validator

from ideameter.core import schemas
from ideameter.core.drawings import DRAWING_GROUP, ConceptSource
from ideameter.core.students import Row
from ideameter.core.text import digest
from ideameter.io.cells import MAX_ANSWER
from ideameter.review.checks import DECIDED_MEANWHILE, ConflictError
from ideameter.review.decisions import Choice, Decision
from ideameter.review.listing import PAGE
from ideameter.review.priority import matching
from ideameter.review.session import ReviewSession
from ideameter.scoring.catalogue import CodebookKey
from ideameter.scoring.codebook.drawings import UNLIKE_ANY, UNNAMED
from ideameter.scoring.codebook.naming import folded, shortened

GroupView = Literal["open", "all"]
#: In the order of the list: a group by look, a concept with a name, one drawing alone, the drawings whose typed
#: name the scores do not take in yet, and the rejected ones.
Kind = Literal["look", "named", "single", "typed", "rejected"]

#: A decision holds for the drawings that were shown. A larger group's undecided ones come first, in turns.
SHOWN = 60
_CAPTIONED = 4


class GroupChoice(BaseModel):
    """A decision on a group's drawings, as the page sends it."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    kind: Literal["accept", "name", "reject"]
    idea_ids: list[str] = Field(min_length=1, max_length=SHOWN)
    #: What the drawings show: a name, or the id of a concept.
    text: str | None = Field(None, min_length=1, max_length=MAX_ANSWER)
    into: str | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind == "name" and bool(self.text) == bool(self.into):
            raise ValueError("name needs either text or into")
        return self


@dataclass
class _Group:
    id: str
    kind: Kind
    item: str
    codebook: CodebookKey | None
    concept_id: str | None
    name: str
    #: The drawings that nobody has settled, and the others.
    open: list[Row] = field(default_factory=list)
    settled: list[Row] = field(default_factory=list)

    @property
    def members(self) -> list[Row]:
        return [*self.open, *self.settled]

    def summary(self) -> Row:
        about = {
            name: getattr(self, name) for name in ("id", "kind", "item", "codebook", "concept_id", "name")
        }
        return about | {"size": len(self.members), "open": len(self.open)}


class DrawingGroups:
    """Groups a run's drawings as the decisions so far leave them."""

    def __init__(self, session: ReviewSession) -> None:
        self._session = session
        self._drawings: list[Row] = [
            idea | {"codebook": session.codebook(idea)}
            for idea in session.rows(pc.field("modality") == "drawn")
            if idea.get("drawing_box") and (idea["status"] == "ok" or idea.get("review"))
        ]
        self._grouped: tuple[int, dict[str, _Group]] = -1, {}

    def progress(self) -> Row:
        """Return how many groups there are, and how many of them have a drawing that nobody has settled."""
        groups = self._groups().values()
        return {"groups": len(groups), "open_groups": sum(bool(group.open) for group in groups)}

    def find(self, view: GroupView, *, item: str = "", start: int = 0, around: str = "") -> Row:
        """Return groups from `start` on, or around one: those by look first, and the larger before the smaller."""
        groups = [
            group
            for group in self._groups().values()
            if (group.open or view == "all") and item in ("", group.item)
        ]
        groups.sort(key=lambda group: (get_args(Kind).index(group.kind), -len(group.members), group.id))
        start = next(
            (max(0, place - PAGE // 2) for place, own in enumerate(groups) if own.id == around), start
        )
        return {
            "total": len(groups),
            "groups": [group.summary() for group in groups[start : start + PAGE]],
            "previous": max(0, start - PAGE) if start else None,
            "next": start + PAGE if start + PAGE < len(groups) else None,
            # Any decision may move the groups, and the pages of two editions do not fit together.
            "edition": f"{self._session.edition}/{self._session.latest}",
        }

    def detail(self, group_id: str) -> Row:
        """Return a group with its drawings, how they got their concept, and captioned drawings of that concept."""
        group = self._group(group_id)
        members = list(map(self._shown, group.members))
        captioned = []
        if group.concept_id:
            same = matching(group.members[0] | {"concept_id": group.concept_id}, "item", "concept_id")
            has_caption = (pc.field("modality") == "written") & pc.field("drawing_box").is_valid()
            captioned = self._session.rows(same & has_caption, _CAPTIONED)
        return group.summary() | {
            "drawings": members[:SHOWN],
            "sources": Counter(member["concept_source"] for member in members if member["concept_source"]),
            "captioned": [{name: idea[name] for name in ("idea_id", "text")} for idea in captioned],
            "version": self._session.latest,
        }

    def decide(self, group_id: str, choice: GroupChoice, seen: int) -> Decision:
        """Store a choice as a decision on each drawing. `seen` is the version that the reviewer had before them."""
        group, ids = self._group(group_id), list(dict.fromkeys(choice.idea_ids))
        if not {idea["idea_id"] for idea in group.members}.issuperset(ids):
            raise ConflictError(DECIDED_MEANWHILE)
        if (
            group.codebook
            and group.concept_id
            and self._session.version(group.codebook, group.concept_id) > seen
        ):
            raise ConflictError(DECIDED_MEANWHILE)
        on_concept: list[Choice] = []
        each: Row = {"kind": choice.kind}
        if choice.kind == "name":
            on_concept, each = self._naming(group, choice)
        elif choice.kind == "accept" and group.concept_id:
            # Accepted alone, a drawing could still take another concept once others are named.
            each = {"kind": "move", "into": group.concept_id}
        return self._session.decide_together(
            [*on_concept, *(Choice(**each, idea_id=own) for own in ids)], seen
        )

    def _naming(self, group: _Group, choice: GroupChoice) -> tuple[list[Choice], Row]:
        """Return what a name does to the group's concept, and the decision on each drawing.

        A group by look is itself renamed or merged, so that later sheets follow. Any other concept has words of its
        own, and only loses the drawings.
        """
        name = shortened(" ".join((choice.text or "").split()))
        concepts = self._session.codebooks.named(group.codebook) if group.codebook else {}
        same_name = (own for own, row in concepts.items() if folded(row["concept"]) == folded(name))
        into = choice.into or next(same_name, None)
        if group.kind != "look" or into == group.concept_id:
            if into:
                return [], {"kind": "move", "into": into}
            return [], {"kind": "correct", "text": name, "drawn": True, "keeps": False}
        change: Row = {"kind": "merge", "into": into} if into else {"kind": "rename", "text": name}
        on_concept = Choice(**change, codebook=group.codebook, concept_id=group.concept_id)
        return [on_concept], {"kind": "move", "into": into or group.concept_id}

    def _group(self, group_id: str) -> _Group:
        if not (group := self._groups().get(group_id)):
            raise ConflictError("There is no such group any more. Choose again.")
        return group

    def _groups(self) -> dict[str, _Group]:
        session = self._session
        if self._grouped[0] == len(session.log):
            return self._grouped[1]
        concepts, changes = cache(session.codebooks.named), session.changes
        groups: dict[tuple, _Group] = {}
        for idea in self._drawings:
            key = idea["codebook"]
            verdict = session.verdicts.get(idea["idea_id"])
            concept_id = verdict.into if verdict and verdict.moved else idea["concept_id"]
            concept = concepts(key).get(changes(key).resolve(concept_id or "")) if key else None
            kind: Kind
            if verdict and verdict.counts is False:
                kind, label, name = "rejected", None, "rejected"
            elif verdict and verdict.lines and verdict.lines[0] != idea["text"] and not verdict.moved:
                kind, label, name = "typed", folded(verdict.lines[0]), verdict.lines[0]
            elif concept:
                label, name = concept["concept_id"], concept["concept"]
                kind = "look" if label.startswith(DRAWING_GROUP) else "named"
            else:
                is_compared = idea.get("concept_source") != ConceptSource.NONE
                kind, label, name = (
                    "single",
                    idea["idea_id"],
                    idea["text"] or (UNLIKE_ANY if is_compared else UNNAMED),
                )
            if (place := (kind, idea["item"], key, label)) not in groups:
                own_id = label if kind in ("look", "named") else None
                groups[place] = _Group(digest(place), kind, idea["item"], key, own_id, name)
            group = groups[place]
            (group.settled if verdict and not self._is_taken_out(idea) else group.open).append(idea)
        self._grouped = len(session.log), {group.id: group for group in groups.values()}
        return self._grouped[1]

    def _is_taken_out(self, idea: Row) -> bool:
        """Tell whether a drawing was just taken out of its group, and so has yet to be named or accepted."""
        last = self._session.decisions_on(idea["idea_id"])[-1]
        return last.kind == "move" and not last.into

    def _shown(self, idea: Row) -> Row:
        verdict = self._session.verdicts.get(idea["idea_id"])
        is_placed = verdict and (verdict.moved or verdict.lines)
        return {name: idea[name] for name in ("idea_id", *schemas.STUDENT_KEY)} | {
            "concept_source": ConceptSource.REVIEW if is_placed else idea.get("concept_source"),
            "review": verdict.summary if verdict else None,
            "rating_scale": self._session.rating_scale(idea),
        }

"""A run's ideas as a reviewer sees them, with the decisions so far."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from ideameter.core import schemas
from ideameter.core.drawings import is_bare
from ideameter.core.errors import FieldError
from ideameter.core.students import Row
from ideameter.core.text import normalise
from ideameter.io.sheet_ideas import HELD
from ideameter.io.surveys.columns import study_prompt
from ideameter.pipeline.idea_pool import shows_picture
from ideameter.pipeline.run import Run
from ideameter.report.common.ordering import natural
from ideameter.review import log
from ideameter.review.checks import DECIDED_MEANWHILE, ConflictError, checked_fields
from ideameter.review.codebooks import Codebooks
from ideameter.review.decisions import (
    Choice,
    ConceptChanges,
    Decision,
    IdeaDecisions,
    ReviewOutcome,
    standing,
)
from ideameter.review.frequencies import MergeEffect
from ideameter.review.history import History
from ideameter.review.listing import View, in_view, narrowed, page_of
from ideameter.review.priority import by_doubt, matching
from ideameter.review.shown import detailed
from ideameter.scoring.catalogue import CodebookKey

_RESPONSE = (*schemas.STUDENT_KEY, "item")


class ReviewSession:
    """Shows a run's ideas to one reviewer, and checks and stores their decisions."""

    def __init__(self, run: Run, reviewer: str) -> None:
        self.run, self.reviewer = run, reviewer
        self.item_scores = run.table("item_scores")
        #: As the run stores them, the most doubtful first.
        self.ideas = by_doubt(run.table("ideas"), self.item_scores)
        self.places: dict[str, int] = {
            own: place for place, own in enumerate(self.ideas["idea_id"].to_pylist())
        }
        self.codebooks = Codebooks(self)
        self.log: list[Decision] = []
        #: What stands for each decided idea, by its id.
        self.verdicts: dict[str, IdeaDecisions] = {}
        #: By place: whether the decisions on an idea leave nothing open.
        self.settled = np.zeros(len(self.ideas), bool)
        #: By idea or codebook, and for a codebook also by concept.
        self._lines: dict[tuple[str | CodebookKey, str | None], list[Decision]] = defaultdict(list)
        self._pending_items: set[str] = set()
        self._history: History | None = None
        self._may_lag_log = False
        self._read_log()

    def overview(self) -> Row:
        """Return what the page shows of the run as a whole."""
        study = self.run.manifest.settings
        return {
            "name": study.name or self.run.folder.name,
            "data_note": study.data_note,
            "reviewer": self.reviewer,
            "own_norms": self.run.manifest.norms.fitted_here,
            **{
                f"{name}s": sorted(filter(None, self.ideas[name].unique().to_pylist()), key=natural)
                for name in ("school", "item")
            },
            **self.progress(),
        }

    def progress(self) -> Row:
        """Return how many ideas are open, and how many lines of the log the scores do not take in yet."""
        applied = self.run.manifest.review.applied
        return {
            **{view: int(in_view(self, view).sum()) for view in ("open", "blocking", "worth_a_look")},
            "unapplied": sum(decision.number > applied for decision in self.log),
            "version": self.latest,
        }

    def find(
        self,
        view: View,
        *,
        school: str = "",
        item: str = "",
        student: str = "",
        start: int = 0,
        around: str = "",
    ) -> Row:
        """Return a page of ideas from place `start` on, or around an idea. Places hold within one `edition`."""
        return page_of(self, in_view(self, view) & narrowed(self.ideas, school, item, student), start, around)

    def rows(self, condition: pc.Expression, limit: int | None = None) -> list[Row]:
        """Return the ideas that meet a condition, as the run stores them."""
        rows: list[Row] = self.ideas.filter(condition).slice(0, limit).to_pylist()
        return rows

    def idea(self, idea_id: str | None) -> Row:
        """Return an idea's row as the run stores it."""
        if (place := self.places.get(idea_id or "")) is None:
            raise FieldError("The run has no such idea. Reload the page.", "idea_id")
        row: Row = self.ideas.slice(place, 1).to_pylist()[0]
        return row

    def detail(self, idea_id: str) -> Row:
        """Return an idea with the rest of its response, its score and other ideas of its concept."""
        return detailed(self, self.idea(idea_id))

    def response(self, idea: Row) -> list[Row]:
        """Return all that an idea's student gave for its item, in order."""
        return sorted(self.rows(matching(idea, *_RESPONSE)), key=lambda row: row["position"])

    def prompts(self, idea: Row) -> list[str]:
        """Return the question that an idea answers or, where the run cannot tell, each wording of its item."""
        manifest, key = self.run.manifest, self.codebook(idea)
        wordings = manifest.prompts.get(idea["item"], [])
        if stated := study_prompt(manifest.settings.items.get(idea["item"]), idea["language"]):
            return [stated]
        usual = self.codebooks.prompt(key) if key and len(wordings) > 1 else None
        return [usual] if usual and usual in wordings else wordings

    def wording(self, idea: Row) -> Row:
        """Return an idea's text as it was last typed in, and what tells why it may have none."""
        verdict = self.verdicts.get(idea["idea_id"])
        text = verdict.lines[0] if verdict and verdict.lines else idea["text"]
        return {
            "text": text,
            "held": self.is_held(idea),
            "status": idea["status"],
            "modality": idea["modality"],
        }

    def codebook(self, idea: Row) -> CodebookKey | None:
        """Return the item and language of an idea's codebook, if it has one."""
        return self.codebooks.catalogue.find(idea)

    def concepts(self, key: CodebookKey) -> dict[str, Row]:
        """Return a codebook's concepts by id, as they will be once the decisions are applied."""
        return self.codebooks.counted(key)

    def changes(self, key: CodebookKey) -> ConceptChanges:
        """Return the merges and names that stand for a codebook."""
        return self.codebooks.changes(key)

    def merge_effect(self, key: CodebookKey, concept_id: str, into: str) -> MergeEffect:
        """Return what merging one concept into another would change, and store nothing."""
        return self.codebooks.merge_effect(key, concept_id, into)

    def is_pending(self, item: str) -> bool:
        """Tell whether decisions on an item, as the run or its norms spell it, are not in the scores yet."""
        return normalise(item) in self._pending_items

    def decide(self, choice: Choice, seen: int) -> Decision:
        """Store a decision. `seen` is what `latest` was when the page showed its idea or concepts.

        Raises `ConflictError` where any of those was decided on since. An undo ignores `seen`.
        """
        return self.decide_together([choice], seen)

    def decide_together(self, choices: Sequence[Choice], seen: int) -> Decision:
        """Store all of these decisions or none, to be undone as one, and return the first."""
        if self._may_lag_log:
            self._read_log()
        for choice in choices:
            if any(self.version(*subject) > seen for subject in _subjects(choice)):
                raise ConflictError(DECIDED_MEANWHILE)
        lines = [
            choice.model_dump() | fields for choice in choices for fields in checked_fields(self, choice)
        ]
        first = 1 + self.latest
        shared: Row = {"who": self.reviewer, "when": datetime.now(UTC).isoformat(timespec="seconds")}
        shared["together"] = first if len(lines) > 1 else None
        decisions = [Decision(**line, **shared, number=number) for number, line in enumerate(lines, first)]
        try:
            log.append(self.run.folder, *decisions)
        except OSError:
            # A store may have taken the line all the same, and its number must not be given twice.
            self._may_lag_log = True
            raise
        for decision in decisions:
            self._note(decision)
        return decisions[0]

    def undo(self, number: int) -> Decision:
        """Undo one decision, with all that its choice did. Every other decision stands, earlier or later."""
        return self.decide(Choice(kind="undo", undoes=number), self.latest)

    @property
    def latest(self) -> int:
        """Return the highest number that a decision has had, or 0."""
        return max(self.run.manifest.review.applied, self.log[-1].number if self.log else 0)

    @property
    def edition(self) -> str:
        """Return a label that changes whenever the run's ideas are written anew, and so change their places."""
        manifest = self.run.manifest
        return f"{manifest.run_id[:12]}.{manifest.review.applied}.{manifest.review.forgotten}"

    @property
    def history(self) -> History:
        """Return all decisions so far, by name."""
        self._history = self._history or History(self)
        return self._history

    def lines_on(self, subject: str | CodebookKey, concept_id: str | None = None) -> Sequence[Decision]:
        """Return the log's lines on an idea, on a codebook's concepts or on one of them, with those that undo."""
        return self._lines.get((subject, concept_id), ())

    def decisions_on(self, subject: str | CodebookKey, concept_id: str | None = None) -> list[Decision]:
        """Return those of them that stand, in order."""
        return standing(self.lines_on(subject, concept_id))

    def version(self, subject: str | CodebookKey, concept_id: str | None = None) -> int:
        """Return the number of the last of them, or 0."""
        lines = self.lines_on(subject, concept_id)
        return lines[-1].number if lines else 0

    def is_held(self, idea: Row) -> bool:
        """Tell whether a line was held as a possible name, even if it has been decided on since."""
        return idea["reason"] in HELD or any(own.held for own in self.lines_on(idea["idea_id"]))

    def _read_log(self) -> None:
        for decision in log.read_log(self.run.folder)[len(self.log) :]:
            self._note(decision)
        self._may_lag_log = False

    def _note(self, decision: Decision) -> None:
        self.log.append(decision)
        if decision.idea_id:
            self._lines[decision.idea_id, None].append(decision)
            self._note_verdict(decision.idea_id)
        elif decision.codebook:
            earlier = (own for own in self.lines_on(decision.codebook) if own.number == decision.undoes)
            for subject in {(decision.codebook, None), *_subjects(next(earlier, decision))}:
                self._lines[subject].append(decision)
        if decision.number > self.run.manifest.review.applied:
            if (place := self.places.get(decision.idea_id or "")) is not None:
                self._pending_items.add(normalise(self.ideas["item"][place].as_py()))
            elif decision.codebook:
                self._pending_items.add(normalise(decision.codebook[0]))
        self._history = None
        self.codebooks.forget_results()

    def _note_verdict(self, idea_id: str) -> None:
        self.verdicts.pop(idea_id, None)
        self.verdicts |= ReviewOutcome(self.lines_on(idea_id)).ideas
        if (place := self.places.get(idea_id)) is not None:
            verdict, is_unread = (
                self.verdicts.get(idea_id),
                self.ideas["status"][place].as_py() == "unreadable",
            )
            # Unread ink waits again where its typed text is undone, though it was also accepted or moved.
            self.settled[place] = bool(verdict and (verdict.lines or not verdict.counts or not is_unread))

    def rating_scale(self, idea: Row) -> tuple[float, float] | None:
        """Return the ends of the scale that an idea is rated on, as whole numbers. Drawings may have their own."""
        own = self.run.manifest.drawing_scale if is_bare(idea) or shows_picture(idea) else None
        scale = own or self._usual_scale
        return scale and (float(np.floor(scale[0])), float(np.ceil(scale[1])))

    @cached_property
    def _usual_scale(self) -> tuple[float, float] | None:
        """Return the ends of the run's scale. A run of format 1 does not record them, but its intervals do."""
        if scale := self.run.manifest.rating_scale:
            return scale
        if "rated_low" not in self.ideas.column_names or self.ideas["rated_low"].null_count == len(
            self.ideas
        ):
            return None
        return pc.min(self.ideas["rated_low"]).as_py(), pc.max(self.ideas["rated_high"]).as_py()


def _subjects(choice: Choice) -> list[tuple[str | CodebookKey, str | None]]:
    """Return the idea or the concepts that a choice is about, which are none for an undo."""
    if choice.kind == "undo":
        return []
    if choice.codebook and not choice.idea_id:
        return [(choice.codebook, own) for own in (choice.concept_id, choice.into) if own]
    return [(choice.idea_id or "", None)]

"""An idea as a reviewer sees it: with the text, concept and points that the decisions so far give it."""

from typing import TYPE_CHECKING

import pyarrow.compute as pc

from ideameter.core import schemas
from ideameter.core.students import Row
from ideameter.core.text import normalise
from ideameter.review.checks import can_count, counts
from ideameter.review.ideas import further_ideas
from ideameter.review.priority import BLOCKING, matching

if TYPE_CHECKING:
    from ideameter.review.session import ReviewSession

_EXAMPLES = 3
_FROM_CONCEPT = ("concept_id", "concept", "category", "share", "rarity")


def listed(session: "ReviewSession", idea: Row) -> Row:
    """Return an idea for a list, with what was decided on it."""
    idea_id = idea["idea_id"]
    verdict = session.verdicts.get(idea_id)
    further = further_ideas(idea_id, verdict) if verdict else {}
    is_settled = bool(session.settled[session.places[idea_id]])
    return (
        idea
        | session.wording(idea)
        | {
            "codebook": session.codebook(idea),
            "can_count": can_count(idea, verdict),
            "rating_scale": session.rating_scale(idea),
            "blocks": not is_settled and idea["doubt"] <= BLOCKING,
            "review": verdict.summary if verdict and is_settled else None,
            # An update makes each further line an idea of its own. Until then it is shown with this one.
            "further": [line for own, line in further.items() if own not in session.places],
            "parted": [line for own, line in further.items() if own in session.places],
            "version": session.latest,
            "unapplied": session.version(idea_id) > session.run.manifest.review.applied,
        }
    )


def detailed(session: "ReviewSession", idea: Row) -> Row:
    """Return an idea with the rest of its response, its score, its decisions and other ideas of its concept."""
    response, shown = session.response(idea), _placed(session, idea)
    scores = session.item_scores.filter(matching(idea, *schemas.STUDENT_KEY, "item")).to_pylist()
    decisions = session.decisions_on(idea["idea_id"])
    if shown["codebook"] and shown["concept_id"]:
        decisions += session.decisions_on(shown["codebook"], shown["concept_id"])
    return shown | {
        "nearest_examples": [{"text": text} for text in _fellows(session, shown)],
        "response": [_placed(session, own) for own in response],
        # An item that was not given has no score.
        "score": scores[0] if scores else None,
        "has_answers": any(counts(own, session.verdicts.get(own["idea_id"])) for own in response),
        "prompts": session.prompts(idea),
        "decisions": session.history.entries(decisions),
        "pending": session.is_pending(idea["item"]),
        "edition": session.edition,
    }


def _placed(session: "ReviewSession", idea: Row) -> Row:
    """Return an idea in the concept where moves and merges put it, with that concept's share and points."""
    shown, verdict = listed(session, idea), session.verdicts.get(idea["idea_id"])
    key, is_moved = shown["codebook"], bool(verdict and verdict.moved)
    if not key or not session.is_pending(idea["item"]):
        return shown
    by_wording = session.changes(key).regrouped.get(normalise(idea["text"]), idea["concept_id"])
    concept_id = verdict.into if verdict and is_moved else by_wording
    is_retyped = shown["text"] != idea["text"] and not is_moved
    if (
        (verdict and verdict.counts is False)
        or is_retyped
        or (is_moved and not concept_id and not idea["novel"])
    ):
        return shown | dict.fromkeys(_FROM_CONCEPT)
    if concept := session.concepts(key).get(session.changes(key).resolve(concept_id or "")):
        category = idea["category"] if concept["concept_id"] == idea["concept_id"] else concept["category"]
        shown |= {name: concept[name] for name in _FROM_CONCEPT} | {"category": category, "novel": False}
        # With too few students an idea has no share, though its concept's is counted.
        if idea["status"] == "ok" and idea["share"] is None:
            shown["share"] = None
    return shown


def _fellows(session: "ReviewSession", idea: Row) -> list[str]:
    if not idea["concept_id"]:
        return []
    same = matching(idea, "item", "language", "concept_id") & ~pc.field("text").isin(["", idea["text"]])
    fellows = session.ideas.select(["item", "language", "concept_id", "text"]).filter(same)
    texts: list[str] = fellows["text"].unique()[:_EXAMPLES].to_pylist()
    return texts

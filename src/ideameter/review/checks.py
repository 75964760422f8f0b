"""Whether a choice can be stored, and the lines of the log that it makes."""

from typing import TYPE_CHECKING

from ideameter.core.drawings import is_bare
from ideameter.core.errors import FieldError, InputError
from ideameter.core.students import Row, student_key
from ideameter.core.text import normalise
from ideameter.review.decisions import SPLIT_OFF, Choice, Decision, IdeaDecisions, standing
from ideameter.scoring.codebook.naming import folded, shortened
from ideameter.scoring.ideas.splitting import split_ideas

if TYPE_CHECKING:
    from ideameter.review.session import ReviewSession

DECIDED_MEANWHILE = "This was decided in another tab meanwhile. Look at it again."
NO_SUCH_CONCEPT = "There is no such concept any more. Choose again."


class ConflictError(InputError):
    """Another tab decided first."""


def checked_fields(session: "ReviewSession", choice: Choice) -> list[Row]:
    """Return the fields that the log adds or tidies, for each line that a choice makes."""
    if choice.kind == "undo":
        return [
            undone.model_dump(include={"idea_id", "student", "codebook"}) | {"undoes": undone.number}
            for undone in _made_with(session.log, choice.undoes or 0)
        ]
    if choice.kind in ("merge", "rename"):
        return [_checked_concept(session, choice)]
    if choice.kind in ("keep_apart", "regroup", "keep"):
        return [_checked_grouping(session, choice)]
    idea = session.idea(choice.idea_id)
    if choice.kind != "not_given":
        return [_about(session, idea) | _checked_idea(session, choice, idea)]
    response = [idea, *(own for own in session.response(idea) if own["idea_id"] != idea["idea_id"])]
    if any(counts(own, session.verdicts.get(own["idea_id"])) for own in response):
        raise FieldError(
            "The student has ideas for this item, so it was given. Reject this alone, or those first.", "kind"
        )
    return [_about(session, own) for own in response]


def can_count(idea: Row, verdict: IdeaDecisions | None) -> bool:
    """Tell whether an idea has words, or is a drawing that needs none."""
    is_drawing = is_bare(idea) and idea["status"] != "unreadable"
    return bool(idea["text"] or is_drawing or (verdict and verdict.lines))


def counts(idea: Row, verdict: IdeaDecisions | None) -> bool:
    """Tell whether an idea counts, or is meant to by a decision."""
    return verdict.counts is not False and can_count(idea, verdict) if verdict else idea["status"] == "ok"


def _about(session: "ReviewSession", idea: Row) -> Row:
    return {"idea_id": idea["idea_id"], "student": student_key(idea), "held": session.is_held(idea) or None}


def _made_with(log: list[Decision], number: int) -> list[Decision]:
    """Return a standing decision, and those that the same choice made."""
    decisions = standing(log)
    if not (named := next((own for own in decisions if own.number == number), None)):
        raise ConflictError("That decision is undone already.")
    return [own for own in decisions if own.together == named.together] if named.together else [named]


def _checked_idea(session: "ReviewSession", choice: Choice, idea: Row) -> Row:
    if choice.kind == "correct":
        return _checked_text(session, choice, idea)
    is_left_blank = choice.kind == "accept" and idea["status"] == "blank"
    needs_content = choice.kind in ("accept", "move", "rate") and not is_left_blank
    if needs_content and not can_count(idea, session.verdicts.get(idea["idea_id"])):
        raise FieldError("This idea has no text yet. Type it in, or reject it.", "kind")
    if choice.kind == "rate":
        if not (scale := session.rating_scale(idea)):
            raise FieldError("A rating can be given only in a run with a model.", "score")
        if not scale[0] <= (choice.score or 0) <= scale[1]:
            raise FieldError(f"A rating can be given from {scale[0]:g} to {scale[1]:g}.", "score")
    key = session.codebook(idea) if choice.kind == "move" else None
    if choice.kind == "move" and (
        not key or (choice.into and choice.into not in session.codebooks.named(key))
    ):
        raise ConflictError(NO_SUCH_CONCEPT)
    return {"codebook": key}


def _checked_text(session: "ReviewSession", choice: Choice, idea: Row) -> Row:
    """Take off the numbers and bullets of a list that is typed in, as they are taken off a typed answer."""
    text = choice.text or ""
    if session.run.manifest.settings.split_of(idea["item"]):
        text = "\n".join(split_ideas(text, "lines")) or text
    return {"codebook": None, "text": text, "keeps": choice.keeps is not False}


def _checked_grouping(session: "ReviewSession", choice: Choice) -> Row:
    """A concept that this choice splits off is not among the known ones yet."""
    known = session.codebooks.named(choice.codebook or ("", ""))
    named = [own for own in (choice.concept_id, choice.into) if own and not own.startswith(SPLIT_OFF)]
    if not known or not known.keys() >= set(named):
        raise ConflictError(NO_SUCH_CONCEPT)
    # `forget` finds a student's words in the log by their normalised form.
    return {"text": None, "wording": choice.wording and normalise(choice.wording)}


def _checked_concept(session: "ReviewSession", choice: Choice) -> Row:
    known = session.codebooks.named(choice.codebook or ("", ""))
    source, target = known.get(choice.concept_id or ""), known.get(choice.into or "")
    if not source or (choice.kind == "merge" and (not target or target is source)):
        raise ConflictError(NO_SUCH_CONCEPT)
    if choice.kind == "merge":
        if target and not session.run.manifest.norms.fitted_here and target["students"] < source["students"]:
            raise FieldError(
                "The norms were passed in and keep their frequencies, so these ideas would count as rarer "
                "than they are. Merge the rarer concept into the more common one.",
                "into",
            )
        return {}
    name = shortened(choice.text or "")
    if any(folded(row["concept"]) == folded(name) for row in known.values() if row is not source):
        raise FieldError("Another concept has this name. Merge them, or choose another.", "text")
    return {"text": name}

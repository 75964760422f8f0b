"""Responses that wait for a person: unread ink, a lost page, mostly junk, or another language."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

from scipy.special import logit

from ideameter.core.settings.scoring import Scoring
from ideameter.core.students import Row, StudentKey, student_key
from ideameter.lexicon.languages import other_language
from ideameter.lexicon.lexicon import Lexicon

UNREAD = "an unreadable idea or a lost page"
JUNK = "text that is mostly unrelated to the item, invented or scrambled"
FOREIGN = "another language than that of the item's other answers"
#: The `reason` on the rows of a response that a reviewer marked so, as for an absent student.
NOT_GIVEN = "marked in review as not given"
#: The `review_reason` of an idea that is probably junk.
STRANGE = "unlike any answer to this item: perhaps unrelated or scrambled, perhaps very original"

#: An idea is flagged where it is likelier junk than not.
_FLAGGED = 0.5
#: A response is held back where its ideas' log odds of being junk add up to this. No idea counts for more than its
#: share, so one strange idea is never enough: it is the very thing that is being measured.
_HELD_ODDS, _MOST_ODDS = 4.0, 3.5
#: So is one with two or more ideas above this chance, where they are a third of it.
_SURE = 0.97
#: Added to an idea's log odds where its student gave junk for another item.
_SUSPECT_ODDS = 2.5
#: An idea is odd above this chance of being junk, and its log odds beyond that count within these bounds.
_ODD, _ODD_BOUNDS = 0.1, (-2.0, 2.5)
#: A student is suspected where this share of their ideas is odd, and those log odds add up to this.
_ODD_SHARE, _ODD_TOTAL = 0.65, 6.0


def cause(response: Sequence[Row]) -> str | None:
    """Return why all of one student's ideas for one item are provisional, or None where they are not."""
    if any(idea["status"] == "unreadable" for idea in response):
        return UNREAD
    return next((idea["held_for"] for idea in response if idea.get("held_for")), None)


def was_given(response: Sequence[Row]) -> bool:
    """Tell whether a student was given an item. An idea that counts or waits outweighs a reviewer's mark."""
    is_marked = any(idea.get("reason") == NOT_GIVEN for idea in response)
    return not is_marked or any(idea["status"] in ("ok", "unreadable") for idea in response)


def in_norms(ideas: Sequence[Row]) -> list[bool]:
    """Return, for each of whole students' ideas, whether its response may shape norms."""
    waiting = {(student_key(idea), idea["item"]) for idea in ideas if _waits(idea)}
    waiting |= _not_given(ideas)
    return [not waiting or (student_key(idea), idea["item"]) not in waiting for idea in ideas]


def _not_given(ideas: Sequence[Row]) -> set[tuple[StudentKey, str]]:
    marked: dict[tuple[StudentKey, str], list[Row]] = {
        (student_key(idea), idea["item"]): [] for idea in ideas if idea.get("reason") == NOT_GIVEN
    }
    for idea in ideas if marked else ():
        marked.get((student_key(idea), idea["item"]), []).append(idea)
    return {key for key, response in marked.items() if not was_given(response)}


def blocks_a_score(idea: Row) -> bool:
    """Tell whether an idea keeps its response provisional. Other flagged ideas are merely worth a look."""
    return _waits(idea) and idea["review_reason"] is not None


def _waits(idea: Row) -> bool:
    return idea["status"] == "unreadable" or bool(idea.get("held_for"))


def hold_back(ideas: Sequence[Row], lexicon: Lexicon | None, settings: Scoring) -> None:
    """Flag the strange ones among whole students' rated ideas for one item, and mark responses `held_for` a cause.

    What a reviewer has accepted is above doubt. With no `lexicon`, any language will do.
    """
    responses = defaultdict(list)
    for idea in ideas:
        responses[student_key(idea)].append(idea)
    for response in responses.values():
        held_for = _as_foreign(response, lexicon) if lexicon and not settings.pool_languages else None
        held_for = held_for or _as_junk(response)
        for idea in response:
            idea["held_for"] = held_for if settings.hold_back else None


def hold_back_further(ideas: Sequence[Row]) -> None:
    """Judge whole students' responses more strictly where one is held back as junk, or most ideas are odd."""
    by_student = defaultdict(list)
    for idea in ideas:
        if idea["status"] == "ok":
            by_student[student_key(idea)].append(idea)
    suspects = {student for student, theirs in by_student.items() if _is_suspect(theirs)}
    responses = defaultdict(list)
    for idea in ideas:
        if idea["status"] == "ok" and not idea["held_for"] and student_key(idea) in suspects:
            responses[student_key(idea), idea["item"]].append(idea)
    for response in responses.values():
        held_for = _as_junk(response, _SUSPECT_ODDS)
        for idea in response:
            idea["held_for"] = held_for


def _is_suspect(ideas: list[Row]) -> bool:
    """Return whether a student gave junk for an item, or mostly odd ideas. Original ones give plain ideas too."""
    if any(idea["held_for"] == JUNK for idea in ideas):
        return True
    chances = [0.0 if idea.get("review") else idea["junk"] for idea in ideas]
    if sum(chance > _ODD for chance in chances) / len(chances) < _ODD_SHARE:
        return False
    return bool((logit(chances) - logit(_ODD)).clip(*_ODD_BOUNDS).sum() >= _ODD_TOTAL)


def _as_foreign(response: list[Row], lexicon: Lexicon) -> str | None:
    unseen = [idea for idea in response if not idea.get("review")]
    if 2 * len(unseen) <= len(response):
        return None
    if not (language := other_language([idea["normalised"] for idea in unseen], lexicon)):
        return None
    _flag(
        unseen,
        f"seems to be in the language '{language}', while the item's answers are in '{lexicon.language}'",
    )
    return FOREIGN


def _as_junk(response: list[Row], prior_odds: float = 0) -> str | None:
    unseen = [idea for idea in response if not idea.get("review")]
    # Most responses have no idea to flag.
    if not prior_odds and all(idea["junk"] <= _FLAGGED for idea in unseen):
        return None
    odds = (logit([idea["junk"] for idea in unseen]) + prior_odds).clip(-_MOST_ODDS / 2, _MOST_ODDS)
    is_mostly_junk = 2 * (odds > 0).sum() > len(response) and odds.sum() > _HELD_ODDS
    is_held = is_mostly_junk or sum(idea["junk"] > _SURE for idea in unseen) >= max(2, len(response) / 3)
    is_strange = odds > 0 if is_held else [idea["junk"] > _FLAGGED for idea in unseen]
    _flag(list(compress(unseen, is_strange)), STRANGE)
    return JUNK if is_held else None


def _flag(ideas: list[Row], reason: str) -> None:
    for idea in ideas:
        idea["review_reason"] = idea["review_reason"] or reason

"""We do not grade handwriting: a response with unread ink or a lost page is provisional."""

from collections.abc import Sequence

from ideameter.records.students import Row, student_key

CAUSE = "an unreadable idea or a lost page"
NOTE = f"provisional, and left out of norms and total, for {CAUSE}"


def is_provisional(response: Sequence[Row]) -> bool:
    """From all of one student's ideas for one item."""
    return any(idea["status"] == "unreadable" for idea in response)


def in_norms(ideas: Sequence[Row]) -> list[bool]:
    """For each of whole students' ideas, whether its response may shape norms."""
    waiting = {(student_key(idea), idea["item"]) for idea in ideas if is_provisional([idea])}
    return [(student_key(idea), idea["item"]) not in waiting for idea in ideas]

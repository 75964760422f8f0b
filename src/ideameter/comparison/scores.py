"""The student scores that are compared, in their order."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

_SD = "SD"


class Score(NamedTuple):
    """Describes one column of the student scores."""

    column: str
    #: What sentences call it.
    name: str
    #: What sentences put after an amount of it.
    unit: str

    @property
    def standardised(self) -> bool:
        """Tell whether it is built on z-scores within item and form."""
        return self.unit == _SD


#: The number of different ideas and their length, which the main results are repeated with.
COVARIATES = ("fluency", "elaboration")

_RATED = Score("rated_z", "rated originality", _SD)
_RATED_MEAN = Score("rated_mean", "rated originality", "rating points")
_OTHERS = (
    Score("total", "total score", _SD),
    Score("fluency", "fluency", "ideas per item"),
    Score("flexibility", "flexibility", "categories per item"),
    Score("originality", "originality points", "points per item"),
    Score("originality_mean", "originality points per idea", "points"),
    Score("elaboration", "elaboration", "words per idea"),
)
_RAW_SUM = Score("raw_sum", "raw sum", "points")


def known_scores(dimensions: Sequence[str] = ()) -> list[Score]:
    """Return every score that a run with these further rated dimensions may have, `rated_z` first."""
    further = [Score(f"rated_{name}_z", f"rated {name}", _SD) for name in dimensions]
    return [_RATED, _RATED_MEAN, *further, _OTHERS[0], _RAW_SUM, *_OTHERS[1:]]


def compared_scores(filled: Collection[str], dimensions: Sequence[str] = ()) -> list[Score]:
    """Return the scores among the columns that have values. `rated_mean` only stands in for a missing `rated_z`."""
    scores = [score for score in known_scores(dimensions) if score.column in filled]
    return [score for score in scores if score != _RATED_MEAN or _RATED not in scores]

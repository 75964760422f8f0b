"""The columns of a rated dimension. Those of originality leave its name out, as in `rated_z`."""

from functools import cache
from typing import NamedTuple

from ideameter.core.dimensions import ORIGINALITY

#: What the names of all rated columns begin with, and of their scales in the norms.
RATED = "rated"


class RatedColumns(NamedTuple):
    """Holds the names of one dimension's columns."""

    #: Under this name the norms keep its scales and ranks.
    scale: str
    #: The same for drawings, whose ratings may be on another scale than those of texts.
    drawing_scale: str
    rating: str
    low: str
    high: str
    note: str
    source: str
    trained_on: str
    #: People's score from `--ratings`, which only the stages carry.
    human: str
    mean: str
    top2: str
    z: str
    percentile: str

    @property
    def predicted(self) -> list[str]:
        """Return the columns that a scorer fills, in the order of `schemas.RATED_IDEAS`."""
        return [self.rating, self.low, self.high, self.note]


@cache
def rated_columns(dimension: str) -> RatedColumns:
    """Return the names of a dimension's columns."""
    suffix = "" if dimension == ORIGINALITY else f"_{dimension}"
    scale = RATED + suffix
    return RatedColumns(
        scale=scale,
        drawing_scale=f"{scale} of drawings",
        rating=f"{RATED}_{dimension}",
        trained_on=f"trained_on{suffix}",
        human=f"human_rating{suffix}",
        **{
            part: f"{scale}_{part}"
            for part in ("low", "high", "note", "source", "mean", "top2", "z", "percentile")
        },
    )


def is_rated_column(name: str) -> bool:
    """Tell whether a column of an idea belongs to some dimension's rating."""
    originality = rated_columns(ORIGINALITY)
    return name.startswith((f"{RATED}_", originality.trained_on, originality.human))

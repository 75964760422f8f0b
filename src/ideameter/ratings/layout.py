"""Which columns of a file hold ratings or scores."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ideameter.ratings.scale import Scale
from ideameter.records.errors import InputError
from ideameter.records.study import Study
from ideameter.tables.cells import listed
from ideameter.tables.columns import find_columns
from ideameter.tables.grid import Grid

_PERSON = "rater|judge|coder|annotator|bewerter|beurteiler|评分者|评分员|评委"
_RATER = re.compile(rf"({_PERSON})(_?(id|name|no|nr|number))?")
_RATERS_OWN = re.compile(rf"({_PERSON}|rating|r)_?\d+|({_PERSON})([a-h]|_[^\W\d_]+)")
_SUMMARY = re.compile(
    r"(.*_)?(mean|avg|average|median|sum|total|sd|var|count|agreement|comments?|notes?|remarks?|mittelwert)(_.*)?"
)
#: A rating sheet states its scale in this header, which survives saving in any format.
_RATING = re.compile(r"(?:rating|bewertung|评分)(?:_?\((.*)\))?")
_IDEA = re.compile(r"idea_?(id|code)|response_?id|answer_?id")
_ROW_NAMES = re.compile(r"|unnamed:_0|index|row|no_?|number")


class _NoRatings(InputError):
    """The file has no column of ratings or scores."""


def rating_header(scale: Scale) -> str:
    return f"rating ({scale})"


@dataclass(frozen=True)
class Layout:
    #: The columns that describe the idea, by role.
    roles: dict[str, int]
    #: The columns score and se.
    numbers: dict[str, int]
    idea_id: int | None
    #: Each column of ratings, with its rater's name; None where the column `rater` gives the name.
    ratings: dict[int, str | None]
    rater: int | None
    scale: Scale | None


def find_layout(grid: Grid, study: Study, rater_columns: Sequence[str] = ()) -> Layout:
    names = [_plain(name) for name in grid.header]

    def matching(pattern: re.Pattern[str]) -> list[int]:
        return [index for index, name in enumerate(names) if pattern.fullmatch(name)]

    def only(pattern: re.Pattern[str]) -> int | None:
        found = matching(pattern)
        if len(found) > 1:
            both = " and ".join(grid.header[index] for index in found)
            raise InputError(f"{grid.source}: the columns {both} mean the same. Delete or rename one.")
        return found[0] if found else None

    roles = find_columns(grid, study.columns)
    numbers = {name: index for name in ("score", "se") if (index := only(re.compile(name))) is not None}
    rater, rating, idea_id = only(_RATER), only(_RATING), next(iter(matching(_IDEA)), None)
    own = [i for i in matching(_RATERS_OWN) if i != rater and not _SUMMARY.fullmatch(names[i])]

    ratings: dict[int, str | None]
    if rater_columns:
        ratings = {index: grid.header[index] for index in _named(grid, rater_columns)}
    elif rater is not None and (rating is not None or "score" in numbers):
        ratings = {numbers.pop("score") if rating is None else rating: None}
    elif own:
        ratings = {index: _numbered_name(grid.header[index]) for index in own}
    elif "score" in numbers:
        ratings = {}
    elif rating is not None:
        ratings = {rating: grid.source.rpartition(".")[0] or grid.source}
    elif "response" not in roles and rater is None:
        taken = {*roles.values(), idea_id, *matching(_ROW_NAMES), *matching(_SUMMARY)}
        ratings = {index: name for index, name in enumerate(grid.header) if index not in taken}
    else:
        ratings = {}
    if not ratings and "score" not in numbers:
        raise _NoRatings(
            f"{grid.source}: found no ratings among its columns ({listed(grid.header)}). Name them rater1, "
            "rater2 and so on, or rater and rating, or score; `ratings fit` also takes --raters NAME,NAME."
        )
    given = [name for name in ratings.values() if name]
    if len(set(given)) < len(given):
        twice = next(name for name in given if given.count(name) > 1)
        raise InputError(
            f"{grid.source}: two columns are named {twice}. Give each rater a name of their own."
        )
    return Layout(
        roles, numbers, idea_id, ratings, rater, _stated_scale(names[rating]) if rating in ratings else None
    )


def holds_rated_texts(grid: Grid, study: Study) -> bool:
    try:
        return "response" in find_layout(grid, study).roles
    except _NoRatings:
        return False


def _plain(name: str) -> str:
    return re.sub(r"[\s.]+|(?<=[^\W\d_])-", "_", name.strip().casefold())


def _numbered_name(header: str) -> str:
    """`Rater 1` in one file is `rater1` in another."""
    number = re.fullmatch(r"rater_?(\d+)", _plain(header))
    return f"rater{number[1]}" if number and "-" not in header else header


def _stated_scale(name: str) -> Scale | None:
    try:
        return Scale.parse(name.partition("(")[2].removesuffix(")").replace("_", " "))
    except InputError:
        return None


def _named(grid: Grid, wanted: Sequence[str]) -> list[int]:
    names = [_plain(name) for name in grid.header]
    for name in wanted:
        if _plain(name) not in names:
            raise InputError(f"{grid.source}: there is no column {name}. Check the names after --raters.")
    return [names.index(_plain(name)) for name in wanted]

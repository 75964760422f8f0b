"""This module finds which columns of a file hold ratings or scores, and of which dimension."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.errors import InputError
from ideameter.core.study import Study
from ideameter.io.cells import listed
from ideameter.io.grid import Grid
from ideameter.io.surveys.columns import find_columns
from ideameter.ratings.pictures import FILE, file_column
from ideameter.ratings.reading.column_contents import ColumnContents
from ideameter.ratings.reading.qualities import UNNAMED, Qualities
from ideameter.ratings.reading.rater_names import PERSON, by_quality, is_no_rater, is_originality, plain_name
from ideameter.ratings.scale import RatingScale
from ideameter.ratings.sheet_columns import CODE

_RATER = re.compile(rf"({PERSON})(_?(id|name|no|nr|number))?")
_RATING = re.compile(r"(?:rating|bewertung|评分)(?:_?\((.*)\))?")
_IDEA = re.compile(r"idea_?(id|code)|response_?id|answer_?id")
_QUALITY = re.compile(r"dimension|criteri(on|a)|quality|aspect|measure|scale|variable|kriterium|维度")
#: Training reads these for other ends, so they are neither ratings nor the rated texts.
_RESERVED = re.compile(
    r"categor(y|ies)\d*|kategorie|类别|分类|file|source|source_row|split|origin|original_text"
)

#: Each column of ratings, with its rater's name; None where the column `rater` gives the name.
RaterColumns = dict[int, str | None]


class NoRatings(InputError):
    """The file has no column of ratings or scores."""


@dataclass(frozen=True)
class DimensionColumns:
    """Says where a table has the ratings or scores of one dimension."""

    ratings: RaterColumns = field(default_factory=dict)
    #: The columns of the score and its se.
    numbers: dict[str, int] = field(default_factory=dict)
    scale: RatingScale | None = None


@dataclass(frozen=True)
class RatingLayout:
    """Says which columns of a table hold ideas, ratings and scores."""

    #: The columns that describe the idea, by role.
    roles: dict[str, int]
    idea_id: int | None
    rater: int | None
    #: By name. A table that names no dimension has the one entry `UNNAMED`.
    dimensions: dict[str, DimensionColumns]
    #: The choices that the columns' names did not settle.
    notes: list[str]
    #: Where an idea has a row for each dimension: the column that says which, and the dimension of each value.
    quality: tuple[int, dict[str, str]] | None = None


def find_layout(
    grid: Grid,
    study: Study,
    rater_columns: Sequence[str] = (),
    dimensions: Sequence[str] = (),
    *,
    one_raters: bool = False,
) -> RatingLayout:
    """Find the ratings or scores. Of `rater_columns`, a file needs to have only one.

    `dimensions` are known beside the study's. A column that is named after one holds its scores, unless a column
    names the raters or the table is `one_raters`.
    """
    table = _Table(grid, study, Qualities([*study.dimensions, *dimensions]), rater_columns)
    named = {} if rater_columns else table.dimension_columns()
    table.free = [index for index in table.free if index not in named.values()]
    groups = table.asked_raters(rater_columns) if rater_columns else table.raters(has_named=bool(named))
    found = {name: DimensionColumns(ratings, {}, table.scale_of(ratings)) for name, ratings in groups.items()}
    rated = {index for ratings in groups.values() for index in ratings}
    table.free = [index for index in table.free if index not in rated]
    numbers = {name: index for name, index in table.numbers.items() if index not in rated}
    if UNNAMED in found or "score" in numbers:
        found[UNNAMED] = replace(found.get(UNNAMED, DimensionColumns()), numbers=numbers)

    if quality := table.quality_column() if UNNAMED in found else None:
        found = dict.fromkeys(quality[1].values(), found[UNNAMED])
    else:
        found = {name: table.named_column(index, one_raters) for name, index in named.items()} | found
    # Beside other dimensions, and in a sheet or a fit's scores, what has no name is originality.
    if UNNAMED in found and (len(found) > 1 or {CODE, "n_ratings"} & set(table.names)):
        unnamed = found.pop(UNNAMED)
        by_raters = ORIGINALITY in groups and not unnamed.ratings
        found[ORIGINALITY] = replace(found[ORIGINALITY], numbers=numbers) if by_raters else unnamed
    return RatingLayout(table.roles, table.idea_id, table.rater, found, table.notes, quality)


def holds_rated_texts(grid: Grid, study: Study) -> bool:
    """Return whether a table has answers with their ratings or scores of originality."""
    if not names_ratings(grid.header):
        return False
    try:
        layout = find_layout(grid, study)
    except NoRatings:
        return False
    return "response" in layout.roles and bool({UNNAMED, ORIGINALITY} & layout.dimensions.keys())


def names_ratings(header: list[str]) -> bool:
    """Return whether some column is named as a score, a rating or a rater's ratings are."""
    names = map(plain_name, header)
    return any(name in ("score", CODE) or _RATING.fullmatch(name) for name in names) or bool(
        by_quality(dict(enumerate(header)))
    )


class _Table:
    """Holds the columns that their names settle, and finds the ratings among the `free` ones."""

    def __init__(self, grid: Grid, study: Study, qualities: Qualities, rater_columns: Sequence[str]) -> None:
        self.grid, self.qualities, self.contents = grid, qualities, ColumnContents(grid, study)
        self.names = [plain_name(name) for name in grid.header]
        self.notes: list[str] = []
        wanted = set(map(plain_name, rater_columns))
        self.asked = [index for index, name in enumerate(self.names) if name in wanted]
        self.roles = {role: i for role, i in find_columns(grid, study.columns).items() if i not in self.asked}
        if (files := file_column(grid, self.roles.get("response"))) is not None:
            self.roles[FILE] = files
        self.numbers = {
            name: i for name in ("score", "se") if (i := self._only(re.compile(name))) is not None
        }
        self.rater, self.rating = self._only(_RATER), self._only(_RATING)
        self.idea_id = next(iter(self._matching(_IDEA)), None)
        taken = {*self.roles.values(), *self.numbers.values(), self.rater, self.rating, self.idea_id}
        taken.update(self._matching(_RESERVED))
        self.free = [index for index in range(len(self.names)) if index not in taken]
        answers = None if self.has_answers else self.contents.answers(self.free, self.idea_id)
        if answers is not None:
            self.roles["response"] = answers
            self.free.remove(answers)
            self.notes.append(f"The answers are read from the column {self._listed([answers])}.")
        is_part = study.reading.each_sheet == "part" and grid.table.sheet
        self.lone_rater = grid.table.sheet if is_part else grid.source.rpartition(".")[0] or grid.source

    @property
    def has_answers(self) -> bool:
        """Tell whether a column holds the rated texts, or names the rated pictures."""
        return "response" in self.roles or FILE in self.roles

    def asked_raters(self, wanted: Sequence[str]) -> dict[str, RaterColumns]:
        """Return the columns that the user named."""
        if not self.asked:
            raise NoRatings(
                f"{self.grid.source}: there is no column {listed(list(wanted))} among {listed(self.grid.header)}. "
                "Check the names after --raters."
            )
        if len(set(map(plain_name, wanted))) == len(self.asked) == 1:
            # One column for all: each row names its rater, or else each file is one rater's.
            return {UNNAMED: {self.asked[0]: self.lone_rater if self.rater is None else None}}
        return {UNNAMED: self._distinct({index: self.grid.header[index] for index in self.asked})}

    def raters(self, *, has_named: bool) -> dict[str, RaterColumns]:
        """Return the raters' columns by dimension. `has_named` says that some column is named after a dimension."""
        has_scores = "score" in self.numbers
        if self.rater is not None and (self.rating is not None or has_scores):
            return {UNNAMED: {self.numbers["score"] if self.rating is None else self.rating: None}}
        if named := self._named_after_raters():
            return named
        if has_scores or self.rating is not None:
            return {} if has_scores or self.rating is None else {UNNAMED: {self.rating: self.lone_rater}}
        likely = self._likely(self.free)
        is_bare = not self.has_answers and self.rater is None
        if has_named and not (is_bare and len(likely) > 1):
            if likely:
                self.notes.append(
                    f"Not known as a dimension, and so left out: {self._listed(likely)}. A study's `dimensions` "
                    "names further ones."
                )
            return {}
        if not is_bare or not likely:
            raise self._no_ratings(likely)
        if others := [index for index in self.free if index not in likely and self.names[index]]:
            self.notes.append(f"These columns hold no ratings and are left out: {self._listed(others)}.")
        return {UNNAMED: self._distinct({index: self.grid.header[index] for index in likely})}

    def dimension_columns(self) -> dict[str, int]:
        """Return the columns that are named after a dimension, such as `usefulness`."""
        header, idea = self.grid.header, self._identity(with_rater=False)

        def is_dimension(index: int) -> bool:
            name = self.names[index]
            if f"{name}_n_ratings" in self.names or (CODE in self.names and _stated_scale(name)):
                return True
            if self.qualities.is_known(name):
                return self.contents.numbers(index) is not None
            # In a row for each rater, numbers that differ between an idea's rows are ratings.
            is_long = self.rater is not None and self.rating is None and "score" not in self.numbers
            return is_long and bool(self._likely([index]) and self.contents.values_within(index, idea))

        columns = [index for index in self.free if is_dimension(index)]
        # What ideameter wrote has the names that the study gave.
        is_ours = CODE in self.names or any(name.endswith("n_ratings") for name in self.names)
        words = {index: header[index] for index in columns}
        if not is_ours and not any(map(self.qualities.is_known, words.values())):
            return {}
        stated = [self.names[index].partition("_(")[0] for index in columns] if is_ours else []
        named = (Qualities(stated) if is_ours else self.qualities).dimensions_of(words.values())
        found: dict[str, int] = {}
        for index, word in words.items():
            if word in named and found.setdefault(named[word], index) != index:
                raise self._same([found[named[word]], index])
        return found

    def named_column(self, index: int, one_raters: bool) -> DimensionColumns:
        """Return what a column that is named after a dimension holds."""
        se = f"{self.names[index]}_se"
        if se in self.names:
            return DimensionColumns(numbers={"score": index, "se": self.names.index(se)})
        if self.rater is None and not one_raters:
            return DimensionColumns(numbers={"score": index})
        ratings = {index: self.lone_rater if self.rater is None else None}
        return DimensionColumns(ratings, {}, _stated_scale(self.names[index]))

    def scale_of(self, ratings: RaterColumns) -> RatingScale | None:
        """Return the scale that the heading of the column `rating` states, if it is one of these."""
        is_used = self.rating is not None and self.rating in ratings
        return _stated_scale(self.names[self.rating or 0]) if is_used else None

    def quality_column(self) -> tuple[int, dict[str, str]] | None:
        """Return the column that says which dimension a row is of, with the dimension of each of its values."""
        identity = self._identity(with_rater=True)
        for column in self.free if self.has_answers or self.idea_id is not None else ():
            within, is_named = (
                self.contents.values_within(column, identity),
                _QUALITY.fullmatch(self.names[column]),
            )
            if not within and not is_named:
                continue
            values = self.contents.all_values(column)
            is_known = any(map(self.qualities.is_known, values))
            if not is_known and not (within and (is_named or any(map(is_originality, values)))):
                continue
            named = {value: name for value, name in self.qualities.dimensions_of(values).items() if name}
            if not named:
                raise InputError(
                    f"{self.grid.source}: by the column {self._listed([column])}, the raters judged several things "
                    f"({listed(values)}). Write their names there, such as originality and usefulness."
                )
            if others := [value for value in values if value not in named]:
                self.notes.append(
                    f"The rows with {listed(others)} are left out, since that names no dimension."
                )
            return column, named
        return None

    def _named_after_raters(self) -> dict[str, RaterColumns]:
        header = {index: self.grid.header[index] for index in self.free}
        named = by_quality(header)
        rest = {i: name for i, name in header.items() if not any(i in group for group in named.values())}
        if "score" not in self.numbers:
            named = self.qualities.by_rater(rest) | named
        # A plain rater1 is a rater whatever it holds, so that a cell with a word in it is named.
        groups = {
            quality: group
            for quality, group in named.items()
            if not quality or any(self.contents.numbers(index) is not None for index in group)
        }
        dimensions = self.qualities.dimensions_of(groups)
        if len(groups) == 1 and not self.qualities.mentioned(*groups):
            # In aut_rater1 and aut_rater2, the first word is no dimension.
            dimensions = dict.fromkeys(groups, UNNAMED)
        found: dict[str, RaterColumns] = {}
        for quality, name in dimensions.items():
            columns: RaterColumns = {index: _numbered_name(header[index]) for index in groups[quality]}
            found.setdefault(name, self._distinct(columns))
        used = [index for columns in found.values() for index in columns]
        strangers = [index for index in rest if index not in used and not is_no_rater(rest[index])]
        if used and strangers:
            likely = self.contents.could_be_ratings([*used, *strangers])
            if others := [index for index in strangers if index in likely]:
                self.notes.append(f"Not named as a rater is, and so left out: {self._listed(others)}.")
        if used and (others := [index for group in groups.values() for index in group if index not in used]):
            self.notes.append(f"Left out, since they name no dimension of their own: {self._listed(others)}.")
        return found

    def _no_ratings(self, likely: list[int]) -> NoRatings:
        found = f"{self.grid.source}: found no ratings among its columns ({listed(self.grid.header)})."
        original = [index for index in likely if is_originality(self.grid.header[index])]
        is_long = self.rater is not None
        if len(original) == 1 or (is_long and likely):
            name = self._listed((original or likely)[:1])
            remedy = f"If {name} holds them, rename it {'rating' if is_long else 'score'}."
            if not is_long:
                remedy += f" If each file is one rater's, `ratings fit` takes --raters {name} instead."
            return NoRatings(f"{found} {remedy}")
        names = self._listed(original or likely).replace(", ", ",") or "NAME,NAME"
        return NoRatings(
            f"{found} Name them rater1, rater2 and so on, or rater and rating, or score. If each of them is a "
            f"rater's, `ratings fit` also takes --raters {names}. If each is a dimension, name it with --dimension."
        )

    def _distinct(self, ratings: RaterColumns) -> RaterColumns:
        given = list(ratings.values())
        if twice := [name for name in given if given.count(name) > 1]:
            raise InputError(
                f"{self.grid.source}: two columns are named {twice[0]}. Give each rater a name of their own."
            )
        return ratings

    def _likely(self, columns: list[int]) -> list[int]:
        return self.contents.could_be_ratings([i for i in columns if not is_no_rater(self.grid.header[i])])

    def _identity(self, *, with_rater: bool) -> list[int]:
        others = (self.idea_id, self.rater if with_rater else None)
        return [*self.roles.values(), *(index for index in others if index is not None)]

    def _matching(self, pattern: re.Pattern[str]) -> list[int]:
        return [index for index, name in enumerate(self.names) if pattern.fullmatch(name)]

    def _only(self, pattern: re.Pattern[str]) -> int | None:
        if len(found := self._matching(pattern)) > 1:
            raise self._same(found)
        return found[0] if found else None

    def _same(self, columns: list[int]) -> InputError:
        both = " and ".join(self.grid.header[index] for index in columns)
        return InputError(f"{self.grid.source}: the columns {both} mean the same. Delete or rename one.")

    def _listed(self, columns: list[int]) -> str:
        return listed([self.grid.header[index] for index in columns])


def _numbered_name(header: str) -> str:
    """Return the rater's name, so that `Rater 1` in one file is `rater1` in another."""
    number = re.fullmatch(r"rater_?(\d+)", plain_name(header))
    return f"rater{number[1]}" if number and "-" not in header else header


def _stated_scale(name: str) -> RatingScale | None:
    try:
        return RatingScale.parse(name.partition("(")[2].removesuffix(")").replace("_", " "))
    except InputError:
        return None

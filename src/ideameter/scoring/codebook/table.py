"""The codebook as a table for people: a row an example."""

from collections import defaultdict
from collections.abc import Iterator

from ideameter.core.errors import InputError
from ideameter.core.settings.reading import Columns
from ideameter.core.settings.rules import MAX_POINTS, Phrases
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.study import Study
from ideameter.core.text import normalise
from ideameter.io.cells import shown
from ideameter.io.grid import open_grid
from ideameter.io.numbers import parse_number
from ideameter.io.surveys.columns import clean_label
from ideameter.scoring.catalogue import CodebookKey
from ideameter.scoring.codebook.codebook import Codebook
from ideameter.scoring.codebook.edited import Entry
from ideameter.scoring.codebook.naming import folded

HEADER = ("item", "language", "category", "concept", "example", "mentions", "group", "points")

INSTRUCTIONS = (
    "Each row is one example of a concept. Edit the sheet, save it, and give it to: ideameter score INPUT "
    "--codebook FILE -o NEW_RUN",
    "The sheet Suggestions, if there is one, lists likely merges and doubtful members, those that matter most "
    "first. Make the changes that you agree with in the sheet Codebook, or with one key each in: ideameter app",
    "Rename a concept or category: change its name on all of its rows.",
    "Merge concepts: give them the same name and category.",
    "Split a concept: give some of its rows a new name.",
    "Move a concept: change the category on all of its rows.",
    "Add a concept or an example: add a row, and leave mentions and group empty.",
    "An idea that equals an example always gets that concept. Others get the nearest one, or count as novel.",
    "Make an item a checklist: fill in points for each of its concepts. They take the place of points for rarity.",
    "Leave group as it is: it keeps ids and matching stable. mentions is for your information.",
    "The examples are students' own words. Share this file as carefully as their answers.",
)


def codebook_rows(codebook: Codebook, phrases: Phrases = ()) -> Iterator[tuple[str | int | None, ...]]:
    """Rows under `HEADER`: large categories, concepts and examples first.

    A checklist's `phrases` get no group, so that they are read again as written by people.
    """
    written = {phrase for concept in phrases for phrase in concept}
    rows = [row for row in codebook.examples.drop_columns("vector").to_pylist() if row["concept"]]
    sizes: dict[tuple[str, str], int] = defaultdict(int)
    for row in rows:
        for level in ("category", "concept"):
            sizes[level, row[level]] += row["mentions"]
    rows.sort(
        key=lambda row: (
            *[(-sizes[level, row[level]], row[level]) for level in ("category", "concept")],
            -row["mentions"],
        )
    )
    for row in rows:
        cells = (row[name] for name in ("category", "concept", "text", "mentions"))
        group = "" if row["normalised"] in written else row["group"]
        yield *codebook.key, *cells, group, codebook.points.get(row["concept_id"])


def read_codebook(place: PathLike) -> dict[CodebookKey, list[Entry]]:
    """Entries by item and language; an empty language stands for all."""
    # Naming the columns lets the reader find the right sheet and the header row.
    grid = open_grid(StoragePath.of(place), Study(columns=Columns(item="item", response="concept")))
    header = [folded(name) for name in grid.header]
    for name in ("item", "concept"):
        if name not in header:
            raise InputError(
                f"{grid.source}: a codebook needs a column '{name}', and this file has "
                f"{', '.join(grid.header)}. Its columns are item, category, concept and example; "
                "`ideameter codebook export` writes one to start from."
            )
    books: dict[CodebookKey, dict[int, dict[str, str]]] = defaultdict(dict)
    for number, cells in grid.rows():
        row = dict.fromkeys(HEADER, "") | dict(zip(header, map(str.strip, cells), strict=True))
        for name in ("item", "concept"):
            if not row[name]:
                raise InputError(
                    f"{grid.source}, row {number}: {name} is empty. Fill it in or delete the row."
                )
        row["points"] = _whole(row["points"], f"{grid.source}, row {number}")
        key = clean_label("item", row["item"]), clean_label("language", row["language"])
        books[key][number] = row
    if not books:
        raise InputError(f"{grid.source}: the codebook has no rows. Add a row for each concept or example.")
    return {key: _entries(books.get((key[0], ""), {}) | rows, grid.source) for key, rows in books.items()}


def _whole(cell: str, place: str) -> str:
    """Return a cell of points in one spelling, since a spreadsheet may write 3 as 3.0."""
    try:
        points = parse_number(cell)
    except ValueError:
        points = -1.0
    if points is not None and not (points.is_integer() and 0 <= points <= MAX_POINTS):
        raise InputError(
            f"{place}: points holds '{shown(cell)}'. Give a whole number from 0 to {MAX_POINTS:,}. For half "
            "points, double them all and set the item's weight to 0.5 in the study."
        )
    return "" if points is None else str(int(points))


def _entries(rows: dict[int, dict[str, str]], source: str) -> list[Entry]:
    rows = {number: dict(row) for number, row in sorted(rows.items())}
    for column in ("concept", "category"):
        spellings: dict[str, str] = {}
        for row in rows.values():
            row[column] = spellings.setdefault(folded(row[column]), row[column])
    for row in rows.values():
        row["example"] = row["example"] or row["concept"]
        row["normalised"] = normalise(row["example"])
    categories = _one_each(rows, "concept", "category", source)
    _one_each(rows, "normalised", "concept", source)
    points = {name: int(cell) for name, cell in _one_each(rows, "concept", "points", source).items()}
    return [
        Entry(
            row["example"],
            row["concept"],
            # Without categories, each concept is its own.
            categories.get(row["concept"], row["concept"]),
            row["group"],
            points.get(row["concept"]),
        )
        for row in rows.values()
    ]


def _one_each(rows: dict[int, dict[str, str]], part: str, whole: str, source: str) -> dict[str, str]:
    first: dict[str, int] = {}
    for number, row in rows.items():
        if not row[whole]:
            continue
        earlier = first.setdefault(row[part], number)
        if rows[earlier][whole] != row[whole]:
            raise InputError(
                f"{source}, row {number}: '{row[part]}' has the {whole} '{row[whole]}', but "
                f"'{rows[earlier][whole]}' in row {earlier}. Give it the same {whole} on all of its rows."
            )
    return {name: rows[number][whole] for name, number in first.items()}

"""Arrow schemas of the tables that pass between stages and reach users.

Each column's description is its entry in the workbook's key and in the generated JSON Schemas.
"""

from collections.abc import Sequence

import pyarrow as pa

from ideameter.core.rated_columns import rated_columns

STUDENT_KEY = ("school", "wave", "student_id")
#: What names a person in all waves, unless the study says that ids are given afresh in each.
PERSON_KEY = ("school", "student_id")
STATUSES = ("ok", "blank", "duplicate", "invalid", "unreadable")
#: The statuses of pages that need a person.
PAGE_FAULTS = ("missing", "failed", "unknown", "doubled")
MODALITIES = ("typed", "written", "drawn")
#: The three scores behind `total`.
SCORES = ("fluency", "flexibility", "originality")

_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()


def _column(name: str, kind: pa.DataType, description: str, *, required: bool = False) -> pa.Field:
    return pa.field(name, kind, nullable=not required, metadata={"description": description})


def description(column: pa.Field) -> str:
    """Return the sentence that says what a column holds."""
    return str(column.metadata[b"description"].decode())


_STUDENT = [
    _column("student_id", _TEXT, "The student's id, as text.", required=True),
    _column("school", _TEXT, "The student's school. School, wave and id together name a student."),
    _column("wave", _TEXT, "The sitting, such as a year."),
]
_ITEM = _column("item", _TEXT, "The question.", required=True)
_FORM = _column("form", _TEXT, "The conditions of the sitting. Scores are standardised within item and form.")
_LANGUAGE = _column("language", _TEXT, "The language of the answers. Each language has its own norms.")
_BACKGROUND = [
    _column("grade", _TEXT, "The student's grade. It never enters a score."),
    _column("gender", _TEXT, "The student's gender. It never enters a score."),
]
_SOURCE = [
    _column("source", _TEXT, "The input file: a table, or the scan of a paper sheet.", required=True),
    _column(
        "source_row",
        _WHOLE,
        "The row of that table, or of the scans' ideas.csv, counted from 1 as a spreadsheet shows it.",
        required=True,
    ),
]

#: What a user's long file holds.
INPUT = pa.schema(
    [
        *_STUDENT,
        _ITEM,
        _column("prompt", _TEXT, "The question's wording. With no item column, it names the item."),
        _column("response", _TEXT, "What the student gave for the item: one or more ideas."),
        _FORM,
        _LANGUAGE,
        *_BACKGROUND,
    ]
)

#: Columns that a run with paper sheets adds to its ideas, item scores and student scores.
SHEET_IDEAS = pa.schema(
    [
        _column("page", _WHOLE, "The page of the scan that source names, from 1."),
        _column(
            "box", _TEXT, "The idea's left, top, right and bottom edge, as shares of the page from 0 to 1."
        ),
        _column("confidence", _REAL, "How sure the reading of the ink is, from 0 to 1."),
        _column("label", _TEXT, "What the idea's drawing shows."),
        _column("drawing_box", _TEXT, "The box of the idea's drawing, without its caption."),
        _column("image", _TEXT, "The page's picture, as a path in the run's folder."),
    ]
)

CONCEPT_SOURCE = _column(
    "concept_source",
    _TEXT,
    "How the idea got its concept: from its words, its drawing's caption or label, captioned drawings that look "
    "like it, the image model, its resemblance to a concept, its look alone, or a review. With none, "
    "a drawing counts for fluency alone.",
)

#: Those pages, as `sheets read` lists them.
FAULTY_PAGES = pa.schema(
    [(name, _TEXT) for name in ("status", *STUDENT_KEY, "item", "sheet_page", "source", "page", "reason")]
)

#: The texts that doubtful ink allows, as a JSON list that starts with the one that was read.
CLOSE_READINGS = pa.field("close_readings", _TEXT)

#: What a row that was read from paper brings along. Other rows have no `status` yet.
FROM_SHEETS = pa.schema(
    [*[(name, _TEXT) for name in ("scan", "status", "reason", "review_reason")], *SHEET_IDEAS, CLOSE_READINGS]
)

#: What every reader yields, a row a cell. An absent optional value is null, and a blank response is "".
RESPONSES = pa.schema(
    [
        *INPUT,
        _column("modality", _TEXT, "Set where the file holds ready ideas, which are not split again."),
        _column("kept", _TEXT, "The kept values by their output names, as `core.kept.pack_kept` gives them."),
        *_SOURCE,
        *FROM_SHEETS,
    ]
)

#: The one `rated_note` that is no caution, and so stays on its idea.
FILLER_NOTE = "scored without words that look like filler"

#: What an originality model says of an idea.
RATED_IDEAS = pa.schema(
    [
        _column(
            "rated_originality",
            _REAL,
            "How original people would find the idea: from 1 to 5 by the built-in model, or on the scale of your "
            "own model or ratings.",
        ),
        _column("rated_low", _REAL, "The lower end of a predicted rating's 90% interval."),
        _column("rated_high", _REAL, "The upper end of a predicted rating's 90% interval."),
        _column(
            "rated_note", _TEXT, "Why the prediction needs care, such as an item that the model never saw."
        ),
    ]
)
RATED_SOURCE = _column("rated_source", _TEXT, "Where the rating comes from: built-in, model or human.")
TRAINED_ON = _column(
    "trained_on",
    pa.bool_(),
    "True where your model was trained on the idea. A check on such ideas flatters it.",
)

IDEAS = pa.schema(
    [
        _column(
            "idea_id", _TEXT, "A hash of the student, the item and the original text or box.", required=True
        ),
        *_STUDENT,
        _ITEM,
        _FORM,
        _LANGUAGE,
        _column("position", _WHOLE, "The idea's place in the student's response, from 1.", required=True),
        _column("text", _TEXT, "The idea in the student's words.", required=True),
        _column("modality", _TEXT, "typed, written or drawn.", required=True),
        _column(
            "status", _TEXT, "ok, blank, duplicate, invalid or unreadable. Only ok counts.", required=True
        ),
        _column("reason", _TEXT, "Why an idea was set aside, or why a clause that is ok adds to no score."),
        _column(
            "review_reason",
            _TEXT,
            "Why a person should look at this idea. If it is ok, it counts all the same.",
        ),
        _column("concept_id", _TEXT, "The concept's id, which survives renaming."),
        _column("concept", _TEXT, "The concept: ideas that say the same thing."),
        _column("novel", pa.bool_(), "True where the idea matches no concept of the codebook."),
        _column("category", _TEXT, "The broad group that the concept belongs to."),
        _column("share", _REAL, "The share of the norms' students who gave the concept, from 0 to 1."),
        _column(
            "rarity",
            _WHOLE,
            "The concept's points: 2 (rare), 1 (uncommon) or 0 (common), unless the item has its own rule.",
        ),
        *_SOURCE,
        _column(
            "words", _WHOLE, "The number of words. In Chinese and Japanese, each character counts as one."
        ),
        *RATED_IDEAS,
        RATED_SOURCE,
        TRAINED_ON,
    ]
)

_NOTE = _column("note", _TEXT, "Why a score is empty or needs care.")
_RATED_NOTE = _column("rated_note", _TEXT, "Why the predicted ratings need care, or why rated_z is empty.")

ITEM_SCORES = pa.schema(
    [
        *_STUDENT,
        _ITEM,
        _FORM,
        _LANGUAGE,
        _column(
            "fluency",
            _WHOLE,
            "The number of distinct concepts. Empty where nothing could be read, or the item's rule leaves it out.",
        ),
        _column("flexibility", _WHOLE, "The number of distinct categories."),
        _column(
            "originality", _WHOLE, "The sum of the distinct concepts' points, for rarity or from a checklist."
        ),
        _column("originality_mean", _REAL, "Originality divided by the number of distinct concepts."),
        _column(
            "raw_sum", _WHOLE, "Fluency plus flexibility plus originality, as far as they apply to the item."
        ),
        _column("weight", _REAL, "How much the item counts in the student's scores."),
        *[
            _column(f"{score}_z", _REAL, f"The {score} score, standardised within item and form.")
            for score in SCORES
        ],
        _column("originality_mean_z", _REAL, "originality_mean, standardised within item and form."),
        _column("elaboration", _REAL, "The mean number of words in the ideas that count."),
        _column("rated_mean", _REAL, "The mean rated originality of the ideas that count."),
        _column("rated_top2", _REAL, "The same for the two best ideas."),
        _column("rated_z", _REAL, "rated_mean, standardised within item and form."),
        _column(
            "provisional",
            pa.bool_(),
            "True where a person has to look first, as the note says. The response stays out of norms and totals.",
            required=True,
        ),
        _column("n_flagged", _WHOLE, "The number of ideas flagged for review.", required=True),
        _NOTE,
        _RATED_NOTE,
    ]
)

#: The item scores whose means over a student's items are student scores of the same name.
AVERAGED = (
    *SCORES,
    "originality_mean",
    *[f"{score}_z" for score in SCORES],
    "originality_mean_z",
    "elaboration",
    "rated_mean",
    "rated_top2",
)

STUDENT_SCORES = pa.schema(
    [
        *_STUDENT,
        _LANGUAGE,
        *_BACKGROUND,
        _column("rated_z", _REAL, "Rated originality: the mean over items of rated_mean, standardised."),
        _column("rated_percentile", _REAL, "The mid-rank of rated_z in the norms, from 0 to 100."),
        *[
            _column(name, _REAL, f"The mean of {name} over the student's items, by their weights.")
            for name in AVERAGED
        ],
        _column(
            "total",
            _REAL,
            "The mean of the three z-scores, as far as they apply to each item, standardised again.",
        ),
        _column("total_se", _REAL, "The standard error of total, from how scores vary between items."),
        _column("percentile", _REAL, "The mid-rank of total in the norms, from 0 to 100."),
        _column(
            "raw_sum",
            _REAL,
            "The sum of the items' raw_sum, each times its weight. Empty unless every item of the norms has one.",
        ),
        _column("n_items", _WHOLE, "The number of items that the student was given.", required=True),
        _column(
            "n_items_in_total", _WHOLE, "The number of those items that count towards total.", required=True
        ),
        _column(
            "n_provisional",
            _WHOLE,
            "The number of items with a provisional score, which the means and total leave out.",
            required=True,
        ),
        _column("n_flagged", _WHOLE, "The number of ideas flagged for review.", required=True),
        _NOTE,
        _RATED_NOTE,
    ]
)

#: The column that a reviewed run adds to its ideas.
REVIEW = _column(
    "review", _TEXT, "What a person decided: corrected, accepted, rejected, not given, moved or rated."
)


def is_note(name: str) -> bool:
    """Tell whether a column of an output holds notes on scores."""
    return name == "note" or (name.startswith("rated_") and name.endswith("_note"))


def kept_column(name: str) -> pa.Field:
    """Return the column of `student_scores` that holds a kept column of the input."""
    return _column(name, _TEXT, f"{name}, as the input gives it. It never enters a score.")


def dimension_columns(output: str, name: str) -> list[pa.Field]:
    """Return the columns that a rated dimension other than originality adds to an output."""
    names = rated_columns(name)
    note = _column(names.note, _TEXT, f"Why the ratings of {name} need care, or why {names.z} is empty.")
    return {
        "ideas": [
            _column(
                names.rating, _REAL, f"How people would rate the idea's {name}, on the scale of your ratings."
            ),
            _column(names.low, _REAL, f"The lower end of the 90% interval of {names.rating}."),
            _column(names.high, _REAL, f"The upper end of the 90% interval of {names.rating}."),
            _column(names.note, _TEXT, f"Why {names.rating} needs care or is empty."),
            _column(names.source, _TEXT, f"Where {names.rating} comes from: model or human."),
        ],
        "item_scores": [
            _column(names.mean, _REAL, f"The mean rated {name} of the ideas that count."),
            _column(names.z, _REAL, f"{names.mean}, standardised within item and form."),
            note,
        ],
        "student_scores": [
            _column(names.z, _REAL, f"Rated {name}: the mean over items of {names.mean}, standardised."),
            _column(names.percentile, _REAL, f"The mid-rank of {names.z} in the norms, from 0 to 100."),
            _column(names.mean, _REAL, f"The mean of {names.mean} over the student's items."),
            note,
        ],
    }[output]


def output_schema(
    output: str,
    *,
    sheets: bool = True,
    reviewed: bool = True,
    kept: Sequence[str] = (),
    dimensions: Sequence[str] = (),
) -> pa.Schema:
    """Return the columns of an output.

    Ideas have further ones in a run with sheets, and after a review. Student scores have the `kept` columns after
    their other labels, and each output has those of the further rated `dimensions` at its end.
    """
    columns = list({"ideas": IDEAS, "item_scores": ITEM_SCORES, "student_scores": STUDENT_SCORES}[output])
    if output == "ideas":
        columns += [*([*SHEET_IDEAS, CONCEPT_SOURCE] if sheets else ()), *([REVIEW] if reviewed else [])]
    if output == "student_scores":
        first_score = STUDENT_SCORES.get_field_index("rated_z")
        columns[first_score:first_score] = map(kept_column, kept)
    return pa.schema([*columns, *(field for name in dimensions for field in dimension_columns(output, name))])


#: `norms/concepts.parquet`, a row a concept.
CONCEPTS = pa.schema(
    [
        _ITEM,
        _column("language", _TEXT, "The codebook's language; empty where none was stated or all are pooled."),
        _column("concept_id", _TEXT, "The concept's id, which survives renaming.", required=True),
        _column("concept", _TEXT, "The concept's name.", required=True),
        _column("category", _TEXT, "The concept's category.", required=True),
        _column("students", _WHOLE, "How many of the norms' students gave the concept.", required=True),
        _column("share", _REAL, "Their share of the students with an ok idea for the item."),
        _column(
            "rarity",
            _WHOLE,
            "The concept's points; empty where they need more students, or the item has no originality.",
        ),
    ]
)

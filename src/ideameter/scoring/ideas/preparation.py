"""From students' responses to ideas, each with a status."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import repeat
from typing import Any

import pyarrow as pa

from ideameter.core import schemas
from ideameter.core.drawings import CROP, DRAWING_FEATURES, DRAWING_VECTOR
from ideameter.core.errors import InputError
from ideameter.core.kept import pack_kept, unpack_kept
from ideameter.core.settings.rules import Phrases
from ideameter.core.students import Row, StudentKey, student_key, student_name
from ideameter.core.study import Study
from ideameter.core.tables import table_of
from ideameter.core.text import digest, normalise
from ideameter.io.inputs import has_sheet
from ideameter.io.sheet_ideas import close_readings
from ideameter.lexicon.lexicon import Lexicon
from ideameter.scoring.ideas.clauses import clauses
from ideameter.scoring.ideas.splitting import INLINE_WAYS, Splitting, split_response
from ideameter.scoring.ideas.whole_pages import as_whole_pages, is_bare_drawing
from ideameter.scoring.validity.gate import is_misread, judge

#: Ideas as they pass between stages: with their prompt, the student's background and the normalised text.
PREPARED = pa.schema(
    [
        *schemas.IDEAS,
        *schemas.SHEET_IDEAS,
        schemas.CLOSE_READINGS,
        schemas.CONCEPT_SOURCE,
        CROP,
        DRAWING_VECTOR,
        DRAWING_FEATURES,
        *[schemas.RESPONSES.field(name) for name in ("prompt", "grade", "gender", "kept")],
        pa.field("normalised", pa.string()),
        # Where an idea was cut into clauses for a checklist: the same number, from 1, on each of them.
        pa.field("clause_of", pa.int64()),
    ]
)
#: The reason on a blank idea that stands for an item with no row.
NOT_ANSWERED = "no answer, though the study says that the item was given"
NO_SHEET = "no sheet, though the study says that the item was given"
DUPLICATE = "the student gave the same text before"
#: The most ideas of one student for one item.
MAX_IDEAS = 2000

_SEPARATE_STUDENTS = (
    "If these are two students, add a school or wave column that tells them apart; otherwise correct the row."
)


def prepare_ideas(
    responses: pa.Table, study: Study, on_paper: Collection[str] = (), kept: Sequence[str] = ()
) -> pa.Table:
    """Return a row for each idea, in `PREPARED`. The table must hold all responses of each student in it.

    `on_paper` names the items for which the whole cohort has any row from a sheet, and `kept` the kept columns.
    """
    if on_paper:
        on_paper = {*on_paper, *[name for name, item in study.items.items() if has_sheet(item)]}
    students: dict[StudentKey, list[Row]] = defaultdict(list)
    for response in responses.to_pylist():
        students[student_key(response)].append(response)
    ideas = [idea for rows in students.values() for idea in _student_ideas(rows, study, on_paper, kept)]
    return table_of(ideas, PREPARED)


def with_readings_chosen(ideas: pa.Table, lexicon_of: Callable[[Row], Lexicon]) -> pa.Table:
    """Settle ideas' doubtful ink by their items' words. Other readings go, so a review has the last word."""
    if ideas["close_readings"].null_count == len(ideas):
        return ideas
    rows, responses = ideas.to_pylist(), defaultdict(list)
    for idea in rows:
        if idea["status"] in ("ok", "duplicate"):
            responses[student_key(idea), idea["item"]].append(idea)
    for response in responses.values():
        texts = [
            lexicon_of(idea).likeliest_reading(readings)
            if (readings := close_readings(idea))
            else idea["text"]
            for idea in response
        ]
        if texts != [idea["text"] for idea in response]:
            _judge_again(response, texts)
    return pa.Table.from_pylist([idea | {"close_readings": None} for idea in rows], ideas.schema)


def _judge_again(ideas: list[Row], texts: list[str]) -> None:
    """Give one response's ideas these texts. A new text may copy the prompt, or change which ideas are repeated."""
    said: set[str] = set()
    for idea, text in zip(ideas, texts, strict=True):
        if text != idea["text"]:
            idea |= {"text": text, "normalised": normalise(text)}
        idea |= _outcome(text, idea | {"response": text}, repeated=idea["normalised"] in said)
        if idea["status"] == "ok":
            said.add(idea["normalised"])


def _student_ideas(
    responses: list[Row], study: Study, on_paper: Collection[str], kept: Sequence[str]
) -> Iterator[Row]:
    background = {name: _only(responses, name) for name in ("grade", "gender")}
    background["kept"] = _kept(responses, kept)
    items: dict[str, list[Row]] = defaultdict(list)
    for response in responses:
        items[response["item"]].append(response)
    for item, rows in items.items():
        if not study.reading.students_span_files:
            _require_one_file(rows)
        _require_one_reading(rows)
        sitting = {name: _only(rows, name, f" for item {item}") for name in ("form", "language")}
        for idea in _item_ideas(rows, study):
            idea.update(background, **sitting)
            yield idea
    for name, settings in study.items.items():
        if settings.given and name not in items:
            # A sheet can be lost on its way, which is not the student's doing.
            lost = {"modality": "written", **_set_aside("unreadable", NO_SHEET)} if name in on_paper else {}
            yield _unanswered(responses, name) | lost | background


def _item_ideas(responses: list[Row], study: Study) -> Iterator[Row]:
    if study.own_split(responses[0]["item"]) is False:
        responses = as_whole_pages(responses)
    phrases = study.clause_phrases(responses[0]["item"])
    said: set[str] = set()
    occurrences: dict[object, int] = defaultdict(int)
    boxes: dict[object, int] = defaultdict(int)
    for response in responses:
        boxes[response["page"], response["box"]] += 1
    position = 0
    # Of an idea that was both typed and written, the typed one counts, whichever file came first.
    for response in sorted(responses, key=lambda response: response["status"] is not None):
        texts = split_cell(response, study).ideas
        for text, clause_of in (
            zip(texts, repeat(None)) if phrases is None else _clauses(texts, response, phrases, position)
        ):
            # An idea with a box of its own keeps its id when its text is corrected.
            box = response["page"], response["box"]
            original = (*box, text if boxes[box] > 1 else "") if response["box"] else text
            occurrences[original] += 1
            position += 1
            if position > MAX_IDEAS:
                raise InputError(
                    f"{_place(response)}: {student_name(response)} has more than {MAX_IDEAS:,} ideas for item "
                    f"{response['item']}, which is the limit. Check that the id column tells students apart."
                )
            # Identical texts are interchangeable, so numbering them keeps ids free of row order.
            idea_id = digest(student_key(response), response["item"], original, occurrences[original])
            # No two drawings are the same text.
            normalised = f"drawing {idea_id}" if is_bare_drawing(response) else normalise(text)
            outcome = _outcome(text, response, repeated=normalised in said)
            if outcome["status"] == "ok":
                said.add(normalised)
            yield {
                **response,
                **outcome,
                "idea_id": idea_id,
                "source": response["scan"] or response["source"],
                "position": position,
                "text": text,
                "normalised": normalised,
                "clause_of": clause_of,
                "modality": response["modality"] or "typed",
            }


def _clauses(ideas: list[str], response: Row, phrases: Phrases, before: int) -> Iterator[tuple[str, int]]:
    """Yield each idea's clauses with its number. Those of a refusal or a copied prompt would pass the gate."""
    for number, idea in enumerate(ideas, before + 1):
        is_cut = idea and _outcome(idea, response, repeated=False)["status"] == "ok"
        yield from zip(clauses(idea, phrases) if is_cut else [idea], repeat(number))


def split_cell(response: Row, study: Study) -> Splitting:
    """Return the texts of a response's ideas, at least one, and the ways in which it was split."""
    cell = (response["response"] or "").strip()
    splitting = split_response(cell, False if response["modality"] else study.split_of(response["item"]))
    # The clauses of a refusal or of a copied prompt would pass the gate one by one.
    if splitting.ways & INLINE_WAYS and judge(cell, response["prompt"] or response["item"]).invalid:
        splitting = split_response(cell, "lines")
    # A cell of bare list markers splits into nothing, but the student did write it.
    return splitting if splitting.ideas else Splitting([cell], set())


def _outcome(text: str, response: Row, *, repeated: bool) -> Row:
    if response["status"] in ("unreadable", "invalid"):
        reason = response["reason"] or "marked so in the input"
        return _set_aside(response["status"], reason, response["review_reason"])
    if is_bare_drawing(response):
        return {"status": "ok", "reason": None, "review_reason": response["review_reason"]}
    outcome = text_outcome(text, response["prompt"] or response["item"], was_read=bool(response["box"]))
    if outcome["status"] == "invalid" and response["drawing_box"]:
        # The words are no idea, but the drawing beside them may be one.
        return _set_aside("unreadable", outcome["reason"], "type in what the drawing shows, or reject it")
    if outcome["status"] != "ok":
        return outcome
    if repeated:
        return _set_aside("duplicate", DUPLICATE)
    return outcome | {"review_reason": response["review_reason"] or outcome["review_reason"]}


def text_outcome(text: str, prompt: str, *, was_read: bool = False) -> Row:
    """Return the status and reasons that a text has by itself. `was_read` marks a machine's reading of ink."""
    if not text:
        return _set_aside("blank", "no text")
    verdict = judge(text, prompt)
    if was_read and is_misread(text, verdict):
        return _set_aside("unreadable", "the writing was read as no word")
    if verdict.invalid:
        return _set_aside("invalid", verdict.invalid)
    return {"status": "ok", "reason": None, "review_reason": verdict.doubt}


def _set_aside(status: str, reason: str, request: str | None = None) -> Row:
    """Only what is unreadable waits for a person."""
    request = (request or "type in the student's idea") if status == "unreadable" else None
    return {"status": status, "reason": reason, "review_reason": request}


def _unanswered(responses: list[Row], item: str) -> Row:
    """The blank idea for a given item, under the form and language of most of the student's responses."""
    first = responses[0]
    return {
        **{name: first[name] for name in (*schemas.STUDENT_KEY, "source", "source_row")},
        **{name: most_common([row[name] for row in responses]) for name in ("form", "language")},
        "idea_id": digest(student_key(first), item, "", 1),
        "item": item,
        "position": 1,
        "text": "",
        "normalised": "",
        "modality": "typed",
        "status": "blank",
        "reason": NOT_ANSWERED,
    }


def most_common(values: list[Any]) -> Any:
    """Return the most frequent value that is not None. Ties go to the smallest, so order does not matter."""
    given = set(values) - {None}
    if len(given) < 2:
        return next(iter(given), None)
    counts = Counter(values)
    return min(given, key=lambda value: (-counts[value], value))


def _only(responses: list[Row], column: str, scope: str = "") -> Any:
    """The one value that a student's rows give for a column."""
    filled = [row for row in responses if row[column] is not None]
    if not filled:
        return None
    for row in filled:
        if row[column].casefold() != filled[0][column].casefold():
            raise InputError(
                f"{_place(row)}: {student_name(row)} has the {column} '{row[column]}'{scope}, but "
                f"'{filled[0][column]}' in {_place(filled[0])}. {_SEPARATE_STUDENTS}"
            )
    return most_common([row[column] for row in filled])


def _kept(responses: list[Row], names: Sequence[str]) -> str | None:
    """Join a student's values in the kept columns. The rows may carry others, which may be personal."""
    rows = [unpack_kept(row["kept"]) for row in responses] if names else []
    return pack_kept({name: most_common([row.get(name) for row in rows]) for name in names})


def _require_one_file(responses: list[Row]) -> None:
    """Typed answers to one item in two files are two students with one id, or one export given twice.

    The part files of a Parquet folder are one source. Ready ideas may come from anywhere.
    """
    typed = [row for row in responses if not row["modality"]]
    for row in typed:
        if row["source"] != typed[0]["source"]:
            raise InputError(
                f"{_place(row)}: {student_name(row)} also answers item {row['item']} in {_place(typed[0])}. "
                "If these are two students, add a school or wave column that tells them apart; if it is one, "
                "set reading.students_span_files: true in the study."
            )


def _require_one_reading(responses: list[Row]) -> None:
    """Beside the first reading of a page, a corrected one would bring deleted and misread ideas back."""
    first: dict[tuple[int, str], Row] = {}
    for row in responses:
        if row["box"] and first.setdefault((row["page"], row["box"]), row)["source"] != row["source"]:
            raise InputError(
                f"{_place(row)}: this idea of {student_name(row)} is also in "
                f"{_place(first[row['page'], row['box']])}. Give either the scans or one file of their ideas."
            )


def _place(row: Row) -> str:
    return f"{row['source']}, row {row['source_row']}"

"""Decisions applied to a shard's encoded ideas."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from ideameter.core import schemas
from ideameter.core.rated_columns import is_rated_column
from ideameter.core.students import Row, student_key
from ideameter.core.text import digest, normalise
from ideameter.review.decisions import IdeaDecisions
from ideameter.scoring.codebook.codebook import as_read
from ideameter.scoring.ideas.preparation import DUPLICATE, PREPARED, text_outcome
from ideameter.scoring.provisional import NOT_GIVEN

_REJECTED = {"status": "invalid", "reason": "rejected in review", "review_reason": None}
_NO_DRAWING = dict.fromkeys(("label", "drawing_box", "drawing_vector", "drawing_features"))
_DUPLICATE = {"status": "duplicate", "reason": DUPLICATE, "review_reason": None}
_COUNTS = {"status": "ok", "reason": None, "review_reason": None}
_RATED_BY_HAND = {"rated_low": None, "rated_high": None, "rated_note": None, "rated_source": "human"}


class NewTextsError(Exception):
    """Decisions brought in texts that have no vector yet, and no encoder was given."""


def with_verdicts(
    encoded: pa.Table, verdicts: Mapping[str, IdeaDecisions], encode: Callable[[pa.Table], pa.Table] | None
) -> pa.Table:
    """Return the ideas as decided, with a column `review`. Only texts that have no vector are given to `encode`."""
    schema = encoded.schema.append(schemas.REVIEW)
    if verdicts.keys().isdisjoint(encoded["idea_id"].to_pylist()):
        return encoded.append_column(schemas.REVIEW, pa.nulls(len(encoded), pa.string()))
    responses = defaultdict(list)
    for place, row in enumerate(encoded.drop_columns("vector").to_pylist()):
        responses[student_key(row), row["item"]].append(
            row | {"vector": place if row["status"] == "ok" else None}
        )
    rows = [row for response in responses.values() for row in _response(response, verdicts)]
    vectors = encoded["vector"]
    if new := [row for row in rows if row["status"] == "ok" and row["vector"] is None]:
        if not encode:
            raise NewTextsError
        found = encode(pa.Table.from_pylist(new, PREPARED))
        for place, (row, more) in enumerate(zip(new, found.drop_columns("vector").to_pylist(), strict=True)):
            row |= more | {"vector": len(vectors) + place}
        vectors = pa.chunked_array([*vectors.chunks, *found["vector"].cast(vectors.type).chunks])
    for row in rows:
        if row["status"] != "ok":
            row |= _no_ratings(row)
        elif (verdict := verdicts.get(row["idea_id"])) and verdict.score is not None:
            row |= _RATED_BY_HAND | {"rated_originality": verdict.score}
    place = schema.get_field_index("vector")
    vectors = vectors.take([row["vector"] or 0 for row in rows])
    return pa.Table.from_pylist(rows, schema.remove(place)).add_column(place, schema.field(place), vectors)


def in_current_columns(encoded: pa.Table) -> pa.Table:
    """Give ideas that were stored up to format 3 the columns that they lack. A model made any ratings there."""
    if schemas.RATED_SOURCE.name in encoded.column_names:
        return encoded
    for column in PREPARED:
        if column.name not in encoded.column_names:
            encoded = encoded.append_column(column, pa.nulls(len(encoded), column.type))
    sources = pc.if_else(encoded["rated_originality"].is_valid(), "model", pa.scalar(None, pa.string()))
    place = encoded.column_names.index(schemas.RATED_SOURCE.name)
    return as_read(encoded.set_column(place, schemas.RATED_SOURCE, sources))


def further_ideas(idea_id: str, verdict: IdeaDecisions) -> dict[str, str]:
    """Return the lines after the first that were typed into an idea, by the ids of the ideas that they make."""
    occurrences: Counter[str] = Counter()
    further = {}
    for line in verdict.lines[1:]:
        occurrences[line] += 1
        further[digest(idea_id, line, occurrences[line])] = line
    return further


def _no_ratings(idea: Row) -> Row:
    return dict.fromkeys(filter(is_rated_column, idea))


def _response(ideas: list[Row], verdicts: Mapping[str, IdeaDecisions]) -> list[Row]:
    """Settle anew which of a student's equal texts counts. Its rejection holds for all that were not accepted."""
    if not any(idea["idea_id"] in verdicts for idea in ideas):
        return ideas
    decided = [row for idea in ideas for row in _decided(idea, verdicts)]
    counting: dict[str, Row] = {}
    for idea in sorted(decided, key=lambda idea: idea["status"] != "ok"):
        if idea["status"] in ("ok", "duplicate"):
            first = counting.setdefault(idea["normalised"], idea)
            if (verdict := verdicts.get(idea["idea_id"])) and verdict.counts:
                continue
            idea |= {"status": "ok", "reason": None} if first is idea else _DUPLICATE
            idea["rejected"] = idea.get("rejected") or first.get("rejected")
    for position, idea in enumerate(decided, 1):
        idea |= {"position": position} | (_REJECTED if idea.get("rejected") else {})
        if (verdict := verdicts.get(idea["idea_id"])) and not verdict.given:
            idea["reason"] = NOT_GIVEN
    return decided


def _decided(idea: Row, verdicts: Mapping[str, IdeaDecisions]) -> Iterator[Row]:
    if not (verdict := verdicts.get(idea["idea_id"])):
        yield idea
        return
    # A further line of a rejected idea stays rejected when its own text is corrected.
    is_rejected = bool(idea.get("rejected")) if verdict.counts is None else not verdict.counts
    decided = idea | {"review": verdict.summary, "rejected": is_rejected}
    if verdict.lines:
        decided = _corrected(decided, verdict.lines[0], verdict.drawn)
    yield decided | (_COUNTS if verdict.counts and decided["normalised"] else {})
    for idea_id, line in further_ideas(idea["idea_id"], verdict).items():
        further = idea | {"idea_id": idea_id, "rejected": decided["rejected"]}
        further |= {"review": "corrected, rejected" if decided["rejected"] else "corrected"}
        yield from _decided(_corrected(further, line, None) | _NO_DRAWING, verdicts)


def _corrected(idea: Row, line: str, drawn: bool | None) -> Row:
    text = unicodedata.normalize("NFC", line)
    corrected = idea | text_outcome(text, idea["prompt"] or idea["item"])
    corrected |= {"text": text, "normalised": normalise(text), "review_reason": None, "vector": None}
    corrected |= _no_ratings(corrected)
    if drawn is not None and idea["modality"] != "typed":
        corrected["modality"] = "drawn" if drawn else "written"
        if not drawn and idea["modality"] == "drawn":
            corrected |= _NO_DRAWING
    if corrected["modality"] == "drawn":
        corrected |= {"label": text, "drawing_box": idea.get("drawing_box") or idea.get("box")}
    return corrected

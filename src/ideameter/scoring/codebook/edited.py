"""Codebooks that people wrote or edited."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ideameter.core.settings.scoring import Scoring
from ideameter.core.students import Row
from ideameter.core.text import digest, normalise
from ideameter.core.vectors import vectors_of, with_vectors
from ideameter.scoring.codebook.calibration import size_bonus
from ideameter.scoring.codebook.codebook import ADDED_IN_REVIEW, EXAMPLES, Codebook
from ideameter.scoring.codebook.learning import learn_concepts
from ideameter.scoring.codebook.naming import OTHER, made_unique
from ideameter.scoring.codebook.sample import IdeaSample
from ideameter.scoring.ideas.preparation import most_common


@dataclass(frozen=True)
class Entry:
    """One example of a concept. `group` is the learned concept that it came from, or ""."""

    example: str
    concept: str
    category: str
    group: str
    #: Set where the codebook is a checklist.
    points: int | None = None


def label_as_written(examples: pa.Table, entries: Sequence[Entry], written: pa.Table) -> pa.Table:
    """Label a sample's examples from entries, and add those that the cohort lacks. `written` has them as read."""
    read = {row["normalised"]: row for row in written.drop_columns("vector").to_pylist()}
    vectors = dict(zip(read, vectors_of(written), strict=True))
    rows = {row["normalised"]: row for row in examples.drop_columns("vector").to_pylist()}
    known = {**vectors, **dict(zip(rows, vectors_of(examples), strict=True))}
    ids = _concept_ids(entries)
    for entry in entries:
        text = normalise(entry.example)
        rows.setdefault(text, read[text] | {"text": entry.example, "mentions": 0}).update(
            group=_group(entry), concept_id=ids[entry.concept], concept=entry.concept, category=entry.category
        )
    order = sorted(rows)
    table = pa.Table.from_pylist([rows[text] for text in order], EXAMPLES)
    return with_vectors(table, np.stack([known[text] for text in order]))


def written_points(entries: Sequence[Entry]) -> dict[str, int]:
    """Return the points that the entries give, by concept id."""
    ids = _concept_ids(entries)
    return dict(sorted((ids[entry.concept], entry.points) for entry in entries if entry.points is not None))


def _group(entry: Entry) -> str:
    return entry.group or digest(normalise(entry.example))[:12]


def _concept_ids(entries: Sequence[Entry]) -> dict[str, str]:
    """A concept keeps the id of its largest group, so ids survive renaming; a split's smaller part is new."""
    sizes = Counter((_group(entry), entry.concept) for entry in entries)
    ids: dict[str, str] = {}
    taken = set()
    for group, concept in sorted(sizes, key=lambda pair: (-sizes[pair], pair)):
        if concept not in ids and group not in taken:
            ids[concept] = group
            taken.add(group)
    return {concept: ids.get(concept) or digest("split", concept)[:12] for _, concept in sizes}


def with_common_ideas(written: Codebook, sample: IdeaSample, settings: Scoring) -> Codebook:
    """Add learned concepts for common ideas that match nothing written. As novel ones they would count as rare."""
    students = sample.student_of.max(initial=-1) + 1
    if written.points or not students or students < settings.fewest_in_form:
        return written
    rows = {row["normalised"]: row for row in written.examples.drop_columns("vector").to_pylist()}
    for name, category, members in _unmatched_concepts(written, sample, settings):
        givers = len(set(sample.student_of[np.isin(sample.example_of, list(members))]))
        if givers > 1 and givers / students >= settings.rare_below:
            concept_id = digest("added", members[min(members)]["normalised"])[:12]
            for example in members.values():
                rows[example["normalised"]].update(
                    group=concept_id, concept_id=concept_id, concept=name, category=category
                )
    return written.with_rows(list(rows.values()))


def with_reviewed_ideas(codebook: Codebook, sample: IdeaSample, settings: Scoring) -> Codebook:
    """Add examples and concepts for all ideas that came in through a review and match nothing."""
    known = set(codebook.examples["normalised"].to_pylist())
    # What a checklist lacks earns the same however many give it.
    if codebook.points or known.issuperset(sample.examples["normalised"].to_pylist()):
        return codebook
    rows: dict[int, Row] = {}
    for name, category, members in _unmatched_concepts(codebook, sample, settings, known):
        concept_id = ADDED_IN_REVIEW + digest(members[min(members)]["normalised"])[:12]
        for index, example in members.items():
            rows[index] = example | {"group": concept_id, "concept_id": concept_id, "concept": name}
            if category != OTHER:
                rows[index]["category"] = category
    order = sorted(rows)
    added = pa.Table.from_pylist([rows[index] for index in order], EXAMPLES)
    added = with_vectors(added, vectors_of(sample.examples)[order])
    if not codebook.concepts:
        return replace(codebook, examples=added, size_bonus=size_bonus(sample, settings))
    return replace(
        codebook, examples=pa.concat_tables([codebook.examples, added.cast(codebook.examples.schema)])
    )


def _unmatched_concepts(
    codebook: Codebook, sample: IdeaSample, settings: Scoring, ignored: Collection[str] = ()
) -> Iterator[tuple[str, str, dict[int, Row]]]:
    """Yield the sample's learned concepts that the codebook lacks, leaving out the `ignored` texts.

    Each has a name that is not taken, the nearest category, and its examples by their row in the sample.
    """
    learned = learn_concepts(sample, settings).drop_columns("vector").to_pylist()
    matches = codebook.assign(learned, vectors_of(sample.examples)) if codebook.concepts else []
    unmatched: dict[str, dict[int, Row]] = defaultdict(dict)
    for index, example in enumerate(learned):
        if example["normalised"] not in ignored and not (matches and matches[index].concept):
            unmatched[example["concept"]][index] = example
    taken = [concept.name for concept in codebook.concepts.values()]
    names = made_unique([*taken, *unmatched])[len(taken) :]
    for name, members in zip(names, unmatched.values(), strict=True):
        yield name, most_common([matches[index].category for index in members]) if matches else OTHER, members

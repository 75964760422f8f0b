"""Learning a codebook's drawings from a sample, and keeping them up to date through reviews."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import pyarrow as pa

from ideameter.core.drawings import DRAWING_GROUP, DRAWING_VECTOR, RESEMBLING, is_bare, unpacked
from ideameter.core.settings.rules import EXACT_CUT
from ideameter.core.students import Row
from ideameter.core.text import digest
from ideameter.core.vectors import vectors_of
from ideameter.scoring.codebook.codebook import Codebook, Concept
from ideameter.scoring.codebook.drawing_captions import regrouped_by_drawings
from ideameter.scoring.codebook.drawing_similarity import PROMPT, DrawingSpace
from ideameter.scoring.codebook.drawings import GROUP_NAME, Drawing, Drawings, Name
from ideameter.scoring.codebook.naming import made_unique, shortened
from ideameter.scoring.ideas.preparation import most_common

#: The concepts' names and the captions that the image model reads, each with the `prompt` that it is given.
NAMES = pa.schema((name, pa.string()) for name in ("text", "prompt"))
#: Each name costs about a third of a drawing.
_MOST_NAMES = 400


def names_of(codebook: Codebook, ideas: pa.Table, may_regroup: bool) -> list[Row]:
    """Return `NAMES` for a codebook's most given concepts and, with `may_regroup`, for the ideas' captions."""
    wordings = {concept.name: concept.name for concept in _most_given(codebook)}
    captions = _captioned(ideas) if may_regroup else {}
    for example in codebook.examples.select(["normalised", "text", "gist"]).to_pylist():
        if example["normalised"] in captions:
            wordings[shortened(example["text"])] = example["gist"]
    return [{"text": text, "prompt": PROMPT.format(wording)} for text, wording in wordings.items()]


def _most_given(codebook: Codebook) -> list[Concept]:
    mentions = Counter[str]()
    for example in codebook.examples.select(["concept_id", "mentions"]).to_pylist():
        mentions[example["concept_id"]] += example["mentions"]
    concepts = sorted(codebook.concepts.values(), key=lambda concept: (-mentions[concept.id], concept.id))
    return concepts[:_MOST_NAMES]


def _captioned(ideas: pa.Table) -> dict[str, list[bytes]]:
    """Return the vectors of the drawings that have words, by their normalised text."""
    drawn = defaultdict(list)
    for row in ideas.select(["modality", "text", "normalised", DRAWING_VECTOR.name]).to_pylist():
        if not is_bare(row):
            drawn[row["normalised"]].append(row[DRAWING_VECTOR.name])
    return {text: sorted(vectors) for text, vectors in drawn.items()}


def learn_drawings(
    codebook: Codebook, ideas: pa.Table, names: Sequence[Row], may_regroup: bool = False
) -> Codebook:
    """Return the codebook with its sampled ideas' drawings, and with groups for the bare ones that get no name.

    `names` are those of `names_of`, each with its `vector`. With `may_regroup`, captions may change their concepts.
    """
    # In an exact item, similarity joins nothing.
    if not len(ideas) or codebook.threshold == EXACT_CUT:
        return codebook
    read = {row["text"]: row["vector"] for row in names}
    if may_regroup:
        space = DrawingSpace(unpacked(sorted(ideas[DRAWING_VECTOR.name].to_pylist())))
        codebook = regrouped_by_drawings(codebook, space, _captioned(ideas), read)
    drawings = Drawings(
        [Drawing(vector, label) for vector, label in sorted(_labels(codebook, ideas).items())],
        [Name(read[own.name], own.id, own.name) for own in _most_given(codebook) if own.name in read],
    )
    rows = ideas.select(["modality", "text", DRAWING_VECTOR.name]).to_pylist()
    bare = Counter(row[DRAWING_VECTOR.name] for row in rows if is_bare(row))
    # What a checklist lacks earns the same however many give it.
    return replace(codebook, drawings=drawings if codebook.points else _with_groups(drawings, bare, codebook))


def _with_groups(drawings: Drawings, bare: Counter[bytes], codebook: Codebook) -> Drawings:
    """Group the drawings that get no name: by the concept that they resemble, or else by their look."""
    members, others = defaultdict(list), []
    guesses = {vector: drawings.namer.guess(vector) for vector in bare}
    for vector in sorted(bare.elements()):
        if not (guess := guesses[vector]) or not guess.is_near:
            others.append(vector)
        elif not guess.is_sure:
            members[RESEMBLING + guess.label].append(vector)
    by_look = defaultdict(list)
    for vector, number in zip(others, drawings.space.grouped(others) if others else (), strict=True):
        by_look[number].append(vector)
    members |= {DRAWING_GROUP + digest(own[0].hex())[:12]: own for own in by_look.values() if len(own) > 1}

    ids = sorted(members, key=lambda group: (-len(members[group]), members[group]))
    taken = [concept.name for concept in codebook.concepts.values()]
    names = made_unique([*taken, *(GROUP_NAME.format(number + 1) for number in range(len(ids)))])[
        len(taken) :
    ]
    categories = {RESEMBLING + concept.id: concept.category for concept in codebook.concepts.values()}
    groups = {group: (name, categories.get(group, name)) for group, name in zip(ids, names, strict=True)}
    group_of = {vector: group for group, vectors in members.items() for vector in vectors}
    examples = [example._replace(group=group_of.get(example.vector)) for example in drawings.examples]
    return replace(drawings, examples=examples, groups=groups)


def with_drawings_labelled(codebook: Codebook, ideas: pa.Table) -> Codebook:
    """Label the drawings as their ideas now stand, so that a corrected caption or a typed name teaches too."""
    if not codebook.drawings:
        return learn_drawings(codebook, ideas, [])
    labels = _labels(codebook, ideas)
    examples = [example._replace(label=labels.get(example.vector)) for example in codebook.drawings.examples]
    return replace(codebook, drawings=replace(codebook.drawings, examples=examples))


def _labels(codebook: Codebook, ideas: pa.Table) -> dict[bytes, str | None]:
    """Return the concept that each drawing's words have, if any, by the drawing's vector."""
    rows = ideas.drop_columns("vector").to_pylist()
    has_words = [not is_bare(row) for row in rows]
    worded = list(compress(rows, has_words))
    matches = replace(codebook, drawings=None).assign(worded, vectors_of(ideas)[has_words])
    labels = defaultdict(list)
    for row, match in zip(worded, matches, strict=True):
        labels[row[DRAWING_VECTOR.name]].append(match.concept and match.concept.id)
    return {row[DRAWING_VECTOR.name]: most_common(labels[row[DRAWING_VECTOR.name]]) for row in rows}


def without_drawings(codebook: Codebook, vectors: Collection[bytes | None]) -> Codebook:
    """Take a student's drawings out of a codebook that has lost their words, and what it kept of those words."""
    if not (drawings := codebook.drawings):
        return codebook
    concepts = replace(codebook, drawings=None).concepts
    names = {(concept.id, concept.name) for concept in concepts.values()}
    categories = {concept.category for concept in concepts.values()}
    remaining = Drawings(
        [
            example if example.label in concepts else example._replace(label=None)
            for example in drawings.examples
            if example.vector not in vectors
        ],
        [name for name in drawings.names if (name.label, name.text) in names],
        {
            group: (name, category if category in categories else name)
            for group, (name, category) in drawings.groups.items()
        },
    )
    return replace(codebook, drawings=remaining if remaining.examples else None)

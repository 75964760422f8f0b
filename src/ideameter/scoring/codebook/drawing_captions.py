"""Grouping captions again, with their drawings as further evidence.

Words alone keep "hamper" apart from "basket", and lump "bucket" with "cup". Looks alone do no better. The weights
were chosen on Quick, Draw! sketches with model-written captions.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ideameter.core.drawings import unpacked
from ideameter.core.students import Row
from ideameter.core.text import digest
from ideameter.core.vectors import Vectors
from ideameter.scoring.codebook.clustering import Tree
from ideameter.scoring.codebook.codebook import Codebook
from ideameter.scoring.codebook.drawing_similarity import DrawingSpace
from ideameter.scoring.codebook.naming import made_unique, shortened
from ideameter.scoring.codebook.similarity import Matrix

#: What two captions' similarity gains as their drawings look alike, and as each fits the other's drawings.
_LOOK_WEIGHT, _CROSS_WEIGHT = 2.3, 20.0
#: What it loses as each fits its own drawings, for the caption then needs no other name.
_OWN_WEIGHT = 15.0
#: Below this similarity of their words, drawings bring no captions together: a nest may look like a basket.
_RELATED = 0.05


def regrouped_by_drawings(
    codebook: Codebook, space: DrawingSpace, drawn: Mapping[str, Sequence[bytes]], read: Mapping[str, bytes]
) -> Codebook:
    """Return the codebook with its captions clustered by their words and their drawings together.

    `drawn` has each normalised caption's drawings, and `read` the image model's vector for each shortened text.
    A wording without a drawing follows the caption of its concept that it is most like.
    """
    rows = codebook.examples.drop_columns("vector").to_pylist()
    concepts = defaultdict(list)
    for place, row in enumerate(rows):
        concepts[row["concept_id"]].append(place)
    elaborated = _elaborated(rows, concepts)
    captions = [
        place
        for place, row in enumerate(rows)
        if row["normalised"] in drawn and row["concept_id"] not in elaborated
    ]
    if len(captions) < 2:
        return codebook
    gists = [row["gist"] for row in rows]
    words = codebook.space.similarity(
        codebook.space.place(gists, codebook.vectors),
        codebook.space.place([gists[place] for place in captions], codebook.vectors[captions]),
    )
    evidence = _evidence(
        space,
        [drawn[rows[place]["normalised"]] for place in captions],
        unpacked(read[shortened(rows[place]["text"])] for place in captions),
    )
    evidence = np.where(words[captions] < _RELATED, np.minimum(evidence, 0), evidence)
    mentions = [rows[place]["mentions"] for place in captions]
    labels = _clustered(words[captions] + evidence, mentions, codebook.threshold)

    columns = {place: column for column, place in enumerate(captions)}
    clusters: dict[int | str, list[Row]] = defaultdict(list)
    for concept_id, places in concepts.items():
        own = [columns[place] for place in places if place in columns]
        for place in places:
            label = labels[columns.get(place, own[words[place, own].argmax()])] if own else concept_id
            clusters[label].append(rows[place])
    _relabel(list(clusters.values()))
    return codebook.with_rows(rows)


def _elaborated(rows: Sequence[Row], concepts: Mapping[str, Sequence[int]]) -> set[str]:
    """Return the concepts whose every wording adds to a more given one's, as "dog basket" does to "basket".

    What such a caption adds need not show in its drawing.
    """
    gists = {name: [rows[place]["gist"] for place in places] for name, places in concepts.items()}
    sizes = {name: sum(rows[place]["mentions"] for place in places) for name, places in concepts.items()}
    return {
        name
        for name, wordings in gists.items()
        if any(
            all(any(gist in wording for gist in gists[other]) for wording in wordings)
            for other in gists
            if sizes[other] > sizes[name]
        )
    }


def _evidence(space: DrawingSpace, drawn: Sequence[Sequence[bytes]], names: Vectors) -> Matrix:
    """Return what the drawings add to the similarity of each two captions. Few drawings say less than many."""
    looks = np.stack([space.place(own).sum(0) / (len(own) + 1) for own in drawn])
    shown = np.stack([(unpacked(own) - space.mean).sum(0) / (len(own) + 1) for own in drawn])
    fit = shown @ (names - names.mean(0)).T
    half = _CROSS_WEIGHT * fit - _OWN_WEIGHT * np.diag(fit)[:, None]
    return np.asarray(_LOOK_WEIGHT * looks @ looks.T + half + half.T, np.float64)


def _clustered(similarity: Matrix, mentions: Sequence[int], cut: float) -> list[int]:
    """Return each caption's cluster. The tree has a leaf for each mention, so frequent captions weigh more."""
    leaves, top = np.repeat(np.arange(len(mentions)), mentions), max(similarity.max(), 1)
    np.fill_diagonal(similarity, top)
    labels = Tree(similarity[np.ix_(leaves, leaves)] / top).cut_at(cut / top)
    return [int(label) for label in labels[np.cumsum(mentions) - 1]]


def _relabel(clusters: Sequence[Sequence[Row]]) -> None:
    """Make each cluster of examples a concept, with the name and category of its most given part.

    A part is what a cluster holds of one old concept. It stays a group, so it attracts the ideas that it did.
    """
    whole: dict[str, list[Row]] = defaultdict(list)
    for row in (row for cluster in clusters for row in cluster):
        whole[row["concept_id"]].append(row)
    heads = []
    for cluster in clusters:
        parts = defaultdict(list)
        for row in cluster:
            parts[row["concept_id"]].append(row)
        for part in parts.values():
            for row in part:
                row["group"] = digest(part[0]["normalised"])[:12]
        head = max(parts.values(), key=lambda part: sum(row["mentions"] for row in part))
        heads.append((head[0]["group"], _name(head, whole[head[0]["concept_id"]]), head[0]["category"]))
    names = made_unique([name for _, name, _ in heads])
    for cluster, (concept_id, _, category), name in zip(clusters, heads, names, strict=True):
        for row in cluster:
            row |= {"concept_id": concept_id, "concept": name, "category": category}


def _name(part: Sequence[Row], whole: Sequence[Row]) -> str:
    """Return the old concept's name where it still fits a part, or else the part's most given wording."""
    name: str = part[0]["concept"]
    if len(part) == len(whole) or any(shortened(row["text"]) == name for row in part):
        return name
    return shortened(max(part, key=lambda row: (row["mentions"], -len(row["text"])))["text"])

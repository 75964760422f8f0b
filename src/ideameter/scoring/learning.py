"""Learning an item's concepts and categories from a sample of ideas."""

import math

import numpy as np
import pyarrow as pa

from ideameter.records.study import Scoring
from ideameter.records.text import digest
from ideameter.records.vectors import vectors_of, with_vectors
from ideameter.scoring.clustering import Labels, Tree
from ideameter.scoring.codebook import EXAMPLES
from ideameter.scoring.ideas import most_common
from ideameter.scoring.naming import OTHER, category_names, concept_name, made_unique
from ideameter.scoring.similarity import IdeaSpace


def distinct_examples(ideas: pa.Table) -> pa.Table:
    """Unlabelled examples from ideas (`normalised`, `text`, `vector`), in an order that the texts alone fix."""
    rows: dict[str, list[int]] = {}
    for index, normalised in enumerate(ideas["normalised"].to_pylist()):
        rows.setdefault(normalised, []).append(index)
    texts = ideas["text"].to_pylist()
    examples = [
        {"normalised": key, "text": most_common([texts[i] for i in rows[key]]), "mentions": len(rows[key])}
        for key in sorted(rows)
    ]
    vectors = vectors_of(ideas)[[rows[key][0] for key in sorted(rows)]]
    return with_vectors(pa.Table.from_pylist(examples, EXAMPLES), vectors)


def learn_concepts(examples: pa.Table, settings: Scoring) -> pa.Table:
    """Label `distinct_examples`. One tree gives both levels, so each concept lies in one category."""
    rows = examples.drop_columns("vector").to_pylist()
    texts, vectors = [row["normalised"] for row in rows], vectors_of(examples)
    mentions = examples["mentions"].to_numpy()
    space = IdeaSpace(texts, vectors, mentions.tolist())
    points = space.place(texts, vectors)
    similarity = space.similarity(points, points)

    # A leaf for each mention, so that a text weighs as often as it was given.
    leaves = np.repeat(np.arange(len(rows)), mentions)
    first_leaf = np.cumsum(mentions) - mentions
    tree = Tree(similarity[np.ix_(leaves, leaves)])
    concepts = _members(tree.cut_at(settings.concept_similarity)[first_leaf], mentions)
    # Few concepts support few broad groups.
    wanted = min(settings.max_categories, len(concepts), math.ceil(2 * math.sqrt(len(concepts))))
    category_of = tree.cut_into(wanted)[first_leaf]

    categories = _members(category_of, mentions)
    keywords = category_names([[texts[i] for i in np.repeat(group, mentions[group])] for group in categories])
    for group, name in zip(categories, made_unique([OTHER, *keywords])[1:], strict=True):
        for index in group:
            rows[index]["category"] = name

    names = [
        concept_name(
            [rows[index]["text"] for index in group],
            np.average(similarity[np.ix_(group, group)], 0, mentions[group]).round(4).tolist(),
        )
        for group in concepts
    ]
    for group, name in zip(concepts, made_unique(names), strict=True):
        concept_id = digest(texts[group[0]])[:12]
        for index in group:
            rows[index] |= {"group": concept_id, "concept_id": concept_id, "concept": name}
    return with_vectors(pa.Table.from_pylist(rows, EXAMPLES), vectors)


def _members(labels: Labels, mentions: Labels) -> list[Labels]:
    """Each label's rows, the most mentioned label first."""
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return sorted(groups, key=lambda group: (-mentions[group].sum(), group[0]))

"""Learning an item's concepts and categories from a sample of ideas."""

import math

import numpy as np
import pyarrow as pa
from scipy import sparse

from ideameter.core.settings.rules import EXACT_CUT
from ideameter.core.settings.scoring import Scoring
from ideameter.core.text import digest, normalise
from ideameter.core.vectors import vectors_of, with_vectors
from ideameter.lexicon.lexicon import Lexicon
from ideameter.scoring.codebook.clustering import Labels
from ideameter.scoring.codebook.codebook import EXAMPLES
from ideameter.scoring.codebook.naming import OTHER, category_names, concept_name, made_unique
from ideameter.scoring.codebook.sample import IdeaSample
from ideameter.scoring.ideas.preparation import most_common

_SETTLING_ROUNDS = 10


def learn_concepts(sample: IdeaSample, settings: Scoring) -> pa.Table:
    """Return the sample's examples, labelled. Each concept lies in one category."""
    if not len(sample.examples):
        return sample.examples
    rows = sample.examples.drop_columns("vector").to_pylist()
    texts, mentions = [row["normalised"] for row in rows], sample.mentions
    tree = sample.tree()
    first_leaf = np.cumsum(mentions) - mentions
    concept_of = np.arange(len(rows)) if sample.cut == EXACT_CUT else tree.cut_at(sample.cut)[first_leaf]
    concepts = _members(concept_of, mentions)
    # Few concepts support few broad groups.
    wanted = min(settings.max_categories, len(concepts), math.ceil(2 * math.sqrt(len(concepts))))
    category_of = _settled(sample, concept_of, tree.cut_into(wanted)[first_leaf])

    names = [
        most_common([rows[index]["key_idea"] or None for index in np.repeat(group, mentions[group])])
        or concept_name(
            [rows[index]["text"] for index in group],
            np.average(sample.similarity[np.ix_(group, group)], 0, mentions[group]).round(4).tolist(),
        )
        for group in concepts
    ]
    for group, name in zip(concepts, made_unique(names), strict=True):
        concept_id = digest(texts[group[0]])[:12]
        for index in group:
            rows[index] |= {"group": concept_id, "concept_id": concept_id, "concept": name}

    wordings = [normalise(row["key_idea"] or row["content"]) for row in rows]
    categories = _members(category_of, mentions)
    headings = category_names(
        [[wordings[index] for index in np.repeat(group, mentions[group])] for group in categories],
        [
            [
                name
                for members, name in zip(concepts, names, strict=True)
                if category_of[members[0]] == category_of[group[0]]
            ]
            for group in categories
        ],
        sample.lexicon or Lexicon.of_prompt("", None),
    )
    for group, heading in zip(categories, made_unique([OTHER, *headings])[1:], strict=True):
        for index in group:
            rows[index]["category"] = heading
    return with_vectors(pa.Table.from_pylist(rows, EXAMPLES), vectors_of(sample.examples))


def _settled(sample: IdeaSample, concept_of: Labels, category_of: Labels) -> Labels:
    """Move whole concepts to the category whose other concepts they most resemble.

    The tree's top merges are nearly ties, so its categories alone change much with a few students.
    """
    membership = sparse.csr_array((sample.mentions, (concept_of, np.arange(len(concept_of)))))
    products = membership @ (membership @ sample.similarity).T
    with_itself = np.diag(products)[:, None]
    chosen = np.zeros(len(products), np.intp)
    chosen[concept_of] = category_of
    for _ in range(_SETTLING_ROUNDS):
        inside = np.eye(category_of.max() + 1)[chosen]
        dots = products @ inside
        squared_lengths = (inside * dots).sum(0) - inside * (2 * dots - with_itself)
        cosines = (dots - inside * with_itself) / np.sqrt(np.maximum(squared_lengths, 1e-9))
        alone = inside.sum(0)[chosen] == 1
        chosen = np.where(alone, chosen, cosines.argmax(1))
    return chosen[concept_of]


def _members(labels: Labels, mentions: Labels) -> list[Labels]:
    """Each label's rows, the most mentioned label first."""
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return sorted(groups, key=lambda group: (-mentions[group].sum(), group[0]))

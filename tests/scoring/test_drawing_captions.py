"""Captions' concepts follow their words and their drawings together."""

import numpy as np
import pyarrow as pa
import pytest

from ideameter.core.drawings import DRAWING_VECTOR, packed
from ideameter.core.vectors import vectors_of, with_vectors
from ideameter.scoring.codebook.codebook import EXAMPLES, Codebook
from ideameter.scoring.codebook.drawing_learning import learn_drawings, names_of

AXES = np.eye(32, dtype=np.float32)
THINGS = ("basket", "bell", "flag", "light", "horn")


def learned(text="hamper", *, near=0.5, drawn_as="basket", own_detail=0.0, lumped=False, may_regroup=True):
    """Three students drew and captioned each thing, and one wrote `text`. Returns their concepts by their texts.

    `own_detail` is how much of that drawing shows what only `text` names. With `lumped`,
    the words alone have put `text` into the basket's concept.
    """
    meanings = dict(zip(THINGS, AXES, strict=False)) | {text: near * AXES[0] + np.sqrt(1 - near**2) * AXES[9]}
    rows = [
        dict.fromkeys(
            ["normalised", "text", "group", "concept_id", "concept", "category", "content", "gist"], own
        )
        | {"mentions": 1 if own == text else 3}
        | (dict.fromkeys(["group", "concept_id", "concept"], "basket") if lumped and own == text else {})
        for own in meanings
    ]
    examples = with_vectors(pa.Table.from_pylist(rows, EXAMPLES), np.stack(list(meanings.values())))
    codebook = Codebook(("bicycle", ""), examples, AXES[10], 0.42, 0, None)

    named = dict(zip(THINGS, AXES, strict=False)) | {text: AXES[8]}
    looks = named | {text: np.sqrt(1 - own_detail**2) * named[drawn_as] + own_detail * AXES[8]}
    texts = [*THINGS * 3, text]
    ideas = [
        {"modality": "written", "text": own, "normalised": own, "content": own, "gist": own}
        | {DRAWING_VECTOR.name: packed(0.9 * AXES[31] + 0.4 * looks[own] + 0.1 * AXES[12 + number])}
        for number, own in enumerate(texts)
    ]
    table = with_vectors(pa.Table.from_pylist(ideas), np.stack([meanings[own] for own in texts]))
    names = [
        name | {"vector": packed(0.1 * AXES[31] + 0.2 * named[name["text"]])}
        for name in names_of(codebook, table, may_regroup)
    ]
    matches = learn_drawings(codebook, table, names, may_regroup).assign(ideas, vectors_of(table))
    return {own: match.concept.name for own, match in zip(texts, matches, strict=True)}


def test_another_word_for_a_drawn_thing_joins_its_concept():
    assert learned() == {thing: thing for thing in THINGS} | {"hamper": "basket"}


def test_a_caption_leaves_its_concept_where_the_drawing_bears_it_out():
    how = {"lumped": True, "own_detail": 0.9}
    assert learned("bucket", **how) == {thing: thing for thing in (*THINGS, "bucket")}
    assert learned("bucket", **how, may_regroup=False)["bucket"] == "basket"
    assert learned("hamper", lumped=True)["hamper"] == "basket"


@pytest.mark.parametrize(
    ("text", "how"),
    [
        pytest.param("nest", {"near": 0}, id="the words are far apart"),
        pytest.param("hamper", {"drawn_as": "bell"}, id="the drawings differ"),
        pytest.param("bucket", {"own_detail": 0.9}, id="its own name fits the drawing"),
        pytest.param("dog basket", {}, id="the caption says more"),
        pytest.param("hamper", {"may_regroup": False}, id="people made the concepts"),
    ],
)
def test_an_idea_keeps_its_own_concept_on_any_sign_that_it_differs(text, how):
    assert learned(text, **how)[text] == text

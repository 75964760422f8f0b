import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideameter.scoring.naming import category_names, made_unique
from ideameter.scoring.similarity import IdeaSpace

texts = st.lists(st.text("abc 太阳", min_size=1, max_size=12), min_size=2, max_size=8, unique=True)


def unit_vectors(count, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(count, 16)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@given(texts.filter(lambda all_: all(text.strip() for text in all_)))
def test_similarity_is_a_cosine(words):
    vectors = unit_vectors(len(words))
    space = IdeaSpace(words, vectors)
    points = space.place(words, vectors)
    similarity = space.similarity(points, points)
    assert similarity == pytest.approx(similarity.T)
    assert np.diag(similarity) == pytest.approx(1)
    assert np.linalg.eigvalsh(similarity).min() > -1e-9


@given(texts, texts)
def test_similarity_to_a_group_is_the_mean_over_its_mentions(known, new):
    vectors, mentions = unit_vectors(len(known)), list(range(1, len(known) + 1))
    space = IdeaSpace(known, vectors)
    members, ideas = space.place(known, vectors), space.place(new, unit_vectors(len(new), seed=1))
    group = members.means(np.zeros(len(known), int), mentions)
    expected = np.average(space.similarity(ideas, members), axis=1, weights=mentions)
    assert space.similarity(ideas, group)[:, 0] == pytest.approx(expected)


def test_categories_are_named_by_short_concepts_or_else_by_keywords():
    long = ["the sun shines into the room for longer each day", "the sun is hotter than it was in those days"]
    categories = [long, ["the heater", "new pipes", "a stove"], ["太阳很大", "太阳晒"]]
    names = category_names(categories, categories)
    assert names[0].startswith("sun, ")
    assert names[1:] == ["the heater / new pipes", "太阳很大 / 太阳晒"]


def test_names_that_differ_only_in_case_are_numbered():
    assert made_unique(["Sun", "sun", "sun (2)"]) == ["Sun", "sun (2)", "sun (2) (2)"]

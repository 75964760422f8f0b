"""Models that start from the built-in one. The answers and their scores are from the model-written pool."""

import shutil

import numpy as np
import pandas as pd
import pytest

import ideameter
from benchmarks.local import output
from ideameter import InputError
from ideameter.core.schemas import FILLER_NOTE
from ideameter.core.settings.scoring import DEFAULT_ENCODER
from ideameter.core.storage import StoragePath
from ideameter.models.originality import presets
from ideameter.models.originality.builtin import warm_start
from ideameter.models.originality.builtin.idea_reader import IdeaReader
from ideameter.models.originality.builtin.warm_start import COHORT_FILE
from ideameter.models.originality.domain_check import NEW_ITEM, NEW_LANGUAGE
from ideameter.models.originality.scorer import RatedScorer
from ideameter.models.originality.wording import condense
from ideameter.scoring.builtin import model as builtin
from scripts.builtin.items import POOL, pool_items
from tests.models.in_process import with_a_brief_tagger, without_ray
from tests.models.originality.composed import as_ideas, write_rows

pytestmark = pytest.mark.slow

RATED, ITEMS = 15, 4


def rows_of(item):
    answers = item.answers.drop_duplicates("text")
    return [
        {"item": item.name, "prompt": item.prompt, "response": text, "score": score}
        for text, score in zip(answers.text, answers.score, strict=True)
    ]


def scores(scorer, rows):
    return scorer.predict(as_ideas(rows))["rated_originality"].to_numpy()


def r_with_labels(scorer, rows):
    return np.corrcoef(scores(scorer, rows), [row["score"] for row in rows])[0, 1]


@pytest.fixture(scope="module")
def pool():
    items = list(pool_items(POOL.glob("*.txt")))
    return {
        language: [rows_of(item) for item in items if item.language == language] for language in ("en", "de")
    }


@pytest.fixture(scope="module")
def new_rows(pool):
    return [row for rows in pool["en"][:ITEMS] for row in rows[2 * RATED :]]


@pytest.fixture(scope="module")
def model(tmp_path_factory, pool, new_rows):
    """Trained on a file in which half of the answers have no score, some of them test texts."""
    folder, trained = tmp_path_factory.mktemp("started"), pool["en"][:ITEMS]
    rated = [row for rows in trained for row in rows[:RATED]]
    unrated = [row | {"score": ""} for rows in trained for row in rows[RATED : 2 * RATED + 1]]
    file, test = write_rows(folder / "a.csv", rated + unrated), write_rows(folder / "b.csv", new_rows)
    ideameter.train(file, folder / "model", test=test, preset="quick")
    return folder / "model"


@pytest.fixture(scope="module")
def scorer(model):
    return RatedScorer.load(model)


def test_another_dimension_has_no_first_score_and_learns_the_sign(pool, new_rows, tmp_path):
    opposite = [row | {"score": -row["score"]} for rows in pool["en"][:ITEMS] for row in rows[:RATED]]
    file = write_rows(tmp_path / "a.csv", opposite)
    ideameter.train(file, tmp_path / "model", dimension="plainness", preset="quick")
    predicted = RatedScorer.load(tmp_path / "model").predict(as_ideas(new_rows[::4]))["rated_plainness"]
    assert np.corrcoef(predicted, [row["score"] for row in new_rows[::4]])[0, 1] < -0.5


def test_a_few_ratings_an_item_are_enough(scorer, new_rows):
    assert r_with_labels(scorer, new_rows) > 0.6
    gap = scores(scorer, new_rows).mean() - np.mean([row["score"] for row in new_rows])
    assert abs(gap) < 0.4 * scorer.card.data.score_sd


def test_unrated_answers_join_the_cohort_but_test_texts_do_not(model, pool):
    cohort = set(StoragePath.of(model / COHORT_FILE).read_table()["normalised"].to_pylist())
    for rows in pool["en"][:ITEMS]:
        rated, unrated, tested = (condense(rows[place]["response"]) for place in (0, RATED, 2 * RATED))
        assert {rated, unrated, tested} & cohort == {rated, unrated}


@pytest.mark.parametrize(("language", "note"), [("en", NEW_ITEM), ("de", NEW_LANGUAGE)])
def test_unseen_items_and_languages_fall_back_on_the_built_in_rating(scorer, pool, language, note):
    rows = [row | {"language": language} for row in pool[language][-1]]
    assert r_with_labels(scorer, rows) > 0.4
    assert all(note in found for found in scorer.predict(as_ideas(rows))["rated_note"].to_pylist())


def test_a_score_depends_on_the_idea_and_the_folder_alone(model, scorer, new_rows, tmp_path, monkeypatch):
    expected = scores(scorer, new_rows)[::10]
    monkeypatch.setattr(builtin, "_packaged", None)
    moved = RatedScorer.load(shutil.copytree(model, tmp_path / "moved"))
    assert [scores(moved, [row])[0] for row in new_rows[::10]] == pytest.approx(expected, abs=1e-3)


def test_a_run_gives_the_same_scores(score_here, model, scorer, new_rows):
    rows = [row | {"student_id": str(number)} for number, row in enumerate(new_rows[:5])]
    ideas = output(score_here(pd.DataFrame(rows).drop(columns="score"), models=[model]), "ideas")
    expected = scorer.predict(as_ideas([{"item": rows[0]["item"], "response": text} for text in ideas.text]))
    assert ideas.rated_originality.tolist() == pytest.approx(
        expected["rated_originality"].to_pylist(), abs=1e-3
    )


@pytest.mark.parametrize(
    "padding", [". My uncle is selling his caravan in June", " turnip velvet bishop yodel"]
)
def test_unrelated_text_earns_next_to_nothing(scorer, new_rows, padding):
    padded = [row | {"response": row["response"] + padding} for row in new_rows]
    plain, found = scores(scorer, new_rows), scorer.predict(as_ideas(padded))
    assert np.mean(found["rated_originality"].to_numpy() - plain) < 0.2 * plain.std()
    assert np.mean([FILLER_NOTE in (note or "") for note in found["rated_note"].to_pylist()]) > 0.8


def test_it_encodes_as_a_run_does_but_suspects_filler_sooner(scorer, new_rows):
    texts = [f"{row['response']} and that is all from me" for row in new_rows[:5]]
    reader = IdeaReader(scorer.card.recipe.frozen[0], builtin.BuiltIn.packaged(default_encoder=True))
    for found, expected in zip(scorer._start.reader.encode(texts), reader.encode(texts), strict=True):
        np.testing.assert_allclose(found.vector, expected.vector, atol=1e-5)
        np.testing.assert_allclose(found.odds, expected.odds + warm_start._BOLDNESS, atol=1e-4)


@pytest.mark.parametrize("name", [COHORT_FILE, builtin.WEIGHTS_FILE])
def test_a_damaged_start_is_refused(model, tmp_path, name):
    (shutil.copytree(model, tmp_path / "model") / name).write_bytes(b"half a file")
    with pytest.raises(InputError, match="missing or damaged"):
        RatedScorer.load(tmp_path / "model")


def test_only_rated_texts_count_as_trained_on(scorer, pool):
    rated, unrated, other_item = pool["en"][0][0], pool["en"][0][RATED], pool["en"][1][0]
    respelt = rated | {"item": "Q1", "response": f" {rated['response'].upper()}."}
    rows = [rated, respelt, unrated, other_item | {"response": rated["response"]}, rated | {"response": None}]
    assert scorer.trained_on(as_ideas(rows)) == [True, True, False, False, False]


def test_further_encoders_a_network_and_distillation_go_with_the_start(
    pool, new_rows, tiny_encoder, tiny_language_model, tmp_path, monkeypatch
):
    without_ray(monkeypatch)
    with_a_brief_tagger(monkeypatch)
    plan = presets._Plan([DEFAULT_ENCODER, tiny_encoder], tiny_encoder, language_model=tiny_language_model)
    monkeypatch.setitem(presets._PLANS, "standard", (plan, plan))
    file = write_rows(tmp_path / "a.csv", [row for rows in pool["en"][:ITEMS] for row in rows[:RATED]])
    card = ideameter.train(file, tmp_path / "model", study={"training": {"student": tiny_encoder}})
    # The untrained small encoder cannot keep up with a teacher that starts from the built-in model.
    assert [speedup.name for speedup in card.speedups] == ["float32", "int8", "student"]
    assert card.recipe.builtin and card.blend.weights.keys() == {"kernel", "network"}
    assert r_with_labels(RatedScorer.load(tmp_path / "model"), new_rows[::2]) > 0.5

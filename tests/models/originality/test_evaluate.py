"""`evaluate` on models that `train` wrote."""

import json

import numpy as np
import pytest
from pytest import approx

import ideameter
from ideameter.cli.main import main
from ideameter.models.originality.evaluation.evaluation import TRAINED_ON
from tests.io.grids import read_grid
from tests.models.in_process import with_a_brief_tagger
from tests.models.originality.composed import as_ideas, composed_rows, with_ratings, write_rows

pytestmark = pytest.mark.slow


def predictions_in(folder):
    grid = read_grid(folder / "predictions.csv")
    return [dict(zip(grid.header, cells, strict=True)) for _, cells in grid.rows()]


def test_every_row_is_kept_in_order(tmp_path, quick_model, quick_scorer, capsys):
    rows = composed_rows(200, seed=7)
    rows[3]["response"], rows[5]["score"] = " ", "NA"
    rows[8] |= {"item": "bicycle", "prompt": "Improve this bicycle"}
    file, output = write_rows(tmp_path / "new.csv", rows), tmp_path / "out"
    assert main(["evaluate", str(file), "--model", str(quick_model), "-o", str(output)]) == 0

    written, expected = predictions_in(output), quick_scorer.predict(as_ideas(rows))
    assert [row["text"] for row in written] == [row["response"].strip() for row in rows]
    for name in ("rated_originality", "rated_low", "rated_high"):
        values = [float(row[name] or "nan") for row in written]
        assert values == approx(expected[name].to_numpy(), abs=1e-4, nan_ok=True)
    assert [written[row]["left_out"] for row in (3, 4, 5)] == ["no text", "", "no human score"]
    assert "never saw this item" in written[8]["rated_note"]

    figures = json.loads((output / "metrics.json").read_text())
    pairs = [(row["rated_originality"], row["human_score"]) for row in written if not row["left_out"]]
    assert figures["pearson_r"] == approx(np.corrcoef(np.array(pairs, float).T)[0, 1])
    assert figures["pearson_r"] > 0.8 > figures["baselines"]["word_count"]["pearson_r"]
    assert (figures["n"], figures["unseen_items"]) == (198, ["bicycle"])
    assert figures["verdict_text"] in capsys.readouterr().out


def test_items_named_by_their_prompts_are_recognised(tmp_path, quick_model):
    rows = [{name: row[name] for name in ("prompt", "response", "score")} for row in composed_rows(300)]
    figures = ideameter.evaluate(write_rows(tmp_path / "old.csv", rows), quick_model, tmp_path / "out")
    assert figures["unseen_items"] == []
    # Four in five of the model's ideas served for training or validation.
    assert figures["left_out"][TRAINED_ON] == approx(240, abs=30)


def test_texts_from_training_are_marked_and_do_not_flatter_the_figures(tmp_path, quick_model, quick_scorer):
    rows = composed_rows(300)
    figures = ideameter.evaluate(write_rows(tmp_path / "old.csv", rows), quick_model, tmp_path / "out")
    written, trained = predictions_in(tmp_path / "out"), quick_scorer.trained_on(as_ideas(rows))
    assert [row["left_out"] == TRAINED_ON for row in written] == trained
    pairs = [(row["rated_originality"], row["human_score"]) for row in written if not row["left_out"]]
    assert figures["n"] == trained.count(False)
    assert figures["pearson_r"] == approx(np.corrcoef(np.array(pairs, float).T)[0, 1])


def test_raw_ratings_give_the_cards_figures(tmp_path, tiny_encoder, monkeypatch):
    with_a_brief_tagger(monkeypatch)
    file, model = write_rows(tmp_path / "rated.csv", with_ratings(composed_rows(500))), tmp_path / "model"
    card = ideameter.train(file, model, preset="quick", encoder=tiny_encoder)
    figures = ideameter.evaluate(model / "split" / "test.csv", model, tmp_path / "out")
    for name in ("n", "pearson_r", "rmse", "coverage"):
        assert figures[name] == approx(getattr(card.figures["test"], name), abs=1e-4)
    assert (figures["human_score"], figures["texts_in_training"]) == ("irt", 0)
    assert figures["pearson_r"] ** 2 < figures["prmse"] < 1
    assert figures["human_human"]["ideas"] == figures["n"]


def test_another_files_evaluation_is_not_overwritten(tmp_path, quick_model):
    first, second = (write_rows(tmp_path / f"{seed}.csv", composed_rows(20, seed)) for seed in (1, 2))
    figures = ideameter.evaluate(first, quick_model, tmp_path / "out")
    with pytest.raises(ideameter.InputError, match="another file, model or study"):
        ideameter.evaluate(second, quick_model, tmp_path / "out")
    assert ideameter.evaluate(first, quick_model, tmp_path / "out") == figures


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("item,score\nroom,2\n", "no column of answers"),
        ("item,response,score\nroom,dragon,\nroom,,2\n", "no row has both"),
    ],
)
def test_a_file_with_nothing_to_compare_is_refused(tmp_path, quick_model, content, cause):
    (tmp_path / "bad.csv").write_text(content)
    with pytest.raises(ideameter.InputError, match=f"bad.csv: .*{cause}"):
        ideameter.evaluate(tmp_path / "bad.csv", quick_model, tmp_path / "out")
    assert not (tmp_path / "out").exists()

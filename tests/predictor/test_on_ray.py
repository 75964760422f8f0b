import pandas as pd
import pytest
import yaml

from benchmarks.predictor_local import cohort_of, compare_here, design_of, simulate
from ideameter.cli.main import main
from ideameter.engine.predict_boosters import placement
from ideameter.engine.predict_search import search_on_tune
from ideameter.predictor.classifiers import MODELS
from tests.predictor.small import BOOSTER, SMALL

FRAME = simulate(4000)[0]


def test_tune_and_two_train_workers_agree_with_one_process(cluster, tmp_path, capsys, monkeypatch):
    # Each job on Ray Train starts ten processes. benchmarks/predictor.py also takes XGBoost this way.
    monkeypatch.setattr("ideameter.engine.predict.BOOSTERS", ["lightgbm"])
    settings = SMALL | {"search_students": 600}
    FRAME.to_csv(tmp_path / "q.csv", index=False)
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"predict": settings}))
    options = ["--target", "group", "--workers", "2", "--study", str(tmp_path / "study.yaml")]
    assert main(["predict", "fit", str(tmp_path / "q.csv"), "-o", str(tmp_path / "out"), *options]) == 0
    told = capsys.readouterr()
    assert "Training lightgbm on 3,200 rows, workers: 2" in told.err
    assert "There are no students without a target" in told.out
    assert not list((tmp_path / "out").glob("unfinished*"))

    plain = compare_here(design_of(cohort_of(FRAME), **settings))
    assert pd.read_csv(tmp_path / "out/tables/search.csv").f1.tolist() == pytest.approx(
        [t.f1 for t in plain.trials]
    )
    rows = pd.read_csv(tmp_path / "out/comparison.csv").set_index(["method", "model"])
    for model in MODELS:
        assert rows.auc["original", model] == pytest.approx(
            plain.results[model, "original"].figures["auc"].value, abs=0.02
        )
    assert rows.auc["pseudo-labelled"].isna().all()
    assert rows.auc["augmented"].equals(rows.auc["original"][:4])


def test_optuna_gives_each_model_its_trials_within_the_grids_ends(cluster):
    grids = SMALL["grids"] | {"xgboost": BOOSTER | {"learning_rate": [0.01, 0.3]}}
    settings = SMALL | {"search": "optuna", "trials": 2, "augment_to": 0, "grids": grids}
    trials = search_on_tune(design_of(cohort_of(FRAME[:100]), **settings).task)
    assert sorted(trial.model for trial in trials) == sorted(MODELS * 2)
    rates = {trial.settings["learning_rate"] for trial in trials if trial.model == "xgboost"}
    assert len(rates) == 2
    assert all(0.01 < rate < 0.3 for rate in rates)


def test_a_worker_with_a_gpu_puts_xgboost_on_it():
    assert [placement("xgboost", on_gpu=on_gpu)["device"] for on_gpu in (True, False)] == ["cuda", "cpu"]
    assert placement("lightgbm", on_gpu=False)["device_type"] == "cpu"

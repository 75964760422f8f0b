import csv
import json

import numpy as np
import pytest

from ideameter.api.evaluate import EVALUATION, write_evaluation
from ideameter.core.errors import InputError
from ideameter.core.study import Study
from ideameter.jobs.folder import JobFolder
from ideameter.report.evaluation.page import evaluation_report
from tests.models.originality.simulated_ratings import Sample, evaluation_of, trained_on_scores

pytestmark = pytest.mark.slow

TEST = Sample(400, seed=1)
MODEL = {"name": "model", "preset": "quick"}


@pytest.fixture
def write(tmp_path):
    def written(machine=None, sample=TEST, margin=0.74, **columns):
        rated = sample.rated(**{"score": sample.truth} | columns)
        machine = sample.signal if machine is None else machine
        evaluation = evaluation_of(rated, machine, trained_on_scores(), margin)
        with JobFolder.open(tmp_path, "one", EVALUATION) as job:
            job.restart()
            return write_evaluation(job, evaluation_report(evaluation, Study(), MODEL))

    return written


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def checks(figures):
    return {flag["check"] for flag in figures["flags"]}


def test_a_good_scorer_is_trusted_and_every_table_is_a_file(write, tmp_path):
    figures = write(gender=["f"] * 200 + ["m"] * 200)
    assert (figures["verdict"], figures["flags"]) == ("trusted", [])
    assert json.loads((tmp_path / "metrics.json").read_text()) == figures
    page = (tmp_path / "report.html").read_text()
    assert page.count("<table>") == len(list((tmp_path / "tables").glob("*.csv"))) == 6
    assert page.index(figures["verdict_text"]) < page.index("<table>")
    assert "gender" not in read(tmp_path / "predictions.csv")[0]
    methods = read(tmp_path / "tables" / "baselines.csv")
    assert [row["method"] for row in methods[:4]] == ["This model", "Word count", "Random forest", "XGBoost"]


def test_each_failing_has_its_flag(write):
    assert checks(write(margin=0.3)) == {"coverage"}
    assert checks(write(TEST.signal + 0.3, margin=0.9)) == {"smd"}
    assert checks(write(TEST.signal / 3, margin=1.15)) == {"qwk"}
    assert checks(write(score=TEST.truth + 2.7)) == {"scale"}
    assert checks(write(item=["lake"] * 400)) == {"unseen_items"}


def test_a_scorer_far_below_the_raters_is_not_trusted(write):
    machine = 0.4 * (TEST.signal + np.random.default_rng(2).normal(0, 1, 400))
    figures = write(machine, matrix=np.round(TEST.truth[:, None] * 4 + [0, 0.3]))
    assert (figures["verdict"], figures["flags"][0]["check"]) == ("not_trusted", "degradation")


def test_a_code_for_missing_is_named_by_its_row(write):
    figures = write(score=[*TEST.truth[:-1], -99])
    assert (figures["verdict"], figures["stray_rows"]) == ("unknown", [401])
    assert write(score=TEST.truth * 15)["stray_rows"] == []


def test_the_training_file_proves_nothing(write):
    figures = write(sample=Sample(60, seed=0))
    assert (figures["verdict"], figures["texts_in_training"]) == ("unknown", 60)


def test_a_disfavoured_group_is_named_and_small_groups_stay_hidden(write, tmp_path):
    genders = ["f"] * 240 + ["m"] * 148 + ["x"] * 12
    figures = write(TEST.signal - 0.5 * (np.arange(400) < 240), gender=genders)
    female, male, other = figures["by_subgroup"]
    assert female["flag"] == "disfavoured"
    assert any("gender f (-0." in flag["message"] for flag in figures["flags"])
    # Twelve ideas, but three students; and the two other groups together would give them away.
    assert other["flag"] == "suppressed: fewer than 10 students"
    assert male["flag"] == "suppressed: it would reveal a smaller group"
    for row in read(tmp_path / "tables" / "subgroups.csv")[1:]:
        assert [name for name, value in row.items() if value] == ["variable", "group", "flag"]


def test_the_worst_misses_come_first(write, tmp_path):
    machine = TEST.signal.copy()
    machine[:4] = TEST.truth[:4] + np.array([4, -4, 5, -5])
    write(machine)
    misses = read(tmp_path / "tables" / "worst_misses.csv")
    for miss, expected in {"underrated": ["5", "3"], "overrated": ["4", "2"]}.items():
        assert [row["source_row"] for row in misses if row["miss"] == miss][:2] == expected


def test_students_text_stays_text(write, tmp_path):
    texts, machine = ["=1+1 <b>sun</b>", *TEST.columns["text"][1:]], TEST.signal.copy()
    machine[0] -= 5
    write(machine, text=texts, item=["<i>lake</i>"] * 400)
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;sun" in page
    assert "<b>" not in page
    assert "<i>" not in page
    for name in ("predictions.csv", "tables/worst_misses.csv"):
        assert read(tmp_path / name)[0]["text"] == "'=1+1 <b>sun</b>"


@pytest.mark.parametrize("scores", [[0.5, None, None, None], [0.5] * 4, [0, 1, None, None]])
def test_undefined_figures_are_null(write, tmp_path, scores):
    assert write(sample=Sample(4, seed=5), score=scores)["verdict"] == "unknown"
    assert "NaN" not in (tmp_path / "metrics.json").read_text()
    assert len(read(tmp_path / "predictions.csv")) == 4


def test_only_the_same_evaluation_is_written_again(write, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="other files already, such as report"):
        write()
    (tmp_path / "report.html").unlink()
    assert write() == write()
    with pytest.raises(InputError, match="another file, model"), JobFolder.open(tmp_path, "two", EVALUATION):
        pass
    assert (tmp_path / "notes.txt").read_text() == "mine"

"""Speed-ups are measured, and kept only where accuracy holds."""

import numpy as np
import pyarrow as pa
import pytest

import ideameter
from ideameter import InputError, Study
from ideameter.api.train import with_training
from ideameter.models.originality.distil import distillation
from ideameter.models.originality.distil.distillation_data import unrated_examples
from ideameter.models.originality.job import prepare
from ideameter.models.originality.scorer import RatedScorer
from ideameter.models.originality.wording import condense
from ideameter.pipeline.idea_pool import read_unrated
from ideameter.training.kind import TrainingFiles
from tests.models.in_process import without_ray
from tests.models.originality.composed import as_ideas, composed_rows, write_rows

pytestmark = pytest.mark.slow

NEW_ROWS = composed_rows(300, seed=7)


def kept(card):
    return [(own.name, own.kept) for own in card.speedups]


@pytest.fixture
def distil(scored_file, tiny_encoder, monkeypatch):
    """The real training loop, in this process."""

    def run(folder, learning_rate, **options):
        without_ray(monkeypatch)
        monkeypatch.setattr(distillation, "_LEARNING_RATE", learning_rate)
        study = {"training": {"student": tiny_encoder}}
        return ideameter.train(
            scored_file, folder, preset="quick", encoder=tiny_encoder, study=study, **options
        )

    return run


def test_int8_is_kept_where_it_holds_and_no_score_depends_on_its_batch(quick_scorer):
    assert kept(quick_scorer.card) == [("float32", False), ("int8", True)]
    assert [spec.precision for spec in quick_scorer.card.recipe.encoders] == ["int8"]
    together = quick_scorer.predict(as_ideas(NEW_ROWS))["rated_originality"].to_pylist()
    alone = [quick_scorer.predict(as_ideas([row]))["rated_originality"][0].as_py() for row in NEW_ROWS[:20]]
    assert alone == pytest.approx(together[:20], abs=1e-4)


def test_rounding_that_ruins_the_vectors_is_not_kept(scored_file, tiny_encoder, tmp_path, monkeypatch):
    def lopsided(inputs, _):
        return np.array([1e5 * np.eye(inputs.shape[1])[0], np.ones(inputs.shape[1])], np.float32)

    monkeypatch.setattr("ideameter.encoders.int8.network.balance_for", lopsided)
    card = ideameter.train(scored_file, tmp_path, preset="quick", encoder=tiny_encoder)
    assert kept(card) == [("float32", True), ("int8", False)]
    assert [spec.precision for spec in card.recipe.encoders] == ["float32"]
    assert not (tmp_path / "balances.safetensors").exists()


def test_a_distilled_model_resumes_its_labelling_and_scores_as_its_teacher_does(
    distil, quick_scorer, tmp_path, monkeypatch
):
    unrated = [{"item": row["item"], "response": row["response"]} for row in composed_rows(200, seed=3)]
    options = {"unrated": write_rows(tmp_path / "unrated.csv", unrated)}

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(distillation, "Finetuning", lambda **_: interrupt())
        distil(tmp_path / "model", 3e-3, **options)
    (labels,) = (tmp_path / "model").rglob("labels-0.parquet")
    monkeypatch.setattr("ideameter.models.originality.assembly.write_model", interrupt)
    monkeypatch.setattr(type(distillation.StoragePath.of(labels)), "write_table", only_outside(labels.parent))
    card = distil(tmp_path / "model", 3e-3, **options)

    assert kept(card) == [("float32", False), ("int8", False), ("student", True)]
    assert card.recipe.is_distilled
    assert card.teacher == quick_scorer.card.recipe
    assert "distilled from" in (tmp_path / "model/card.html").read_text()
    assert not (tmp_path / "model/unfinished").exists()
    taught, learned = (
        own.predict(as_ideas(NEW_ROWS))["rated_originality"].to_numpy()
        for own in (quick_scorer, RatedScorer.load(tmp_path / "model"))
    )
    assert np.corrcoef(taught, learned)[0, 1] > 0.95
    assert 0.8 < card.figures["test"].coverage <= 1


def only_outside(folder):
    write = distillation.StoragePath.write_table

    def checked(location, table):
        assert location.parent.path != folder.as_posix(), "an answer was scored twice"
        write(location, table)

    return checked


def test_a_distilled_model_that_falls_short_is_not_kept(distil, quick_scorer, tmp_path, monkeypatch):
    """This one learns from scores that were shuffled."""
    fit = distillation.fitting.fit_kernel

    def misled(ideas, rated, examples):
        is_distilled = any(tmp_path.rglob("labels-0.parquet"))
        return fit(ideas, rated.take(np.arange(len(rated))[::-1]) if is_distilled else rated, examples)

    monkeypatch.setattr(distillation.fitting, "fit_kernel", misled)
    monkeypatch.setattr(distillation, "_MOST_EPOCHS", 1)
    card = distil(tmp_path, 1e-9)
    assert kept(card) == [("float32", False), ("int8", True), ("student", False)]
    assert card.teacher is None
    assert RatedScorer.load(tmp_path).predict(as_ideas(NEW_ROWS)) == quick_scorer.predict(as_ideas(NEW_ROWS))


def test_distillation_uses_no_validation_or_test_text(scored_file, tiny_encoder):
    examples = prepare(TrainingFiles(scored_file), with_training(Study(), encoder=tiny_encoder)).examples
    held_out = pa.concat_tables([examples.validation, examples.test]).select(
        ["item", "prompt", "text", "language"]
    )
    strange = as_ideas([{"item": "an unknown item", "response": "quite new"}])
    own = as_ideas([{"item": examples.train["item"][0].as_py(), "response": "also new"}])
    texts = unrated_examples(examples, pa.concat_tables([held_out, strange, own]), 0)["text"].to_pylist()
    assert "also new" in texts
    assert len(examples.train) < len(texts) == len(set(texts))
    assert not {"quite new", *map(condense, held_out["text"].to_pylist())} & set(map(condense, texts))


def test_unrated_answers_come_from_cohorts_lists_and_runs(cohort_run, tmp_path):
    (tmp_path / "cohort.csv").write_text("student_id,item,response\n1,lake,algae\n2,lake,I don't know\n")
    (tmp_path / "list.csv").write_text("item,response\nlake,green paint\n")
    found = read_unrated([tmp_path / "cohort.csv", tmp_path / "list.csv", cohort_run.folder], Study())
    assert found["text"].to_pylist()[:2] == ["algae", "green paint"]
    assert len(found) == 2 + cohort_run.manifest.counts.by_status["ok"]


def test_settings_that_would_have_no_effect_are_refused(scored_file, tiny_encoder, tmp_path):
    options = {"preset": "quick", "encoder": tiny_encoder}
    with pytest.raises(InputError, match="only distillation learns from --unrated"):
        ideameter.train(scored_file, tmp_path, unrated=scored_file, **options)
    with pytest.raises(InputError, match="student would have no effect"):
        ideameter.train(
            scored_file, tmp_path, accelerate="none", study={"training": {"student": "x"}}, **options
        )

"""The command, from a run to its folder."""

import csv

import pytest

import ideameter
from ideameter import InputError
from ideameter.core.study import Study
from ideameter.io.kept_summary import KeptSummary
from ideameter.report.comparison import figures
from tests.comparison.studies import course, make_run
from tests.report.sample_runs import text_of


@pytest.fixture
def without_figures(monkeypatch):
    monkeypatch.setattr(figures, "embed", lambda *_: "")


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_the_command_finds_the_design_and_writes_its_files(tmp_path, capsys):
    ideas = [idea for idea in course(25) if (idea["student_id"], idea["wave"]) != ("pupil24", "post")]
    make_run(tmp_path / "run", ideas, ("control", "=<b>course</b>"), normed=False)
    out = tmp_path / "out"
    assert ideameter.main(["compare", str(tmp_path / "run"), "-o", str(out)]) == 0

    effects, page = rows_of(out / "effects.csv"), text_of(out)
    assert list(effects[0])[:8] == ["score", "contrast", "n", "estimate", "low", "high", "p", "d"]
    assert list(effects[0].values())[:3] == ["rated_z", "'=<b>course</b> vs control at post given pre", "24"]
    assert all(float(row["p"]) >= float(row["p_uncorrected"]) for row in effects)
    assert capsys.readouterr().out.splitlines()[0] in page
    assert "nobody has them: total, originality, originality_mean. The run notes: too few students" in page
    assert "it can miss a real one" in page
    assert " SD higher in rated originality" in page or " SD lower in rated originality" in page
    assert " SD, 95% CI" in page
    assert {row["score"]: row["unit"] for row in effects} == {
        "rated_z": "SD",
        "fluency": "ideas per item",
        "flexibility": "categories per item",
        "elaboration": "words per idea",
    }
    assert "Of 25 students at pre, 1 (4%) did not take part" in page
    html = (out / "report.html").read_text(encoding="utf-8")
    assert "pupil" not in html
    assert "<b>course" not in html
    assert html.count("<img") == 2
    assert [row["student_id"] for row in rows_of(out / "dropouts.csv")] == ["pupil24"]
    wide = rows_of(out / "wide.csv")
    assert len(wide) == 25
    assert {"condition", "rated_z_pre", "rated_z_post"} <= wide[0].keys()


@pytest.mark.parametrize("post", [{"form": "B"}, {"items": ("kite", "moon")}, {"items": ("lake",)}])
def test_no_change_is_given_between_different_tests(tmp_path, post, without_figures):
    effects = ideameter.compare(make_run(tmp_path / "run", course(**post)), tmp_path / "out").frame()
    changes = effects[effects.kind == "change"]
    assert changes.estimate.isna().all()
    assert changes.note.str.contains("pre and post differ in their items").all()
    # These ideas' lengths follow from their points, so with length held constant nothing of those is left to test.
    assert effects.query("kind == 'effect' and not held_constant").p.notna().all()


def test_small_groups_are_in_no_file_for_sharing_until_the_study_allows_them(tmp_path):
    run, out = make_run(tmp_path / "run", course(12), normed=False), tmp_path / "out"
    comparison = ideameter.compare(run, out)
    assert "fewer than 10 students" in comparison.summary[0]
    assert {row["group"] for row in rows_of(out / "effects.csv") if row["estimate"] or row["n"]} == {""}
    assert not any(row["mean"] for row in rows_of(out / "means.csv"))
    assert ideameter.compare(run, out, study={"report": {"min_group": 5}}).effects["n"][0].as_py() == 12


def test_a_repeat_follows_a_changed_run_and_another_comparison_is_refused(tmp_path, without_figures):
    out, ideas = tmp_path / "out", course()
    ideameter.compare(make_run(tmp_path / "run", ideas, run_id="same"), out)
    held = [idea | {"held": "junk"} if idea["student_id"] == "pupil0" else idea for idea in ideas]
    changed = make_run(tmp_path / "run", held, run_id="same")
    comparison = ideameter.compare(changed, out)
    assert rows_of(out / "effects.csv")[0]["n"] == "23"
    assert "scores: 4. Settle them" in comparison._repr_html_()
    with pytest.raises(InputError, match="other groups or waves"):
        ideameter.compare(changed, out, waves="post")


def test_a_condition_that_score_left_out_is_not_passed_over(tmp_path):
    kept, row = KeptSummary(Study()), {"school": None, "wave": "pre", "student_id": "1", "source": "a.csv"}
    kept.add_rows(row | {"source_row": 2, "kept": f'{{"condition": "{name}"}}'} for name in "ab")
    run = make_run(tmp_path / "run", course(), notes=[note.text for note in kept.notes()])
    with pytest.raises(InputError, match=r"condition is not kept, as one student has two values.* --by none"):
        ideameter.compare(run, tmp_path / "out")


def test_a_class_that_score_left_out_matters_only_with_groups(tmp_path, without_figures):
    run = make_run(tmp_path / "run", course(), notes=["The column class is not kept, as it varies."])
    with pytest.raises(InputError, match="--cluster none"):
        ideameter.compare(run, tmp_path / "out")
    assert ideameter.compare(run, tmp_path / "out", by="none").summary[0].startswith("From pre to post")


def test_a_run_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("ideameter.comparison.reading.MOST_SITTINGS", 5)
    with pytest.raises(InputError, match="at most 5"):
        ideameter.compare(make_run(tmp_path / "run", course(4)), tmp_path / "out")

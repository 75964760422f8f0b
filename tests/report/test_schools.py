import re
import unicodedata
import zipfile

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ideameter import InputError, school_reports
from ideameter.cli.main import main
from ideameter.report.schools import reports as schools
from ideameter.report.schools.reports import folder_names
from tests.report.sample_runs import answers, idea, make_run, read_table


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    ideas = [
        *answers("Secret school", 20, ["lake", "secret item"], word="secret", form="secret form"),
        idea("secret0", "lake", "secret junk", school="Secret school", form="secret form"),
        *answers("Open", 14, word="open", source="secret and open.csv"),
        *answers("Tiny", 3, word="tiny"),
    ]
    prompts = {"lake": ["Why?", "Why, in secret words?"], "secret item": ["A secret?"]}
    return make_run(
        tmp_path_factory.mktemp("run"), ideas, rated=True, notes=["A secret note"], prompts=prompts
    )


@pytest.fixture(scope="module")
def reports(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("schools")
    assert main(["report", str(run.folder), "-o", str(folder)]) == 0
    return folder


def everything_in(folder):
    with zipfile.ZipFile(folder / "scores.xlsx") as book:
        parts = [book.read(name) for name in book.namelist()]
    parts += [file.read_bytes() for file in [folder / "report.html", *folder.glob("tables/*")]]
    return re.sub(r"base64,[^\"]*", "", b"".join(parts).decode()).lower()


def test_a_school_sees_nothing_of_another(reports):
    assert "secret idea" in everything_in(reports / "Secret school")
    content = everything_in(reports / "Open")
    assert "open idea" in content
    assert "secret" not in content
    assert "tiny" not in content
    counts = {row["what"]: row["count"] for row in read_table(reports / "Open", "counts")}
    assert (counts["students"], counts["items"]) == ("14", "2")
    assert "input rows" not in counts


def test_a_school_gets_the_figures_of_the_runs_method(tmp_path):
    school_reports(make_run(tmp_path / "run", answers("North", 12) + answers("South", 12)), tmp_path / "out")
    school, *_ = read_table(tmp_path / "out/North", "trust")
    assert (school["score"], "SCTT" in school["agreement"]) == ("rated_z", True)
    assert read_table(tmp_path / "out/North", "reliability")[0]["students"] == "12"


def test_renaming_keeps_the_scores_traceable(run, reports):
    book = openpyxl.load_workbook(reports / "Open" / "scores.xlsx")
    ideas, items = (
        [dict(zip(next(book[n].values), row, strict=True)) for row in book[n].values][1:]
        for n in ("ideas", "items")
    )
    assert len(items) == 28
    for scores in items:
        own = [
            row for row in ideas if (row["student_id"], row["item"]) == (scores["student_id"], scores["item"])
        ]
        assert len({row["concept"] for row in own}) == scores["fluency"]
        assert len({row["category"] for row in own}) == scores["flexibility"]
    assert "share" not in ideas[0]
    assert not {row["concept_id"] for row in ideas} & set(run.concepts()["concept_id"].to_pylist())


def test_a_small_school_gets_its_students_but_no_group_figures(reports):
    assert openpyxl.load_workbook(reports / "Tiny" / "scores.xlsx")["students"].max_row == 4
    for name in ("distributions", "by_school"):
        assert {row["mean"] for row in read_table(reports / "Tiny", name)} == {""}
    assert {row["fluency"] for row in read_table(reports / "Tiny", "items")} == {""}
    assert "<img" not in (reports / "Tiny" / "report.html").read_text(encoding="utf-8")


def test_reading_schools_in_batches_changes_nothing(run, reports, tmp_path, monkeypatch):
    monkeypatch.setattr(schools, "IDEAS_AT_A_TIME", 1)
    assert list(school_reports(run, tmp_path, ["Tiny", "Open"])) == ["Tiny", "Open"]
    assert not (tmp_path / "Secret school").exists()
    for name in ("Tiny", "Open"):
        assert (tmp_path / name / "report.html").read_bytes() == (reports / name / "report.html").read_bytes()


def test_nothing_is_overwritten(run, tmp_path):
    school_reports(run, tmp_path / "out", ["Tiny"])
    edited = tmp_path / "out" / "Tiny" / "scores.xlsx"
    edited.write_text("edited")
    school_reports(run, tmp_path / "out", ["Tiny"])
    with pytest.raises(InputError, match="another run"):
        school_reports(make_run(tmp_path / "other", answers("Tiny", 2)), tmp_path / "out")
    with pytest.raises(InputError, match="other settings"):
        school_reports(run, tmp_path / "out", study={"report": {"min_group": 2}})
    with pytest.raises(InputError, match="holds other files"):
        school_reports(run, tmp_path)
    with pytest.raises(InputError, match="is a file"):
        school_reports(run, edited)
    assert edited.read_text() == "edited"


def test_reports_are_written_again_once_the_run_has_changed(tmp_path):
    ideas = answers("Stays", 2) + answers("Goes", 1, word="gone")
    before = make_run(tmp_path / "before", ideas + answers("Also", 2, word="also"), run_id="same")
    school_reports(before, tmp_path / "out")
    kept = [idea for idea in ideas if idea["student_id"] == "plain0"] + answers("Also", 1, word="also")
    after = make_run(tmp_path / "after", kept, run_id="same", review={"forgotten": 3})
    school_reports(after, tmp_path / "out", ["Stays"])
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["Also", "Stays", "schools.json"]
    for school in ("Stays", "Also"):
        assert openpyxl.load_workbook(tmp_path / "out" / school / "scores.xlsx")["students"].max_row == 2


def test_a_study_may_change_the_minimum(run, tmp_path):
    school_reports(run, tmp_path, ["Tiny"], {"report": {"min_group": 3}})
    assert all(row["mean"] for row in read_table(tmp_path / "Tiny", "distributions"))


def test_unknown_and_missing_schools_are_named(run, tmp_path):
    with pytest.raises(InputError, match=r"no school 'open'.*Open"):
        school_reports(run, tmp_path / "out", ["open"])
    with pytest.raises(InputError, match="no student in this run has a school"):
        school_reports(make_run(tmp_path / "run", answers(None, 2)), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@given(st.sets(st.text(min_size=1, max_size=300)))
@example(
    {"..", "../x", "a/b", "a_b", "A_B", "a\\b", "CON", "schools.json", "Köln", "Ko\u0308ln", "🚲" * 99, "-"}
)
def test_folder_names_are_safe_and_distinct(names):
    folders = list(folder_names(names).values())
    assert len({unicodedata.normalize("NFD", folder).casefold() for folder in folders}) == len(names)
    for folder in folders:
        assert re.fullmatch(r"\w[\w ~-]*(?<! )", folder)
        assert len(folder.encode()) <= 255
        assert folder.lower() != "con"


def test_no_school_gets_the_name_of_the_work_folder():
    assert folder_names(["Unfinished"])["Unfinished"].startswith("Unfinished~")


def test_plain_names_stay_as_they_are():
    names = ["Gymnasium Köln", "实验小学", "study_1"]
    assert folder_names(names) == {name: name for name in names}

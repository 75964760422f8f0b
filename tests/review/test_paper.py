"""Groups of drawings, absent students and held names in a review."""

import cv2
import httpx
import numpy as np
import pytest

import ideameter
from benchmarks.local import output, read_csv
from ideameter import InputError, Run
from ideameter.io.files import held_of
from ideameter.io.sheet_ideas import POSSIBLE_NAME
from ideameter.review.checks import ConflictError
from ideameter.review.decisions import Choice
from ideameter.review.drawing_groups import DrawingGroups, GroupChoice
from ideameter.review.log import read_log
from ideameter.review.session import ReviewSession
from tests.pipeline.answers import answers
from tests.pipeline.readings import lost, picture, unread, write_reading, written
from tests.pipeline.test_drawings import COHORT, STUDY, ideas_of, image_model, reading, scores_of
from tests.review.cohort import decide

OTHERS = [
    lost("11"),
    written("12", "", status="blank", box=None),
    unread("10", reason=POSSIBLE_NAME),
    written("9", "a rocket", 0.7, review_reason="the handwriting may be misread"),
]


@pytest.fixture(scope="module")
def on_paper(score_here, tmp_path_factory):
    folder = reading(tmp_path_factory.mktemp("read"), COHORT, OTHERS)
    (folder / held_of("pages/10.jpg")).write_bytes(picture(40))
    with image_model():
        return score_here.files([folder], STUDY)


@pytest.fixture
def run(on_paper, copy_of):
    return copy_of(on_paper)


def groups_of(run):
    return DrawingGroups(ReviewSession(Run.open(run.folder), "tester"))


def group(run, name, student=None):
    groups = groups_of(run)
    named = [groups.detail(own["id"]) for own in groups.find("all")["groups"] if own["name"] == name]
    return next(own for own in named if student in (None, own["drawings"][0]["student_id"]))


def decide_group(run, shown, kind, **fields):
    choice = GroupChoice(kind=kind, idea_ids=[own["idea_id"] for own in shown["drawings"]], **fields)
    return groups_of(run).decide(shown["id"], choice, shown["version"]).number


def test_groups_by_look_come_first_and_say_how_their_drawings_got_there(run):
    listed = [(own["kind"], own["name"], own["size"]) for own in groups_of(run).find("open")["groups"]]
    assert listed[:2] == [("look", "drawing group 1", 3), ("named", "a bell", 3)]
    assert listed[-1] == ("single", "a drawing like no other", 1)
    bells = group(run, "a bell")
    assert bells["sources"] == {"captioned drawings": 3}
    assert {own["text"] for own in bells["captioned"]} == {"a bell"}


def test_a_named_group_loses_its_stray_names_later_sheets_and_outlasts_forget(run, score_here, tmp_path):
    stale = group(run, "drawing group 1")
    decide(run, "move", idea_id=ideas_of(run, "5").idea_id.iloc[2])
    with pytest.raises(ConflictError):
        decide_group(run, stale, "reject")
    decide_group(run, group(run, "drawing group 1"), "name", text="a whale")
    decide_group(run, group(run, "a basket"), "name", text="A Rocket")
    assert "a whale" not in [own["name"] for own in groups_of(run).find("open")["groups"]]
    ideameter.apply_review(run.folder)
    ideameter.forget(run.folder, "1")
    named = ideas_of(run, "2").iloc[2]
    assert named[["concept", "category", "concept_source"]].tolist() == ["a whale", "a whale", "review"]
    assert ideas_of(run, "5").concept.iloc[2] == "a drawing like no other"
    assert ideas_of(run, "4").concept.tolist() == ["a bell", "a bell", "a rocket"]
    with image_model():
        later = score_here.files([reading(tmp_path / "later", {"20": "whale"})], norms=run.folder / "norms")
    assert ideas_of(later, "20").concept.tolist() == ["a whale"]


def test_one_undo_takes_back_all_that_one_key_did(run, on_paper):
    numbers = [
        decide_group(run, group(run, "drawing group 1"), "name", into=group(run, "a basket")["concept_id"]),
        decide_group(run, group(run, "a bell"), "reject"),
        decide_group(run, group(run, "a drawing like no other", "6"), "name", text="a ladder"),
    ]
    ideameter.apply_review(run.folder)
    assert scores_of(run).fluency[["2", "4", "5"]].tolist() == [2, 1, 2]
    assert ideas_of(run, "6").concept.tolist() == ["a basket", "a ladder"]
    assert group(run, "rejected")["size"] == 3
    for number in numbers:
        decide(run, "undo", undoes=number)
    assert ideameter.apply_review(run.folder).manifest.review.decisions == 0
    assert scores_of(run).equals(scores_of(on_paper))


def test_a_bare_drawing_is_rated_on_the_drawings_own_scale_and_exported(run, tmp_path):
    run.manifest.model_copy(update={"drawing_scale": (0, 9.5)}).save(run.folder)
    drawing = group(run, "drawing group 1")["drawings"][0]
    assert drawing["rating_scale"] == (0, 10)
    with pytest.raises(InputError, match="from 1 to 5"):
        decide(run, "rate", idea_id=ideas_of(run, "1").idea_id.iloc[0], score=8)
    decide(run, "rate", idea_id=drawing["idea_id"], score=8)
    assert ideameter.export_review(run.folder, tmp_path / "out") == {"drawing_ratings.csv": 1}
    ((file, score),) = read_csv(tmp_path / "out/drawing_ratings.csv")[["file", "score"]].to_numpy()
    assert ((tmp_path / "out" / file).exists(), float(score)) == (True, 8)
    ideas = output(Run.open(run.folder), "ideas").set_index("idea_id")
    assert ideas.loc[drawing["idea_id"], ["rated_originality", "rated_source"]].tolist() == [8, "human"]


def test_what_blocks_a_score_is_counted_apart(run):
    session = ReviewSession(run, "tester")
    students = {
        view: [own["student_id"] for own in session.find(view)["ideas"]]
        for view in ("blocking", "worth_a_look", "names")
    }
    assert students == {"blocking": ["10", "11"], "worth_a_look": ["12", "9"], "names": ["10"]}
    assert session.progress()["blocking"] == run.manifest.counts.blocking
    session.decide(Choice(kind="accept", idea_id=ideas_of(run, "12").idea_id.iloc[0]), 0)
    assert session.progress()["worth_a_look"] == 1


def test_an_absent_student_has_no_scores_and_is_not_in_the_norms(run, on_paper):
    with pytest.raises(InputError, match="has ideas for this item"):
        decide(run, "not_given", idea_id=ideas_of(run, "10").idea_id.iloc[-1])
    numbers = [decide(run, "not_given", idea_id=ideas_of(run, own).idea_id.iloc[0]) for own in ("11", "12")]
    done = ideameter.apply_review(run.folder)
    assert not {"11", "12"} & set(scores_of(run).index)
    absent = output(done, "student_scores").set_index("student_id").loc["11"]
    assert absent[["fluency", "total", "percentile"]].isna().all()
    assert (absent.n_items, absent.n_provisional) == (0, 0)
    assert done.manifest.norms.students == on_paper.manifest.norms.students - 1
    assert ReviewSession(done, "tester").detail(ideas_of(run, "11").idea_id.iloc[0])["score"] is None
    for number in numbers:
        decide(run, "undo", undoes=number)
    ideameter.apply_review(run.folder)
    assert scores_of(run).equals(scores_of(on_paper))


@pytest.mark.slow
def test_reports_bear_a_language_and_school_with_only_absent_students(score_here, copy_of, tmp_path):
    rows = [
        written("1", "a bell", school="North", wave="pre"),
        lost("2", school="South", wave="post", language="de"),
    ]
    run = copy_of(score_here.files([write_reading(tmp_path / "read", rows)], STUDY))
    decide(run, "not_given", idea_id=ideas_of(run, "2").idea_id.iloc[0])
    ideameter.school_reports(ideameter.apply_review(run.folder).folder, tmp_path / "schools")
    assert len(list((tmp_path / "schools").rglob("report.html"))) == 2


def test_an_item_that_was_not_given_leaves_the_students_other_scores_as_without_its_row(score_here, copy_of):
    rows = [(str(own), item, "wings\na bell" if own % 2 else "a bell") for own in range(7) for item in "ab"]
    run = copy_of(score_here(answers(*rows, ("7", "a", "a bell"), ("7", "b", "")), STUDY))
    decide(run, "not_given", idea_id=ideas_of(run, "7").query("item == 'b'").idea_id.iloc[0])
    marked = output(ideameter.apply_review(run.folder), "student_scores")
    without = output(score_here(answers(*rows, ("7", "a", "a bell")), STUDY), "student_scores")
    assert marked.sort_values("student_id", ignore_index=True).equals(
        without.sort_values("student_id", ignore_index=True)
    )


def test_a_held_name_is_seen_only_in_its_crop_even_once_it_is_rejected(run):
    held = ideas_of(run, "10").idea_id.iloc[-1]
    decide(run, "reject", idea_id=held)
    ideameter.apply_review(run.folder)
    assert not scores_of(run).provisional["10"]
    with ideameter.reviewing(run.folder) as address:
        base, key = address.split("#")
        with httpx.Client(base_url=base, headers={"Authorization": f"Bearer {key}"}) as client:
            crop, page = (client.get(f"api/review/ideas/{held}/{part}").content for part in ("crop", "page"))
            assert client.get(f"api/review/ideas/{held}").json()["text"] == ""
    assert [cv2.imdecode(np.frombuffer(own, np.uint8), 0).mean() for own in (crop, page)] == [40, 255]


@pytest.mark.slow
def test_paper_is_settled_by_keyboard(run, browser, axe):
    expect = pytest.importorskip("playwright.sync_api").expect
    with ideameter.reviewing(run.folder) as address:
        page, faults = browser.new_page(), []
        page.on("pageerror", faults.append)
        page.goto(address)
        keys, reading = page.keyboard, page.locator(".reading")

        def answer(key, text):
            keys.press(key)
            expect(page.locator("dialog")).to_be_visible()
            keys.insert_text(text)
            keys.press("Enter")

        expect(reading).to_have_text("(perhaps a name)")
        answer("e", "a basket")
        expect(reading).to_have_text("(not read)")
        keys.press("x")
        expect(page.locator("#progress")).to_contain_text("Blocking a score: 0Worth a look: 2")

        page.select_option("#list", "groups")
        expect(reading).to_have_text("drawing group 1")
        axe(page)
        page.locator("#queue").focus()
        keys.press("ArrowRight")
        keys.press("o")
        expect(page.locator("#detail figure")).to_have_count(2)
        answer("n", "a whale")
        expect(reading).to_have_text("a bell")
        keys.press("r")
        keys.press("u")
        expect(page.locator("#progress")).to_contain_text("yet: 12")
        expect(reading).to_have_text("a bell")
        answer("s", "4")
        expect(page.locator("#progress")).to_contain_text("yet: 13")
        assert faults == []
    kinds = ["correct", "not_given", "move", "rename", "move", "move", *3 * ["reject"], *3 * ["undo"]]
    assert [own.kind for own in read_log(run.folder)] == [*kinds, "rate"]

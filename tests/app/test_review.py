"""The review in a real browser."""

import shutil

import pytest

from ideameter import Run
from ideameter.pipeline.encoding import IdeaEncoder
from ideameter.review import listing
from ideameter.review.log import read_log
from tests.pipeline.answers import answers
from tests.review.cohort import MARKUP, STUDY, idea, score, write_input
from tests.review.test_decisions import MODEL

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def scored(score_here, tmp_path_factory):
    return score_here.files(write_input(tmp_path_factory.mktemp("reviewable")), STUDY)


class Review:
    def __init__(self, app, run):
        self.app, self.name = app, app.add_run(run)
        self.run = Run.open(app.folder / self.name)

    def visit(self, page, student=None, text=None):
        place = {"list": "all", "at": idea(self.run, student, text).idea_id} if student else {}
        return self.app.visit(page, "review", run=self.name, **place)

    def post(self, route, **choice):
        self.app.client.post(f"api/review/{route}", params={"run": self.name}, json=choice).raise_for_status()

    def kinds(self):
        return [own.kind for own in read_log(self.run.folder)]


@pytest.fixture
def review(app, scored, score_here, monkeypatch):
    monkeypatch.setattr(IdeaEncoder, "_reader", score_here.reader)
    return Review(app, scored)


@pytest.mark.slow
def test_an_update_finds_the_runs_model_anywhere_in_the_folder(app, score_here, monkeypatch):
    monkeypatch.setattr(IdeaEncoder, "_reader", score_here.reader)
    typed = answers(("1", "bicycle", "a bel"), ("2", "bicycle", "a bell"), school="North", language="en")
    review = Review(app, score_here(typed, models=[MODEL]))
    review.post("decisions", kind="correct", idea_id=idea(review.run, "1", "a bel").idea_id, text="wings")
    models = shutil.copytree(MODEL, app.folder / "trained/model").parent
    review.post("apply")
    shutil.rmtree(models)
    assert idea(review.run, "1", "wings").rated_source == "model"


def answer(page, key, text):
    page.keyboard.press(key)
    expect(page.locator("dialog")).to_be_visible()
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


@pytest.mark.slow
def test_a_page_is_typed_in_beside_its_scan_through_a_failed_save_and_shows_once(review, page, axe):
    review.visit(page, "7", "a bel")
    axe(page)
    page.keyboard.press("p")
    page.route("**/decisions?*", lambda route: route.abort(), times=1)
    answer(page, "e", "1. 雨伞\n2. <b>wings</b>")
    expect(page.locator("dialog [role=alert]")).to_contain_text("does not answer")
    scan, text = (page.locator(f"dialog {part}").bounding_box() for part in ("canvas", "textarea"))
    assert scan["width"] > 600
    assert scan["x"] + scan["width"] < text["x"]
    page.reload()
    expect(page.locator(".reading")).to_have_text("a bel")
    page.keyboard.press("e")
    expect(page.locator("textarea")).to_have_value("1. 雨伞\n2. <b>wings</b>")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_be_hidden()
    page.get_by_role("button", name="Update scores").click()
    expect(page.locator(".toast")).to_contain_text("up to date", timeout=120_000)

    page.keyboard.press("/")
    page.keyboard.type("7\n")
    expect(page.locator("#queue .line .words")).to_have_text(["(a drawing)", "雨伞", "<b>wings</b>"])
    expect(page.locator(".response .grow > .words")).to_have_text(["雨伞", "<b>wings</b>", "(a drawing)"])
    expect(page.locator(".response")).to_contain_text("Not read yet")
    assert page.locator("main b").count() == 0
    page.get_by_role("link", name="All of this student").click()
    expect(page.locator("main")).to_contain_text("The rule")


def test_a_stale_tab_is_refused_and_undoes_only_what_it_names(review, page, axe):
    other = review.visit(page.context.new_page(), "5", MARKUP)
    review.visit(page, "5", MARKUP)
    assert page.locator("main img").count() == 0
    answer(page, "n", "<i>solar</i>")
    expect(page.locator(".facts")).to_contain_text("<i>solar</i>")
    answer(other, "n", "panels")
    expect(other.locator("dialog [role=alert]")).to_contain_text(
        f"tester: Renamed “{MARKUP}” to “<i>solar</i>”"
    )
    expect(other.locator("dialog input")).to_have_value("panels")
    page.keyboard.press("r")
    expect(page.locator(".toast")).to_contain_text("Rejected")

    other.reload()
    expect(other.locator(".reading")).to_have_text(MARKUP)
    other.keyboard.press("u")
    expect(other.locator("dialog li")).to_have_count(2)
    axe(other)
    assert review.kinds() == ["rename", "reject"]
    other.locator("dialog").get_by_role("button", name="Undo Renamed").dblclick()
    expect(other.locator("dialog li").last).to_contain_text("Undone by tester")
    assert [own.undoes for own in read_log(review.run.folder)] == [None, None, 1]


def test_a_double_click_decides_once_and_a_merge_shows_its_effect_first(review, page):
    review.visit(page, "3", "a basket")
    page.get_by_role("button", name="Reject").dblclick(delay=150)
    expect(page.locator(".reading")).to_have_text("wings")
    for key in "mg":
        answer(page, key, "")
        expect(page.locator("dialog [role=alert]")).to_contain_text("Choose a concept")
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(0)
    answer(page, "g", "bell")
    expect(page.locator("dialog tr").last).to_contain_text("After the merge")
    assert review.kinds() == ["reject"]
    share = page.locator("dialog tr").last.locator("td").nth(2).inner_text()
    page.keyboard.press("Enter")
    expect(page.locator(".facts")).to_contain_text(f"{share} of the comparison group gave it. estimate")
    page.keyboard.press("u")
    expect(page.locator(".toast")).to_contain_text("Undone: Merged “wings” into “a bell”")
    assert review.kinds() == ["reject", "merge", "undo"]


def test_a_key_in_a_filter_decides_and_a_reload_keeps_the_place(review, page):
    review.visit(page)
    page.select_option("#list", "all")
    page.focus("#school")
    page.select_option("#school", "North")
    page.keyboard.type("jjr")
    expect(page.locator(".toast")).to_contain_text("Rejected")
    for _ in ("before", "after"):
        expect(page.locator("#detail h2").first).to_contain_text("North / 9")
        expect(page.locator("#school")).to_have_value("North")
        page.reload()
    assert [own.student[2] for own in read_log(review.run.folder)] == ["8"]


def test_no_doubtful_idea_is_skipped_after_another_tabs_update(review, page, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 2)
    review.visit(page)
    expect(page.locator("#queue li")).to_have_count(2)
    for student in ("10", "7"):
        review.post("decisions", kind="reject", idea_id=idea(review.run, student, "").idea_id)
    review.post("apply")
    assert not score(review.run, "7").provisional
    page.locator("#queue").dispatch_event("scroll")
    expect(page.locator("#queue li")).to_contain_text(["North / 8", "North / 9"])
    expect(page.locator("#detail h2").first).to_contain_text("North / 8")

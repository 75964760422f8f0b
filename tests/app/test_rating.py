"""The rating page: who gets which idea, the log, the tables, and the way to a newly scored run."""

import shutil
from collections import Counter

import numpy as np
import pytest

import ideameter
from ideameter import InputError, Run
from ideameter.app.jobs import jobs_of
from ideameter.app.rating.desk import Desk
from ideameter.app.rating.learning import Learning
from ideameter.app.rating.pool import Pool, is_held_out
from ideameter.app.rating.rounds import write_round
from ideameter.app.rating.tables import scores_of, write_ratings
from ideameter.core.storage import StoragePath
from ideameter.core.text import normalise
from ideameter.jobs.lock import locked
from ideameter.models.kinds import originality
from ideameter.pipeline.given_ratings import GivenRatings
from ideameter.ratings.reading.files import read_dimensions
from ideameter.review.carry_over import carry_over
from ideameter.review.checks import ConflictError
from ideameter.review.decisions import Choice
from ideameter.review.rating_log import LEARNING, RATINGS_LOG, read_entries
from ideameter.training.kind import TrainingJob

ORIGINALITY = "originality"


@pytest.fixture(scope="module")
def answers(cohort, tmp_path_factory):
    """One item of forty students."""
    file = tmp_path_factory.mktemp("rating") / "to-be-rated.csv"
    rows = cohort[cohort["item"] == cohort["item"][0]]
    rows = rows[rows["student_id"].isin(rows["student_id"].unique()[:40])]
    rows[["student_id", "item", "prompt", "response"]].to_csv(file, index=False)
    return file


@pytest.fixture(scope="module")
def small_run(score_here, answers):
    return score_here.files([answers], {"dimensions": {"usefulness": None}})


def copy_of(run, folder):
    return Run.open(shutil.copytree(run.folder.path, folder))


@pytest.fixture
def desk(cohort_run, tmp_path):
    return Desk(Pool(copy_of(cohort_run, tmp_path / "run")))


def by_length(text):
    return min(1 + len(text) // 15, 5)


def rate(desk, rater, count, judge=by_length, dimension=ORIGINALITY):
    for _ in range(count):
        idea = desk.offer(rater, dimension)
        desk.rate(rater, dimension, idea.code, judge(idea.text))


def test_one_idea_in_five_is_held_out_and_no_example_is_offered(desk):
    rate(desk, "Ada", 60)
    ideas = [entry.idea for entry in desk.standing()]
    held = np.array([is_held_out(idea.code) for idea in ideas]).reshape(-1, 5)
    assert held.sum(1).tolist() == [1] * 12
    assert len(set(held.argmax(1))) > 2
    assert all(len({idea.item for idea in ideas[start : start + 5]}) == 1 for start in range(0, 60, 5))
    examples = {example.code for own in desk.pool.questions.values() for example in own.examples}
    assert examples
    assert len({idea.code for idea in ideas} - examples) == 60
    scores = scores_of(desk.standing())
    assert (len(scores.training), len(scores.held_out), scores.model) == (48, 12, None)
    assert all(row["score"] == by_length(row["idea"].text) for row in scores.training)


def test_raters_are_linked_and_held_out_ratings_move_no_training_score(desk, tmp_path):
    judges = {"Ada": by_length, "Ben": lambda text: max(by_length(text) - 1, 1), "Chen": by_length}
    for _ in range(40):
        offered = {rater: desk.offer(rater, ORIGINALITY) for rater in judges}
        for rater, idea in offered.items():
            desk.rate(rater, ORIGINALITY, idea.code, judges[rater](idea.text))
    entries = desk.standing()
    assert 70 < len({entry.idea.code for entry in entries}) < 110
    scores = scores_of(entries)
    assert (sorted(scores.model.raters), scores.waiting) == (list(judges), [])
    flipped = [
        e.model_copy(update={"rating": 6 - e.rating}) if is_held_out(e.idea.code) else e for e in entries
    ]
    assert scores_of(flipped).training == scores.training

    rate(desk, "Dana", 2)
    assert scores_of(desk.standing()).waiting == ["Dana"]
    write_ratings(table := StoragePath.of(tmp_path / "ratings.csv"), entries, desk.pool)
    assert len(ideameter.fit_ratings(table, tmp_path / "fit").ratings.value) == 120


def test_one_raters_table_of_two_dimensions_is_read_as_scores(small_run, tmp_path):
    desk = Desk(Pool(copy_of(small_run, tmp_path / "run")))
    rate(desk, "Ada", 30)
    rate(desk, "Ada", 35, lambda text: 6 - by_length(text), "usefulness")
    write_ratings(table := StoragePath.of(tmp_path / "ratings.csv"), desk.standing(), desk.pool)
    given = {
        name: GivenRatings.of("table", name, read).ideas for name, read in read_dimensions([table]).items()
    }
    assert {name: len(ideas) for name, ideas in given.items()} == {ORIGINALITY: 30, "usefulness": 35}
    assert all(idea["score"] == 6 - by_length(idea["text"]) for idea in given["usefulness"])


def test_a_rating_is_stored_once_taken_back_by_its_rater_and_outlasts_a_torn_line(desk):
    idea = desk.offer("Ada", ORIGINALITY)
    first = desk.rate("Ada", ORIGINALITY, idea.code, 4)
    assert desk.rate("Ada", ORIGINALITY, idea.code, 4) == first
    with pytest.raises(ConflictError):
        desk.rate("Ada", ORIGINALITY, idea.code, 2)
    with pytest.raises(ConflictError):
        desk.take_back("Ben", first.number)
    with pytest.raises(InputError, match="from 1 to 5"):
        desk.rate("Ben", ORIGINALITY, idea.code, 6)
    log = desk.pool.run.folder / RATINGS_LOG
    log.write_bytes((before := log.read_bytes()) + b'{"number":2,"wh')
    assert not desk.is_for(desk.pool.run)
    restarted = Desk(desk.pool)
    assert restarted.rater_named(" ada ") == "Ada"
    restarted.take_back("Ada", first.number)
    assert (restarted.offer("Ada", ORIGINALITY), restarted.standing()) == (idea, [])
    assert log.read_bytes().startswith(before)
    assert len(read_entries(desk.pool.run.folder)) == 2


def test_forget_reaches_the_ratings_and_what_was_made_of_them(small_run, tmp_path):
    run = copy_of(small_run, tmp_path / "run")
    desk, ideas = Desk(Pool(run)), [idea for idea in run.table("ideas").to_pylist() if idea["status"] == "ok"]
    rate(desk, "Ada", 20)
    write_ratings(run.folder / LEARNING / "ratings.csv", desk.standing(), desk.pool)
    given = Counter(normalise(idea["text"]) for idea in ideas)
    text = next(e.idea.text for e in desk.standing() if given[normalise(e.idea.text)] == 1)
    student = next(idea["student_id"] for idea in ideas if idea["text"] == text)
    done = ideameter.forget(run.folder, student)
    others = {normalise(idea["text"]) for idea in ideas if idea["student_id"] != student}
    assert read_entries(run.folder) == [e for e in desk.standing() if normalise(e.idea.text) in others]
    assert not (run.folder / LEARNING).files()
    assert not any("did not put there" in place for place in done.out_of_reach)
    with pytest.raises(InputError, match="forgotten"):
        carry_over(Run.open(run.folder), copy_of(small_run, tmp_path / "again"))


@pytest.mark.slow
def test_no_training_outlasts_forget(app, small_run, monkeypatch):
    name = app.add_run(small_run)
    run = Run.open(app.folder / name)
    learning, student = Learning(app.workspace, name, run), run.table("ideas")["student_id"][0].as_py()
    rate(desk := learning.desk, "Ada", 50)
    folder = run.folder / write_round(desk.pool, desk.standing(), scores_of(desk.standing()), 50).place
    with locked(folder / "model"), pytest.raises(InputError, match=r"being trained.*nobody was forgotten"):
        ideameter.forget(run.folder, student)

    def forget_while_reading(*_):
        ideameter.forget(run.folder, student)
        return TrainingJob("read")

    monkeypatch.setattr(type(originality.KIND), "prepare", forget_while_reading)
    with pytest.raises(InputError, match="deleted while it was read"):
        ideameter.train(folder / "train.csv", folder / "model")
    with pytest.raises(InputError, match="just been forgotten"):
        learning.train(ORIGINALITY, "texts")
    assert not (run.folder / LEARNING).files()


def test_the_page_rates_by_keyboard_and_says_nothing_of_students(app, page, axe, small_run):
    run = app.add_run(small_run)
    app.visit(page, "rate", run=run)
    page.get_by_label("Your name").fill("Ada")
    with page.expect_response("**/api/rating/next*") as reply:
        page.keyboard.press("Enter")
    assert set(reply.value.json()["idea"]) == {
        "code",
        "item",
        "language",
        "text",
        "drawn",
        "prompt",
        "examples",
    }
    first = page.locator(".answer").inner_text()
    axe(page)
    page.keyboard.press("4")
    page.get_by_text("1 rating", exact=True).wait_for()
    assert page.locator(".answer").inner_text() != first
    page.keyboard.press("u")
    page.get_by_text("0 ratings", exact=True).wait_for()
    assert page.locator(".answer").inner_text() == first
    assert [(e.rating, e.takes_back) for e in read_entries(StoragePath.of(app.folder / run))] == [
        (4, None),
        (None, 1),
    ]


@pytest.mark.slow
def test_ratings_train_a_model_that_scores_the_run_anew(app, small_run, answers):
    run, jobs = app.add_run(small_run), jobs_of(app.workspace)

    def post(route, **content):
        return app.client.post(f"api/rating/{route}", params={"run": run}, json=content)

    with app.workspace.run(run).deciding() as session:
        rejected = session.run.table("ideas")["idea_id"][0].as_py()
        session.decide(Choice(kind="reject", idea_id=rejected), session.latest)
    for _ in range(50):
        idea = post("next", rater="Ada").json()["idea"]
        post("ratings", rater="Ada", code=idea["code"], rating=by_length(idea["text"])).raise_for_status()
    # The round that is due may have begun by itself.
    post("train")
    assert jobs.wait(jobs.all("train", run)[0].id).error is None
    (model,) = app.client.get("api/rating/learning", params={"run": run}).json()["models"]
    newest = model["newest"]
    assert (newest["training"], newest["held_out"], newest["present_source"]) == (40, 10, "built-in")
    assert newest["agreement"]["interval"][0] > 0

    assert "to-be-rated.csv, which is not in the app's folder" in post("score").json()["cause"]
    shutil.copy(answers, app.folder)
    job = jobs.wait(post("score").json()["id"])
    assert job.error is None
    scored = Run.open(app.folder / job.subject)
    ideas = {idea["idea_id"]: idea for idea in scored.table("ideas").to_pylist()}
    assert {idea["rated_source"] for idea in ideas.values() if idea["status"] == "ok"} == {"model"}
    assert ideas[rejected]["status"] == "invalid"
    assert scored.manifest.settings == small_run.manifest.settings
    assert len(read_entries(scored.folder)) == 50

"""Replies hold no text that fewer than three students gave. Answers and names are model-written."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from fastapi.testclient import TestClient

from benchmarks.local import output, read_csv
from ideameter import Run, apply_review, export_codebook, export_review, forget
from ideameter.pipeline.encoding import IdeaEncoder
from ideameter.scoring.codebook.codebook import Codebook
from ideameter.scoring.norms.norms import Norms
from ideameter.scoring.norms.public import PublicNorms
from ideameter.service.backend import Backend, ScoringJob
from ideameter.service.routes import make_app
from ideameter.service.settings import make_settings
from tests.pipeline.answers import answers
from tests.review.cohort import decide
from tests.service.local import LocalReplica

pytestmark = pytest.mark.slow

STORED = sorted((Path(__file__).parents[1] / "stored").glob("format_*"))
STUDY, BOOK = {"scoring": {"min_students": 5}}, ("bicycle", "")
NAMES = ("quentin", "zelda", "odile", "tamsin")
#: By student and wave.
ANSWERS = {
    ("1", "a"): "a bell\nwings\nQuentin's rocket engine",
    ("2", "a"): "a bell\nwings\na heated seat for Odile",
    ("3", "a"): "A bell\nwings\na heated seat for Odile",
    ("4", "a"): "a bell\na basket\na basket for Zelda's shopping",
    ("5", "a"): "a basket\nsolar panels on the frame",
    ("6", "a"): "a basket",
    **{("7", wave): "a bell\nTamsin's pink paint" for wave in "abc"},
}
PROBES = [
    "a bell",
    "wings",
    "a basket for shopping",
    "a rocket engine",
    "a heated seat",
    "pink paint",
    "a tiny library of poems",
]


@pytest.fixture(autouse=True)
def _shared_reader(score_here, monkeypatch):
    monkeypatch.setattr(IdeaEncoder, "_reader", score_here.reader)


@pytest.fixture(scope="module")
def frame():
    rows = [(*key, "bicycle", text) for key, text in ANSWERS.items()]
    return pd.DataFrame(rows, columns=["student_id", "wave", "item", "response"])


@pytest.fixture(scope="module")
def scored(score_here, frame):
    return score_here(frame, STUDY)


@pytest.fixture
def run(scored, tmp_path):
    return Run.open(shutil.copytree(scored.folder.path, tmp_path / "run"))


def client_of(folder, *, quote_rare_answers=False, study=None):
    backend = Backend(make_settings(folder, [], study, False, None, quote_rare_answers))
    return TestClient(make_app(LocalReplica(backend)), base_url="http://localhost")


def ask(folder, texts=PROBES, **options):
    responses = [{"student_id": "x", "item": "bicycle", "response": "\n".join(texts)}]
    return client_of(folder, **options).post("/v1/score", json={"responses": responses}).json()


def names_in(reply):
    return {name for name in NAMES if name in json.dumps(reply, ensure_ascii=False).lower()}


def by_text(reply):
    return {idea["text"]: idea for idea in reply["ideas"]}


def quoted(reply):
    return {example["text"].lower() for idea in reply["ideas"] for example in idea["nearest_examples"]}


def assert_only_names_differ(safe, full):
    for name in ("item_scores", "student_scores", "versions"):
        assert safe[name] == full[name]
    texts = dict.fromkeys(("concept", "category", "nearest_examples"))
    assert [idea | texts for idea in safe["ideas"]] == [idea | texts for idea in full["ideas"]]
    pairs = {(a["category"], b["category"]) for a, b in zip(safe["ideas"], full["ideas"], strict=True)}
    assert len(pairs) == len(dict(pairs)) == len({category for _, category in pairs})


def test_only_what_three_people_gave_is_quoted_and_scores_stay(scored):
    safe, full = ask(scored.folder), ask(scored.folder, quote_rare_answers=True)
    assert names_in(full) == set(NAMES)
    assert names_in(safe) == names_in(client_of(scored.folder).get("/v1/items").json()) == set()
    assert quoted(safe) == {"a bell", "wings", "a basket"}
    assert_only_names_differ(safe, full)
    ideas = by_text(safe)
    assert ideas["a basket for shopping"]["concept"] == "a basket"
    assert (ideas["a heated seat"]["novel"], ideas["a heated seat"]["concept"]) == (False, "a heated seat")


def test_a_name_in_chinese_answers_is_not_quoted(score_here):
    texts = ["加一个车铃\n给小芳装雨伞\n给小芳装遮阳伞", "加一个车铃\n安装翅膀", "加一个车铃\n太阳能板"]
    cohort = answers(*[(str(number), "bicycle", text) for number, text in enumerate(texts)], language="zh")
    folder, probes = score_here(cohort, STUDY).folder, ["装雨伞", "装一个车铃"]
    assert "小芳" in str(ask(folder, probes, quote_rare_answers=True))
    reply = ask(folder, probes)
    assert "小芳" not in str(reply)
    assert quoted(reply) == {"加一个车铃"}


def test_one_students_words_do_not_name_anothers_concept_in_a_request(scored):
    texts = ["a heated seat for Ansgar", "a heated seat"]
    responses = [{"student_id": text, "item": "bicycle", "response": text} for text in texts]
    ideas = client_of(scored.folder).post("/v1/score", json={"responses": responses}).json()["ideas"]
    assert len({idea["concept_id"] for idea in ideas}) == 1
    assert [idea["concept"] for idea in ideas] == [idea["text"] for idea in ideas]


def test_a_reviewers_name_is_shown_and_a_forgotten_student_no_longer_counts(run):
    seat = output(run, "ideas").set_index("text").concept_id["a heated seat for Odile"].iloc[0]
    decide(run, "rename", codebook=BOOK, concept_id=seat, text="heated seat")
    apply_review(run.folder)
    forget(run.folder, "3")
    reply = ask(run.folder)
    assert by_text(reply)["a heated seat"]["concept"] == "heated seat"
    assert quoted(reply) == {"a bell", "a basket"}
    assert names_in(reply) == set()


def test_an_exported_codebook_shows_only_the_names_that_people_changed(score_here, scored, frame, tmp_path):
    export_codebook(scored.folder, tmp_path / "book.xlsx")
    book = pd.read_excel(tmp_path / "book.xlsx", dtype=str)
    book.loc[book.example.str.contains("rocket"), ["concept", "category"]] = ["rocket", "Engine"]
    book.to_csv(tmp_path / "book.csv", index=False)
    later = frame[~frame.student_id.isin(["2", "3"])]
    reply = ask(score_here(later, STUDY, codebook=tmp_path / "book.csv").folder)
    assert [by_text(reply)["a rocket engine"][name] for name in ("concept", "category")] == [
        "rocket",
        "Engine",
    ]
    assert names_in(reply) == set()


def test_a_written_name_is_shown_though_one_student_gave_its_words(score_here, frame, tmp_path):
    name = "solar panels on the frame"
    (tmp_path / "book.csv").write_text(f"item,category,concept\nbicycle,{name},{name}\n")
    reply = ask(score_here(frame, STUDY, codebook=tmp_path / "book.csv").folder, ["solar panels", *PROBES])
    assert (reply["ideas"][0]["concept"], reply["ideas"][0]["category"]) == (name, name)
    assert names_in(reply) == set()


def test_a_category_model_neither_learns_nor_shows_a_childs_words(run, tmp_path):
    for idea_id in output(run, "ideas").idea_id:
        decide(run, "accept", idea_id=idea_id)
    export_review(run.folder, tmp_path / "out")
    assert names_in(read_csv(tmp_path / "out/categories.csv").category.tolist()) == set()

    norms = Norms.load(run.folder / "norms")
    norms.card.category_model = Norms.load(Run.open(STORED[1] / "run").folder / "norms").card.category_model
    public = PublicNorms(norms, [Codebook.load(run.folder / "norms/codebooks", BOOK)])
    learned = ["Quentin's rocket engine / wings", "zelda, shopping, basket", "odile"]
    shown = [
        public.category({"item": "bicycle", "language": None, "category": name})
        for name in ("speed and power", *learned)
    ]
    assert (shown[0], names_in(shown), len(set(shown))) == ("speed and power", set(), 4)


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_stored_norms_quote_no_rare_answer(folder):
    examples = pd.read_parquet(folder / "run/norms/codebooks").query("mentions < 3")
    texts = [f"{text} please" for text in examples.text[::4]]
    safe, full = ask(folder / "run", texts), ask(folder / "run", texts, quote_rare_answers=True)

    def rare_in(reply):
        names = {idea[name] for idea in reply["ideas"] for name in ("concept", "category")}
        parts = {part.lower() for name in names for part in name.split(" / ")}
        return (parts | quoted(reply)) & set(examples.normalised)

    assert rare_in(full)
    assert not rare_in(safe)
    assert_only_names_differ(safe, full)
    if folder.name == "format_2":
        assert [idea["category"] for idea in safe["ideas"]] == [idea["category"] for idea in full["ideas"]]


def test_a_failed_batch_is_logged_without_its_text(scored, monkeypatch, caplog):
    backend, encode = Backend(make_settings(scored.folder, [], None, False, None)), IdeaEncoder.encode

    def fails_together(encoder, *cohorts):
        if len(cohorts) > 1:
            raise ValueError(cohorts[0]["text"][0].as_py())
        return encode(encoder, *cohorts)

    monkeypatch.setattr(IdeaEncoder, "encode", fails_together)
    job = ScoringJob([{"student_id": "1", "item": "bicycle", "response": "a horn for Zelda"}])
    assert [reply["item_scores"][0]["fluency"] for reply in backend.score([job, job])] == [1, 1]
    assert "ValueError" in caplog.text
    assert names_in(caplog.text) == set()


def test_the_columns_that_a_file_keeps_are_accepted_and_reach_no_reply(scored):
    client = client_of(scored.folder, study={"keep": ["Home town", "consent", "class", "school"]})
    row = {"student_id": "1", "item": "bicycle", "response": "a bell"}
    kept = {
        "condition": "course",
        "group": 2,
        "class": "7b",
        "age": 12.5,
        "Home town": "Ulm",
        "consent": True,
    }
    plain, with_kept, misspelt = (
        client.post("/v1/score", json={"responses": [row | more]}) for more in ({}, kept, {"shool": "North"})
    )
    assert (with_kept.status_code, with_kept.json()) == (200, plain.json())
    assert misspelt.json()["field"] == "responses[0].shool"

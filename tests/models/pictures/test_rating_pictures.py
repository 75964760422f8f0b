"""From a table of pictures through raters' sheets to a model, with a tiny image model."""

import shutil
from functools import partial

import cv2
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import ideameter
from benchmarks.local import output
from ideameter import InputError, Study
from ideameter.core.drawings import DRAWING_FEATURES
from ideameter.encoders import hub
from ideameter.encoders.images import image_spec
from ideameter.models.pictures.files import encoded
from ideameter.models.pictures.regression import PictureRegression
from ideameter.models.pictures.scorer import NOT_SEEN
from ideameter.pipeline.encoding import IdeaEncoder
from ideameter.pipeline.models import open_models
from ideameter.pipeline.online import PICTURE, OnlineScorer
from ideameter.pipeline.rated_drawings import with_drawings_rated
from ideameter.scoring.norms.norms import Norms
from tests.encoders.tiny_siglip import scribble, write_siglip
from tests.models.contract import Contract, Trained, load
from tests.pipeline.test_drawings import THINGS, reading, sheet

pytestmark = pytest.mark.slow

#: The more lines, the higher the score.
STROKES = np.random.default_rng(0).integers(1, 25, 60)
ROWS = pd.DataFrame(
    {
        "file": [f"scans/{number:02}.png" for number in range(60)],
        "student_id": [f"{number // 2:03}" for number in range(60)],
        "item": ["arc", "box"] * 30,
        "score": STROKES / 6,
    }
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    (folder / "scans").mkdir()
    for number, file in enumerate(ROWS["file"]):
        cv2.imwrite(str(folder / file), scribble(number, STROKES[number]))
    ROWS.to_csv(folder / "rated.csv", index=False)
    write_siglip(folder / "siglip")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hub, "SIGLIP2", str(folder / "siglip"))
        yield folder


@pytest.fixture(scope="module")
def drawings(folder):
    vectors = encoded([str(folder / file) for file in ROWS["file"][:3]], image_spec())
    return vectors.append_column("item", [["arc", "box", "new"]]).append_column(
        "prompt", pa.nulls(3, pa.string())
    )


@pytest.fixture(scope="module")
def trained(folder, drawings):
    train = partial(ideameter.train, folder / "rated.csv", folder / "model")
    train()
    return Trained(
        folder / "model",
        train,
        lambda predict: predict(drawings).to_pylist(),
        folder / "model/split/test.csv",
    )


class TestPictureKind(Contract):
    pass


def test_the_model_learns_and_keeps_each_student_on_one_side(trained):
    assert trained.train().figures["cross-validation"].pearson_r > 0.6
    train, test = (pd.read_csv(trained.folder / f"split/{name}.csv") for name in ("train", "test"))
    assert not set(train["student_id"]) & set(test["student_id"])
    assert all((trained.folder / "split" / file).exists() for file in test["file"])


def test_a_copy_of_a_test_picture_under_another_name_is_not_trained_on(folder, tmp_path):
    shutil.copy(folder / "scans/00.png", tmp_path / "copy.png")
    (tmp_path / "test.csv").write_text("file,item,score\ncopy.png,arc,3\n")
    card = ideameter.train(folder / "rated.csv", tmp_path / "model", test=tmp_path / "test.csv")
    assert sum(card.data.items.values()) == 59


def test_only_drawn_ideas_get_the_models_rating(trained, drawings):
    vector = drawings[DRAWING_FEATURES.name][0].as_py()
    rows = [
        ("ok", "drawn", "", vector, "arc"),
        ("ok", "drawn", "", vector, "new"),
        ("ok", "drawn", "", None, "arc"),
        ("ok", "written", "a caption", vector, "arc"),
        ("invalid", "drawn", "", vector, "arc"),
    ]
    names = ["status", "modality", "text", DRAWING_FEATURES.name, "item"]
    others = {"prompt": None, "rated_originality": 9.0}
    ideas = pa.Table.from_pylist([dict(zip(names, row, strict=True)) | others for row in rows])
    known, new, unseen, *rest = with_drawings_rated(ideas, load(trained.folder)).to_pylist()
    assert known["rated_low"] <= known["rated_originality"] <= known["rated_high"] <= ROWS["score"].max()
    assert (known["rated_source"], known["rated_note"]) == ("model", None)
    assert "never saw this item" in new["rated_note"]
    assert (unseen["rated_originality"], unseen["rated_note"]) == (None, NOT_SEEN)
    assert [idea["rated_originality"] for idea in rest] == [9, 9]


def test_a_run_and_the_service_standardise_drawings_apart_from_texts(
    trained, score_here, tmp_path, monkeypatch
):
    cohort = {str(n): THINGS[n - 1] for n in range(1, 7)} | {"7": "bell whale=", "13": "bell+"}
    texts = ["bell", "basket", "rocket", "ladder", "cloud"]
    cohort |= {str(n): f"{thing}=" for n, thing in enumerate(texts, 8)}
    run = score_here.files([reading(tmp_path / "read", cohort)], models=[trained.folder])
    ideas, scores = output(run, "ideas"), output(run, "item_scores").set_index("student_id")
    assert ideas.groupby("modality")["rated_source"].agg(set).to_dict() == {
        "drawn": {"model"},
        "written": {"built-in"},
    }
    (form,) = Norms.load(run.folder / "norms").card.items[0].forms.values()
    both = ideas.query("student_id == '7'").set_index("modality")["rated_originality"]
    z_scores = form.scales["rated of drawings"].z(both["drawn"]), form.scales["rated"].z(both["written"])
    assert scores.loc["7", "rated_z"] == pytest.approx(np.mean(z_scores), abs=0.05)
    assert scores.loc["7", "rated_mean"] == both["written"]

    monkeypatch.setattr(IdeaEncoder, "_reader", score_here.reader)
    scorer = OnlineScorer(Study(), run.folder / "norms", open_models([trained.folder]))
    scorer.load()
    scorer.load_image_model()
    rows, picture = sheet("7", cohort["7"])
    given = [row | {"response": row["text"], PICTURE: picture} for row in rows]
    (reply,) = scorer.score([scorer.prepare(given, from_paper=True)])
    assert reply["item_scores"][0]["rated_z"] == pytest.approx(scores.loc["7", "rated_z"])
    assert reply["ideas"][0]["rated_high"] == pytest.approx(
        ideas.query("student_id == '7'")["rated_high"].iloc[0]
    )


def test_leaving_a_group_out_is_like_a_fit_without_it():
    random = np.random.default_rng(0)
    vectors, items = random.normal(size=(30, 8)).astype(np.float32), np.arange(30) % 2
    scores, groups = vectors[:, 0] + random.normal(0, 0.3, 30), np.arange(30) // 3
    regression = PictureRegression().fit(vectors, items, scores, np.ones(30))
    covariance = np.linalg.inv(regression._inverse.astype(float))
    direct = covariance[:3, 3:] @ np.linalg.solve(covariance[3:, 3:], scores[3:])
    assert regression.left_out(groups)[:3] == pytest.approx(direct, abs=1e-3)


def test_raters_see_pictures_and_the_scores_name_their_files(folder):
    ROWS.drop(columns="score")[:20].to_csv(folder / "unrated.csv", index=False)
    ideameter.plan_ratings(folder / "unrated.csv", folder / "plan", 3, ratings_per_idea=3)
    key = pd.read_parquet(folder / "plan/key.parquet")
    strokes, random = dict(zip(key["idea_code"], STROKES, strict=False)), np.random.default_rng(0)
    for file in (folder / "plan/sheets").iterdir():
        book = openpyxl.load_workbook(file)
        sheet = book["Ratings"]
        assert sorted(image.anchor._from.row for image in sheet._images) == list(range(1, 21))
        assert "scans" not in str(list(sheet.values))
        for code, *_, rating in sheet.iter_rows(min_row=2):
            rating.value = int(np.clip(round(1 + strokes[code.value] / 6 + random.normal(0, 0.5)), 1, 5))
        book.save(file)
    ideameter.fit_ratings(folder / "plan", folder / "fit")
    scores = pd.read_csv(folder / "fit/scores.csv", dtype={"student_id": str})
    assert list(scores["file"]) == [f"../{file}" for file in ROWS["file"][:20]]
    assert list(scores["student_id"]) == list(ROWS["student_id"][:20])
    assert np.corrcoef(scores["score"], STROKES[:20])[0, 1] > 0.85

    picked = ideameter.pick_ratings(folder / "rated.csv", folder / "next.csv", 12, rated=folder / "fit")
    assert len(set(picked["file"].to_pylist()) & set(ROWS["file"][20:])) == 12
    assert ideameter.plan_ratings(folder / "next.csv", folder / "plan2", 2, ratings_per_idea=2).ideas == 12


@pytest.mark.parametrize(
    ("file", "message"), [("scans/lost.png", r"row 2: there is no picture"), ("rated.csv", "corrupt")]
)
def test_a_missing_or_broken_picture_is_named(folder, tmp_path, file, message):
    ROWS.assign(file=[file, *ROWS["file"][1:]]).to_csv(folder / "faulty.csv", index=False)
    with pytest.raises(InputError, match=message):
        ideameter.train(folder / "faulty.csv", tmp_path / "model")

"""Bare drawings in runs, reviews and the service. A stand-in for the image model knows a thing by its bars."""

import shutil
import zlib
from contextlib import contextmanager
from unittest.mock import patch

import cv2
import numpy as np
import pytest

import ideameter
from benchmarks.local import output
from ideameter import Run, Study
from ideameter.core.drawings import DRAWING_GROUP
from ideameter.core.manifest import ImageEncoderSpec
from ideameter.encoders import images
from ideameter.io.files import ink_of
from ideameter.pipeline.encoding import IdeaEncoder
from ideameter.pipeline.models import Models
from ideameter.pipeline.online import PICTURE, OnlineScorer
from ideameter.scoring.codebook import drawing_similarity
from ideameter.scoring.codebook.codebook import Codebook
from tests.pipeline.readings import unread, write_reading, written
from tests.review.cohort import decide

STUDY = {
    "scoring": {"min_students": 5, "rare_below": 0.15, "uncommon_below": 0.3},
    "report": {"min_group": 1},
}
BOOK = ("bicycle", "")
THINGS = ("bell", "basket", "rocket", "whale", "ladder", "cloud")
SCORES = ["fluency", "flexibility", "originality"]
#: A thing is drawn bare, drawn with a caption (+), or only written (=).
COHORT = {
    "1": "bell+ basket+ rocket=",
    "2": "bell+ basket+ whale",
    "3": "bell+ basket+ rocket= whale",
    "4": "bell bell basket",
    "5": "bell rocket whale",
    "6": "basket= ladder",
    "7": "bell+ rocket=",
    "8": "basket+ bell=",
    "9": "bell= basket=",
    "10": "bell+",
}


class BarCounter:
    spec = ImageEncoderSpec(model="bars", revision="1", size=224)

    def pictures(self, pictures):
        return np.array([self._vector(picture) for picture in pictures], np.float32)

    def texts(self, texts):
        vectors = np.zeros((len(texts), 256), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[[0, 1 + THINGS.index(text.split()[-1])]] = 0.09, 0.3
        return vectors

    def _vector(self, picture):
        bars = cv2.connectedComponents((picture < 128).astype(np.uint8))[0] - 1
        vector = np.random.default_rng(zlib.crc32(picture.tobytes())).normal(0, 0.01, 256)
        vector[[0, bars]] += 0.93, 0.33
        return vector / np.linalg.norm(vector)


@contextmanager
def image_model(available=True):
    fault = None if available else images.ImageModelUnavailableError("Cannot fetch the model.")
    with (
        patch.object(images, "image_spec", return_value=BarCounter.spec, side_effect=fault),
        patch.object(images, "image_encoder", return_value=BarCounter(), side_effect=fault),
    ):
        yield


def sheet(student, things):
    """Returns a student's rows, and the picture of their page."""
    page, rows = np.full((1000, 700), 255, np.uint8), []
    for place, entry in enumerate(things.split()):
        thing, top = entry.rstrip("+="), 0.1 + 0.2 * place
        row = written(student, "" if entry == thing else f"a {thing}", round(top, 2), drawing_box=None)
        if not entry.endswith("="):
            row |= {"drawing_box": f"0.05 {top - 0.01:.2f} 0.9 {top + 0.15:.2f}"}
            row |= {"modality": "written" if row["text"] else "drawn"}
            for bar in range(THINGS.index(thing) + 1):
                start, height = round(1000 * top), 40 + 4 * int(student) + place
                page[start : start + height, 64 + 40 * bar : 80 + 40 * bar] = 0
        rows.append(row)
    return rows, cv2.imencode(".jpg", page)[1].tobytes()


def reading(folder, cohort, more=()):
    sheets = [sheet(*entry) for entry in cohort.items()]
    write_reading(
        folder, [*(row for rows, _ in sheets for row in rows), *(row | {"drawing_box": None} for row in more)]
    )
    for rows, picture in sheets:
        (folder / ink_of(rows[0]["image"])).write_bytes(picture)
    return folder


def ideas_of(run, student):
    return output(Run.open(run.folder), "ideas").query("student_id == @student").sort_values("position")


def scores_of(run):
    return output(Run.open(run.folder), "item_scores").set_index("student_id").sort_index()


@pytest.fixture(autouse=True)
def _models(score_here):
    with image_model(), patch.object(IdeaEncoder, "_reader", score_here.reader):
        yield


@pytest.fixture(scope="module")
def drawn(score_here, tmp_path_factory):
    with image_model():
        return score_here.files([reading(tmp_path_factory.mktemp("read"), COHORT)], STUDY)


@pytest.fixture
def run(drawn, tmp_path):
    return Run.open(shutil.copytree(drawn.folder.path, tmp_path / "run"))


def test_a_bare_drawing_is_named_from_captions_or_by_the_model_or_else_grouped(drawn):
    assert ideas_of(drawn, "5")[["concept", "concept_source", "rarity"]].to_numpy().tolist() == [
        ["a bell", "captioned drawings", 0],
        ["a rocket", "image model", 0],
        ["drawing group 1", "look", 0],
    ]
    assert ideas_of(drawn, "1").concept_source.tolist() == ["caption", "caption", "words"]
    alone = ideas_of(drawn, "6").iloc[1]
    assert (alone.novel, alone.concept_source, alone.rarity) == (True, "look", 2)
    assert ideas_of(drawn, "4").status.tolist() == ["ok"] * 3
    assert scores_of(drawn).loc["4", "fluency"] == 2
    assert scores_of(drawn).loc["2", "elaboration"] == 2
    assert (drawn.manifest.counts.flagged, drawn.manifest.counts.provisional) == (0, 0)


@pytest.fixture(scope="module")
def doubtful(score_here, tmp_path_factory):
    """A run in which no drawing is sure enough for a name."""
    with image_model(), patch.object(drawing_similarity, "_SURE", 2):
        cohort = {student: COHORT[student] for student in ("1", "6", "7", "8", "9", "10")} | {"11": "bell"}
        return score_here.files([reading(tmp_path_factory.mktemp("doubtful"), cohort)], STUDY)


def test_a_drawing_that_resembles_a_common_concept_earns_nothing_until_it_is_named(doubtful):
    shown = ["concept", "concept_source", "share", "rarity"]
    assert ideas_of(doubtful, "11")[shown].to_numpy().tolist() == [
        ["drawing group 1", "resemblance", 5 / 7, 0]
    ]
    assert ideas_of(doubtful, "6").rarity.tolist() == [0, 2]

    group = ideas_of(doubtful, "11").concept_id.iloc[0]
    decide(doubtful, "rename", codebook=BOOK, concept_id=group, text="a beehive")
    ideameter.apply_review(doubtful.folder)
    assert ideas_of(doubtful, "11")[["concept", "rarity"]].to_numpy().tolist() == [["a beehive", 2]]


def test_no_picture_is_stored_with_the_vectors_or_in_the_norms(drawn):
    files = [*(drawn.folder / "norms").files(), *(drawn.folder / "stages").files()]
    assert not any(b"\x89PNG" in file.read_bytes() for file in files)
    assert (drawn.folder / "stages/encode/part-00000.parquet").read_table()[
        "drawing_crop"
    ].drop_null().to_pylist() == []


def test_under_norms_a_student_gets_the_same_alone_and_from_the_service(drawn, score_here, tmp_path):
    later = score_here.files(
        [reading(tmp_path, {"5": COHORT["5"], "20": "whale cloud"})], norms=drawn.folder / "norms"
    )
    assert scores_of(later).loc["5", SCORES].tolist() == scores_of(drawn).loc["5", SCORES].tolist()
    assert ideas_of(later, "20").concept.tolist() == ["drawing group 1", "a drawing like no other"]

    scorer = OnlineScorer(Study(), drawn.folder / "norms", Models())
    scorer.load()
    assert scorer.load_image_model() is None
    rows, picture = sheet("5", COHORT["5"])
    given = [row | {"response": row["text"], PICTURE: picture} for row in rows]
    (reply,) = scorer.score([scorer.prepare(given, from_paper=True)])
    for column in ("concept_id", "concept_source", "rarity"):
        assert [idea[column] for idea in reply["ideas"]] == ideas_of(drawn, "5")[column].tolist()
    assert reply["ideas"][2]["concept"] == "drawing group 1"


def test_a_cohort_that_only_drew_is_scored_and_reviewed_by_its_groups(score_here, tmp_path):
    cohort = {str(student): "bell basket" if student % 2 else "bell" for student in range(1, 8)} | {
        "8": "whale"
    }
    run = score_here.files([reading(tmp_path / "read", cohort)], STUDY)
    assert scores_of(run).loc[["1", "2", "8"], ["fluency", "originality"]].to_numpy().tolist() == [
        [2, 0],
        [1, 0],
        [1, 2],
    ]
    later = score_here.files([reading(tmp_path / "later", {"9": "bell+"})], norms=run.folder / "norms")
    assert ideas_of(later, "9").rarity.tolist() == [0]

    decide(run, "correct", idea_id=ideas_of(run, "8").idea_id.iloc[0], text="a whale", drawn=True)
    ideameter.apply_review(run.folder)
    assert ideas_of(run, "8")[["concept", "concept_source"]].to_numpy().tolist() == [["a whale", "review"]]


def test_a_merged_group_counts_as_its_concept_in_the_run_and_under_its_norms(run, score_here, tmp_path):
    bell, _, whale = ideas_of(run, "5").concept_id
    assert whale.startswith(DRAWING_GROUP)
    decide(run, "merge", codebook=BOOK, concept_id=whale, into=bell)
    with image_model(available=False):
        ideameter.apply_review(run.folder)
    assert scores_of(run).loc["5", "fluency"] == 2
    later = score_here.files([reading(tmp_path / "later", {"20": "whale"})], norms=run.folder / "norms")
    assert ideas_of(later, "20").concept.tolist() == ["a bell"]
    report = (run.folder / "report.html").read_bytes().decode()
    assert 'alt="A drawing counted as a bell"' in report
    assert "How drawings got their concepts" in report


def test_forget_takes_a_students_drawings_out_of_the_norms(run):
    encoded = (run.folder / "stages/encode/part-00000.parquet").read_table().to_pylist()
    theirs = {idea["drawing_vector"] for idea in encoded if idea["student_id"] == "3"} - {None}

    def kept(folder):
        return {example.vector for example in Codebook.load(run.folder / folder, BOOK).drawings.examples}

    assert len(theirs & kept("norms/codebooks")) == 3
    ideameter.forget(run.folder, "3")
    assert not theirs & (kept("norms/codebooks") | kept("review/codebooks"))
    assert ideas_of(run, "5").iloc[2][["concept", "share"]].tolist() == ["drawing group 1", 2 / 9]


@pytest.mark.slow
def test_without_the_image_model_drawings_count_for_fluency_until_the_command_is_repeated(drawn, tmp_path):
    folder = reading(tmp_path / "read", COHORT, [unread("9")])
    with image_model(available=False):
        run = ideameter.score(folder, tmp_path / "run", study=STUDY, engine="local")
    scores = scores_of(run)
    assert scores.loc["5", "fluency"] == 3
    assert scores.loc["5", ["flexibility", "originality", "fluency_z"]].isna().all()
    assert sum("image model" in note for note in run.manifest.notes) == 1
    assert (run.manifest.counts.flagged, run.manifest.counts.blocking) == (1, 1)

    decide(run, "reject", idea_id=ideas_of(run, "9").idea_id.iloc[-1])
    ideameter.apply_review(run.folder)
    run = ideameter.score(folder, tmp_path / "run", study=STUDY, engine="local")
    assert scores_of(run)[SCORES].equals(scores_of(drawn)[SCORES])
    assert not any("image model" in note for note in run.manifest.notes)


def test_a_run_without_drawings_never_asks_for_the_image_model(score_here, tmp_path):
    with patch.object(images, "image_spec", side_effect=AssertionError):
        run = score_here.files([reading(tmp_path, {"1": "bell=", "2": "basket="})])
    assert run.manifest.image_model is None


def test_norms_without_drawings_give_a_drawing_no_rarity(score_here, tmp_path):
    typed = score_here.files([reading(tmp_path / "a", dict.fromkeys("123456", "bell="))], STUDY)
    run = score_here.files([reading(tmp_path / "b", {"1": "bell= whale"})], norms=typed.folder / "norms")
    assert ideas_of(run, "1").concept_source.tolist() == ["words", "none"]
    assert scores_of(run).loc["1", "fluency"] == 2
    assert scores_of(run).originality.isna().all()
    assert any("The norms hold no drawings" in note for note in run.manifest.notes)


def test_a_drawing_whose_caption_is_no_idea_waits_for_a_person(drawn, score_here, tmp_path):
    rows, picture = sheet("11", "bell+")
    write_reading(tmp_path, [rows[0] | {"text": "I don't know"}])
    (tmp_path / ink_of(rows[0]["image"])).write_bytes(picture)
    scored = score_here.files([tmp_path], STUDY, norms=drawn.folder)
    assert ideas_of(scored, "11").status.tolist() == ["unreadable"]
    assert scores_of(scored).provisional.tolist() == [True]

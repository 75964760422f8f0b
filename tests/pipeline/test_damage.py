"""A finished run that has lost a file gives the right result or one message, whatever opens it."""

import itertools
import os
import re
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from pyarrow import fs
from python_calamine import CalamineWorkbook

import ideameter
from benchmarks.cohorts import example_rows, tiny_study
from ideameter import InputError, Run, Study
from ideameter.api import score as scoring
from ideameter.core.integrity import Part, require_whole
from ideameter.core.manifest import Manifest
from ideameter.core.storage import StoragePath
from ideameter.io.responses import open_inputs
from ideameter.models.originality.scorer import RatedScorer
from ideameter.pipeline import plan
from ideameter.pipeline.idea_pool import read_pool, read_unrated
from ideameter.pipeline.request import make_request
from ideameter.pipeline.runner import Pipeline
from ideameter.report.run.console import score_lines
from ideameter.review.decisions import Choice
from ideameter.review.log import COPY, LOG, read_log
from ideameter.review.session import ReviewSession
from ideameter.review.transaction import current_run, lock_run
from ideameter.service.settings import make_settings
from tests.pipeline.answers import answers
from tests.pipeline.readings import picture, write_reading, written
from tests.review.cohort import decide, files, idea

pytestmark = pytest.mark.slow

STORED = Path(__file__).parent.parent / "stored"
HARMS = {
    "deleted": os.remove,
    "halved": lambda file: os.truncate(file, file.stat().st_size // 2),
    "emptied": lambda file: os.truncate(file, 0),
}
TEXTS = [
    "a bell\nwings",
    "a bell\nrocket engine",
    "a basket\nwings",
    "a bell",
    "heated seat\na basket",
    "wings",
]
TABLES = ("ideas", "item_scores", "student_scores")


def _read(_, folder, **__):
    doubled = {"status": "doubled", "student_id": "7", "source": "again.png", "school": "North"}
    write_reading(folder, [written("7", "a horn", school="North")], [doubled])


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    """The input files and the study."""
    folder = tmp_path_factory.mktemp("given")
    typed = answers(*[(str(number), "bicycle", text) for number, text in enumerate(TEXTS)], school="North")
    typed.to_csv(folder / "typed.csv", index=False)
    (folder / "scan-7.png").write_bytes(picture(200))
    study = Study.load(tiny_study(folder, example_rows()[:50])).model_dump(include={"encoder"})
    return [folder / "typed.csv", folder / "scan-7.png"], study | {"scoring": {"min_students": 5}}


@pytest.fixture(scope="module")
def score(given):
    def score_into(folder):
        without_ocr = patch.multiple(scoring, read_sheets=_read, require_ocr=lambda: None)
        with without_ocr, patch.object(plan, "_SMALL_SHARD", 4):
            return ideameter.score(given[0], folder, study=given[1], engine="local")

    return score_into


@pytest.fixture(scope="module")
def unreviewed(score, tmp_path_factory):
    return Path(score(tmp_path_factory.mktemp("unreviewed")).folder.path)


@pytest.fixture(scope="module")
def reviewed(unreviewed, tmp_path_factory):
    """Two shards and a scan, with decisions that are applied and one that waits."""
    run = Run.open(shutil.copytree(unreviewed, tmp_path_factory.mktemp("reviewed") / "run"))
    wings, bell = idea(run, "0", "wings"), idea(run, "0", "a bell")
    decide(run, "reject", idea_id=wings.idea_id)
    decide(run, "rename", codebook=("bicycle", ""), concept_id=bell.concept_id, text="Ringing")
    ideameter.apply_review(run.folder)
    decide(run, "reject", idea_id=idea(run, "2", "wings").idea_id)
    return Path(run.folder.path)


def contents(run):
    run = Run.open(run.folder)
    tables = [*map(run.table, TABLES), run.page_faults(), run.concepts()]
    return [table.to_pylist() for table in tables], run.manifest.norms.id, run.manifest.counts


def as_input(place):
    return [
        row for file in open_inputs([place], Study()) for batch in file.batches() for row in batch.to_pylist()
    ]


def codebook(run):
    ideameter.export_codebook(run, run.parent / "codebook.xlsx")
    rows = as_rows(run.parent / "codebook.xlsx")
    (run.parent / "codebook.xlsx").unlink()
    return rows


def as_rows(workbook):
    with CalamineWorkbook.from_path(workbook) as book:
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def review_page(run):
    with lock_run(run) as folder:
        return ReviewSession(current_run(folder), "tester").find("all")


def school_report(run):
    (folder,) = ideameter.school_reports(run, run.parent / "schools").values()
    tables = {file.name: file.read_bytes() for file in (folder / "tables").files()}
    return tables, as_rows((folder / "scores.xlsx").path)


def forget(run, student="7"):
    ideameter.forget(run, student)
    assert not [
        name for name, content in files(Run.open(run)).items() if b"scan-7" in content or "/7" in name
    ]
    return contents(Run.open(run)), [decision.number for decision in read_log(StoragePath.of(run))]


#: What each command takes from a run. `predict` and users' programs go through `Run`.
READERS = {
    "Run": lambda run: contents(Run.open(run)),
    "score RUN/ideas": lambda run: as_input(run / "ideas"),
    "codebook": codebook,
    "ratings plan and pick": lambda run: read_pool([run], Study(), None).to_pylist(),
    "train --unrated": lambda run: read_unrated([run], Study()).to_pylist(),
    "review": review_page,
}


def every_harm(names):
    return itertools.product(names, HARMS)


def one_harm_each(names):
    """For commands that write a report, which takes long. Of files of one kind, the last stands for all."""
    kinds = {re.sub(r"(?<=^tables/).*|(?<=part-)\d+|-ink", "", name): name for name in names}
    return zip(kinds.values(), itertools.cycle(HARMS))


def sweep(whole, opener, scratch, cases=every_harm, *, writes=False):
    """Assert the right result or a message that names the file, and return the files that gave a message."""

    def fresh():
        shutil.rmtree(scratch / "copy", ignore_errors=True)
        return Path(shutil.copytree(whole, scratch / "copy" / whole.name))

    expected, refused, copy = opener(fresh()), set(), fresh()
    names = sorted(file.relative_to(whole).as_posix() for file in whole.rglob("*") if file.is_file())
    for name, harm in cases(names):
        HARMS[harm](copy / name)
        try:
            assert opener(copy) == expected, (name, harm)
            copy = fresh() if writes else copy
        except InputError as error:
            message = str(error)
            assert Path(name).name in message or f"{(copy / name).parent}:" in message, (name, harm, message)
            refused.add(name)
        shutil.copy(whole / name, copy / name)
    return refused


def test_every_lost_or_cut_file_is_found(reviewed, tmp_path):
    def opener(run):
        require_whole(StoragePath.of(run), Manifest.load(StoragePath.of(run)), Part)

    unchecked = {"stages/encode/other-texts.parquet", LOG, COPY}
    assert sweep(reviewed, opener, tmp_path) == files(Run.open(reviewed)).keys() - unchecked


@pytest.mark.parametrize("command", READERS)
def test_commands_that_read_a_run(reviewed, command, tmp_path):
    refused = sweep(reviewed, READERS[command], tmp_path)
    assert ("norms/concepts.parquet" if command == "codebook" else "ideas/part-00001.parquet") in refused
    assert not [name for name in refused if name.startswith(("scores.xlsx", "tables/", "review/", "stages/"))]


def test_commands_that_take_its_norms_or_its_reading(reviewed, given, tmp_path):
    def opener(run):
        request = make_request(given[0][:1], run.parent / "later", Study(), norms=run / "norms")
        served = make_settings(run, [], None, False, None).scorer()
        return request.run_id, served.versions, as_input(run / "sheets/ideas.csv")

    assert "norms/totals.parquet" in sweep(reviewed, opener, tmp_path)


@pytest.mark.parametrize(
    "opener",
    [school_report, forget, lambda run: contents(ideameter.apply_review(run))],
    ids=["report", "forget", "apply"],
)
def test_commands_that_write_reports(reviewed, opener, tmp_path):
    assert {"ideas/part-00001.parquet", "norms/builtin.safetensors"} < sweep(
        reviewed, opener, tmp_path, one_harm_each, writes=True
    )


def test_score_makes_every_file_again_and_keeps_the_decisions(reviewed, score, tmp_path):
    def opener(folder):
        run = score(folder)
        sizes = {
            name: len(content)
            for name, content in files(run).items()
            if not name.endswith((".xlsx", "run.json"))
        }
        sizes.pop("stages/encode/other-texts.parquet", None)
        return contents(run), sizes, as_rows(folder / "scores.xlsx"), score_lines(run), read_log(run.folder)

    assert sweep(reviewed, opener, tmp_path, one_harm_each, writes=True) == {"run.json"}


def test_a_lost_table_is_made_without_encoding_and_a_saved_workbook_stays(unreviewed, score, tmp_path):
    folder = shutil.copytree(unreviewed, tmp_path / "run")
    before = files(Run.open(folder))
    (folder / "scores.xlsx").write_bytes(saved := before["scores.xlsx"] + b"saved again")
    (folder / "ideas/part-00000.parquet").unlink()
    with patch.object(Pipeline, "run", side_effect=AssertionError):
        run = score(folder)
    assert contents(run) == contents(Run.open(unreviewed))
    assert run.manifest.notes == Run.open(unreviewed).manifest.notes
    assert (folder / "scores.xlsx").read_bytes() == saved


def test_a_run_that_is_not_on_a_local_disk_is_repaired(reviewed, score, tmp_path):
    shutil.copytree(reviewed, tmp_path / "bucket/run")
    folder = StoragePath(fs.SubTreeFileSystem(tmp_path.as_posix(), fs.LocalFileSystem()), "bucket/run")
    for name in ("stages/encode/part-00000.parquet", "ideas/part-00001.parquet", "report.html"):
        (folder / name).delete()
    (folder / "unfinished/notes.txt").write_bytes(b"mine")
    score(folder).require(*Part)
    assert [file.name for file in folder.files() if "/run/unfinished" in file.path] == ["notes.txt"]
    assert contents(Run.open(folder)) == contents(Run.open(reviewed))


def test_an_update_that_an_earlier_release_left_half_done_is_finished(tmp_path):
    folder = shutil.copytree(STORED / "format_3/run", tmp_path / "run")
    (folder / ".changing/files").mkdir(parents=True)
    (folder / "ideas").rename(folder / ".changing/files/ideas")
    (folder / ".changing/obsolete.json").write_text("[]")
    shutil.copy(folder / "run.json", folder / ".changing")
    assert contents(ideameter.apply_review(folder)) == contents(Run.open(STORED / "format_3/run"))
    assert (folder / "report.html").exists()


def test_a_repair_never_brings_a_forgotten_student_back(reviewed, score, tmp_path):
    folder = shutil.copytree(reviewed, tmp_path / "run")
    expected, _ = forget(folder)
    (folder / "student_scores/part-00001.parquet").unlink()
    assert contents(score(folder)) == expected
    (folder / "stages/encode/part-00001.parquet").unlink()
    with pytest.raises(InputError, match=r"part-00001.parquet.*without the students who were forgotten"):
        score(folder)
    assert contents(Run.open(folder)) == expected


@pytest.mark.parametrize("ending", [b"a hat\r\n", b"a hat"])
def test_a_repair_never_overwrites_corrections(unreviewed, score, tmp_path, ending):
    folder = shutil.copytree(unreviewed, tmp_path / "run")
    corrected = (folder / "sheets/ideas.csv").read_bytes().partition(b"a horn")[0] + ending
    (folder / "sheets/ideas.csv").write_bytes(corrected)
    (folder / "sheets/pages.csv").unlink()
    with pytest.raises(InputError, match="To score the corrections"):
        score(folder)
    assert (folder / "sheets/ideas.csv").read_bytes() == corrected


def test_decisions_that_are_lost_for_good_are_never_undone_in_silence(reviewed, score, tmp_path):
    folder = shutil.copytree(reviewed, tmp_path / "run")
    for log in folder.glob("review/*.jsonl"):
        HARMS["halved"](log)
    for command in (score, ideameter.apply_review, forget):
        with pytest.raises(InputError, match=r"decisions\.jsonl: the log is missing or cut short"):
            command(folder)


def test_a_copied_shard_is_not_counted_twice(unreviewed, tmp_path):
    folder = shutil.copytree(unreviewed, tmp_path / "run")
    shutil.copy(folder / "ideas/part-00000.parquet", folder / "ideas/part-00000 (1).parquet")
    assert contents(Run.open(folder)) == contents(Run.open(unreviewed))
    (folder / "ideas/part-00000 (1).parquet").rename(folder / "ideas/part-00007.parquet")
    with pytest.raises(InputError, match=r"part-00007\.parquet: this is no part of the run"):
        Run.open(folder)


def test_opening_reads_no_file_but_the_record(unreviewed):
    with patch.object(StoragePath, "open", autospec=True, side_effect=StoragePath.open) as opened:
        Run.open(unreviewed)
    assert [call.args[0].name for call in opened.call_args_list] == ["run.json"]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_runs_of_earlier_releases(version, tmp_path):
    def opener(run):
        return [READERS[command](run) for command in ("Run", "review", "score RUN/ideas")]

    def update(run):
        first = Run.open(run).table("ideas")["idea_id"][0].as_py()
        with lock_run(run) as folder:
            ReviewSession(current_run(folder), "tester").decide(
                Choice(kind="accept", idea_id=first), seen=10**6
            )
        return contents(ideameter.apply_review(run))

    whole = STORED / f"format_{version}/run"
    assert "item_scores/part-00000.parquet" in sweep(whole, opener, tmp_path)
    if version > 1:
        inner = [
            name for name in files(Run.open(whole)) if name.startswith(("review/", "stages/encode/part"))
        ]
        assert sweep(whole, update, tmp_path, lambda _: every_harm(inner), writes=True) == set(inner)


def test_an_earlier_run_that_lost_a_shard_of_every_table(unreviewed, tmp_path):
    folder = shutil.copytree(unreviewed, tmp_path / "run")
    Run.open(folder).manifest.model_copy(update={"files": {}}).save(StoragePath.of(folder))
    for table in TABLES:
        (folder / table / "part-00001.parquet").unlink()
    with pytest.raises(InputError, match=r"rows, where run\.json counts"):
        Run.open(folder)


@pytest.mark.parametrize("version", [3, 4])
def test_a_model_that_lost_a_file_gives_one_message(version, tmp_path):
    whole = STORED / f"format_{version}/model"
    model = Path(shutil.copytree(whole, tmp_path / "model"))
    card = (whole / "card.json").read_text().replace("/models/encoder", (STORED / "encoder").as_posix())
    for name, harm in every_harm(sorted(file.name for file in whole.iterdir())):
        (model / "card.json").write_text(card)
        HARMS[harm](model / name)
        with pytest.raises(InputError, match=r"missing or damaged|card\.json"):
            RatedScorer.load(model)
        shutil.copy(whole / name, model / name)

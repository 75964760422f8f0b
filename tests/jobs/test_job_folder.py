"""`JobFolder` with a toy job. test_contract.py runs the real commands."""

import pickle
from dataclasses import replace
from functools import partial
from typing import ClassVar

import pytest

from ideameter import InputError, RunError
from ideameter.core.storage import StoragePath
from ideameter.core.versioned_json import VersionedJson
from ideameter.jobs.folder import FolderKind, JobFolder, file_names
from ideameter.jobs.outputs import drafting_files, drafting_folder
from ideameter.jobs.scratch import scratch_folder
from ideameter.jobs.stats import StageStats
from ideameter.pipeline.folder import open_run
from ideameter.sheets.batch.folder import READING
from tests.review.object_store import ObjectStore


class ToyCard(VersionedJson):
    file_name: ClassVar[str] = "toy.json"
    remedy: ClassVar[str] = "Give a toy."

    job_id: str
    parts: int


TOY = FolderKind("toy", ToyCard, "toy of other settings", outputs=("parts",))
OLD_MARK = b"Reading is unfinished. Repeat the command to continue.\n"


@pytest.fixture
def folder(tmp_path):
    return StoragePath.of(tmp_path / "out")


def write_part(folder, part):
    with scratch_folder() as scratch:
        StoragePath.of(scratch / "draft").write_bytes(b"no part of the result")
    (folder / f"parts/{part}").write_bytes(b"whole")
    stats = StageStats()
    stats.counts["parts"] += 1
    return stats


def make_toy(folder, job_id="one", kind=TOY, before_part=lambda job, part: None):
    """Return the parts that this call ran."""
    ran = []

    def execute(markers, waiting):
        for part in waiting:
            before_part(job, part)
            ran.append(part)
            yield markers.run(partial(write_part, folder), part)

    with JobFolder.open(folder, job_id, kind) as job:
        if not job.finished:
            job.commit(ToyCard(job_id=job_id, parts=job.run("write", 3, execute).counts["parts"]))
    return ran


def interrupted(folder, at, **options):
    def interrupt(job, part):
        if part == at:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        make_toy(folder, before_part=interrupt, **options)


def test_only_parts_that_are_missing_or_cut_short_run_again(folder):
    interrupted(folder, at=2)
    (folder / "parts/0").write_bytes(b"wh")
    assert make_toy(folder) == [0, 2]
    assert ToyCard.load(folder).parts == 3
    assert file_names(folder) == ["parts/0", "parts/1", "parts/2", "toy.json"]
    assert make_toy(folder) == []


def test_a_job_that_wrote_nothing_leaves_nothing(folder):
    interrupted(folder, at=0)
    assert not folder.exists()


def test_another_unfinished_job_is_refused_or_replaced_as_the_kind_says(folder):
    interrupted(folder, at=2)
    (folder / "notes.txt").write_bytes(b"mine")
    with pytest.raises(InputError, match="an unfinished toy of other settings"):
        make_toy(folder, "two")
    with pytest.raises(InputError, match="holds other files"):
        make_toy(folder, kind=replace(TOY, command="another", shares_folder=True, replaces_unfinished=True))
    assert make_toy(folder, "two", replace(TOY, replaces_unfinished=True)) == [0, 1, 2]
    assert (folder / "notes.txt").read_bytes() == b"mine"


def test_a_job_with_another_id_continues_the_work_that_it_names(folder):
    interrupted(folder, at=2)
    with JobFolder.open(folder, "one, with a larger budget", TOY, work_id="one") as job:
        assert list(job.markers("write").finished()) == [0, 1]


def test_a_kill_at_any_moment_leaves_no_dead_end_in_a_store_without_rename():
    whole = ObjectStore({})
    make_toy(whole.run)
    assert len(whole.history) > 15
    for left in whole.history:
        store = ObjectStore(left)
        make_toy(store.run)
        assert store.objects == whole.objects


def test_a_worker_can_be_sent_the_markers(folder):
    with JobFolder.open(folder, "one", TOY) as job:
        pickle.loads(pickle.dumps(job.markers("write"))).run(partial(write_part, folder), 1)
        assert job.markers("write").finished()[1].counts == {"parts": 1}


@pytest.mark.parametrize("litter", [".DS_Store", "Thumbs.db", "desktop.ini", "parts/._0"])
def test_what_a_system_leaves_is_not_foreign(folder, litter):
    (folder / litter).write_bytes(b"")
    assert make_toy(folder) == [0, 1, 2]


def test_a_shared_folder_is_refused_only_for_the_jobs_names(folder):
    shared = replace(TOY, shares_folder=True)
    (folder / "parts/mine.txt").write_bytes(b"mine")
    with pytest.raises(InputError, match="holds other files"):
        make_toy(folder, kind=shared)
    (folder / "parts").delete()
    (folder / "unfinished/essay.txt").write_bytes(b"mine")
    assert make_toy(folder, kind=shared) == [0, 1, 2]
    assert file_names(folder) == ["parts/0", "parts/1", "parts/2", "toy.json", "unfinished/essay.txt"]


def test_a_worker_writes_nothing_once_the_lock_is_lost(folder):
    def take_over(job, part):
        if part == 1:
            job.lock.claim.delete()

    with pytest.raises(RunError, match="took the folder over"):
        make_toy(folder, before_part=take_over)
    assert file_names(folder / "parts") == ["0"]


def test_a_node_that_does_not_see_the_folder_says_so(folder):
    with pytest.raises(InputError, match="does not see this folder"):
        make_toy(folder, before_part=lambda job, part: folder.delete())


def test_an_unfinished_run_of_an_older_release_starts_again_and_keeps_what_people_made(folder):
    (folder / "UNFINISHED.json").write_json({"run_id": "old", "created": "2026-01-01"})
    kept = ["notes.txt", "sheets/ideas.csv", "sheets/sheets.json"]
    for name in [*kept, "stages/ingest/part-00000.parquet", "stages/markers/ingest/00000.json"]:
        (folder / name).write_bytes(b"old")
    with open_run(folder, "new"):
        assert file_names(folder) == ["UNFINISHED.json", *kept]


def test_an_unfinished_reading_of_an_older_release_starts_again(folder):
    for name in (".unfinished/0a1b/README.txt", ".unfinished/0a1b/2c.json", "pages/2c.jpg", "notes.txt"):
        (folder / name).write_bytes(OLD_MARK)
    with JobFolder.open(folder, "new", READING):
        assert file_names(folder) == ["UNFINISHED.json", "notes.txt"]


def test_a_drafted_file_that_a_kill_cut_short_is_mended_and_an_edited_one_is_not(folder):
    def write():
        with drafting_folder(folder, "toy") as draft:
            (draft / "a.csv").write_bytes(b"one\ntwo\n")

    (folder / "a.csv").write_bytes(b"one\n")
    with pytest.raises(InputError, match="already exists with other content"):
        write()
    (folder / "UNFINISHED.json").write_json({"command": "toy", "job_id": "killed"})
    write()
    assert [file.read_bytes() for file in folder.files()] == [b"one\ntwo\n"]


def test_a_single_file_needs_no_claim_on_its_folder(folder):
    with JobFolder.open(folder, "one", TOY), drafting_files(folder) as draft:
        (draft / "a.csv").write_bytes(b"one")
    assert file_names(folder) == ["a.csv"]


@pytest.mark.parametrize("shares_folder", [True, False])
def test_later_work_and_any_kill_in_it_spare_the_users_own_folder_called_unfinished(shares_folder):
    kind = replace(TOY, shares_folder=shares_folder)

    def work_again(folder):
        make_toy(folder, kind=kind)
        with JobFolder.open(folder, "one", kind) as job:
            job.hold()
            for name in ("first", "second"):
                (job.work / name).write_bytes(b"work")
            if shares_folder:
                job.restart()
                job.commit(ToyCard(job_id="one", parts=3))

    first = ObjectStore({})
    make_toy(first.run, kind=kind)
    expected = first.objects | {"run/unfinished/notes.txt": b"mine"}
    whole = ObjectStore(expected)
    work_again(whole.run)
    assert len(whole.history) > 5
    for left in whole.history:
        store = ObjectStore(left)
        work_again(store.run)
        assert store.objects == expected


def test_an_older_releases_work_is_known_by_its_mark_even_after_a_kill_while_it_is_removed():
    kind = replace(TOY, old_marker=r"unfinished/README\.txt")
    with pytest.raises(InputError, match="holds other files"):
        make_toy(ObjectStore({"run/unfinished/README.txt": b"My drafts"}).run, kind=kind)
    whole = ObjectStore({"run/unfinished/README.txt": OLD_MARK, "run/unfinished/weights": b"old"})
    make_toy(whole.run, kind=kind)
    for left in whole.history:
        store = ObjectStore(left)
        make_toy(store.run, kind=kind)
        assert file_names(store.run) == ["parts/0", "parts/1", "parts/2", "toy.json"]

"""Ray jobs on several nodes, with everything on a real S3 server that fails some requests."""

import sys

import pytest

import ideameter
from benchmarks.cohorts import example_rows, tiny_study, write_distinct
from benchmarks.faults import actors, contents
from benchmarks.local import output, run_here
from benchmarks.nodes import ADDRESS, PROJECT, Nodes, can_isolate, kill_tree, wait_for, weed
from ideameter import Study
from ideameter.pipeline.request import make_request
from ideameter.report.run.publish import publish_in_stages
from tests.models.in_process import with_a_brief_tagger
from tests.models.originality.composed import composed_rows, write_rows
from tests.review.cohort import decide

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (weed() and can_isolate()), reason="needs SeaweedFS, and root to make a network of its own"
    ),
]

FORKING = ("env", f"PYTHONPATH={PROJECT}", sys.executable, "-m", "tests.cluster.forking_node")
ON_GPUS = """
import os, pathlib, sys, time, pyarrow, ray
from ideameter.jobs.stats import StageStats
from ideameter.jobs.step import Needs
from ideameter.ray_backend import gpus
from ideameter.ray_backend.executor import RayExecutor
from ideameter.ray_backend.runtime import cluster_resources, ray_session
from ideameter.ray_backend.train import scaling

seen = pathlib.Path(sys.argv[2])

def step(batch):
    share = ray.get_runtime_context().get_assigned_resources().get("GPU", 0)
    # Both kinds of actor get a batch, whichever starts first.
    (seen / str(share)).touch()
    deadline = time.monotonic() + 120
    while len(list(seen.iterdir())) < 2 and time.monotonic() < deadline:
        time.sleep(0.1)
    stats = StageStats()
    stats.histograms["actors"][os.environ["CUDA_VISIBLE_DEVICES"], share] += 1
    return batch, stats

step.needs = Needs(2**30, can_use_gpu=True)
shards = dict.fromkeys(range(4), lambda: pyarrow.table({"row": [1]}))

with ray_session(sys.argv[1]):
    gpus.gpu_problem = lambda every_gpu: "no kernel image"
    broken = cluster_resources().gpus, scaling(None).use_gpu
    gpus._all_work.cache_clear()
    gpus.gpu_problem = lambda every_gpu: None
    counted = RayExecutor().stream(shards, step, lambda shard, batch, stats: stats)
    actors = sorted(StageStats.total(counted).histograms["actors"])
    print(broken, actors, scaling(None).resources_per_worker)
"""


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with Nodes(tmp_path_factory.mktemp("nodes")) as nodes:
        nodes.start_s3("school")
        nodes.start_head(jobs=True)
        nodes.add_worker(program=FORKING)
        nodes.add_worker(program=FORKING)
        yield nodes


@pytest.fixture(scope="module")
def study(nodes):
    return tiny_study(nodes.shared, [*example_rows(), *composed_rows(200)])


def ended(command):
    command.wait(600)
    return command.returncode, command.log.read_text()


def test_a_folder_that_the_nodes_cannot_see_is_named(nodes, study):
    write_distinct(nodes.desk / "answers.csv", example_rows(), 100)
    status, printed = ended(nodes.ideameter("score", "answers.csv", "-o", "run", "--study", study))
    assert status == 2
    assert "does not see this folder" in printed
    assert "Traceback" not in printed


def test_a_job_on_a_failing_s3_that_loses_a_node_gives_what_one_process_gives_on_a_disk(
    nodes, study, tmp_path, monkeypatch
):
    with_a_brief_tagger(monkeypatch)
    rated = write_rows(tmp_path / "rated.csv", composed_rows(200))
    ideameter.train(rated, tmp_path / "in/model", preset="quick", encoder=nodes.shared / "tiny-encoder")
    answers = write_distinct(tmp_path / "in/answers.csv", example_rows(), 1300)
    nodes.copy(tmp_path / "in", "s3://school/in")

    nodes.fail_s3(0.03)
    scoring = ["s3://school/in/answers.csv", "-o", "s3://school/run", "--model", "s3://school/in/model"]
    job = nodes.submit("score.py", *scoring, "--study", study)
    busy = wait_for(lambda: actors(nodes) or job.poll() is not None, "an actor")
    assert job.poll() is None, job.log.read_text()
    kill_tree(next(node for node in nodes.workers if node in busy[0].parents()))
    status, printed = ended(job)
    assert (status, "Report:   s3://school/run/report.html" in printed) == (0, True), printed

    nodes.fail_s3(0)
    nodes.copy("s3://school/run", tmp_path / "from-s3")
    request = make_request([answers], tmp_path / "run", Study.load(study), models=[tmp_path / "in/model"])
    here = run_here(request, publisher=publish_in_stages)
    assert contents(tmp_path / "from-s3") == contents(here.folder)

    # The nodes apply two decisions, and then one process forgets a student.
    first, *_, last = output(here, "ideas").query("status == 'ok'").itertuples()
    decide(here, "correct", idea_id=first.idea_id, text="a hat for the rain")
    decide(here, "reject", idea_id=last.idea_id)
    nodes.copy(tmp_path / "run/review", "s3://school/run/review")
    model, student = ["--model", "s3://school/in/model"], ["--student", last.student_id]
    status, printed = ended(nodes.ideameter("review", "s3://school/run", "--apply", *model))
    assert (status, "Decisions applied: 2" in printed) == (0, True), printed
    nodes.run(sys.executable, "-m", "ideameter", "forget", "s3://school/run", *student, *model)
    nodes.copy("s3://school/run", tmp_path / "changed-on-s3")
    ideameter.apply_review(here.folder, models=tmp_path / "in/model")
    ideameter.forget(here.folder, last.student_id, models=tmp_path / "in/model")
    assert contents(tmp_path / "changed-on-s3") == contents(here.folder)


def test_a_nodes_gpu_is_tried_and_then_shared_while_the_other_cores_work(nodes):
    """The node only claims to have one."""
    nodes.add_worker(gpus=1, cpus=2)
    (seen := nodes.shared / "seen").mkdir()
    printed = nodes.run(sys.executable, "-c", ON_GPUS, ADDRESS, seen)
    assert printed.splitlines()[-1] == "(0, False) [('', 0), ('0', 0.5)] {'CPU': 2, 'GPU': 1}"

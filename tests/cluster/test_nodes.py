"""Ray jobs on several nodes, with everything on a real S3 server that fails some requests."""

import sys

import pytest

import ideameter
from benchmarks.cohorts import example_rows, tiny_study, write_distinct
from benchmarks.faults import actors, contents
from benchmarks.local import in_turn
from benchmarks.nodes import ADDRESS, Nodes, can_isolate, kill_tree, wait_for, weed
from ideameter import Study
from ideameter.report.publish import WRITERS
from ideameter.runs.pipeline import Pipeline
from ideameter.runs.plan import make_plan
from ideameter.runs.request import make_request
from tests.originality.composed import composed_rows, write_rows

pytestmark = pytest.mark.skipif(
    not (weed() and can_isolate()), reason="needs SeaweedFS, and root to make a network of its own"
)

ON_GPUS = """
import os, sys, collections, ray
from ideameter.engine.data import on_ray_data
from ideameter.engine.runtime import ray_session

def step(job):
    share = ray.get_runtime_context().get_assigned_resources()["GPU"]
    return collections.Counter([(os.environ["CUDA_VISIBLE_DEVICES"], share)])

with ray_session(sys.argv[1]):
    print(list(sum(on_ray_data(step, range(4), model_bytes=2**30), collections.Counter())))
"""


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with Nodes(tmp_path_factory.mktemp("nodes")) as nodes:
        nodes.start_s3("school")
        nodes.start_head(jobs=True)
        nodes.add_worker()
        nodes.add_worker()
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
    nodes, study, tmp_path
):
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
    here = Pipeline(make_plan(request), in_turn, WRITERS).run()
    assert contents(tmp_path / "from-s3") == contents(here.folder)


def test_actors_share_a_nodes_gpu(nodes):
    """The node only claims to have one."""
    nodes.add_worker(gpus=1, cpus=2)
    assert nodes.run(sys.executable, "-c", ON_GPUS, ADDRESS).splitlines()[-1] == "[('0', 0.25)]"

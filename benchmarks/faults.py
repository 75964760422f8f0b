"""Kills an actor, a node or the driver at a random moment of a run on several nodes, and compares the output.

    python -m benchmarks.faults [--trials 30] [--nodes 3]

The answers are composed, and the encoder is a tiny untrained one. Every tenth trial has composed scans among its
input, which the real OCR reads. See nodes.py for what the machine needs.
"""

import argparse
import random
import shutil
import tempfile
import time
from contextlib import suppress

import psutil

from benchmarks.cohorts import example_rows, tiny_study, write_distinct
from benchmarks.nodes import Nodes, kill_tree, wait_for
from ideameter import Run, Study

#: Three shards.
ANSWERS = 3600
PAGES = 12
KINDS = ("actor", "node", "driver")


def contents(folder):
    """All that a run tells, but for its times."""
    run = Run.open(folder)
    files = [file for name in ("tables", "norms", "stages", "sheets") for file in (run.folder / name).files()]
    return (
        [run.table(name) for name in ("ideas", "item_scores", "student_scores")],
        # The workbook's compressed size depends on the time that it holds.
        run.manifest.model_dump(exclude={"created": True, "timings": True, "files": {"scores.xlsx"}}),
        {file.path.removeprefix(run.folder.path): file.sha256() for file in files},
        sorted(file.path.removeprefix(run.folder.path) for file in run.folder.files()),
    )


def actors(nodes):
    found = []
    for node in nodes.workers:
        for process in node.children(recursive=True):
            with suppress(psutil.Error):
                if "".join(process.cmdline()).startswith("ray::MapWorker"):
                    found.append(process)
    return found


def typed_input(folder):
    """The input and the options of a run."""
    study = tiny_study(folder, example_rows(), scoring={"sample_ideas": 500})
    return [write_distinct(folder / "answers.csv", example_rows(), ANSWERS), "--study", study]


def input_with_scans(folder):
    """The same with sheets that bear a printed answer each, and fewer typed answers to their item."""
    import cv2

    from benchmarks import ocr_models
    from ideameter.sheets.layout.codes import SheetId
    from ideameter.sheets.printing.pdf_writer import SheetRenderer

    rows = [row for row in example_rows() if row["item"] == "bicycle"]
    items = {"bicycle": {"prompt": "Improve this bicycle.", "figure": "bicycle"}}
    study = tiny_study(
        folder, rows, items=items, sheets={"ocr_models": str(ocr_models.build(folder / "ocr"))}
    )
    (folder / "scans").mkdir()
    renderer = SheetRenderer(Study.load(study))
    for number, row in enumerate(rows[:PAGES]):
        page = renderer.image(SheetId("", "", f"p{number}", "bicycle")).copy()
        text = " ".join(row["response"].split()[:5])
        cv2.putText(page, text, (300, 500), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 40, 2, cv2.LINE_AA)
        cv2.imwrite(str(folder / f"scans/{number}.png"), page)
    return [folder / "scans", write_distinct(folder / "answers.csv", rows, ANSWERS // 3), "--study", study]


class Trials:
    def __init__(self, nodes, make_input):
        (given := nodes.shared / make_input.__name__).mkdir()
        self.nodes, self.folder, self._input = nodes, nodes.shared / "run", make_input(given)

    def start(self, *, afresh=True):
        if afresh:
            shutil.rmtree(self.folder, ignore_errors=True)
        return self.nodes.ideameter("score", *self._input, "-o", self.folder)

    def finish(self, command):
        if command.wait(900):
            raise RuntimeError(command.log.read_text()[-3000:])
        return contents(self.folder)

    def undisturbed(self):
        began = time.monotonic()
        command, with_actors = self.start(), []
        while command.poll() is None:
            if actors(self.nodes):
                with_actors.append(time.monotonic())
            time.sleep(0.5)
        self._seconds, self._actor_seconds = time.monotonic() - began, with_actors[-1] - with_actors[0]
        return self.finish(command)

    def disturbed(self, kind, draw):
        """A kill that comes too late for the run is drawn again. Only a killed driver's command is repeated."""
        while True:
            command = self.start()
            if kind == "actor":
                wait_for(lambda: actors(self.nodes), "an actor")
            time.sleep(draw.uniform(0, self._actor_seconds if kind == "actor" else self._seconds))
            victims = {"actor": actors(self.nodes), "node": self.nodes.workers, "driver": [command]}[kind]
            if victims and command.poll() is None:
                break
            self.finish(command)
        victim, stage = draw.choice(victims), (command.log.read_text().splitlines() or ["Starting"])[-1][:40]
        kill_tree(victim)
        if kind == "driver":
            command = self.start(afresh=False)
        found = self.finish(command)
        if kind == "node":
            self.nodes.workers.remove(victim)
            self.nodes.add_worker()
        return found, stage

    def resumed(self):
        """The output, how many shards were finished at the kill, and how many of those were written again."""
        command, markers = self.start(), self.folder / "unfinished/markers/encode"
        wait_for(lambda: len(list(markers.glob("*"))) >= 0.6 * ANSWERS / 1200, "60% of the shards")
        kill_tree(command)
        shards = [self.folder / f"stages/encode/part-{file.stem}.parquet" for file in markers.glob("*")]
        written = {shard: shard.stat().st_mtime_ns for shard in shards if shard.exists()}
        found = self.finish(self.start(afresh=False))
        return (
            found,
            len(written),
            sum(shard.stat().st_mtime_ns != before for shard, before in written.items()),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--first", type=int, default=0, help="the first trial's seed")
    parser.add_argument("--nodes", type=int, default=3, help="the worker nodes, of one core each")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Nodes(scratch) as nodes:
        trials, with_scans = Trials(nodes, typed_input), Trials(nodes, input_with_scans)
        nodes.start_head()
        nodes.add_worker()
        expected, expected_with_scans = trials.undisturbed(), with_scans.undisturbed()
        for _ in range(arguments.nodes - 1):
            nodes.add_worker()
        print(
            f"{arguments.nodes} nodes give the output of one: {trials.undisturbed() == expected}", flush=True
        )
        print(f"The same with scans: {with_scans.undisturbed() == expected_with_scans}", flush=True)
        found, finished, repeated = trials.resumed()
        print(f"Killed with {finished} shards encoded: {repeated} repeated; same output: {found == expected}")
        same = 0
        for seed in range(arguments.first, arguments.first + arguments.trials):
            has_scans, kind = seed % 10 == 9, KINDS[seed % 3]
            found, stage = (with_scans if has_scans else trials).disturbed(kind, random.Random(seed))
            is_same = found == (expected_with_scans if has_scans else expected)
            same += is_same
            print(
                f"Seed {seed}{', with scans' if has_scans else ''}, {kind} killed at '{stage}': {is_same}",
                flush=True,
            )
        print(f"{same} of {arguments.trials} trials ended with the undisturbed output.")


if __name__ == "__main__":
    main()

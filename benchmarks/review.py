"""Opening the review page and storing a decision, in a run of 100,000 ideas.

    python -m benchmarks.review RUN

RUN, such as one of the SCTT cohort, is enlarged with copies of its students under new ids. The time to open
runs from starting the command until Chromium shows the first idea.
"""

import itertools
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from playwright.sync_api import sync_playwright

import ideameter

IDEAS, DECISIONS = 100_000, 200


def enlarge(run):
    shards, ideas = sorted(file.name for file in (run / "ideas").iterdir()), 0
    for number, name in enumerate(itertools.cycle(shards)):
        ideas += pq.read_metadata(run / "ideas" / name).num_rows
        for folder in (
            ("ideas", "item_scores", "student_scores", "stages/encode") if number >= len(shards) else ()
        ):
            table = pq.read_table(run / folder / name)
            for column in {"student_id", "idea_id"} & set(table.column_names):
                place, ids = (
                    table.column_names.index(column),
                    pc.binary_join_element_wise(table[column], str(number), "-"),
                )
                table = table.set_column(place, table.schema.field(place), ids)
            pq.write_table(table, run / folder / f"part-{number:05d}.parquet", compression="zstd")
        if ideas >= IDEAS and number >= len(shards) - 1:
            return ideas
    return ideas


def main(source, run, page):
    print(f"Ideas: {enlarge(shutil.copytree(source, run)):,}")
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "ideameter", "review", run], stdout=subprocess.PIPE, text=True
    ) as process:
        page.goto(process.stdout.readline().split()[-1])
        page.wait_for_selector(".reading")
        print(f"Open after {time.perf_counter() - began:.2f} s")
        seconds = []
        for number in range(DECISIONS):
            with page.expect_response(lambda reply: "/api/decisions" in reply.url) as reply:
                began = time.perf_counter()
                page.keyboard.press("ar"[number % 2])
            assert reply.value.ok
            seconds.append(time.perf_counter() - began)
            page.wait_for_selector(f"#idea-{number + 1}[aria-selected]")
        print(
            f"From key to stored, {DECISIONS} decisions: median {1000 * np.median(seconds):.0f} ms, "
            f"longest {1000 * max(seconds):.0f} ms"
        )
        process.terminate()
    began = time.perf_counter()
    ideameter.apply_review(run)
    print(f"Applied in {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        main(Path(sys.argv[1]), Path(scratch, "run"), browser.new_page())

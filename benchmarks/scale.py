"""Time and memory of the whole `score` command as a cohort of distinct, composed answers grows.

    IDEAMETER_DATA=... python -m benchmarks.scale 20000 200000
    IDEAMETER_DATA=... python -m benchmarks.scale 200000 2000000 --tiny --parquet

Each cohort is scored under the norms of the SCTT cohort or, with --own-norms, makes its own.
"""

import argparse
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from pyarrow import csv, parquet

from benchmarks.cohorts import read_rows, tiny_study, write_distinct
from benchmarks.common import data_folder, whole_command
from ideameter import Run


class SerialTime:
    """Adds up the seconds in which fewer than two of Ray's workers each use a quarter of a core."""

    def __init__(self):
        self.seconds, self._used, self._last = 0, {}, time.monotonic()

    def __call__(self, processes):
        passed, busy = time.monotonic() - self._last, 0
        for process in processes:
            with suppress(psutil.Error):
                if "".join(process.cmdline()).startswith("ray::"):
                    used = sum(process.cpu_times()[:2])
                    busy += used - self._used.get(process.pid, 0) > passed / 4
                    self._used[process.pid] = used
        self.seconds += passed if busy < 2 else 0
        self._last += passed


def as_parquet(file):
    table = csv.read_csv(file, parse_options=csv.ParseOptions(newlines_in_values=True))
    parquet.write_table(table, target := Path(file).with_suffix(".parquet"), row_group_size=100_000)
    return target


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--tiny", action="store_true", help="an untrained one-layer encoder stands in")
    parser.add_argument("--own-norms", action="store_true")
    parser.add_argument("--norms", help="the SCTT cohort's norms, if they are made already")
    parser.add_argument("--parquet", action="store_true", help="give the answers as Parquet, not as CSV")
    arguments = parser.parse_args()
    cohort = data_folder() / "sctt/cohort.csv"
    rows, first = read_rows(cohort), None
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--study", tiny_study(scratch, rows)] if arguments.tiny else []
        if not arguments.own_norms:
            if not arguments.norms:
                whole_command("score", cohort, "-o", f"{scratch}/reference", *options)
            options += ["--norms", arguments.norms or f"{scratch}/reference"]
        for size in arguments.sizes:
            run, answers = Path(scratch, "run"), write_distinct(f"{scratch}/answers.csv", rows, size)
            answers = as_parquet(answers) if arguments.parquet else answers
            serial = SerialTime()
            seconds, peak = whole_command("score", answers, "-o", run, *options, watch=serial)
            first, stored = first or seconds, sum(Run.open(run).folder.sizes().values())
            print(
                f"{size:,} answers: {seconds:.0f} s, {seconds / first:.2f} times the first; "
                f"{serial.seconds / seconds:.0%} on the driver or one worker; "
                f"peak {peak / 1e9:.2f} GB (PSS); {stored / 1e6:,.0f} MB stored; "
                f"stages {Run.open(run).manifest.timings}",
                flush=True,
            )
            shutil.rmtree(run)


if __name__ == "__main__":
    main()

"""What the benchmarks share."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def data_folder():
    folder = os.environ.get("IDEAMETER_DATA")
    if not folder:
        sys.exit("Set IDEAMETER_DATA to the folder of published data sets (see docs/benchmarks.md).")
    return Path(folder)


def whole_command(*arguments, watch=None):
    """Seconds, and the peak PSS of all its processes in bytes. `watch` is given the processes every second."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "ideameter", *map(str, arguments)])
    while process.poll() is None:
        total = 0
        with suppress(psutil.Error):
            processes = [process, *process.children(recursive=True)]
            for each in processes:
                with suppress(psutil.Error):
                    total += each.memory_full_info().pss
            if watch:
                watch(processes)
        peak = max(peak, total)
        time.sleep(1)
    if process.returncode:
        sys.exit("The command failed.")
    return time.perf_counter() - start, peak

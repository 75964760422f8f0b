"""Time and peak memory of the whole `score` command on the SCTT, beside bare sentence-transformers.

Run it on an otherwise idle Linux machine.
"""

import tempfile
import time

from common import data_folder, whole_command
from local import read_csv

from ideameter import Run, Study


def bare_encoding(texts):
    """Seconds in `encode` alone: imports and loading the model are not counted."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(Study().encoder.model, device="cpu")
    start = time.perf_counter()
    model.encode(texts)
    return time.perf_counter() - start


def main():
    cohort = data_folder() / "sctt/cohort.csv"
    with tempfile.TemporaryDirectory() as scratch:
        seconds, peak = whole_command("score", cohort, "-o", f"{scratch}/run")
        print("Stages, in seconds:", Run.open(f"{scratch}/run").manifest.timings)
    print(f"Whole command: {seconds:.0f} s, peak {peak / 1e9:.2f} GB (PSS)", flush=True)
    bare = bare_encoding(read_csv(cohort).response.tolist())
    print(f"Bare sentence-transformers: {bare:.0f} s. Ratio: {seconds / bare:.2f}")


if __name__ == "__main__":
    main()

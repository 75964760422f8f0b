"""Where the default encoder's time goes on SCTT answers, and how near it runs to the CPU's int8 peak.

    IDEAMETER_DATA=... python -m benchmarks.encoding [--answers N]

Answers are read as in a run: spelling, the pass of the text, filler, and the pass of the gist. The peak is the best
rate of ONNX Runtime's integer product on large matrices. All of it runs on one thread, timed by CPU time.
"""

import argparse
import random
import time
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np

from benchmarks.cohorts import read_rows
from benchmarks.common import data_folder
from ideameter import Study
from ideameter.core.text import normalise
from ideameter.encoders import hub
from ideameter.encoders.hardware import has_gpu, use_threads
from ideameter.encoders.int8 import cpu
from ideameter.encoders.int8.weights import Linear
from ideameter.encoders.tokenise import WindowSplitter
from ideameter.lexicon.lexicon import Lexicon
from ideameter.models.originality.builtin.idea_reader import IdeaReader, ItemWords
from ideameter.scoring.builtin.model import BuiltIn

PRODUCTS = "integer products"
#: Each timed function, and its kind of operation.
OPERATIONS = [
    (cpu.onnxruntime.InferenceSession, "run", PRODUCTS),
    (cpu, "to_bytes", "rounding to bytes"),
    (cpu, "to_floats", "scaling back, and GELU"),
    (cpu, "attended", "attention"),
    (cpu, "normalised", "LayerNorm"),
    (WindowSplitter, "split", "tokens"),
    (WindowSplitter, "recased", "tokens"),
]
#: Rows, inputs and outputs.
PEAK_SHAPES = [(512, 512, 512), (1024, 1024, 1024), (2048, 2048, 2048), (512, 4096, 1024)]


def profile(work):
    """Return the seconds of each kind of operation, and the multiply-adds in the integer products."""
    seconds, multiply_adds = Counter(), []

    def timed(function, kind):
        def call(*arguments):
            began = time.thread_time()
            result = function(*arguments)
            seconds[kind] += time.thread_time() - began
            if kind == PRODUCTS:
                multiply_adds.append(arguments[-1]["bytes"].size * result[0].shape[1])
            return result

        return call

    with ExitStack() as patches:
        for owner, name, kind in OPERATIONS:
            patches.enter_context(patch.object(owner, name, timed(getattr(owner, name), kind)))
        began = time.process_time()
        work()
        seconds["all else"] = time.process_time() - began - seconds.total()
    return seconds, sum(multiply_adds)


def product_rate(rows, inputs, outputs):
    """Return the multiply-adds a second of the fastest of five products."""
    draw = np.random.default_rng(0).standard_normal
    weights, states = draw((outputs, inputs), np.float32), draw((rows, inputs), np.float32)
    product = cpu.Product(Linear.of(weights, np.zeros(outputs, np.float32), None))
    tries = [profile(lambda: product(states)) for _ in range(5)]
    return max(count / seconds[PRODUCTS] for seconds, count in tries)


def item_words(rows):
    """Learn each item's lexicon from its answers."""
    found = {}
    for item in {row["item"] for row in rows}:
        answers = [row for row in rows if row["item"] == item]
        texts, students = ([row[name] for row in answers] for name in ("text", "student_id"))
        found[item] = ItemWords(Lexicon.learn(texts, students, normalise(answers[0]["prompt"]), "en"))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--answers", type=int, default=600)
    arguments = parser.parse_args()
    if has_gpu():
        parser.error('This profiles the CPU. Set CUDA_VISIBLE_DEVICES="".')
    use_threads(1)
    cohort = read_rows(data_folder() / "sctt/cohort.csv")
    rows = [row | {"text": text} for row in cohort if (text := normalise(row["response"]))]
    words = item_words(rows)
    reader = IdeaReader(hub.for_new_norms(Study().encoder), BuiltIn.packaged(default_encoder=True))

    def read(answers):
        reader.read([row["text"] for row in answers], [words[row["item"]] for row in answers])

    random.Random(0).shuffle(rows)
    # Loads the dictionaries and the compiled loops.
    read(rows[-50:])
    timed = rows[: arguments.answers]
    seconds, multiply_adds = profile(lambda: read(timed))
    total, peak = seconds.total(), max(product_rate(*shape) for shape in PEAK_SHAPES)
    print(f"{len(timed):,} answers on one core: {len(timed) / total:.0f} a second")
    print(f"An answer takes {multiply_adds / len(timed) / 1e9:.2f} billion multiply-adds")
    for kind, spent in seconds.most_common():
        print(f"  {spent / total:6.1%}  {kind}")
    print(f"Peak: {peak / 1e9:.1f} billion multiply-adds a second")
    for name, spent in (("Within the products", seconds[PRODUCTS]), ("Over all of encoding", total)):
        print(
            f"{name}: {multiply_adds / spent / 1e9:.1f} billion, {multiply_adds / spent / peak:.0%} of the peak"
        )


if __name__ == "__main__":
    main()

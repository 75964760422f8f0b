"""What junk, padding and misspelling earn under default settings. All of the texts are model-written or composed.

    IDEAMETER_DATA=... python -m benchmarks.gaming

The files in benchmarks/gaming_texts were written after the built-in model was made, by a model that had seen
neither it nor its training texts.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.agreement import rated_answers
from benchmarks.local import LocalScorer, output, read_csv

WRITTEN = Path(__file__).with_name("gaming_texts")
PERCENTILES = ["percentile", "rated_percentile"]
PADDED_ANSWERS = 400


def earns_nothing(run):
    """For each student, whether they are provisional or under the 75th on both percentiles."""
    students = output(run, "student_scores").set_index("student_id")
    students["stopped"] = (students.n_provisional > 0) | (students[PERCENTILES].fillna(0) < 75).all(axis=1)
    return students[["stopped", "n_items", "n_provisional", *PERCENTILES]]


def gaming_students(score, norms_of):
    written = read_csv(WRITTEN / "students.csv")
    found = pd.concat(
        earns_nothing(score(answers.drop(columns="norms"), norms=norms_of(name)))
        for name, answers in written.groupby("norms")
    )
    scored = found.dropna(subset=PERCENTILES, how="all")
    low = (scored[PERCENTILES].fillna(0) < 75).all(axis=1)
    print(
        f"Stopped: {found.stopped.sum()} of {len(found)} students; {sum(found.n_provisional > 0)} provisional"
    )
    print(f"Of the {len(scored)} with a percentile, {low.sum()} are under the 75th on both")
    print(found[~found.stopped].round(1))


def misspellings(score, norms_of):
    """The share of misspelt ideas that get the concept of their correct spelling."""
    for name, pairs in read_csv(WRITTEN / "misspelt.csv").groupby("norms"):
        concepts = [
            _ideas(score, pairs.assign(response=pairs[column]), norms_of(name)).query("not novel").concept_id
            for column in ("correct", "misspelt")
        ]
        kept = concepts[0] == concepts[1].reindex(concepts[0].index)
        print(
            f"Misspelt ideas that keep their concept, {name}: {kept.sum()} of {len(kept)} ({kept.mean():.0%})"
        )


def padding(score, norms_of):
    """The mean rise of a rating when something is added, in SDs of the answers' ratings."""
    random = np.random.default_rng(0)
    for (name, kind), additions in read_csv(WRITTEN / "additions.csv").groupby(["norms", "kind"]):
        answers = rated_answers(name)[0].sample(PADDED_ANSWERS, random_state=0)[
            ["item", "prompt", "response"]
        ]
        joints = ["", "，"] if name == "zh" else [" ", " ", ", ", ". "]
        added = [random.choice(joints) + random.choice(additions.text) for _ in range(len(answers))]
        plain, padded = (
            _ideas(
                score, answers.assign(response=answers.response + ending), norms_of(name)
            ).rated_originality
            for ending in ("", np.array(added, object))
        )
        print(f"Added {kind}, {name}: {(padded - plain).mean() / plain.std():+.2f} SD")


def _ideas(score, answers, norms):
    """The ideas that count, by row, where each is one student's whole answer."""
    table = (
        answers[["item", "response"]].assign(text=answers.response, modality="typed").drop(columns="response")
    )
    run = score(table.assign(student_id=range(len(table))), norms=norms)
    ideas = output(run, "ideas").query("status == 'ok'").astype({"novel": bool})
    return ideas.set_index("source_row").sort_index()


def main(score):
    norms_of = cache(lambda name: score(rated_answers(name)[0]).folder)
    gaming_students(score, norms_of)
    misspellings(score, norms_of)
    padding(score, norms_of)


if __name__ == "__main__":
    main(LocalScorer())

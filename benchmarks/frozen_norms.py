"""Norms reproduce their own cohort's scores, and put other students on the same scale."""

import pandas as pd

from benchmarks.common import data_folder
from benchmarks.local import LocalScorer, output, read_csv

SCORES = ["fluency_z", "flexibility_z", "originality_z", "originality_mean_z", "total", "rated_z"]
SPLITS = 5


def reproduces(score, cohort):
    first = score(cohort)
    again = score(cohort, norms=first.folder)
    for name in ("ideas", "item_scores", "student_scores"):
        print(f"Own norms give identical {name}: {first.table(name).equals(again.table(name))}")


def half_differences(score, cohort):
    """Each half makes norms for the other. Averaging both directions cancels the halves' real difference."""
    for seed in range(SPLITS):
        chosen = cohort.student_id.isin(
            cohort.student_id.drop_duplicates().sample(frac=0.5, random_state=seed)
        )
        for half, mask in (("a", chosen), ("b", ~chosen)):
            reference = score(cohort[mask])
            own = output(reference, "student_scores")[SCORES]
            held_out = output(score(cohort[~mask], norms=reference.folder), "student_scores")[SCORES]
            yield ((held_out.mean() - own.mean()) / own.std()).rename(f"{seed}{half}")


def main(score):
    cohort = read_csv(data_folder() / "sctt/cohort.csv")
    reproduces(score, cohort)
    differences = pd.DataFrame(half_differences(score, cohort))
    print("Held-out half minus the half that made the norms, in SD:", differences.round(3), sep="\n")
    print(differences.agg(["mean", "std"]).round(3))


if __name__ == "__main__":
    main(LocalScorer())

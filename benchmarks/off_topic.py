"""How many off-topic answers are flagged for review or set aside, and how many real ones with them."""

from unittest.mock import patch

import numpy as np
import pandas as pd
from common import data_folder
from local import LocalScorer, output, read_csv
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from ideameter.records.text import normalise
from ideameter.scoring import relevance
from ideameter.scoring.codebook import Codebook
from ideameter.scoring.norms import CODEBOOKS, Norms

FOLDS = 3
WHOLE_ANSWERS = {"scoring": {"split": False}}


def caught(run):
    """For each input row, in order. A duplicate shares the fate of the idea that it repeats."""
    ideas = output(run, "ideas").sort_values("source_row")
    flagged = ideas.review_reason.notna() | (ideas.status == "invalid")
    return (
        flagged.groupby([ideas.student_id, ideas["item"], ideas.text.map(normalise)])
        .transform("any")
        .to_numpy()
    )


def given_to_another_item(cohort, share, seed):
    """Simulated off-topic answers: real ones, each under a random other item and a new student."""
    moved = cohort.sample(frac=share, random_state=seed).reset_index(drop=True)
    targets = cohort[["item", "prompt"]].sample(len(moved), random_state=seed + 1).reset_index(drop=True)
    elsewhere = targets["item"] != moved["item"]
    ids = moved.index.map("x{}".format)
    return moved.assign(item=targets["item"], prompt=targets.prompt, student_id=ids)[elsewhere]


def sctt(score):
    cohort = read_csv(data_folder() / "sctt/cohort.csv")
    students = cohort.student_id.drop_duplicates().sample(frac=0.2, random_state=0)
    new = cohort[cohort.student_id.isin(students)]
    norms = score(cohort.drop(new.index), WHOLE_ANSWERS).folder
    real = caught(score(new, norms=norms))
    moved = caught(score(given_to_another_item(new, 1.0, seed=0), norms=norms))
    print(f"SCTT, students outside the norms: {moved.mean():.1%} of moved answers, {real.mean():.1%} of real")

    moved = given_to_another_item(cohort, 0.02, seed=0)
    flags = caught(score(pd.concat([cohort, moved]), WHOLE_ANSWERS))
    real, moved = flags[: len(cohort)], flags[len(cohort) :]
    print(f"SCTT, 2% mixed into the cohort: {moved.mean():.1%} of moved answers, {real.mean():.1%} of real")


def labelled_evidence(score, answers, off_topic):
    """The product's evidence on each answer, centred within its item, with `item` and `off_topic`."""
    folder = score(answers, WHOLE_ANSWERS).folder / "norms"
    codebooks = {key[0]: Codebook.load(folder / CODEBOOKS, key) for key in Norms.load(folder).items}
    parts = []
    for item, own in answers.assign(off_topic=off_topic).groupby("item"):
        texts = own.response.map(normalise).tolist()
        others = [relevance.topic(codebook) for name, codebook in codebooks.items() if name != item]
        values = pd.DataFrame(relevance.evidence(texts, score.encoder.encode(texts), codebooks[item], others))
        parts.append((values - values.median()).assign(item=item, off_topic=own.off_topic.to_numpy()))
    return pd.concat(parts)


def fitted_weights(design, moved):
    """Real invalid answers lead; simulated ones count a tenth as much in all."""
    rows = pd.concat([design, moved])
    weights = np.concatenate(
        [
            total * compute_sample_weight("balanced", part.off_topic) / len(part)
            for part, total in ((design, 5000), (moved, 500))
        ]
    )
    columns = list(range(len(relevance.WEIGHTS)))
    slopes = LogisticRegression().fit(rows[columns], rows.off_topic, sample_weight=weights).coef_[0]
    return tuple((slopes / slopes[0]).round(2).tolist())


def design_problems(score):
    answers = read_csv(data_folder() / "validity/design_problems.csv")
    answers["item"] = answers.prompt
    invalid = (answers.invalid == "1").to_numpy()
    cohort = read_csv(data_folder() / "sctt/cohort.csv")
    mixed = pd.concat([cohort, given_to_another_item(cohort, 0.02, seed=1)], ignore_index=True)
    moved = labelled_evidence(score, mixed, mixed.index >= len(cohort))
    design = labelled_evidence(score, answers, invalid)

    def show(label, flags):
        found, real = flags[invalid].mean(), flags[~invalid].mean()
        print(f"Design problems, {label}: {found:.1%} of invalid answers, {real:.1%} of real")

    flags = np.zeros(len(answers), bool)
    for fold in range(FOLDS):
        items = sorted(set(answers["item"]))[fold::FOLDS]
        with patch.object(relevance, "WEIGHTS", fitted_weights(design[~design["item"].isin(items)], moved)):
            flags |= caught(score(answers, WHOLE_ANSWERS)) & answers["item"].isin(items).to_numpy()
    show("weights fitted on the other items", flags)
    show(f"the product's weights {relevance.WEIGHTS}", caught(score(answers, WHOLE_ANSWERS)))
    print(f"Weights fitted on all items: {fitted_weights(design, moved)}")


def main(score):
    sctt(score)
    design_problems(score)


if __name__ == "__main__":
    main(LocalScorer())

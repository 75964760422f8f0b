"""Default scores, with no ratings, against people's: for ideas, for students, and in classes of 25.

    IDEAMETER_DATA=... python -m benchmarks.agreement [SET ...]

None of these sets trains the built-in model. Settings were chosen on pl, he-sparse and three SCTT items.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.common import data_folder
from benchmarks.local import LocalScorer, output, read_csv

SETS = ("sctt", "de", "zh", "pl", "he-sparse")
DEVELOPMENT_ITEMS = ("birds", "lake", "ocean")
CLASS_SIZE, CLASSES = 25, 8
STUDENT_SCORES = (
    "rated_z",
    "total",
    "fluency_z",
    "flexibility_z",
    "originality_z",
    "originality_mean_z",
    "elaboration",
)


def rated_answers(name):
    """A set's answers as `score` reads them, and people's score for each."""
    if name == "sctt":
        human = pd.to_numeric(read_csv(data_folder() / "sctt/cohort_scores.csv").score, errors="coerce")
        return read_csv(data_folder() / "sctt/cohort.csv"), human
    table = read_csv(data_folder() / f"rated/{name}.csv")
    ratings = table.filter(like="rater").apply(pd.to_numeric, errors="coerce")
    answers = pd.DataFrame({"student_id": table.ID, "item": table.prompt, "response": table.response})
    # Where each answer has other raters, their severity must not count.
    return answers.assign(prompt=table.prompt), (ratings - ratings.mean()).mean(axis=1)


def rated_rows(run, answers, human):
    """A row an answer that counts, with its predicted rating beside people's."""
    ideas = output(run, "ideas").query("status == 'ok'")
    predicted = ideas.groupby(ideas.source_row - 2)[["rated_originality", "rated_low", "rated_high"]].mean()
    rows = (
        answers.assign(human=human).reset_index(drop=True).join(predicted, how="inner").dropna(subset="human")
    )
    return rows.assign(length=np.log(rows.response.str.len()))


def beyond(values, length):
    return values - np.polyval(np.polyfit(length, values, 1), length)


def idea_agreement(rows):
    """A row an item: r, r with log length held constant, and the r of log length alone."""
    return pd.DataFrame(
        {
            item: {
                "r": part.rated_originality.corr(part.human),
                "partial": beyond(part.rated_originality, part.length).corr(beyond(part.human, part.length)),
                "length": part.length.corr(part.human),
            }
            for item, part in rows.groupby("item")
        }
    ).T


def coverage(rows):
    """The share of people's scores in their 90% intervals, once each item's are on the built-in scale."""
    by_item = rows.groupby("item")
    z = (rows.human - by_item.human.transform("mean")) / by_item.human.transform("std")
    on_scale = (by_item.rated_originality.transform("mean") + 0.75 * z).clip(1, 5)
    return on_scale.between(rows.rated_low, rows.rated_high).mean()


def student_agreement(run, answers, human):
    students = output(run, "student_scores").set_index("student_id")
    means = human.groupby(answers.student_id).mean()
    return {name: students[name].corr(means) for name in STUDENT_SCORES}


def provisional_shares(run, answers, human):
    """Of all responses, and of the tenth of each item's that people rate highest."""
    responses = output(run, "item_scores").set_index(["student_id", "item"])
    responses["human"] = human.groupby([answers.student_id, answers["item"]]).mean()
    top = responses.groupby("item").human.rank(pct=True) > 0.9
    return responses.provisional.mean(), responses.provisional[top].mean()


def in_classes(score, answers, human, whole):
    """Ideas' r where classes are scored alone, and the r of the same ideas where all are scored together."""
    students = np.random.default_rng(0).permutation(answers.student_id.unique())
    alone, together = [], []
    for number in range(min(CLASSES, len(students) // CLASS_SIZE)):
        members = students[number * CLASS_SIZE : (number + 1) * CLASS_SIZE]
        chosen = answers.student_id.isin(members)
        rows = rated_rows(score(answers[chosen]), answers[chosen], human[chosen])
        alone.append(idea_agreement(rows).r.mean())
        together.append(idea_agreement(whole[whole.student_id.isin(members)]).r.mean())
    return np.mean(alone), np.mean(together)


def measure(score, name):
    answers, human = rated_answers(name)
    run = score(answers)
    rows, ideas = rated_rows(run, answers, human), output(run, "ideas").query("status == 'ok'")
    by_item = idea_agreement(rows)
    print(
        f"\n{name}: ideas, mean within items: {by_item.mean().round(3).to_dict()}; coverage {coverage(rows):.3f}"
    )
    if name == "sctt":
        print(
            f"  without the development items: {by_item.drop(list(DEVELOPMENT_ITEMS)).mean().round(3).to_dict()}"
        )
    print("  students:", {key: round(r, 3) for key, r in student_agreement(run, answers, human).items()})
    print(
        "  provisional: {:.2%} of responses, {:.2%} of the top tenth".format(
            *provisional_shares(run, answers, human)
        )
    )
    print(
        f"  ideas flagged {ideas.review_reason.notna().mean():.2%}; at top rarity {(ideas.rarity == 2).mean():.0%}"
    )
    print(
        "  classes of 25: r {:.3f} alone, {:.3f} in the whole cohort".format(
            *in_classes(score, answers, human, rows)
        ),
        flush=True,
    )


def main(score, names):
    for name in names:
        measure(score, name)


if __name__ == "__main__":
    main(LocalScorer(), sys.argv[1:] or SETS)

"""Concepts, originality, fluency and flexibility against human coders."""

import numpy as np
import pandas as pd
from common import data_folder
from local import LocalScorer, output, read_csv
from sklearn.metrics import adjusted_mutual_info_score

from ideameter.records.study import Scoring
from ideameter.scoring.formulae import rarity

CODERS = ("coder_a", "coder_b")
DEFAULT = Scoring().concept_similarity
CUTS = sorted({0.2, 0.225, 0.25, 0.275, 0.3, 0.325, 0.35, DEFAULT})


def coder_originality(answers, coder):
    concepts = answers.drop_duplicates(["student_id", coder])
    students = concepts.groupby(coder).student_id.transform("size")
    points = students.map(lambda count: rarity(count, answers.student_id.nunique()))
    return points.groupby(concepts.student_id).sum()


def agreement(score, answers, cut):
    """A row an item. The coders judged whole answers, so answers are not split."""
    run = score(answers, {"scoring": {"concept_similarity": cut, "split": False}})
    ideas, scores = output(run, "ideas").sort_values("source_row"), output(run, "item_scores")
    # A duplicate has its twin's concept; any other idea that was set aside stands alone.
    twins = ideas.groupby(["student_id", "item", ideas.text.str.lower()]).concept_id.transform("first")
    answers = answers.assign(ours=twins.fillna(ideas.idea_id).to_numpy())
    for item, own in answers.groupby("item"):
        ours = scores[scores["item"] == item].set_index("student_id").originality
        yield {
            "cut": cut,
            "item": item,
            "ami": np.mean([adjusted_mutual_info_score(own[coder], own.ours) for coder in CODERS]),
            "originality_r": np.mean([ours.corr(coder_originality(own, coder)) for coder in CODERS]),
        }


def same_idea(score):
    answers = read_csv(data_folder() / "grouping/same_idea.csv")
    grid = pd.DataFrame([row for cut in CUTS for row in agreement(score, answers, cut)])
    print("Mean over items, by cut:", grid.groupby("cut")[["ami", "originality_r"]].mean().round(3), sep="\n")
    held_out = pd.concat(
        own[own.cut == grid[grid["item"] != item].groupby("cut").ami.mean().idxmax()]
        for item, own in grid.groupby("item")
    )
    print("Each item at the cut that is best on the other two:", held_out.round(3), sep="\n")
    print(f"Mean AMI {held_out.ami.mean():.3f}, originality r {held_out.originality_r.mean():.3f}")


def brick(score):
    answers = read_csv(data_folder() / "grouping/brick_ideas.csv")
    human = read_csv(data_folder() / "grouping/brick_human_scores.csv").set_index("student_id").astype(float)
    run = score(answers)
    ours = output(run, "item_scores").set_index("student_id").loc[human.index]
    count = answers.groupby("student_id").size().loc[human.index]

    def beyond_count(values):
        return values - np.polyval(np.polyfit(count, values, 1), count)

    partial = beyond_count(ours.flexibility).corr(beyond_count(human.flexibility))
    categories = len(set(run.concepts()["category"].to_pylist()))
    print(f"Brick: fluency r {ours.fluency.corr(human.fluency):.3f}")
    print(f"Brick: flexibility partial r {partial:.3f}, with {categories} categories")


def main(score):
    same_idea(score)
    brick(score)


if __name__ == "__main__":
    main(LocalScorer())

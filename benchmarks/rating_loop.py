"""The rating page's loop on the SCTT: how good a model do 300 ratings give, and does the page say so?

    IDEAMETER_DATA=... python -m benchmarks.rating_loop FOLDER [--ratings N] [--validation]

The published training split is scored as a run in FOLDER, which is kept for the next call. One simulated rater then
works through the page's own routes. They give each idea its published score, stretched so that the 2nd and 98th
percentiles are the ends of the page's scale, and rounded to its five points. Held-out ratings count among the N.
The page's model is then evaluated on the whole test split. No test or validation text is in the run.
"""

import argparse
import csv
import shutil
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
import pyarrow as pa

import ideameter
from benchmarks.common import data_folder
from ideameter.app.server import served
from ideameter.app.workspace import Workspace
from ideameter.core.text import normalise
from ideameter.metrics.agreement import pearson_interval, pearson_r
from ideameter.models.originality.scorer import RatedScorer
from ideameter.web.site import listening

RUN = "runs/sctt-train"


def read(split):
    with (data_folder() / "sctt" / f"{split}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def make_run(folder, rows, held_out):
    """Score the training answers as ready ideas, without their scores and without any held-out text."""
    table = folder / "inputs" / "sctt-train.csv"
    table.parent.mkdir(parents=True, exist_ok=True)
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["student_id", "item", "prompt", "text", "modality"])
        writer.writerows(
            [row["student_id"] or f"merged-{number}", row["item"], row["prompt"], row["response"], "typed"]
            for number, row in enumerate(rows)
            if (row["item"], normalise(row["response"])) not in held_out
        )
    if not (folder / RUN / "run.json").exists():
        ideameter.score(table, folder / RUN, engine="local")
    shutil.rmtree(folder / RUN / "review", ignore_errors=True)


def replayed(rows):
    """Return each item's and text's rating from 1 to 5."""
    scores = defaultdict(list)
    for row in rows:
        scores[row["item"], normalise(row["response"])].append(float(row["score"]))
    low, high = np.quantile([float(row["score"]) for row in rows], [0.02, 0.98])
    return {key: round(float(np.interp(np.mean(own), (low, high), (1, 5)))) for key, own in scores.items()}


def rate(page, ratings, count):
    """Rate `count` ideas, and return the seconds that each took to store, and each next one to come."""
    stored, offered = [], []
    while len(stored) < count:
        start = time.perf_counter()
        idea = page.post("next", json={"rater": "replay"}).raise_for_status().json()["idea"]
        offered.append(time.perf_counter() - start)
        rating = ratings.get((idea["item"], normalise(idea["text"])))
        start = time.perf_counter()
        page.post(
            "ratings", json={"rater": "replay", "code": idea["code"], "rating": rating}
        ).raise_for_status()
        if rating is not None:
            stored.append(time.perf_counter() - start)
    return stored, offered


def learned(page, count):
    """Wait for a model of all ratings, and return its figures as the page gets them."""
    (model,) = page.get("learning").raise_for_status().json()["models"]
    if model["job"]:
        # A model of the earlier ratings would only take time.
        page.post(f"../jobs/{model['job']['id']}/cancel").raise_for_status()
    while True:
        (model,) = page.get("learning").raise_for_status().json()["models"]
        if model["job"] and model["job"]["state"] == "failed":
            raise SystemExit(model["job"]["error"])
        if model["newest"] and model["newest"]["ratings"] == count:
            return model["newest"]
        if not model["job"] or not model["job"]["active"]:
            page.post("train", json={})
        time.sleep(1)


def said(r, interval):
    return f"{r:.3f} ({interval[0]:.3f} to {interval[1]:.3f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?", default=Path(tempfile.gettempdir(), "rating-loop"))
    parser.add_argument("--ratings", type=int, default=300)
    parser.add_argument("--validation", action="store_true", help="measure on the validation split")
    arguments = parser.parse_args()
    rows, split = read("train"), "validation" if arguments.validation else "test"
    others = {
        (row["item"], normalise(row["response"])) for name in ("validation", "test") for row in read(name)
    }
    make_run(arguments.folder, rows, others)
    with (
        closing(Workspace(arguments.folder, "replay")) as workspace,
        listening("127.0.0.1", 0) as listener,
        served(workspace, listener) as address,
    ):
        base, key = address.split("#")
        headers = {"Authorization": f"Bearer {key}"}
        with httpx.Client(
            base_url=f"{base}api/rating/", params={"run": RUN}, headers=headers, timeout=120
        ) as page:
            stored, offered = rate(page, replayed(rows), arguments.ratings)
            newest = learned(page, arguments.ratings)
    (model,) = (arguments.folder / RUN).glob(f"review/learning/*-{newest['number']:06}-*/model")
    held_out = [row | {"text": row["response"]} for row in read(split)]
    predicted = (
        RatedScorer.load(model).predict(pa.Table.from_pylist(held_out))["rated_originality"].to_numpy()
    )
    scores = [float(row["score"]) for row in held_out]
    r, (low, high) = pearson_r(predicted, scores), newest["agreement"]["interval"]
    print(f"{arguments.ratings} ratings: {newest['training']} for training, {newest['held_out']} held out")
    print(f"The page: r = {said(**newest['agreement'])}; the built-in model: {said(**newest['present'])}")
    print(f"The {split} split, {len(scores):,} ideas: r = {said(r, pearson_interval(predicted, scores))}")
    print(f"The page's interval holds it: {'yes' if low <= r <= high else 'no'}")
    for name, seconds in (("Storing a rating", stored), ("The next idea", offered)):
        print(f"{name}: median {1000 * np.median(seconds):.0f} ms, at most {1000 * max(seconds):.0f} ms")


if __name__ == "__main__":
    main()

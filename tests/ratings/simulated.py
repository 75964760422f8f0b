"""Simulated ratings, made without the code under test."""

import csv

import numpy as np


def simulate(ideas, raters, per_idea=None, severities=0.5, seed=0):
    """True scores, and a matrix of ratings from 1 to 5 with NaN for none."""
    random = np.random.default_rng(seed)
    truth = random.normal(size=ideas)
    seen = random.lognormal(0.6, 0.25, raters) * (truth[:, None] - random.normal(0, severities, raters))
    matrix = 1.0 + np.digitize(seen + random.logistic(size=seen.shape), [-2.5, -0.7, 1, 3])
    if per_idea:
        matrix[random.random(matrix.shape).argsort(1) >= per_idea] = np.nan
    return truth, matrix


def write_rows(file, rows):
    with file.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)
    return file


def read_rows(file):
    with file.open(newline="", encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))

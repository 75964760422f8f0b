"""Simulated ratings, made without the code under test, and short ways to hand them to it."""

import csv

import numpy as np

from ideameter.ratings.reading.files import read_dimensions
from ideameter.ratings.sparse import Ratings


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


def ratings_of(matrix, raters=None):
    """From a matrix of the shape (ideas, raters), with NaN where there is no rating."""
    values = np.asarray(matrix, float)
    idea, rater = np.nonzero(~np.isnan(values))
    names = raters or [f"rater{number + 1}" for number in range(values.shape[1])]
    return Ratings(idea, rater, values[idea, rater], names, len(values))


def read_as_fit_does(places, study=None, dimension="originality", **options):
    """As `read_rated`, with the options of `ratings fit`."""
    return read_dimensions(places, study, [dimension], **options)[dimension]

"""Fluency, flexibility and originality of the training pages, counted from their drawings' labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa

from ideameter.core.settings.scoring import Scoring
from ideameter.core.storage import PathLike
from ideameter.core.students import Row
from ideameter.models.drawings.job import DrawingJob, DrawingTrainingResult
from ideameter.models.drawings.method_comparison import copies_for
from ideameter.scoring.formulae import rarity
from ideameter.sheets.ideas.caption_labels import spoken
from ideameter.training.method_comparison import Method


def score_distributions(
    job: DrawingJob, outcome: DrawingTrainingResult, categories: Mapping[str, str], rules: Scoring
) -> list[Row]:
    """Return a row for each page of each kind of data. A label without a category counts as one."""
    train = job.split("train")
    original = [labels for page in train if (labels := {mark.label for mark in page.marks if mark.is_named})]
    copies = copies_for(sum(len(page.marks) for page in train))
    data: dict[Method, list[set[str]]] = {"original": original, "augmented": original * (1 + copies)}
    pseudo = defaultdict(set)
    for row in outcome.pseudo_labels:
        pseudo[row["source"], row["page"]].add(row["label"])
    if pseudo:
        data["pseudo-labelled"] = [*data["augmented"], *pseudo.values()]
    return [{"data": kind} | row for kind, pages in data.items() for row in _scores(pages, categories, rules)]


def label_categories(
    labels: Sequence[str], items: Sequence[str], category_model: PathLike | None
) -> dict[str, str]:
    """Return each label's category, or nothing without a category model that knows the pages' item."""
    if not category_model:
        return {}
    from ideameter.models.categories.classifier import CategoryClassifier

    classifier = CategoryClassifier.load(category_model)
    for item in filter(lambda name: classifier.card.item_of(name, None), items or classifier.card.items):
        found = classifier.predict(
            pa.table({"item": [item] * len(labels), "text": list(map(spoken, labels))})
        )
        return dict(zip(labels, found["category"].to_pylist(), strict=True))
    return {}


def _scores(pages: Sequence[set[str]], categories: Mapping[str, str], rules: Scoring) -> Iterator[Row]:
    points = {
        label: rarity(count, len(pages), rules.rare_below, rules.uncommon_below)
        for label, count in Counter(label for page in pages for label in page).items()
    }
    for page in pages:
        yield {
            "fluency": len(page),
            "flexibility": len({categories.get(label, label) for label in page}),
            "originality": sum(points[label] for label in page),
        }

"""Making norms in three rounds: concept frequencies, then item scales, then the scale of totals.

Each round reduces a shard to a `Counter`. Counters add up in any order, and only they reach the driver.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import pyarrow as pa

from ideameter.records import schemas
from ideameter.records.students import Row, StudentKey, student_key
from ideameter.records.study import Scoring
from ideameter.scoring.catalogue import Catalogue, CodebookKey
from ideameter.scoring.codebook import Concept
from ideameter.scoring.formulae import Scale, rarity, squared_deviations
from ideameter.scoring.norms import TOTALS_SCHEMA, FormNorms, ItemNorms, Norms, TotalNorms
from ideameter.scoring.provisional import in_norms
from ideameter.scoring.relevance import cutoffs
from ideameter.scoring.scores import STANDARDISED, Scores

#: Keys are flat tuples that start with what is counted.
Tally = Counter[tuple[Any, ...]]


def tally_from_json(pairs: Iterable[tuple[list[Any], int]]) -> Tally:
    """A tally from its stored items, whose keys JSON has turned into lists."""
    return Counter({tuple(key): count for key, count in pairs})


def count_concepts(ideas: Sequence[Row], catalogue: Catalogue) -> Tally:
    """Students for each item and concept, never mentions, and the histogram of relevance."""
    tally: Tally = Counter()
    said: set[tuple[StudentKey, tuple[str, ...]]] = set()
    for idea in compress(ideas, in_norms(ideas)):
        if idea["status"] == "ok" and (key := catalogue.find(idea)):
            tally["relevance", *key, idea["relevance"]] += 1
            said.add((student_key(idea), ("item", *key)))
            if not idea["novel"]:
                said.add((student_key(idea), ("concept", *key, idea["concept_id"])))
    tally.update(what for _, what in said)
    return tally


def item_norms(tally: Tally, prompts: Mapping[CodebookKey, str | None], settings: Scoring) -> list[ItemNorms]:
    histograms: dict[str, dict[str, dict[float, int]]] = defaultdict(dict)
    for (item, language), histogram in _histograms(tally, "relevance").items():
        if tally["item", item, language] >= settings.min_students:
            histograms[language][item] = histogram
    limits = {language: cutoffs(items, settings.review_share) for language, items in histograms.items()}
    return [
        ItemNorms(
            item=item,
            language=language,
            prompt=prompt,
            students=tally["item", item, language],
            flag_below=limits.get(language, {}).get(item) if settings.review_share else None,
        )
        for (item, language), prompt in sorted(prompts.items())
    ]


def concept_table(
    tally: Tally, concepts: Mapping[CodebookKey, Iterable[Concept]], settings: Scoring
) -> pa.Table:
    rows: list[Row] = []
    for (item, language), members in concepts.items():
        of = tally["item", item, language]
        for concept in members:
            students = tally["concept", item, language, concept.id]
            points = rarity(students, of, settings.rare_below, settings.uncommon_below)
            rows.append(
                {
                    "item": item,
                    "language": language or None,
                    "concept_id": concept.id,
                    "concept": concept.name,
                    "category": concept.category,
                    "students": students,
                    "share": students / of,
                    "rarity": points if of >= settings.min_students else None,
                }
            )
    rows.sort(key=lambda row: (row["item"], row["language"] or "", -row["students"], row["concept"]))
    return pa.Table.from_pylist(rows, schemas.CONCEPTS)


def count_item_scores(scores: Scores) -> Tally:
    return Counter(
        ("score", *row["codebook"], row["form"] or "", name, row[name])
        for row in scores.items
        if row["originality"] is not None and not row["provisional"]
        for name in STANDARDISED
        if row[name] is not None
    )


def with_item_scales(norms: Norms, tally: Tally) -> Norms:
    scaled = Norms(norms.card.model_copy(deep=True), norms.concepts)
    histograms = _histograms(tally, "score")
    for (item, language, form, name), histogram in sorted(histograms.items()):
        students = sum(histograms[item, language, form, "fluency"].values())
        entry = scaled.items[item, language].forms.setdefault(form, FormNorms(students=students, scales={}))
        if students >= norms.card.scoring.fewest_in_form and (scale := Scale.of(histogram)):
            entry.scales[name] = scale
    return scaled


def count_composites(scores: Scores, decimals: int) -> Tally:
    tally: Tally = Counter()
    for row in scores.students:
        if row["composite"] is not None:
            language = row["norms_language"]
            tally["composite", language, round(row["composite"], decimals)] += 1
            tally["degrees of freedom", language] += len(row["item_composites"]) - 1
            # In whole billionths, so that the sum is the same in any order.
            tally["squares", language] += round(1e9 * squared_deviations(row["item_composites"]))
    return tally


def with_totals(norms: Norms, tally: Tally) -> Norms:
    card = norms.card.model_copy(deep=True)
    rows = []
    for (language,), histogram in sorted(_histograms(tally, "composite").items()):
        if scale := Scale.of(histogram):
            freedom = tally["degrees of freedom", language]
            variance = tally["squares", language] / 1e9 / freedom if freedom else None
            card.totals[language] = TotalNorms(scale=scale, item_variance=variance)
            rows += [
                {"language": language, "composite": value, "students": students}
                for value, students in sorted(histogram.items())
            ]
    return Norms(card, norms.concepts, pa.Table.from_pylist(rows, TOTALS_SCHEMA))


def rank_decimals(students: int) -> int:
    """Fine enough to tie only equal scores; for large cohorts, coarse enough to bound the histogram."""
    return 9 if students <= 100_000 else 4


def _histograms(tally: Tally, kind: str) -> dict[tuple[str, ...], dict[float, int]]:
    histograms: dict[tuple[str, ...], dict[float, int]] = defaultdict(dict)
    for key, count in tally.items():
        if key[0] == kind:
            histograms[key[1:-1]][key[-1]] = count
    return histograms

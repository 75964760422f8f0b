"""Making norms in three rounds: concept frequencies, then item scales, then the scale of totals.

Each round reduces a shard to `StageStats`. These add up in any order, and only they reach the driver.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import pyarrow as pa

from ideameter.core import schemas
from ideameter.core.drawings import ConceptSource
from ideameter.core.rated_columns import RATED
from ideameter.core.settings.scoring import Scoring
from ideameter.core.students import Row, person_key, student_key
from ideameter.jobs.stats import StageStats
from ideameter.scoring.catalogue import Catalogue, CodebookKey
from ideameter.scoring.codebook.codebook import Concept
from ideameter.scoring.formulae import Scale, rarity, squared_deviations
from ideameter.scoring.norms.norms import TOTALS_SCHEMA, FormNorms, ItemNorms, Norms, TotalNorms
from ideameter.scoring.provisional import in_norms
from ideameter.scoring.rated import FEWEST_RATED
from ideameter.scoring.scores import STANDARDISED, ScoredRows


def count_concepts(ideas: Sequence[Row], catalogue: Catalogue, linked: bool) -> StageStats:
    """Count the people in the norms, and those for each item and concept, never mentions or sittings."""
    students, sittings, answered, said = set(), set(), set(), set()
    # Counted without their drawings, these responses would make every concept seem rarer.
    incomplete = {
        (student_key(idea), idea["item"])
        for idea in ideas
        if idea.get("concept_source") == ConceptSource.NONE
    }
    for idea in compress(ideas, in_norms(ideas)):
        students.add(student := person_key(idea, linked))
        sittings.add(student_key(idea))
        is_complete = not incomplete or (student_key(idea), idea["item"]) not in incomplete
        if idea["status"] == "ok" and is_complete and (key := catalogue.find(idea)):
            answered.add((student, key))
            if not idea["novel"]:
                said.add((student, (*key, idea["concept_id"])))
    stats = StageStats(Counter(students_in_norms=len(students), sittings_in_norms=len(sittings)))
    stats.histograms["students_by_item"].update(key for _, key in answered)
    stats.histograms["students_by_concept"].update(concept for _, concept in said)
    return stats


def item_norms(stats: StageStats, prompts: Mapping[CodebookKey, str | None]) -> list[ItemNorms]:
    """Return each item's entry in the norms, from what `count_concepts` counted."""
    return [
        ItemNorms(
            item=item,
            language=language,
            prompt=prompt,
            students=stats.histograms["students_by_item"][item, language],
        )
        for (item, language), prompt in sorted(prompts.items())
    ]


def concept_table(
    stats: StageStats, concepts: Mapping[CodebookKey, Iterable[Concept]], settings: Scoring
) -> pa.Table:
    """Return each concept's students, share and rarity, from what `count_concepts` counted."""
    rows: list[Row] = []
    for (item, language), members in concepts.items():
        # Every response to an item may be provisional.
        of = max(1, stats.histograms["students_by_item"][item, language])
        rule = settings.rule(item)
        has_points = "originality" in rule.scores and (rule.is_checklist or of >= settings.min_students)
        for concept in members:
            givers = stats.histograms["students_by_concept"]
            students = max(givers[item, language, own] for own in (concept.id, concept.resembles))
            by_rarity = rarity(students, of, rule.rare_below, rule.uncommon_below, rule.points)
            points = (concept.points or 0) if rule.is_checklist else by_rarity
            rows.append(
                {
                    "item": item,
                    "language": language or None,
                    "concept_id": concept.id,
                    "concept": concept.name,
                    "category": concept.category,
                    "students": students,
                    "share": students / of,
                    "rarity": points if has_points else None,
                }
            )
    rows.sort(key=lambda row: (row["item"], row["language"] or "", -row["students"], row["concept"]))
    return pa.Table.from_pylist(rows, schemas.CONCEPTS)


def count_item_scores(scores: ScoredRows, linked: bool) -> StageStats:
    """Count how often each score occurs in all waves, and the people behind it, by item, language and form."""
    settled = [row for row in scores.items if row["codebook"] and not row["provisional"]]
    found = [
        ((*row["codebook"], row["form"] or "", name), value, person_key(row, linked))
        for row in settled
        for name, value in (
            *((name, row[name]) for name in STANDARDISED if row["has_enough"]),
            *row["to_standardise"].items(),
        )
        if value is not None
    ]
    stats = StageStats()
    stats.histograms["item_scores"].update((*scale, value) for scale, value, _ in found)
    people = {(scale, person) for scale, _, person in found}
    stats.histograms["people_by_scale"].update(scale for scale, _ in people)
    return stats


def with_item_scales(norms: Norms, stats: StageStats) -> Norms:
    """Return the norms with the means and SDs of what `count_item_scores` counted."""
    scaled = Norms(norms.card.model_copy(deep=True), norms.concepts)
    histograms, settings = _by_group(stats.histograms["item_scores"]), norms.card.scoring
    people = stats.histograms["people_by_scale"]
    for (item, language, form, name), histogram in sorted(histograms.items()):
        students = max(people[item, language, form, score] for score in (*schemas.SCORES, name))
        entry = scaled.items[item, language].forms.setdefault(form, FormNorms(students=students, scales={}))
        has_enough = students >= settings.fewest_in_form
        if name.startswith(RATED):
            has_enough = people[item, language, form, name] >= min(FEWEST_RATED, settings.min_students)
        if has_enough and (scale := Scale.of(histogram)):
            entry.scales[name] = scale
    return scaled


def count_composites(scores: ScoredRows, decimals: int) -> StageStats:
    """Count how often each student-level score occurs, and how much scores vary between a student's items."""
    stats = StageStats()
    for row in scores.students:
        stats.histograms["composites"].update(row["ranked"])
        if row["composite"] is not None:
            language = row["norms_language"]
            stats.histograms["composites"]["total", language, round(row["composite"], decimals)] += 1
            stats.histograms["degrees_of_freedom"][language] += len(row["item_composites"]) - 1
            # In whole billionths, so that the sum is the same in any order.
            stats.histograms["squares"][language] += round(1e9 * squared_deviations(row["item_composites"]))
    return stats


def with_totals(norms: Norms, stats: StageStats) -> Norms:
    """Return the norms with the scales and ranks of what `count_composites` counted."""
    card = norms.card.model_copy(deep=True)
    rows = []
    for (score, language), histogram in sorted(_by_group(stats.histograms["composites"]).items()):
        if scale := Scale.of(histogram):
            if score == "total":
                freedom = stats.histograms["degrees_of_freedom"][language]
                variance = stats.histograms["squares"][language] / 1e9 / freedom if freedom else None
                card.totals[language] = TotalNorms(scale=scale, item_variance=variance)
            rows += [
                {"score": score, "language": language, "composite": value, "students": students}
                for value, students in sorted(histogram.items())
            ]
    return Norms(card, norms.concepts, pa.Table.from_pylist(rows, TOTALS_SCHEMA))


def rank_decimals(sittings: int) -> int:
    """Return the decimals to which scores are ranked. Large cohorts get fewer, to bound the histogram."""
    return 9 if sittings <= 100_000 else 4


def _by_group(histogram: Counter[tuple[Any, ...]]) -> dict[tuple[str, ...], dict[float, int]]:
    """Split a histogram of (group..., score) into one histogram of scores for each group."""
    groups: dict[tuple[str, ...], dict[float, int]] = defaultdict(dict)
    for key, count in histogram.items():
        groups[key[:-1]][key[-1]] = count
    return groups

"""The page of a comparison. It names no student, and shows nothing of a group that is too small."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
from markupsafe import Markup

from ideameter.comparison.attrition import Attrition
from ideameter.comparison.effects import Analysis, Result
from ideameter.comparison.scores import Score
from ideameter.core.manifest import Manifest
from ideameter.report.common.pages import percent, render
from ideameter.report.comparison import apa, figures
from ideameter.report.comparison.sentences import heading, p_text, sentence
from ideameter.report.comparison.tables import effect_row


def comparison_page(
    analysis: Analysis,
    attrition: Sequence[Attrition],
    means: pa.Table,
    notes: Sequence[str],
    manifest: Manifest,
) -> str:
    """Return the report as one HTML page."""
    design, main = analysis.design, analysis.main
    contrast, score = main[0].contrast, main[0].score
    across_scores = [result for other in analysis.scores for result in analysis.like(contrast, other)]
    return render(
        "comparison/comparison.html",
        name=manifest.settings.name,
        data_note=manifest.settings.data_note,
        manifest=manifest,
        design=design,
        contrast=contrast,
        score=score,
        covariates=analysis.covariates,
        main=[sentence(result, design) for result in main],
        held=[
            sentence(result, design)
            for result in analysis.like(replace(contrast, held_constant=True), score)
            if result.estimate and result.estimate.is_tested
        ],
        notes=notes,
        people_figures=list(_people_figures(analysis)),
        most_drawn=figures.MOST_DRAWN,
        sizes_title=heading(contrast, design),
        sizes_figure=figures.sizes_figure(across_scores),
        sections=list(_sections(analysis)),
        means=means.to_pylist(),
        attrition=[{"of": pair, "rows": list(_attrition_rows(pair))} for pair in attrition],
        paragraph=apa.paragraph(analysis, attrition, _rated_by(manifest)),
        p_text=p_text,
    )


def _sections(analysis: Analysis) -> Iterator[dict[str, Any]]:
    """Yield each question with its sentences and its table. A note that several results share stands once."""
    design = analysis.design
    for title, grouped in groupby(analysis.results, lambda result: heading(result.contrast, design)):
        results = list(grouped)
        shared = Counter(result.note for result in results if result.note)
        notes = [note for note, count in shared.items() if count > 1]
        stated = [
            replace(r, note=None) if r.note in notes else r
            for r in results
            if r.estimate or r.note not in notes
        ]
        yield {
            "title": title,
            "contrast": results[0].contrast,
            "notes": notes,
            "sentences": [sentence(result, design) for result in stated],
            "rows": [_table_row(result) for result in results],
        }


def _table_row(result: Result) -> list[Any]:
    row, contrast = effect_row(result, is_assigned=True), result.contrast
    who = f"{contrast.group} − {contrast.reference}" if contrast.reference else contrast.group or "all"
    p_values = [
        None if row[name] is None else p_text(row[name]).removeprefix("= ") for name in ("p_uncorrected", "p")
    ]
    return [
        row["score"],
        row["unit"],
        who,
        *(row[name] for name in ("n", "estimate", "low", "high", "d", "t", "df")),
        *p_values,
    ]


def _people_figures(analysis: Analysis) -> Iterator[Markup]:
    """Draw the first score, and the total, unless their waves or groups are on different scales."""
    design = analysis.design
    scores: list[Score] = [s for place, s in enumerate(analysis.scores) if not place or s.column == "total"]
    single_waves: list[tuple[str, ...]] = [(wave,) for wave in design.people.waves]
    for score in scores:
        for waves in list(design.pairs) or single_waves:
            kind = "change" if design.pairs else "difference"
            found = [
                result.contrast
                for result in analysis.results
                if (result.score, result.contrast.kind, result.contrast.waves) == (score, kind, waves)
                and result.estimate
            ]
            compared = {name for contrast in found for name in (contrast.group, contrast.reference)}
            groups: list[str | None] = [name for name in design.group_names if name in compared]
            if found:
                draw = figures.change_figure if design.pairs else figures.groups_figure
                yield draw(analysis.sample(score, waves), groups or [None])


def _attrition_rows(attrition: Attrition) -> Iterator[list[Any]]:
    """Yield the counts of all and of each group that is large enough. They tell nobody's score."""
    design = attrition.design
    groups = {name: design.groups.members(name) for name in design.groups.names} if design.groups else {}
    masks = attrition.stayed, attrition.left, attrition.joined, attrition.unscored
    for name, members in [*groups.items(), ("all", np.ones(design.people.count, bool))]:
        stayed, left, joined, unscored = (int((mask & members).sum()) for mask in masks)
        if stayed + left >= design.minimum:
            yield [name, stayed + left, left, percent(left / (stayed + left), 0), joined, unscored]


def _rated_by(manifest: Manifest) -> str:
    trained = any(model.kind in ("originality", "pictures") for model in manifest.models)
    model = "a model trained on human ratings" if trained else "its built-in model"
    return (
        f"by people where they had rated an idea, and otherwise by {model}"
        if manifest.ratings
        else f"by {model}"
    )

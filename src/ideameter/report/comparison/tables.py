"""The tables of a comparison, which the report shows and the folder holds as CSV files."""

import math
from collections.abc import Iterator, Sequence

import pyarrow as pa

from ideameter.comparison.attrition import Attrition
from ideameter.comparison.effects import Analysis, Result
from ideameter.comparison.estimates import Estimate
from ideameter.core.students import Row
from ideameter.core.tables import table_of
from ideameter.core.wide import wide_table


def _schema(text: str, **others: pa.DataType) -> pa.Schema:
    return pa.schema((name, others.get(name, pa.string())) for name in text.split())


_REALS = dict.fromkeys(
    ("estimate", "low", "high", "p", "d", "p_uncorrected", "se", "t", "df", "sd"), pa.float64()
)
EFFECTS = _schema(
    "score contrast n estimate low high p d p_uncorrected se t df sd kind group reference wave earlier_wave "
    "held_constant clusters note unit",
    **_REALS,
    n=pa.int64(),
    held_constant=pa.bool_(),
    clusters=pa.int64(),
)
MEANS = _schema(
    "score group wave people n mean sd note unit", n=pa.int64(), mean=pa.float64(), sd=pa.float64()
)
DROPOUTS = _schema("student_id school group earlier_wave later_wave reason")


def effects_table(analysis: Analysis) -> pa.Table:
    """Return a row for each result, the main one first. `p` is the corrected p-value."""
    return table_of([effect_row(result, analysis.design.is_assigned) for result in analysis.results], EFFECTS)


def effect_row(result: Result, is_assigned: bool) -> Row:
    """Return a result as a row of `EFFECTS`."""
    contrast, estimate = result.contrast, result.estimate or Estimate(math.nan)
    figures = (
        *(estimate.value, *estimate.interval, result.p, result.d),
        *(estimate.p, estimate.se, estimate.t, estimate.df, result.sd),
    )
    return {
        "score": result.score.column,
        "contrast": str(contrast),
        "n": result.n,
        **{name: None if math.isnan(value) else value for name, value in zip(_REALS, figures, strict=True)},
        "kind": "adjusted difference" if contrast.kind == "effect" and not is_assigned else contrast.kind,
        "group": contrast.group,
        "reference": contrast.reference,
        "wave": contrast.waves[-1] or None,
        "earlier_wave": contrast.waves[0] if len(contrast.waves) > 1 else None,
        "held_constant": contrast.held_constant,
        "clusters": result.clusters,
        "note": result.note,
        "unit": result.score.unit,
    }


def means_table(analysis: Analysis) -> pa.Table:
    """Return each group's mean and standard deviation in each wave, for the people behind the results."""
    return table_of(list(_means(analysis)), MEANS)


def _means(analysis: Analysis) -> Iterator[Row]:
    design = analysis.design
    paired = {wave for pair in design.pairs for wave in pair}
    spans = [
        *design.pairs,
        *((wave,) for wave in design.people.waves if wave not in paired and design.groups),
    ]
    groups: Sequence[str | None] = design.group_names or [None]
    for score in analysis.scores:
        for waves in spans:
            sample = analysis.sample(score, waves)
            for group in groups:
                for wave in waves:
                    row: Row = {
                        "score": score.column,
                        "unit": score.unit,
                        "group": group,
                        "wave": wave or None,
                    }
                    row |= {"people": " and ".join(waves) or None, "note": sample.why_hidden(group)}
                    if not row["note"]:
                        scores = sample.scores(group, wave)
                        row |= {"n": len(scores), "mean": scores.mean(), "sd": scores.std(ddof=1)}
                    yield row


def dropouts_table(attrition: Sequence[Attrition]) -> pa.Table:
    """Return a row for each person who lacks a wave, or the main score in one."""
    return table_of([row for pair in attrition for row in pair.people()], DROPOUTS)


def people_table(analysis: Analysis) -> pa.Table:
    """Return the compared waves' scores with a row a person. Where waves share nobody, that is a row a sitting."""
    people = analysis.design.people
    students = people.students.take(people.sittings())
    return wide_table(students, people.waves) if people.linked and len(people.waves) > 1 else students

"""The method and the main results as a paragraph in the style of the APA's manual, 7th edition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from markupsafe import Markup

from ideameter.comparison.attrition import Attrition
from ideameter.comparison.design import wave_name
from ideameter.comparison.effects import Analysis, Result
from ideameter.comparison.estimates import ALPHA, Values
from ideameter.core.version import __version__
from ideameter.report.common.pages import show
from ideameter.report.comparison.sentences import p_text, students_of


def paragraph(analysis: Analysis, attrition: Sequence[Attrition], rated_by: str) -> Markup | None:
    """Return the paragraph, or None where no main result was tested. `rated_by` says who rated originality."""
    main = [result for result in analysis.main if _is_tested(result)]
    if not main:
        return None
    parts: list[str] = [*_method(analysis, main[0], rated_by)]
    if attrition and attrition[0].waves == main[0].contrast.waves:
        parts += _attrition(attrition[0])
    parts += [_main_result(analysis, result) for result in main]
    held = analysis.like(replace(main[0].contrast, held_constant=True), main[0].score)
    parts += [
        Markup("With the number and length of ideas held constant, the {} was {}.").format(
            _noun(analysis, result, named=len(main) > 1), _statistics(result)
        )
        for result in filter(_is_tested, held)
    ]
    others = [
        r for score in analysis.scores[1:] for r in analysis.like(main[0].contrast, score) if _is_tested(r)
    ]
    if others:
        listed = Markup("; ").join(
            Markup("{}{}, {}").format(
                r.score.name, f" ({r.contrast.group})" if len(main) > 1 else "", _statistics(r)
            )
            for r in others
        )
        parts.append(Markup("The results for the other scores were as follows: {}.").format(listed))
    return Markup(" ").join(parts)


def _is_tested(result: Result) -> bool:
    return result.estimate is not None and result.estimate.is_tested


def _method(analysis: Analysis, result: Result, rated_by: str) -> Iterator[str]:
    design, contrast = analysis.design, result.contrast
    first, last = wave_name(contrast.waves[0]), wave_name(contrast.waves[-1])
    rated = f", and originality was rated {rated_by}" if result.score.column.startswith("rated_") else ""
    yield f"Responses were scored with ideameter (Version {__version__}){rated}."
    clusters = design.clusters
    if contrast.kind == "effect":
        yield (
            f"For each score, an analysis of covariance predicted the score at {last} from {design.by} and the "
            f"score at {first}."
        )
    elif clusters:
        yield f"For each score, we compared the means of the {'groups' if design.groups else 'waves'}."
    else:
        test = "a paired" if contrast.kind == "change" else "Welch's"
        sides = f"{first} and {last}" if contrast.kind == "change" else "the groups"
        yield Markup("For each score, {} were compared with {} <i>t</i> test.").format(sides, test)
    if clusters:
        count = clusters.count(analysis.sample(result.score, contrast.waves).members(None))
        yield (
            f"Because students were nested in {count} {clusters.plural}, we used bias-reduced cluster-robust (CR2) "
            "standard errors with Satterthwaite degrees of freedom (Bell & McCaffrey, 2002)."
        )
    yield Markup(
        "Tests were two-sided, and <i>p</i> values were corrected for {} with Holm's (1979) method; confidence "
        "intervals are uncorrected. Cohen's <i>d</i> is the estimate divided by the {}."
    ).format(
        f"{result.family} test{'s' * (result.family > 1)}",
        "root mean square of the two waves' standard deviations"
        if contrast.kind == "change"
        else "pooled standard deviation of the two groups' unadjusted scores",
    )


def _attrition(attrition: Attrition) -> Iterator[str]:
    left, stayed, unscored = (
        int(mask.sum()) for mask in (attrition.left, attrition.stayed, attrition.unscored)
    )
    first, last = attrition.waves
    if left:
        yield (
            f"Of {left + stayed:,} students at {first}, {left:,} ({left / (left + stayed):.0%}) did not take "
            f"part at {last} and {'was' if left == 1 else 'were'} excluded."
        )
    if unscored:
        yield f"Students who took part in both waves but lacked the score in one ({unscored:,}) were excluded."


def _main_result(analysis: Analysis, result: Result) -> Markup:
    assert result.estimate
    design, contrast = analysis.design, result.contrast
    sample = analysis.sample(result.score, contrast.waves)
    first, last = contrast.waves[0], contrast.waves[-1]
    sign = "significantly" if result.p < ALPHA else "not significantly"
    direction = "higher" if result.estimate.value > 0 else "lower"
    if contrast.kind == "change":
        sides = [
            Markup("at {} {}").format(wave, _described(sample.scores(None, wave))) for wave in (last, first)
        ]
    else:
        sides = [
            Markup("among {} {}").format(students_of(group, design), _described(sample.scores(group, last)))
            for group in (contrast.group, contrast.reference)
        ]
    subject = result.score.name + (f" at {last}" if last and contrast.kind != "change" else "")
    if contrast.kind == "effect":
        subject = f"adjusted for the score at {first}, {subject}"
    return Markup("{} was {} {} {} than {}; the {} was {}.").format(
        subject[0].upper() + subject[1:],
        sign,
        direction,
        *sides,
        _noun(analysis, result),
        _statistics(result),
    )


def _noun(analysis: Analysis, result: Result, *, named: bool = False) -> str:
    contrast = result.contrast
    noun = {"effect": "adjusted difference", "difference": "difference", "change": "mean change"}[
        contrast.kind
    ]
    return f"{noun} for {students_of(contrast.group, analysis.design)}" if named else noun


def _described(scores: Values) -> Markup:
    return Markup("(<i>n</i> = {}, <i>M</i> = {}, <i>SD</i> = {})").format(
        show(len(scores)), show(scores.mean()), show(scores.std(ddof=1))
    )


def _statistics(result: Result) -> Markup:
    estimate = result.estimate
    assert estimate
    return Markup(
        "{} {}, 95% CI [{}, {}], <i>t</i>({}) = {}, <i>p</i> {}, <i>p</i><sub>Holm</sub> {}, <i>d</i> = {}"
    ).format(
        show(estimate.value),
        result.score.unit,
        *map(show, estimate.interval),
        f"{estimate.df:.2f}".removesuffix(".00"),
        show(estimate.t),
        p_text(estimate.p),
        p_text(result.p),
        show(result.d),
    )

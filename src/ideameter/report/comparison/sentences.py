"""A plain sentence for each result. None names a cause, and none takes a wide interval for no difference."""

import math

from ideameter.comparison.design import Design, wave_name
from ideameter.comparison.effects import Contrast, Result
from ideameter.comparison.estimates import ALPHA, NEGLIGIBLE
from ideameter.io.cells import shown
from ideameter.report.common.pages import show

#: Cohen's rough marks for the size of d.
_SIZES = ((0.8, "large"), (0.5, "medium"), (0.2, "small"), (0.0, "very small"))
_GROUP_WORDS = ("group", "gruppe", "组", "組")


def sentence(result: Result, design: Design) -> str:
    """Say what was found, how sure that is, and what stands in its way."""
    note = f" Note: {result.note}." if result.note else ""
    if not result.estimate:
        return f"No result for {result.score.name}, {shown(str(result.contrast), 200)}.{note}"
    finding = _finding(result, design)
    if not result.estimate.is_tested:
        return f"{finding}.{note}"
    low, high = map(show, result.estimate.interval)
    figures = f"95% interval {low} to {high}, d = {show(result.d)}, corrected p {p_text(result.p)}"
    return f"{finding} ({figures}). {_verdict(result)}{note}"


def heading(contrast: Contrast, design: Design) -> str:
    """Return the title of a contrast's question, whatever its groups."""
    first, last = wave_name(contrast.waves[0]), wave_name(contrast.waves[-1])
    by = design.by or ""
    title = {
        "effect": f"{'The effect of' if design.is_assigned else 'Differences by'} {by} at {last}, given {first}",
        "difference": f"Differences by {by}" + (f" at {last}" if contrast.waves[-1] else ""),
        "change": f"Change from {first} to {last}",
    }[contrast.kind]
    return title + (", with answer count and length held constant" if contrast.held_constant else "")


def p_text(p: float) -> str:
    """Return a p-value with its sign as APA style has it, such as "= .031" or "< .001"."""
    if p < 0.001 or p > 0.999:
        return "< .001" if p < 0.001 else "> .999"
    return f"= {p:.3f}".replace("0.", ".", 1)


def students_of(group: str | None, design: Design) -> str:
    """Return a group's students as a sentence names them, such as "students of condition treatment"."""
    if group is None:
        return "students"
    name = shown(group)
    if design.is_assigned and not name.isdigit():
        return f"students in the {name}{'' if name.casefold().endswith(_GROUP_WORDS) else ' group'}"
    return f"students of {shown(design.by or '')} {name}"


def _finding(result: Result, design: Design) -> str:
    assert result.estimate
    contrast, value, score = result.contrast, result.estimate.value, result.score.name
    first, last = (shown(wave_name(contrast.waves[place])) for place in (0, -1))
    who = students_of(contrast.group, design)
    amount = f"{show(abs(value)) if round(value, 2) else 'less than 0.01'} {result.score.unit}"
    if contrast.kind == "change":
        moved = (
            "did not move" if abs(value) < NEGLIGIBLE else f"{'rose' if value > 0 else 'fell'} by {amount}"
        )
        held = ", where answer count and length stayed the same" if contrast.held_constant else ""
        return f"From {first} to {last}, the mean {score} of {who} {moved}{held}"
    others = students_of(contrast.reference, design)
    scored = (
        f"scored the same in {score} as"
        if abs(value) < NEGLIGIBLE
        else f"scored {amount} {'higher' if value > 0 else 'lower'} in {score} than"
    )
    alike = [f"had the same score at {first}"] if contrast.kind == "effect" else []
    alike += ["gave as many ideas of the same length"] if contrast.held_constant else []
    text = f"{who} {scored} {others}" + (f" who {' and '.join(alike)}" if alike else "")
    return f"At {last}, {text}" if contrast.waves[-1] else f"On average, {text}"


def _verdict(result: Result) -> str:
    assert result.estimate
    thing = "change" if result.contrast.kind == "change" else "difference"
    if result.p < ALPHA:
        size = f" is {_size(result.d)}, and" if math.isfinite(result.d) else ""
        return f"This {thing}{size} is more than chance would explain."
    if result.estimate.p < ALPHA:
        return f"Alone this would be more than chance, but among {result.family} tests it may well be chance."
    low, high = (end / max(result.sd, NEGLIGIBLE) for end in result.estimate.interval)
    if max(-low, high) < _SIZES[-2][0]:
        return f"Any real {thing} is very small."
    down, up = ("loss", "gain") if thing == "change" else ("deficit", "lead")
    return f"This may be chance: the data fit anything from a {_size(low)} {down} to a {_size(high)} {up}."


def _size(d: float) -> str:
    return next(word for mark, word in _SIZES if abs(d) >= mark)

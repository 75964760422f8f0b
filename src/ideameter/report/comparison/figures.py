"""Each person's scores, and all scores' effect sizes side by side. No figure names a student."""

import math
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.collections import LineCollection

from ideameter.comparison.design import wave_name
from ideameter.comparison.effects import Result
from ideameter.comparison.estimates import NEGLIGIBLE, Values
from ideameter.comparison.sample import Sample
from ideameter.io.cells import shown
from ideameter.report.common.figures import COLOURS, GREY, embed, new_figure

#: The most people of a group that are drawn.
MOST_DRAWN = 100
_PANELS_IN_A_ROW = 4
#: Multiples of this spread dots evenly, with no random numbers.
_GOLDEN = 0.618034


def change_figure(sample: Sample, groups: Sequence[str | None]) -> Markup:
    """Draw a panel for each group, with a line for each person and a thick one for the mean."""
    columns = min(len(groups), _PANELS_IN_A_ROW)
    rows = math.ceil(len(groups) / columns)
    figure, panels = new_figure(0.8 + 2.2 * columns, 3 * rows, rows, columns, sharey=True, squeeze=False)
    for place, (axes, group) in enumerate(zip(panels.flat, groups, strict=False)):
        scores = np.column_stack([sample.scores(group, wave) for wave in sample.waves])
        colour = COLOURS[place % len(COLOURS)]
        lines = [[(0, before), (1, after)] for before, after in _drawn(scores)]
        axes.add_collection(LineCollection(lines, colors=colour, alpha=0.35, linewidths=0.9))
        axes.plot(
            [0, 1], scores.mean(0), "o-", color=colour, linewidth=3, markeredgecolor="white", markersize=8
        )
        axes.set_xticks([0, 1], [shown(wave, 16) for wave in sample.waves])
        axes.set(xlim=(-0.2, 1.2), title=f"{shown(group or 'all', 20)} (n = {len(scores):,})")
    for axes in panels.flat[len(groups) :]:
        axes.set_visible(False)
    for axes in panels[:, 0]:
        axes.set_ylabel(f"{sample.score.name} ({sample.score.unit})")
    return embed(figure, f"Each student's {sample.score.name} at {' and '.join(sample.waves)}")


def groups_figure(sample: Sample, groups: Sequence[str | None]) -> Markup:
    """Draw a row for each group, with a dot for each person and a bar for the mean."""
    (wave,) = sample.waves
    figure, axes = new_figure(7, 0.9 + 0.55 * len(groups))
    labels = []
    for place, group in enumerate(groups):
        scores, colour = sample.scores(group, wave), COLOURS[place % len(COLOURS)]
        dots = _drawn(scores[:, None])[:, 0]
        spread = 0.5 * (np.arange(len(dots)) * _GOLDEN % 1 - 0.5)
        axes.plot(dots, place + spread, "o", color=colour, alpha=0.4, markersize=4, markeredgewidth=0)
        axes.vlines(scores.mean(), place - 0.36, place + 0.36, color=colour, linewidth=3)
        labels.append(f"{shown(group or 'all', 24)} (n = {len(scores):,})")
    axes.set_yticks(range(len(groups)), labels)
    name = sample.score.name + (f" at {shown(wave_name(wave))}" if wave else "")
    axes.set(xlabel=f"{name} ({sample.score.unit})", ylim=(len(groups) - 0.5, -0.5))
    return embed(figure, f"Each student's {name}")


def sizes_figure(results: Sequence[Result]) -> Markup | None:
    """Draw each tested result's d, with its interval in the same unit. Returns None where there is none."""
    tested = [(r, r.estimate) for r in results if r.estimate and r.estimate.is_tested and r.sd > NEGLIGIBLE]
    if not tested:
        return None
    several = len({result.contrast.group for result, _ in tested}) > 1
    figure, axes = new_figure(7, 0.8 + 0.28 * len(tested))
    axes.axvline(0, color=GREY, linewidth=0.8)
    places = range(len(tested))
    lows, highs = np.transpose([np.divide(estimate.interval, result.sd) for result, estimate in tested])
    axes.hlines(places, lows, highs, color=COLOURS[0], linewidth=2)
    axes.plot([result.d for result, _ in tested], places, "o", color=COLOURS[0])
    labels = [r.score.name + (f": {shown(r.contrast.group or '', 24)}" if several else "") for r, _ in tested]
    axes.set_yticks(places, labels)
    axes.set(xlabel="d, in standard deviations", ylim=(len(tested) - 0.5, -0.5))
    return embed(figure, "The size of each result, with its 95% interval")


def _drawn(scores: Values) -> Values:
    """Return evenly spaced people in the order of their scores, so that not even the order tells who is who."""
    ranked = scores[np.lexsort(scores.T[::-1])]
    return ranked[np.linspace(0, len(ranked) - 1, min(len(ranked), MOST_DRAWN)).round().astype(int)]

"""`compare`: differences between groups, change within people, and the effect of a condition."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

from ideameter.comparison.attrition import Attrition
from ideameter.comparison.card import ComparisonCard
from ideameter.comparison.design import Choices
from ideameter.comparison.notes import score_notes
from ideameter.comparison.reading import analyse_run
from ideameter.core.display import Displayed, Overview
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.study import Study, StudySource
from ideameter.core.text import digest
from ideameter.io.csv_writer import write_csv
from ideameter.jobs.folder import FolderKind, JobFolder
from ideameter.pipeline.run import Run
from ideameter.report.comparison import tables
from ideameter.report.comparison.page import comparison_page
from ideameter.report.comparison.sentences import sentence

if TYPE_CHECKING:
    import pandas as pd

COMPARISON = FolderKind(
    command="compare",
    card=ComparisonCard,
    id_field="comparison_id",
    other="comparison of another run, or of other groups or waves",
    outputs=("effects.csv", "means.csv", "wide.csv", "dropouts.csv", "report.html"),
    shares_folder=True,
    replaces_unfinished=True,
)


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    """Holds the results of `compare`."""

    folder: StoragePath
    #: What `effects.csv` holds.
    effects: pa.Table
    #: The main result in plain words: a sentence for each group but the reference.
    summary: list[str]
    #: What was left out, why, and the remedy.
    notes: list[str]

    def frame(self) -> "pd.DataFrame":
        """Return the effects as a pandas frame."""
        return self.effects.to_pandas()

    def overview(self) -> Overview:
        """Return the main results, for a prompt or a notebook."""
        rows = self.effects.select(tables.EFFECTS.names[:8]).to_pylist()
        facts = {"folder": str(self.folder), "results": len(rows)}
        return Overview("Comparison", facts, rows, [*self.summary, *self.notes])


def compare(
    run: Run | PathLike,
    output: PathLike,
    *,
    by: str | None = None,
    waves: str | Sequence[str] | None = None,
    reference: str | None = None,
    cluster: str | None = None,
    study: StudySource = None,
) -> Comparison:
    """Compare a run's groups and waves, and estimate a condition's effect on the later score given the earlier.

    Repeating a call writes the results again, so they follow a review of the run or a forgotten student.

    Args:
        run: A finished run.
        output: The folder for `effects.csv`, `wide.csv` and `report.html`.
        by: The column of the groups: a kept one, school, grade, gender, wave or `none`. By default it is
            condition, or else group.
        waves: The waves to compare, the earliest first and with commas between. By default all, in their order.
            In Python, also a list.
        reference: The group that the others are compared with. By default the control group, where a name says
            so, or else the first.
        cluster: The column of the units that were assigned as a whole, or `none`. By default school or class, where
            the groups follow them.
        study: A study that changes `name`, `data_note` or `report.min_group`.

    Returns:
        The table of effects, and the main result in words.

    Raises:
        InputError: The run has nothing to compare, lacks what is named, or has a person in two groups.

    Files:
        report.html: A sentence for each result, plots, tables and a paragraph in APA style. It has no ids.
        effects.csv: A row for each score and contrast, with `n`, `estimate`, `low`, `high`, `p`, `d`,
            `p_uncorrected`, `se`, `t`, `df`, the `sd` behind `d`, the number of `clusters`, a `note` that
            says why a figure is empty, and the estimate's `unit`.
        means.csv: Each group's `n`, `mean` and `sd` in each wave.
        wide.csv: A row for each person, with a column for each compared score and wave.
        dropouts.csv: Who dropped out, joined later or lacks the main score.
        comparison.json: The design, the main sentences and notes, and the run's id and state of review.

    Example:
        >>> print(ideameter.compare("run", "effects", by="condition", waves=["pre", "post"]).summary[0])
    """
    run = run if isinstance(run, Run) else Run.open(run)
    run = Run(run.folder, run.manifest.with_report_settings(Study.load(study)))
    manifest = run.manifest
    if isinstance(waves, str):
        waves = [waves] if waves in manifest.waves else waves.split(",")
    named = None if waves is None else [str(wave) for wave in waves]
    analysis = analyse_run(run, Choices(by, named, None if reference is None else str(reference), cluster))
    design = analysis.design
    attrition = [Attrition.of(design, pair, analysis.scores[0]) for pair in design.pairs]
    notes = [*design.notes, *score_notes(design.people, analysis.scores)]
    files = {
        "effects.csv": tables.effects_table(analysis),
        "means.csv": tables.means_table(analysis),
        "wide.csv": tables.people_table(analysis),
        "dropouts.csv": tables.dropouts_table(attrition),
    }
    page = comparison_page(analysis, attrition, files["means.csv"], notes, manifest)
    given = {"by": by, "waves": named and ",".join(named), "reference": reference, "cluster": cluster}
    card = ComparisonCard(
        comparison_id=digest(manifest.run_id, design.by, named or design.people.waves),
        run_id=manifest.run_id,
        review=manifest.review,
        by=design.by,
        groups=design.group_names,
        waves=[wave for wave in design.people.waves if wave],
        cluster=design.clusters.column if design.clusters else None,
        min_group=design.minimum,
        options={name: str(value) for name, value in given.items() if value is not None},
        summary=[sentence(result, design) for result in analysis.main],
        notes=notes,
    )
    with JobFolder.open(output, card.comparison_id, COMPARISON) as job:
        if job.finished:
            job.restart()
        for name, table in files.items():
            write_csv(job.path / name, table)
        (job.path / "report.html").write_bytes(page.encode())
        job.commit(card)
    return Comparison(job.path, files["effects.csv"], card.summary, notes)

"""A run's rows, as the report's tables read them."""

from collections.abc import Iterator

from ideameter.records import schemas
from ideameter.records.students import Row
from ideameter.runs.run import Output, Run

#: A table of the report: rows with the same keys.
Table = list[Row]

RAW_SCORES = (*schemas.SCORES, "originality_mean")
RATED_SCORES = ("rated_mean", "rated_top2")


def shard_rows(run: Run, output: Output, columns: list[str]) -> Iterator[list[Row]]:
    """Each shard's rows, with those of the columns that the run has, and with `language` as the norms see it.

    Scores share a scale only within a language, unless the study pools languages.
    """
    for shard in run.shards(output):
        rows = shard.select(
            [name for name in ("language", *columns) if name in shard.column_names]
        ).to_pylist()
        if run.manifest.settings.scoring.pool_languages:
            for row in rows:
                row["language"] = None
        yield rows

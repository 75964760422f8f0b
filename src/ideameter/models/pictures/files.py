"""Tables whose `file` column names rated pictures, and what the image model makes of those."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ideameter.core.drawings import DRAWING_FEATURES, packed
from ideameter.core.errors import InputError
from ideameter.core.manifest import ImageEncoderSpec
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.study import Study
from ideameter.encoders.images import image_encoder, prepared
from ideameter.io.folders import data_files
from ideameter.io.formats.registry import SUFFIXES, has_suffix
from ideameter.io.surveys.columns import find_columns
from ideameter.jobs.progress import progress
from ideameter.ratings.design.key import KEY_FILE, plan_above
from ideameter.ratings.pictures import FILE, file_column
from ideameter.ratings.reading.files import RatedIdeas, read_rated
from ideameter.ratings.reading.opening import open_tables
from ideameter.ratings.reading.tables import FIT_FILE, SCORES_FILE
from ideameter.sheets.extra import require_extra

if TYPE_CHECKING:
    from ideameter.sheets.boxes import Gray

log = logging.getLogger(__name__)


def mostly_pictures(place: PathLike, study: Study) -> bool:
    """Tell whether most rows name pictures, in a table, a folder's first table, a fit or a plan."""
    file = StoragePath.of(place)
    if not file.exists():
        return False
    if file.is_folder() and (file / FIT_FILE).exists():
        file = file / SCORES_FILE
    elif (plan := plan_above(file)) and (file.is_folder() or file.name.endswith(".xlsx")):
        key = (plan / KEY_FILE).read_table()
        return FILE in key.column_names and 2 * key[FILE].null_count < len(key)
    elif file.is_folder():
        file = next((table for table in data_files(file) if has_suffix(table, SUFFIXES)), file)
    if file.is_folder():
        return False
    grids, applied = open_tables(file, study, file.name)
    for grid in grids:
        if file_column(grid, None) is None:
            continue
        if (column := file_column(grid, find_columns(grid, applied.columns).get("response"))) is not None:
            return bool(np.mean([bool(cells[column].strip()) for _, cells in grid.rows()]) > 0.5)
    return False


def read_rated_pictures(place: StoragePath, study: Study, dimension: str) -> RatedIdeas:
    """Read a table of rated pictures, with a hash of each picture as its `text`. Written answers lose theirs.

    So a picture that stands twice, under whatever name, is treated as a repeated text is.
    """
    require_extra()
    rated = read_rated([place], study, dimension=dimension)
    rows = rated.ideas.select([FILE, "source", "source_row"]).to_pylist()
    if not any(row[FILE] for row in rows):
        raise InputError(
            f"{place.name}: this names no pictures. It needs a column file with names such as 017.png, and no "
            "answer in the same rows."
        )
    if written := sum(not row[FILE] for row in rows if rated.ideas["text"].null_count < len(rows)):
        log.warning(
            "%s: %s rows name no picture. Written answers need a model of their own.", place.name, written
        )
    hashes: dict[str | None, str | None] = {None: None}
    for row in (row for row in rows if row[FILE] not in hashes):
        file = StoragePath.of(row[FILE])
        if not file.exists() or file.is_folder():
            raise InputError(
                f"{row['source']}, row {row['source_row']}: there is no picture {file}. In the column file, give "
                "each path from the table's own folder."
            )
        hashes[row[FILE]] = f"picture {file.sha256()[:24]}"
    texts = pa.array([hashes[row[FILE]] for row in rows], pa.string())
    return replace(rated, ideas=rated.ideas.set_column(rated.ideas.column_names.index("text"), "text", texts))


def read_picture(file: str) -> "Gray":
    """Return the one picture in a file, in grey."""
    from ideameter.sheets.scans import open_scan

    with open_scan(StoragePath.of(file)) as scan:
        if len(scan) != 1:
            raise InputError(f"{file}: this has {len(scan):,} pages. Give each drawing a file of its own.")
        return scan.page(1)


def encoded(files: Sequence[str | None], spec: ImageEncoderSpec) -> pa.Table:
    """Return each file's `DRAWING_FEATURES`, as a run stores them, and the share of its picture that is `ink`."""
    distinct, inks = list(dict.fromkeys(filter(None, files))), []

    def pictures() -> Iterator["Gray"]:
        for file in progress(distinct, "Pictures", total=len(distinct)):
            picture = read_picture(file)
            inks.append(1 - prepared(picture).mean() / 255)
            yield picture

    log.info("Encoding %s pictures", f"{len(distinct):,}")
    vectors = pa.array(list(map(packed, image_encoder(spec).features(pictures()))), DRAWING_FEATURES.type)
    rows = {file: row for row, file in enumerate(distinct)}
    table = pa.table({DRAWING_FEATURES.name: vectors, "ink": pa.array(inks, pa.float64())})
    return table.take(pa.array([rows.get(file or "") for file in files], pa.int64()))

"""This module reads the rows that a program hands over, by the same rules as a file's."""

from collections.abc import Sequence

import pyarrow as pa

from ideameter.core import schemas
from ideameter.core.errors import FieldError, InputError
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row
from ideameter.core.study import Study
from ideameter.io.cells import Table, cell_text
from ideameter.io.grid import Grid
from ideameter.io.sheet_ideas import sheet_columns
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.rows import RowReader

SOURCE = "request"
_NOWHERE = StoragePath.of("/")
_FROM_PAPER = (
    "source",
    "status",
    "reason",
    "review_reason",
    "page",
    "box",
    "drawing_box",
    "confidence",
    "label",
    "close_readings",
)


def read_given(rows: Sequence[Row], study: Study, *, from_paper: bool = False) -> pa.Table:
    """Return `schemas.RESPONSES` for rows with the input's columns or, from paper, also those of read ideas."""
    columns = [*schemas.INPUT.names, *(["modality"] if from_paper else [])]
    header = [*columns, *(_FROM_PAPER if from_paper else ())]
    roles = {name: place for place, name in enumerate(columns)}
    layout = TableLayout(roles, (roles.pop("response"),), sheet=sheet_columns(header))
    grid = Grid(_NOWHERE, SOURCE, Table(SOURCE, lambda: iter(())), header, [""] * len(header))
    reader, responses = RowReader(grid, layout, study), []
    for index, row in enumerate(rows):
        field = "file" if from_paper else f"responses[{index}]"
        row = row | {"item": row.get("item") or row.get("prompt")}
        try:
            read = reader.read(index + 1, [cell_text(row.get(name)) for name in header])
        except InputError as error:
            raise FieldError(str(error), field) from None
        if isinstance(read, str):
            raise FieldError(f"This row has {read}. Leave it out.", field)
        responses += read
    return pa.Table.from_pylist(responses, schemas.RESPONSES)

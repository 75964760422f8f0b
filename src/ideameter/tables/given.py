"""Rows that a program hands over, read by the same rules as a file's."""

from collections.abc import Sequence

import pyarrow as pa

from ideameter.records import schemas
from ideameter.records.errors import FieldError, InputError
from ideameter.records.storage import Location
from ideameter.records.students import Row
from ideameter.records.study import Study
from ideameter.tables.cells import Table, cell_text
from ideameter.tables.grid import Grid
from ideameter.tables.layout import Layout
from ideameter.tables.rows import RowReader
from ideameter.tables.sheet_ideas import sheet_columns

SOURCE = "request"
_NOWHERE = Location.of("/")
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
)


def read_given(rows: Sequence[Row], study: Study, *, from_paper: bool = False) -> pa.Table:
    """`schemas.RESPONSES` for rows with the input's columns or, from paper, also those of read ideas."""
    columns = [*schemas.INPUT.names, *(["modality"] if from_paper else [])]
    header = [*columns, *(_FROM_PAPER if from_paper else ())]
    roles = {name: place for place, name in enumerate(columns)}
    layout = Layout(roles, (roles.pop("response"),), sheet=sheet_columns(header))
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

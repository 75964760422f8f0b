"""A plan's folder: its description, and the key from the sheets' codes back to students."""

from typing import ClassVar

import pyarrow as pa

from ideameter.records.formats import Stored
from ideameter.records.storage import Location

SHEETS_FOLDER = "sheets"
#: A row for each idea as a student gave it, with the `idea_code` that stands on the sheets.
KEY_FILE = "key.parquet"
CODE_PREFIX = "idea-"


class Plan(Stored):
    """A finished rating plan."""

    file_name: ClassVar[str] = "plan.json"
    remedy: ClassVar[str] = "Give the folder that `ideameter ratings plan` wrote."

    seed: int
    scale: str
    ideas: int
    ratings_per_idea: float
    #: Simulated.
    expected_reliability: float
    #: How many ideas each rater's sheet holds.
    raters: dict[str, int]


def is_plan(folder: Location) -> bool:
    return folder.is_folder() and (folder / Plan.file_name).exists()


def plan_above(place: Location) -> Location | None:
    """The plan whose folder holds this file or folder, at most two levels down."""
    return next(filter(is_plan, (place, place.parent, place.parent.parent)), None)


def read_key(folder: Location) -> pa.Table:
    Plan.load(folder)
    return (folder / KEY_FILE).read_table()

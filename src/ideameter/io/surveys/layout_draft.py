"""This module holds what is known of a table while its layout is being found."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from ideameter.core.settings.reading import Columns
from ideameter.core.study import Study
from ideameter.io.grid import Grid
from ideameter.io.surveys.column_guesses import Guesser
from ideameter.io.surveys.columns import (
    find_columns,
    holds_ready_ideas,
    ignored_columns,
)
from ideameter.io.surveys.exports import name_key
from ideameter.io.surveys.filters import find_filters
from ideameter.io.surveys.headers import Names, asks_for_id, numbered, stem
from ideameter.io.surveys.item_columns import idle_item_columns
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.sample import RowSample
from ideameter.io.surveys.titles import without_suffix
from ideameter.io.surveys.wave_columns import WaveColumns


class LayoutDraft:
    """This starts from the study and the columns' usual names. `TableLayout` explains most attributes."""

    def __init__(self, grid: Grid, study: Study, sheet_says: Mapping[str, str]) -> None:
        self.study, self.ready = study, holds_ready_ideas(grid)
        self.filters = () if self.ready else find_filters(grid, study)
        self.sample = RowSample.head(grid, self.filters)
        self.is_log = bool(grid.export and grid.export.events)
        self.has_coded_names = bool(grid.export and grid.export.coded_names)
        hidden = ignored_columns(grid, study) | idle_item_columns(self.sample, study)
        self.grid = replace(grid, header=["" if i in hidden else name for i, name in enumerate(grid.header)])
        #: The names of the columns that the study lists for its items, and those columns.
        self.listed = {name.casefold() for item in study.items.values() for name in item.columns}
        self.claimed = {
            i for i, name in enumerate(grid.header) if name.casefold() in self.listed and not self.ready
        }
        self.notes: list[str] = []
        self.in_waves = WaveColumns(self.grid, {})

        sheet = str(grid.table.sheet or "")
        self.labels = {role: label for role, label in sheet_says.items() if role in ("wave", "school")}
        self.titles = [without_suffix(grid.location.name), *([] if sheet_says else [sheet])]
        self.item_sheet = sheet_says.get("item")

        roles = find_columns(self.grid, _columns_for(grid, study.columns) if self.ready else study.columns)
        self.roles = {
            role: i for role, i in roles.items() if i not in self.claimed or getattr(study.columns, role)
        }
        if self.ready:
            self.roles["modality"] = [name_key(name) for name in grid.header].index("modality")
        self.answers = (self.roles.pop("response"),) if "response" in self.roles else self._numbered_answers()
        self.rivals: tuple[int, ...] = ()
        self.student_per: Literal["row", "file"] | None = None

    def unread(self, layout: TableLayout | None = None) -> list[int]:
        """Return the columns that have no use yet, less the survey tool's own."""
        export, items = self.grid.export, layout.items.values() if layout else ()
        used = {*self.roles.values(), *self.answers, *self.claimed, *(i for item in items for i in item)}
        keys = {i: name_key(name) for i, name in enumerate(self.grid.header) if name and i not in used}
        return [
            i for i, key in keys.items() if not (export and export.owns(key)) or key.endswith("eventname")
        ]

    def _numbered_answers(self) -> tuple[int, ...]:
        """Return columns such as `idea_1` and `idea_2`."""
        names = Names(Study(columns=self.study.columns))
        return tuple(
            i
            for i, name in enumerate(self.grid.header)
            if numbered(name) and "response" in names.roles(stem(name))
        )

    @property
    def wave_is_settled(self) -> bool:
        """Tell whether there is no need to look for the wave."""
        return bool(self.ready or self.study.defaults.wave or "wave" in {*self.roles, *self.labels})

    def guesser(self, *, has_groups: bool = True) -> Guesser:
        """Return a guesser of columns. In a file with a row a student, a column that groups rows is no id."""
        free = [i for i in self.unread() if has_groups or asks_for_id(self.grid.header[i])]
        return Guesser(self.sample, self.roles, free)


def _columns_for(grid: Grid, columns: Columns) -> Columns:
    """Return the study's columns that the file has, since ready ideas keep ideameter's names beside an export."""
    present = set(map(name_key, grid.header))
    return Columns(**{role: name for role, name in columns if name and name_key(name) in present})

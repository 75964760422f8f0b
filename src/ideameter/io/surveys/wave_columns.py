"""This module finds the waves of a file with a row a person, whose columns are named like `pre_lake_1`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ideameter.core.errors import InputError
from ideameter.core.waves import wave_order
from ideameter.io.cells import listed, shown
from ideameter.io.grid import Grid
from ideameter.io.surveys.exports import is_sentence, name_key
from ideameter.io.surveys.headers import ANSWER_NAMES, USUAL_NAMES, stem
from ideameter.io.surveys.questions import Question
from ideameter.io.surveys.wave_names import WaveName, split_waves

#: Each item's columns.
Items = Mapping[str, tuple[int, ...]]
#: Words for a box of answers, which name no item.
_BOXES = ANSWER_NAMES | {"r", "ans"}
#: By usual name, the roles that only describe a student, and so may be stated for one wave and not for another.
_TRAITS = {name: role for role in ("grade", "gender") for name in " ".join(USUAL_NAMES[role]).split()}


@dataclass(frozen=True)
class WaveColumns:
    """Holds a grid's columns whose names hold a wave."""

    grid: Grid
    names: dict[int, WaveName]

    @classmethod
    def of(cls, grid: Grid) -> "WaveColumns":
        """Find them. The "before" in a question's wording is no wave."""
        found = split_waves(["" if is_sentence(name) else name for name in grid.header], has_boxes=True)
        return cls(grid, {i: named for i, name in enumerate(found) if name and (named := _with_item(name))})

    def without_waves(self) -> Grid:
        """Return the grid with `lake_1` for both `pre_lake_1` and `post_lake_1`."""
        header = [self.names[i].rest if i in self.names else name for i, name in enumerate(self.grid.header)]
        return replace(self.grid, header=header)

    def repeated(self, questions: Sequence[Question]) -> dict[str, tuple[int, ...]]:
        """Return the open questions that were asked in several waves, which makes items of unnumbered columns."""
        items: dict[str, tuple[int, ...]] = {}
        for question in questions:
            if question.objection or question.repetitive or len(self._waves(question.columns)) < 2:
                continue
            name = stem(question.name) if name_key(stem(question.name)) in _BOXES else question.name
            items[name] = (*items.get(name, ()), *question.columns)
        return items

    def boxes(self, columns: Sequence[int]) -> tuple[int, ...]:
        """Return the columns such as `pre_response` and `post_response`, if they are of several waves."""
        found = tuple(i for i in columns if i in self.names and name_key(stem(self.names[i].rest)) in _BOXES)
        return found if len(self._waves(found)) > 1 else ()

    def divide(self, items: Items) -> bool:
        """Tell whether an item stands in several waves, or each wave has its own, as `pre_lake` and `post_bike`."""
        if any(len(self._waves(columns)) > 1 for columns in items.values()):
            return True
        columns = {column: item for item, columns in items.items() for column in columns}
        names = [self.names[column] for column in columns if column in self.names]
        return (
            len(names) == len(columns)
            and len({name.wave for name in names}) > 1
            and len({name.comes_first for name in names}) == 1
            and all(
                name.is_sure and name_key(stem(name.rest)) == name_key(item)
                for name, item in zip(names, columns.values(), strict=True)
            )
        )

    def by_wave(self, items: Items) -> dict[str, dict[str, tuple[int, ...]]]:
        """Return each wave's items, the earliest wave first, and refuse a column of answers that has no wave."""
        columns = [column for item in items.values() for column in item]
        waves = wave_order(self._waves(columns))
        if stray := [self.grid.header[column] for column in columns if column not in self.names]:
            raise InputError(
                f"{self.grid.source}: the columns of answers are named after the waves {listed(waves)}, but "
                f"not {listed(stray, 3)}. Put the wave in each name ({shown(f'{waves[0]}_{stray[0]}')}), or list "
                "such columns under reading.ignore in a study file. If these are no waves, list the items there "
                "by their full names (items.NAME)."
            )
        return {
            wave: {
                item: in_wave
                for item, columns in items.items()
                if (in_wave := tuple(column for column in columns if self.names[column].wave == wave))
            }
            for wave in waves
        }

    def roles(self, columns: Sequence[int]) -> dict[str, dict[str, int]]:
        """Return, by wave, those of the columns that are named like `pre_grade` or `gender_T1`."""
        found: dict[str, dict[str, int]] = {}
        for column, name in self.names.items():
            if column in columns and (role := _TRAITS.get(name_key(name.rest))):
                found.setdefault(name.wave, {}).setdefault(role, column)
        return found

    def _waves(self, columns: Sequence[int]) -> set[str]:
        return {self.names[column].wave for column in columns if column in self.names}


def _with_item(name: WaveName) -> WaveName | None:
    """Return the name with a word for its item, or None if its wave is more likely a task, as in `T1_idea_1`."""
    if not any(map(str.isalpha, name.rest)):
        return name._replace(rest=f"idea_{name.rest}".rstrip("_")) if name.is_sure else None
    is_task = name.comes_first and re.fullmatch(r"[tw]\d+", name.wave, re.IGNORECASE)
    return None if is_task and name_key(stem(name.rest)) in {*_BOXES, "a"} else name

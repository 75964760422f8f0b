"""This module finds where a file keeps its students, items and answers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from ideameter.core.settings.reading import Columns
from ideameter.core.study import Study
from ideameter.io.cells import listed, shown
from ideameter.io.grid import Grid, tidy
from ideameter.io.sheet_ideas import sheet_columns
from ideameter.io.surveys.column_guesses import Guesser
from ideameter.io.surveys.columns import (
    candidate_columns,
    find_columns,
    holds_ready_ideas,
    ignored_columns,
    require_single,
)
from ideameter.io.surveys.exports import name_key
from ideameter.io.surveys.filters import find_filters
from ideameter.io.surveys.headers import USUAL_NAMES, Names, asks_for_id, numbered, stem
from ideameter.io.surveys.item_columns import form_items, idle_item_columns, name_and_stem, study_items
from ideameter.io.surveys.kept_columns import are_names, asked_names, find_kept
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.nested import unpacked
from ideameter.io.surveys.personal_columns import asks_personal, looks_personal
from ideameter.io.surveys.questions import PERSONAL, Question, find_questions, is_generic
from ideameter.io.surveys.sample import RowSample, is_wordy, mostly_repeat
from ideameter.io.surveys.sittings import counts_occasions, find_parallel_tests, find_wave, sole_wave
from ideameter.io.surveys.student_column import (
    asked_id,
    id_behind_row_numbers,
    is_one_run,
    is_surely_student,
    numbers_rows,
    proposed_id,
)
from ideameter.io.surveys.study_drafts import InputProblem, item_settings, refusal, unknown_items
from ideameter.io.surveys.titles import item_in, listed_item, without_suffix
from ideameter.io.surveys.wave_columns import WaveColumns


def find_layout(grid: Grid, study: Study, sheet_says: Mapping[str, str] | None = None) -> TableLayout:
    """Return how a grid is read. `sheet_says` has the item, wave, school or part that its sheet's name gives."""
    return _Finder(grid, study, sheet_says or {}).layout()


class _Finder:
    """This finds a layout by the study, then by usual names, then by the first rows."""

    def __init__(self, grid: Grid, study: Study, sheet_says: Mapping[str, str]) -> None:
        self._study, self._ready = study, holds_ready_ideas(grid)
        self._filters = () if self._ready else find_filters(grid, study)
        self._sample = RowSample.head(grid, self._filters)
        self._is_log = bool(grid.export and grid.export.events)
        self._has_coded_names = bool(grid.export and grid.export.coded_names)
        hidden = ignored_columns(grid, study) | idle_item_columns(self._sample, study)
        self._grid = replace(grid, header=["" if i in hidden else name for i, name in enumerate(grid.header)])
        self._listed = {name.casefold() for item in study.items.values() for name in item.columns}
        self._claimed = {
            i for i, name in enumerate(grid.header) if name.casefold() in self._listed and not self._ready
        }
        self._notes: list[str] = []
        self._in_waves = WaveColumns(self._grid, {})

        sheet = str(grid.table.sheet or "")
        self._labels = {role: label for role, label in sheet_says.items() if role in ("wave", "school")}
        self._titles = [without_suffix(grid.location.name), *([] if sheet_says else [sheet])]
        self._item_sheet = sheet_says.get("item")

        roles = find_columns(self._grid, _columns_for(grid, study.columns) if self._ready else study.columns)
        self._roles = {
            role: i for role, i in roles.items() if i not in self._claimed or getattr(study.columns, role)
        }
        if self._ready:
            self._roles["modality"] = [name_key(name) for name in grid.header].index("modality")
        self._answers = (
            (self._roles.pop("response"),) if "response" in self._roles else self._numbered_answers()
        )
        self._rivals: tuple[int, ...] = ()
        self._student_per = self._find_students()

    def layout(self) -> TableLayout:
        found = self._long() or self._wide()
        missing = found if isinstance(found, list) else []
        problems = [found] if isinstance(found, InputProblem) else []
        if "student_id" not in self._roles and not self._student_per:
            missing.insert(0, "student_id")
        if missing:
            is_wide = bool(found.items if isinstance(found, TableLayout) else problems and not self._answers)
            problems.insert(
                0, self._guesser(has_groups=not is_wide).problem(missing, self._study, is_wide=is_wide)
            )
        if problems or not isinstance(found, TableLayout):
            raise refusal(problems, self._study)
        self._find_wave(found)
        wave_roles = self._in_waves.roles(self._unread(found))
        taken = {column for roles in wave_roles.values() for column in roles.values()}
        unread = [column for column in self._unread(found) if column not in taken]
        return replace(
            found,
            wave_roles=wave_roles,
            roles=self._roles,
            rival_ids=self._rivals,
            notes=tuple(f"{self._grid.source}: {note}" for note in self._notes),
            labels=self._labels,
            student_per=self._student_per,
            filters=self._filters,
            unread=tuple(unread),
            kept=find_kept(self._sample.grid, self._study, unread, self._in_waves.names),
            sole_wave=sole_wave(self._sample, unread),
        )

    def _unread(self, layout: TableLayout | None = None) -> list[int]:
        export, items = self._grid.export, layout.items.values() if layout else ()
        used = {*self._roles.values(), *self._answers, *self._claimed, *(i for item in items for i in item)}
        keys = {i: name_key(name) for i, name in enumerate(self._grid.header) if name and i not in used}
        return [
            i for i, key in keys.items() if not (export and export.owns(key)) or key.endswith("eventname")
        ]

    def _numbered_answers(self) -> tuple[int, ...]:
        """Return columns such as `idea_1` and `idea_2`."""
        names = Names(Study(columns=self._study.columns))
        return tuple(
            i
            for i, name in enumerate(self._grid.header)
            if numbered(name) and "response" in names.roles(stem(name))
        )

    def _find_students(self) -> Literal["row", "file"] | None:
        """Settle the column of ids, and return what stands for a student if there is none."""
        grid, roles, sample = self._grid, self._roles, self._sample
        if self._study.reading.student_per_row and not self._ready:
            roles.pop("student_id", None)
            return "row"
        if self._study.columns.student_id:
            return None
        if grid.export and grid.export.is_form and not {"item", "prompt"} & roles.keys():
            usual = roles.pop("student_id", None)
            asked = asked_id(sample, self._unread())
            if asked is None and (usual is None or looks_personal(sample.filled(usual))):
                self._notes.append(
                    "no column names the student, so each row is one, named after the file and row."
                )
                return "row"
            roles["student_id"] = next(column for column in (asked, usual) if column is not None)
        elif "student_id" not in roles:
            if grid.export and grid.export.id_comes_first and 0 in self._unread():
                roles["student_id"] = 0
            elif is_one_run(sample):
                self._notes.append("no column names the student, so the file is one, named after it.")
                return "file"
        elif self._answers and (better := id_behind_row_numbers(sample, roles, self._unread())) is not None:
            names = [shown(grid.header[column]) for column in (better, roles["student_id"])]
            self._notes.append(f"{names[0]} names the student, since {names[1]} differs in every row.")
            roles["student_id"] = better
        else:
            rivals = candidate_columns(grid, "student_id", self._claimed)[1:]
            is_sure = is_surely_student(grid.header[roles["student_id"]])
            self._rivals = tuple(i for i in rivals if not (is_sure and numbers_rows(sample, i)))
        return None

    @property
    def _wave_is_settled(self) -> bool:
        return bool(self._ready or self._study.defaults.wave or "wave" in {*self._roles, *self._labels})

    def _find_wave(self, layout: TableLayout) -> None:
        if self._student_per or layout.waves or self._wave_is_settled:
            return
        columns = [self._roles.get(role) for role in ("school", "student_id", "item", "prompt")]
        answers = [*layout.answers, *(column for item in layout.items.values() for column in item)]
        # In a wide file, only rows with answers are sittings: REDCap has a row for every event.
        answered = RowSample(
            self._grid, [row for row in self._sample.rows if any(row[i].strip() for i in answers)]
        )
        unread = self._unread(layout)
        wave = find_wave(answered, unread, answered.keys(columns))
        if wave is None and layout.answers:
            students, items = answered.keys(columns[:2]), answered.keys(columns[2:])
            wave = find_parallel_tests(answered, unread, students, items)
            if wave is not None and not counts_occasions(name := self._grid.header[wave]):
                self._notes.append(
                    f"each {shown(name)} has other items, so all are scored as parts of one test. If they are "
                    f"waves, such as before and after, say so in a study file (columns.wave: {shown(name)})."
                )
                return
        if wave is not None:
            self._roles["wave"] = wave
            self._notes.append(
                f"{shown(self._grid.header[wave])} is read as the wave. To pool its values, list it under "
                "reading.ignore in a study file."
            )

    def _long(self) -> TableLayout | list[str] | None:
        """Return the layout if a column or the study names each row's item, or the roles that this lacks."""
        study, roles = self._study, self._roles
        # A wide file may have a column such as `cue` for a condition.
        header, rare = self._grid.header, USUAL_NAMES["item"][-1].split()
        is_rare = "item" in roles and not study.columns.item and name_key(header[roles["item"]]) in rare
        if is_rare and any(numbered(header[i]) and is_wordy(self._sample.filled(i)) for i in self._unread()):
            return None
        if not self._answers and (in_waves := self._long_in_waves()):
            return in_waves
        if not self._answers:
            lacks_answers = "item" in roles and not self._claimed and (self._is_log or not self._grid.export)
            return ["response"] if lacks_answers else None
        long = TableLayout(
            roles, self._answers, sheet=sheet_columns(self._grid.header) if self._ready else {}
        )
        if "item" in roles or "prompt" in roles:
            return long
        if self._item_sheet:
            item = listed_item([self._item_sheet], study)
            self._labels["item"] = item or self._item_sheet
            return replace(long, item_is_title=not (item or study.reading.each_sheet))
        if self._listed:
            return None
        named = study_items(self._grid, self._grid, study, self._titles)
        if any(set(columns) - set(self._answers) for columns in named.values()):
            return None
        if {name_key(name) for name in self._keys()} & set(map(name_key, study.items)):
            return replace(long, keyed=True)
        only = next(iter(study.items)) if len(study.items) == 1 else None
        if item := study.defaults.item or only or listed_item(self._titles, study):
            self._labels["item"] = item
            return long
        return None

    def _long_in_waves(self) -> TableLayout | None:
        """Return the layout of a file such as `id,item,pre_response,post_response`."""
        if self._listed or self._wave_is_settled or not {"item", "prompt"} & self._roles.keys():
            return None
        named = WaveColumns.of(self._grid)
        answers = named.boxes(self._unread())
        if not any(is_wordy(self._sample.filled(column)) for column in answers):
            return None
        self._in_waves, self._answers = named, answers
        return TableLayout(self._roles, answers, waves=named.by_wave({"": answers}))

    def _wide(self) -> TableLayout | list[str] | InputProblem:
        """Return the layout of a file whose columns are items, or else of one with a single, unnamed item."""
        grid, roles = self._grid, self._roles
        names_item = [roles.pop(role) for role in ("item", "prompt") if role in roles]
        items, questions = self._items_and_waves()
        waves = self._in_waves.by_wave(items) if self._in_waves.names else {}
        if waves:
            self._notes.append(
                f"the columns' names give the waves {listed(list(waves))}. If they are no waves, list the items "
                "in a study file by their full names (items.NAME)."
            )
        spans_rows = self._study.reading.students_span_rows
        repeats = "student_id" in roles and mostly_repeat(self._sample.students(roles))
        if self._listed:
            spans_rows |= sum(map(len, items.values())) == 1 and not grid.export and repeats
            return TableLayout(roles, items=items, waves=waves, spans_rows=spans_rows)
        if not items:
            return self._without_items(questions, names_item=bool(names_item), repeats=repeats)
        for columns in items.values():
            for column in columns:
                name = grid.header[column].casefold()
                require_single(grid, [i for i in columns if grid.header[i].casefold() == name])
        read = {column for columns in items.values() for column in columns}
        self._notes += [
            f"{listed([grid.header[i] for i in q.columns], 3)} is not read, as it "
            f"{q.objection or 'is not named like lake_1, lake_2'}. If it is an item, list it in a study file."
            for q in questions
            if q.columns[0] not in read
            and (q.objection is None or (q.objection == PERSONAL and (q.numbered or q.is_task)))
        ]
        prompts = {q.name: q.prompt for q in questions if q.name in items and q.prompt}
        return TableLayout(roles, items=items, waves=waves, prompts=prompts, spans_rows=spans_rows)

    def _items_and_waves(self) -> tuple[dict[str, tuple[int, ...]], list[Question]]:
        """Return the items and all questions. Words such as `pre` leave their names if they prove to be waves."""
        plain, named = self._in_waves, WaveColumns.of(self._grid)
        own_names = {tidy(name).casefold() for name in self._study.items}
        are_items = any(own_names & name_and_stem(self._grid.header[column]) for column in named.names)
        if not named.names or self._wave_is_settled or are_items:
            return self._items(plain)
        items, questions = self._items(named)
        if named.divide(items):
            self._in_waves = named
            return items, questions
        items, as_they_stand = self._items(plain)
        # A study that is drafted from these questions reads the waves.
        return items, questions if not items and named.repeated(questions) else as_they_stand

    def _items(self, named: WaveColumns) -> tuple[dict[str, tuple[int, ...]], list[Question]]:
        grid = named.without_waves()
        items = study_items(self._grid, grid, self._study, self._titles)
        if self._listed:
            return items, []
        kept = find_kept(self._sample.grid, self._study, self._unread(), named.names)
        # An open question may happen to be called `treatment`, and then is one in all its waves.
        labels = [
            column
            for name, columns in kept.items()
            if name in asked_names(self._study)
            or not any(are_names(self._sample.filled(own)) for own in columns.values())
            for column in columns.values()
        ]
        taken = {*self._roles.values(), *self._rivals, *labels, *(i for item in items.values() for i in item)}
        questions = find_questions(grid, taken)
        if not self._has_coded_names and not (self._is_log and self._answers):
            found = {q.name: q.columns for q in questions if q.numbered and q.objection in (None, "is empty")}
            items |= found | form_items(grid, questions)
            items = items or named.repeated(questions)
        return items, questions

    def _without_items(
        self, questions: list[Question], *, names_item: bool, repeats: bool
    ) -> TableLayout | list[str] | InputProblem:
        """Decide whether the file has one item, lacks a role, or has items that only a study can name."""
        sample, roles = self._sample, self._roles
        open_ones = [q for q in questions if not q.objection]
        if not self._has_coded_names and not any(q.prompt for q in open_ones):
            if self._answers:
                return self._one_item()
            if names_item:
                return ["response"]
            if "student_id" not in roles and not self._student_per:
                if self._guesser().seems_long():
                    return ["item", "response"]
            elif repeats and sum(sample.varies_freely(q.columns[0], roles) for q in open_ones) < 2:
                has_items = "item" in self._guesser().guess(["response", "item"])
                return ["item", "response"] if has_items else ["response"]
        return unknown_items(
            self._grid, proposed_id(sample, roles.get("student_id"), self._unread()), questions
        )

    def _keys(self) -> list[str]:
        """Return the keys that might be items, where the answers are objects such as `{"brick_1": ...}`."""
        cells = self._sample.filled(self._answers[0])
        stems = dict.fromkeys(stem(key) for cell in cells for key, _ in unpacked(cell) or ())
        return [name for name in stems if name and not is_generic(name)]

    def _one_item(self) -> TableLayout | list[str] | InputProblem:
        if keys := [key for key in self._keys() if not asks_personal(key)]:
            return InputProblem(
                f"{self._grid.source}: no column names the item, but the answers stand under the keys "
                f"{listed(keys)}. List those that are items in a study file (items.NAME).",
                item_settings(dict.fromkeys(keys, (None, []))),
            )
        item = next(filter(None, map(item_in, self._titles)), None)
        if not item or self._is_log or self._study.items or self._guesser().guess(["item"]):
            return ["item"]
        self._labels["item"] = item
        self._notes.append(
            f"no column names the item, so it is {shown(item)}. Give its wording in a study file "
            "(items.NAME.prompt)."
        )
        return TableLayout(self._roles, self._answers, item_is_title=True)

    def _guesser(self, *, has_groups: bool = True) -> Guesser:
        """Return a guesser of columns. In a file with a row a student, a column that groups rows is no id."""
        free = [i for i in self._unread() if has_groups or asks_for_id(self._grid.header[i])]
        return Guesser(self._sample, self._roles, free)


def _columns_for(grid: Grid, columns: Columns) -> Columns:
    """Return the study's columns that the file has, since ready ideas keep ideameter's names beside an export."""
    present = set(map(name_key, grid.header))
    return Columns(**{role: name for role, name in columns if name and name_key(name) in present})

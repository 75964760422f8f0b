"""This module finds whether a table has a row for each item (long), or columns for each (wide)."""

from dataclasses import replace

from ideameter.io.cells import listed, shown
from ideameter.io.grid import tidy
from ideameter.io.numbers import is_wordy
from ideameter.io.sheet_ideas import sheet_columns
from ideameter.io.surveys.columns import (
    require_single,
)
from ideameter.io.surveys.exports import name_key
from ideameter.io.surveys.headers import USUAL_NAMES, numbered, stem
from ideameter.io.surveys.item_columns import form_items, name_and_stem, study_items
from ideameter.io.surveys.kept_columns import asked_names, find_kept
from ideameter.io.surveys.kept_values import are_names_or_answers
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.layout_draft import LayoutDraft
from ideameter.io.surveys.nested import unpacked
from ideameter.io.surveys.personal_columns import asks_personal
from ideameter.io.surveys.questions import PERSONAL, Question, find_questions, is_generic
from ideameter.io.surveys.sample import mostly_repeat
from ideameter.io.surveys.student_column import (
    proposed_id,
)
from ideameter.io.surveys.study_drafts import InputProblem, item_settings, unknown_items
from ideameter.io.surveys.titles import item_in, listed_item
from ideameter.io.surveys.wave_columns import WaveColumns


def long_layout(draft: LayoutDraft) -> TableLayout | list[str] | None:
    """Return the layout if a column or the study names each row's item, or the roles that this lacks."""
    study, roles = draft.study, draft.roles
    # A wide file may have a column such as `cue` for a condition.
    header, rare = draft.grid.header, USUAL_NAMES["item"][-1].split()
    is_rare = "item" in roles and not study.columns.item and name_key(header[roles["item"]]) in rare
    if is_rare and any(numbered(header[i]) and is_wordy(draft.sample.filled(i)) for i in draft.unread()):
        return None
    if not draft.answers and (in_waves := _long_in_waves(draft)):
        return in_waves
    if not draft.answers:
        lacks_answers = "item" in roles and not draft.claimed and (draft.is_log or not draft.grid.export)
        return ["response"] if lacks_answers else None
    long = TableLayout(roles, draft.answers, sheet=sheet_columns(draft.grid.header) if draft.ready else {})
    if "item" in roles or "prompt" in roles:
        return long
    if draft.item_sheet:
        item = listed_item([draft.item_sheet], study)
        draft.labels["item"] = item or draft.item_sheet
        return replace(long, item_is_title=not (item or study.reading.each_sheet))
    if draft.listed:
        return None
    named = study_items(draft.grid, draft.grid, study, draft.titles)
    if any(set(columns) - set(draft.answers) for columns in named.values()):
        return None
    if {name_key(name) for name in _keys(draft)} & set(map(name_key, study.items)):
        return replace(long, keyed=True)
    only = next(iter(study.items)) if len(study.items) == 1 else None
    if item := study.defaults.item or only or listed_item(draft.titles, study):
        draft.labels["item"] = item
        return long
    return None


def _long_in_waves(draft: LayoutDraft) -> TableLayout | None:
    """Return the layout of a file such as `id,item,pre_response,post_response`."""
    if draft.listed or draft.wave_is_settled or not {"item", "prompt"} & draft.roles.keys():
        return None
    named = WaveColumns.of(draft.grid)
    answers = named.boxes(draft.unread())
    if not any(is_wordy(draft.sample.filled(column)) for column in answers):
        return None
    draft.in_waves, draft.answers = named, answers
    return TableLayout(draft.roles, answers, waves=named.by_wave({"": answers}))


def wide_layout(draft: LayoutDraft) -> TableLayout | list[str] | InputProblem:
    """Return the layout of a file whose columns are items, or else of one with a single, unnamed item."""
    grid, roles = draft.grid, draft.roles
    names_item = [roles.pop(role) for role in ("item", "prompt") if role in roles]
    items, questions = _items_and_waves(draft)
    waves = draft.in_waves.by_wave(items) if draft.in_waves.names else {}
    if waves:
        draft.notes.append(
            f"the columns' names give the waves {listed(list(waves))}. If they are no waves, list the items "
            "in a study file by their full names (items.NAME)."
        )
    spans_rows = draft.study.reading.students_span_rows
    repeats = "student_id" in roles and mostly_repeat(draft.sample.students(roles))
    if draft.listed:
        spans_rows |= sum(map(len, items.values())) == 1 and not grid.export and repeats
        return TableLayout(roles, items=items, waves=waves, spans_rows=spans_rows)
    if not items:
        return _without_items(draft, questions, names_item=bool(names_item), repeats=repeats)
    for columns in items.values():
        for column in columns:
            name = grid.header[column].casefold()
            require_single(grid, [i for i in columns if grid.header[i].casefold() == name])
    read = {column for columns in items.values() for column in columns}
    draft.notes += [
        f"{listed([grid.header[i] for i in q.columns], 3)} is not read, as it "
        f"{q.objection or 'is not named like lake_1, lake_2'}. If it is an item, list it in a study file."
        for q in questions
        if q.columns[0] not in read
        and (q.objection is None or (q.objection == PERSONAL and (q.numbered or q.is_task)))
    ]
    prompts = {q.name: q.prompt for q in questions if q.name in items and q.prompt}
    return TableLayout(roles, items=items, waves=waves, prompts=prompts, spans_rows=spans_rows)


def _items_and_waves(draft: LayoutDraft) -> tuple[dict[str, tuple[int, ...]], list[Question]]:
    """Return the items and all questions. Words such as `pre` leave their names if they prove to be waves."""
    plain, named = draft.in_waves, WaveColumns.of(draft.grid)
    study_names = {tidy(name).casefold() for name in draft.study.items}
    are_items = any(study_names & name_and_stem(draft.grid.header[column]) for column in named.names)
    if not named.names or draft.wave_is_settled or are_items:
        return _items(draft, plain)
    items, questions = _items(draft, named)
    if named.divide(items):
        draft.in_waves = named
        return items, questions
    items, as_they_stand = _items(draft, plain)
    # A study that is drafted from these questions reads the waves.
    return items, questions if not items and named.repeated(questions) else as_they_stand


def _items(draft: LayoutDraft, named: WaveColumns) -> tuple[dict[str, tuple[int, ...]], list[Question]]:
    grid = named.without_waves()
    items = study_items(draft.grid, grid, draft.study, draft.titles)
    if draft.listed:
        return items, []
    kept = find_kept(draft.sample.grid, draft.study, draft.unread(), named.names)
    # An open question may happen to be called `treatment`, and then is one in all its waves.
    labels = [
        column
        for name, columns in kept.items()
        if name in asked_names(draft.study)
        or not any(are_names_or_answers(draft.sample.filled(column)) for column in columns.values())
        for column in columns.values()
    ]
    taken = {*draft.roles.values(), *draft.rivals, *labels, *(i for item in items.values() for i in item)}
    questions = find_questions(grid, taken)
    if not draft.has_coded_names and not (draft.is_log and draft.answers):
        found = {q.name: q.columns for q in questions if q.numbered and q.objection in (None, "is empty")}
        items |= found | form_items(grid, questions)
        items = items or named.repeated(questions)
    return items, questions


def _without_items(
    draft: LayoutDraft, questions: list[Question], *, names_item: bool, repeats: bool
) -> TableLayout | list[str] | InputProblem:
    """Decide whether the file has one item, lacks a role, or has items that only a study can name."""
    sample, roles = draft.sample, draft.roles
    open_ones = [q for q in questions if not q.objection]
    if not draft.has_coded_names and not any(q.prompt for q in open_ones):
        if draft.answers:
            return _one_item(draft)
        if names_item:
            return ["response"]
        if "student_id" not in roles and not draft.student_per:
            if draft.guesser().seems_long():
                return ["item", "response"]
        elif repeats and sum(sample.varies_freely(q.columns[0], roles) for q in open_ones) < 2:
            has_items = "item" in draft.guesser().guess(["response", "item"])
            return ["item", "response"] if has_items else ["response"]
    return unknown_items(draft.grid, proposed_id(sample, roles.get("student_id"), draft.unread()), questions)


def _keys(draft: LayoutDraft) -> list[str]:
    """Return the keys that might be items, where the answers are objects such as `{"brick_1": ...}`."""
    cells = draft.sample.filled(draft.answers[0])
    stems = dict.fromkeys(stem(key) for cell in cells for key, _ in unpacked(cell) or ())
    return [name for name in stems if name and not is_generic(name)]


def _one_item(draft: LayoutDraft) -> TableLayout | list[str] | InputProblem:
    if keys := [key for key in _keys(draft) if not asks_personal(key)]:
        return InputProblem(
            f"{draft.grid.source}: no column names the item, but the answers stand under the keys "
            f"{listed(keys)}. List those that are items in a study file (items.NAME).",
            item_settings(dict.fromkeys(keys, (None, []))),
        )
    item = next(filter(None, map(item_in, draft.titles)), None)
    if not item or draft.is_log or draft.study.items or draft.guesser().guess(["item"]):
        return ["item"]
    draft.labels["item"] = item
    draft.notes.append(
        f"no column names the item, so it is {shown(item)}. Give its wording in a study file "
        "(items.NAME.prompt)."
    )
    return TableLayout(draft.roles, draft.answers, item_is_title=True)

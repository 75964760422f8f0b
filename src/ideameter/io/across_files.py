"""This module reads all inputs in turn, and checks that they fit together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import pyarrow as pa

from ideameter.core.errors import InputError
from ideameter.core.notes import Note
from ideameter.core.storage import StoragePath
from ideameter.core.study import Study
from ideameter.io.cells import listed
from ideameter.io.grid import open_grid, tidy
from ideameter.io.item_summary import MAX_ITEMS, ItemSummaries, note_items
from ideameter.io.kept_summary import KeptSummary, missing_column
from ideameter.io.response_file import ResponseFile, Tally
from ideameter.io.surveys.ambiguity import two_spellings
from ideameter.io.surveys.exports import name_key
from ideameter.io.surveys.study_drafts import MOST_PROBLEMS, InputProblem, refusal


def read_files(
    files: Sequence[tuple[ResponseFile, Tally]], sightings: ItemSummaries, kept: KeptSummary
) -> Iterator[pa.RecordBatch]:
    """Yield every file's responses, and fill in the tallies and summaries. One error names the faults of all."""
    _require_asked([file for file, _ in files])
    errors: list[InputError] = []
    for file, tally in files:
        try:
            for batch in file.batches(tally):
                note_items(batch, file.source, sightings)
                kept.add(batch)
                yield batch
        except InputError as error:
            errors.append(error)
            if len(sightings) > MAX_ITEMS or len(errors) >= MOST_PROBLEMS:
                break
    if errors:
        raise refusal(errors, files[0][0].study)
    require_consistent(files)


def _require_asked(files: Sequence[ResponseFile]) -> None:
    """Refuse a column to keep that neither an input has nor the roster of scans that have yet to be read."""
    study = files[0].study
    found = {name.casefold() for f in files for name in (*f.layout.kept, *f.layout.roles, *f.layout.labels)}
    found |= {"student_id", *(role for role, value in study.defaults if value)}
    found |= {"wave" for file in files if file.layout.waves}
    found |= {role for file in files for roles in file.layout.wave_roles.values() for role in roles}
    headings = [name for file in files for name in file.header if name]
    for name in study.keep:
        if tidy(name).casefold() not in found and not _is_in_roster(name, study):
            raise missing_column(name, list(dict.fromkeys(headings)))


def _is_in_roster(name: str, study: Study) -> bool:
    roster = study.sheets.roster
    header = open_grid(StoragePath.of(roster), Study(), quiet=True).header if roster else []
    return name_key(name) in map(name_key, header)


def require_consistent(files: Sequence[tuple[ResponseFile, Tally]]) -> None:
    """Check, once all files are read, that some row holds a response and that they spell labels alike."""
    if not any(tally.responses for _, tally in files):
        reasons = sum((tally.rows_left_out for _, tally in files), Counter[str]())
        raise InputError(
            f"{listed([file.source for file, _ in files])}: every row was left out ({', '.join(reasons)}). "
            "Check that this is the right file, and the study's columns."
        )
    seen: dict[tuple[str, ...], tuple[str, str]] = {}
    for file, tally in files:
        for key, (label, row) in tally.spellings.items():
            place = f"{file.source}, row {row}"
            first, where = seen.setdefault(key, (label, place))
            if first != label:
                raise two_spellings(key[0], label, place, first, where)
    _require_school_in_each_wave(files)
    titled = [(file, tally) for file, tally in files if file.layout.item_is_title]
    items = list(dict.fromkeys(file.layout.labels["item"] for file, _ in titled))
    ids = [student for _, tally in titled for student in tally.first_ids]
    if len(items) > 1 and len(set(ids)) == len(ids):
        is_workbook = titled[0][0].location == titled[1][0].location
        for_sheets = ", with reading.each_sheet: part" if is_workbook else ""
        problem = InputProblem(
            f"{listed([file.source for file, _ in titled], 3)}: no column names the item, and no student stands in "
            f"two of these, so {listed(items, 3)} may be groups. If so, name the one item in a study file "
            f"(defaults.item{for_sheets}); if they are items, list them "
            "there (items.NAME).",
            {"defaults": {"item": "item 1"}} | ({"reading": {"each_sheet": "part"}} if is_workbook else {}),
        )
        raise refusal([problem], titled[0][0].study)


def _require_school_in_each_wave(files: Sequence[tuple[ResponseFile, Tally]]) -> None:
    """Refuse a wave's file that has the ids of another wave, but not their school."""
    study = files[0][0].study
    if study.defaults.school or study.reading.new_ids_each_wave:
        return
    # Scans are read later than the tables, so `_unmatched_keys` speaks of them.
    typed = [(file, tally) for file, tally in files if not tally.on_paper]
    having = [(file, tally) for file, tally in typed if _stated(tally, "school")]
    for lacking, schoolless in typed:
        if _stated(schoolless, "school") or not (waves := _stated(schoolless, "wave")):
            continue
        for file, tally in having:
            is_other_wave = _stated(tally, "wave") and not _stated(tally, "wave") & waves
            if is_other_wave and 2 * len(schoolless.first_ids & tally.first_ids) > len(schoolless.first_ids):
                school, *others = {name for _, each in having for name in _stated(each, "school")}
                problem = InputProblem(
                    f"{lacking.source} has the ids of {file.source} in another wave, but no school, so each "
                    "person would count as two. Add the column, or name their one school in a study file "
                    "(defaults.school); if these are other students, set reading.new_ids_each_wave: true.",
                    {} if others else {"defaults": {"school": school}},
                )
                raise refusal([problem], study)


def _stated(tally: Tally, role: str) -> set[str]:
    """Return the schools or the waves that a file names."""
    return {label for key, (label, _) in tally.spellings.items() if key[0] == role}


def input_notes(files: Sequence[tuple[ResponseFile, Tally]]) -> list[Note]:
    """Return what a user should know of files that were read to their end."""
    odd = [
        Note(stage="input", text=text, sources=(file.source,))
        for file, tally in files
        for text in tally.notes
    ]
    return [*odd, *_unmatched_keys(files)]


def _unmatched_keys(files: Sequence[tuple[ResponseFile, Tally]]) -> list[Note]:
    """Return notes on a school or wave that only the sheets or only the typed answers state."""
    notes = []
    for role in ("school", "wave"):
        stated: dict[bool, list[tuple[ResponseFile, Tally]]] = defaultdict(list)
        for file, tally in files:
            default = getattr(file.study.defaults, role)
            stated[bool(default or _stated(tally, role))].append((file, tally))
        if len(stated) > 1 and any(tally.on_paper for _, tally in files):
            having, lacking = (listed([file.source for file, _ in stated[side]], 3) for side in (True, False))
            text = (
                f"There is a {role} in {having} but none in {lacking}, so the same id names two students. If it "
                f"is one, set defaults.{role} in the study, or add the column."
            )
            named = tuple(file.source for side in stated.values() for file, _ in side[:3])
            notes.append(Note(stage="input", text=text, sources=named))
    return notes

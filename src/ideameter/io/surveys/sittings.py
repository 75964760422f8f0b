"""This module finds columns that tell a student's sittings apart, though they are not called `wave`."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ideameter.core.text import normalise
from ideameter.io.cells import shown
from ideameter.io.surveys.exports import name_key
from ideameter.io.surveys.headers import describes_rating
from ideameter.io.surveys.kept_names import usual_name
from ideameter.io.surveys.personal_columns import asks_personal
from ideameter.io.surveys.sample import RowSample, in_blocks, mostly_repeat
from ideameter.io.surveys.study_drafts import InputProblem, Settings

_NUMBER = r"(no|nr|num|number|id|index|nummer)?"
_EVENT = re.compile("(redcap)?eventname")
_SITTING = re.compile(
    r"(test|testing|study)?(time|phase|stage|session|sitting|occasion|prepost|visit|measurement|assessment|period"
    rf"|term|semester|zeit|zeitpunkt|sitzung|messung|erhebung|termin|mzp|时间|时间点|阶段|前后测|测试时间|场次|施测){_NUMBER}"
)
#: These count a study's occasions even where each has other items. A `session` may be a part of one test.
_OCCASION = re.compile(rf"(test)?(time|occasion|measurement|zeit|zeitpunkt|messung|mzp|时间|时间点){_NUMBER}")
#: These count the parts of one sitting as often as they count sittings.
_REPETITION = re.compile(
    rf"(test)?(round|run|list|day|date|week|month|repeat(key)?|repetition|runde|durchgang|tag|datum|轮次|日期){_NUMBER}"
)
_PLACE = re.compile(rf"(class|klasse|site|centre|center|lab|班级|班){_NUMBER}")
_BEFORE_OR_AFTER = re.compile(
    r"(pre|post|mid|vor|nach|prä|prae)[-_ ]?(test|her|intervention|treatment|training|course|messung)?[-_ ]?\d?"
    r"|baseline|endline|follow[-_ ]?up.{0,12}|retest|delayed.{0,12}|before|after|fu\d?"
    r"|(t|wave|time(point)?|mzp|welle)[-_ ]?\d\d?|[前后後中][测測][试試验驗]?"
    r"|(追踪|追蹤|延[迟遲时時])[后後]?[测測]?|(干预|干預|实验|實驗|训练|訓練)[前后後]",
    re.IGNORECASE,
)
_COUNTED = re.compile(
    r"(s|w|v|session|sitting|visit|day|week|phase|sitzung|tag)[-_ ]?\d\d?|first|second|third|第.次"
    r"|(spring|summer|autumn|fall|winter|frühjahr|herbst)[-_ ]?\d*|(19|20)\d\d([-/]\d\d){0,2}",
    re.IGNORECASE,
)
_PRACTICE = re.compile(r"practi[cs]e|warm[-_ ]?up|example|übung|beispiel|练习", re.IGNORECASE)
_MOST_SITTINGS = 12
_NEARLY_ALL = 0.8
_FEWEST_DUPLICATES, _SHARE_OF_DUPLICATES = 3, 0.1


def names_wave(label: str) -> bool:
    """Tell whether a label such as `pre` or `Session 2` names a sitting."""
    return bool(_BEFORE_OR_AFTER.fullmatch(label) or _COUNTED.fullmatch(label))


def find_wave(sample: RowSample, columns: Sequence[int], responses: Sequence[Hashable]) -> int | None:
    """Return the column that is beyond doubt the wave. `responses` has each row's student and item."""
    for column in columns:
        key, values = name_key(sample.grid.header[column]), sample.values(column)
        labels = set(sample.filled(column))
        if not labels or len(labels) > _MOST_SITTINGS or len(sample.filled(column)) < 0.9 * len(values):
            continue
        sittings = list(zip(responses, values, strict=True))
        is_split = _split_share(sittings) > 0 and in_blocks(sittings)
        if all(map(_BEFORE_OR_AFTER.fullmatch, labels)):
            if is_split or (_SITTING.fullmatch(key) and _varies(sample, column)):
                return column
        elif is_split and (
            _EVENT.fullmatch(key) or (_SITTING.fullmatch(key) and _are_counted(key, sittings))
        ):
            return column
    return None


def find_parallel_tests(
    sample: RowSample, columns: Sequence[int], students: Sequence[Hashable], items: Sequence[Hashable]
) -> int | None:
    """Return a column such as `time` or `session` that counts 1, 2 and so on, each with other items."""
    for column in columns:
        values = sample.values(column)
        if not _SITTING.fullmatch(name_key(sample.grid.header[column])) or not _count_up(set(values)):
            continue
        numbers: dict[Hashable, set[str]] = defaultdict(set)
        for student, value in zip(students, values, strict=True):
            numbers[student].add(value)
        # The minutes that an answer took follow neither the item, nor are they all there for each student.
        follows_item = _split_share(list(zip(items, values, strict=True))) == 0
        complete = sum(len(given) == len(set(values)) for given in numbers.values()) / len(numbers)
        is_whole = _split_share(list(zip(zip(students, items, strict=True), values, strict=True))) == 0
        if is_whole and (complete > 0 if follows_item else complete >= _NEARLY_ALL):
            return column
    return None


def counts_occasions(heading: str) -> bool:
    """Tell whether the numbers in a column are waves even where no item is repeated."""
    return bool(_OCCASION.fullmatch(name_key(heading)))


def _count_up(labels: set[str]) -> bool:
    return len(labels) > 1 and "".join(sorted(labels)) in ("01", "012", "0123", "12", "123", "1234")


class SoleWave(NamedTuple):
    """Holds what a column such as `time` says in all rows of a file."""

    label: str
    #: It is a wave even where no student repeats an item.
    is_sure: bool


def sole_wave(sample: RowSample, columns: Sequence[int]) -> SoleWave | None:
    """Return the one value such as `pre` or `1` in a column such as `time`. Other files may have others."""
    for column in columns:
        heading, labels = sample.grid.header[column], set(sample.filled(column))
        if _SITTING.fullmatch(name_key(heading)) and len(labels) == 1:
            (label,) = labels
            if re.fullmatch(r"\d", label):
                return SoleWave(label, counts_occasions(heading) and int(label) <= 4)
            return SoleWave(label, bool(_BEFORE_OR_AFTER.fullmatch(label))) if names_wave(label) else None
    return None


def are_waves(found: Sequence[SoleWave | None], repeats: Callable[[Sequence[str]], bool]) -> bool:
    """Tell whether each file's `sole_wave` is one. A day or a session is so only if a student `repeats` an item."""
    labels = [wave.label for wave in found if wave]
    differ = len(labels) == len(found) and len(set(labels)) > 1
    return differ and (all(wave and wave.is_sure for wave in found) or repeats(labels))


def _varies(sample: RowSample, column: int) -> bool:
    """Look past the sample, since the first wave often fills the first half of a file."""
    first = sample.filled(column)[0]
    later = (cells[column].strip() for _, cells in sample.grid.rows())
    return any(value != first and _BEFORE_OR_AFTER.fullmatch(value) for value in later)


def _are_counted(key: str, sittings: Sequence[tuple[Hashable, str]]) -> bool:
    labels = {label for _, label in sittings if label}
    if not all(label.isdecimal() and len(label) <= 2 for label in labels):
        return all(map(names_wave, labels))
    # A `time` may also be the seconds or minutes that an idea took.
    numbers = sorted(map(int, labels))
    is_count = numbers[0] <= 1 and numbers[-1] <= 4 and _split_share(sittings) >= 0.5
    return is_count or key not in ("time", "zeit", "时间")


def _split_share(sittings: Sequence[tuple[Hashable, str]]) -> float:
    """Return the share of responses whose rows hold more than one value."""
    values: dict[Hashable, set[str]] = {}
    for response, value in sittings:
        values.setdefault(response, set()).update([value] if value else [])
    return sum(len(seen) > 1 for seen in values.values()) / len(values)


def sitting_settings(name: str, taken: Sequence[str]) -> Settings:
    """Return the likeliest use of a column that tells two rows of one id apart. `taken` are the roles in use."""
    role = "school" if _PLACE.fullmatch(name_key(name)) else "wave"
    is_personal = role == "wave" and asks_personal(name)
    return {} if is_personal or role in taken else {"columns": {role: name}}


def sitting_remedy(name: str) -> str:
    """Return what to do about a column that tells two rows of one id apart."""
    return (
        f"If these are sittings, name the column in a study file (columns.wave: {shown(name)}); if other students "
        "with the same id, give each an id, or name their group (columns.school); if neither, list the column "
        "under reading.ignore."
    )


def duplicates(responses: Sequence[Hashable], ideas: Sequence[list[str]]) -> int:
    """Count the ideas that repeat another of the same response."""
    said = [(response, idea) for response, texts in zip(responses, ideas, strict=True) for idea in texts]
    return len(said) - len(set(said))


def rough_ideas(texts: Sequence[str]) -> list[str]:
    """Split a row's texts well enough to notice repeats."""
    return [idea for text in texts for part in re.split(r"[\n;；┋]", text) if (idea := normalise(part))]


def pooled_sittings(
    sample: RowSample,
    columns: Sequence[int],
    responses: Sequence[Hashable],
    ideas: Sequence[list[str]],
    taken: Sequence[str],
) -> InputProblem | None:
    """Return the problem of an unread column that seems to divide a student's answers to an item into sittings."""
    total, repeats = sum(map(len, ideas)), duplicates(responses, ideas)
    has_many = repeats >= max(_FEWEST_DUPLICATES, _SHARE_OF_DUPLICATES * total)
    for column in sorted(columns, key=lambda column: len(set(sample.values(column)))):
        name, labels = sample.grid.header[column], set(sample.filled(column))
        key, sittings = (
            name_key(name),
            list(zip(responses, map(str.casefold, sample.values(column)), strict=True)),
        )
        if not (share := _split_share(sittings)) or not in_blocks(sittings) or describes_rating(name):
            continue
        are_few, are_long = len(labels) <= _MOST_SITTINGS, len(set(sittings)) <= len(sittings) / 2
        hold_lists = are_long or (are_few and len(set(sittings)) <= total / 2)
        is_named = bool(_SITTING.fullmatch(key) or _EVENT.fullmatch(key))
        # Two tables were put one below the other, and each has the same ids.
        is_appended = are_few and in_blocks(sample.values(column))
        may_repeat = is_named or is_appended or _REPETITION.fullmatch(key) or usual_name(name) == "condition"
        if has_many and hold_lists and duplicates(sittings, ideas) <= repeats / 4:
            sign = f"{repeats / total:.0%} of the ideas repeat one by the same student, mostly with another value"
        elif (
            _PLACE.fullmatch(key)
            or (is_named and are_few and not _are_measured(labels))
            or (may_repeat and hold_lists and share >= 0.5)
        ):
            sign = "students answer one item more than once, with another value"
        elif are_few and all(map(_BEFORE_OR_AFTER.fullmatch, labels)):
            sign = "students answer one item before and after, with another value"
        else:
            continue
        cause = f"{sample.grid.source}: {sign} in the column {shown(name)}, which is not read as the wave."
        if practice := sorted(filter(_PRACTICE.search, labels)):
            remedy = (
                "Leave practice out in a study file (reading.drop_rows), or list it under reading.ignore."
            )
            return InputProblem(
                f"{cause} {remedy}", {"reading": {"drop_rows": {name: practice}}}, ("sitting", column)
            )
        return InputProblem(
            f"{cause} {sitting_remedy(name)}", sitting_settings(name, taken), ("sitting", column)
        )
    return None


def _are_measured(labels: set[str]) -> bool:
    return all(re.match(r"\d", label) and not names_wave(label) for label in labels) and labels != {"1", "2"}


def repeated_rows_settings(
    sample: RowSample, columns: Sequence[int], students: Sequence[Hashable], taken: Sequence[str]
) -> Settings:
    """Return the likeliest reading of a file with a column for each item, in which ids repeat."""
    for column in columns:
        name, values = sample.grid.header[column], sample.values(column)
        is_named = any(known.fullmatch(name_key(name)) for known in (_SITTING, _REPETITION, _PLACE, _EVENT))
        tells_apart = len(set(zip(students, values, strict=True))) == len(values) > len(set(students))
        if (
            is_named
            and tells_apart
            and (len(set(values)) <= _MOST_SITTINGS or _PLACE.fullmatch(name_key(name)))
        ):
            return sitting_settings(name, taken)
    return {"reading": {"students_span_rows": True}} if mostly_repeat(students) else {}

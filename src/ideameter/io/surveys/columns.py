"""This module finds which column serves which role, and gives their labels one spelling."""

import difflib
import re
import unicodedata

from ideameter.core.errors import InputError
from ideameter.core.settings.items import Item
from ideameter.core.settings.reading import Columns
from ideameter.core.study import Study
from ideameter.io.cells import column_letters, listed, shown
from ideameter.io.grid import Grid, tidy
from ideameter.io.missing import is_missing
from ideameter.io.surveys.exports import LIMESURVEY, code_and_text, name_key
from ideameter.io.surveys.headers import USUAL_NAMES
from ideameter.io.surveys.study_drafts import InputProblem

_LANGUAGE_NAMES = {
    "ar": "ara arabic arabisch العربية",
    "de": "deu ger german deutsch 德语 德文",
    "en": "eng english englisch 英语 英文",
    "es": "spa spanish spanisch español",
    "fa": "fas per persian farsi",
    "fr": "fra fre french französisch français",
    "he": "heb iw hebrew hebräisch עברית",
    "it": "ita italian italienisch italiano",
    "ja": "jpn japanese japanisch 日本語",
    "ko": "kor korean koreanisch 한국어",
    "nl": "nld dut dutch niederländisch nederlands",
    "pl": "pol polish polnisch polski",
    "pt": "por portuguese portugiesisch português",
    "ru": "rus russian russisch русский",
    "tr": "tur turkish türkisch türkçe",
    "zh": "zho chi cmn cn chinese chinesisch mandarin simplified 中文 汉语 简体中文 繁體中文 普通话",
}
_LANGUAGES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in (code, *names.split())}


def clean_label(role: str, cell: str) -> str:
    """Return an id, item, language or the like in the one spelling that all files share, or "" for none."""
    label = tidy(cell)
    if role in ("language", "grade", "gender") and is_missing(label):
        return ""
    if role != "language":
        return label
    first = re.split(r"[-_ (,.]", unicodedata.normalize("NFKC", label).casefold())[0]
    return _LANGUAGES.get(first) or (first if len(first) == 2 else label.casefold())


def find_columns(grid: Grid, columns: Columns) -> dict[str, int]:
    """Return each role's column index: the one that the study names, else the one with a usual name."""
    found = {role: named_column(grid, name, f"columns.{role}") for role, name in columns if name}
    for role in USUAL_NAMES:
        if role not in found and (candidates := candidate_columns(grid, role, set(found.values()))):
            # Whether rival ids matter shows only in the rows.
            if len(candidates) > 1 and role != "student_id":
                raise InputProblem(
                    f"{grid.source}: the columns {listed([grid.header[i] for i in candidates])} could each "
                    f"be the {role}. Name the right one in a study file (columns.{role}), or rename the rest.",
                    {"columns": {role: grid.header[candidates[0]]}},
                )
            found[role] = candidates[0]
    return found


def candidate_columns(grid: Grid, role: str, taken: set[int]) -> list[int]:
    """Return the columns with the best of a role's usual names, the likeliest first."""
    best, *others = USUAL_NAMES[role]
    keys = [name_key(code_and_text(name)[0] if grid.export is LIMESURVEY else name) for name in grid.header]
    if role == "response" and holds_ready_ideas(grid):
        best = "text"
    if grid.export and role == "student_id":
        others[0] = f"{grid.export.student_id} {others[0]}"
    if grid.export and role == "language":
        others += grid.export.language.split()
    for group in (best, *others):
        names = dict.fromkeys(group.split())
        found = [i for name in names for i, key in enumerate(keys) if key == name and i not in taken]
        if found:
            require_single(grid, [i for i in found if keys[i] == keys[found[0]]])
            return found
    return []


def holds_ready_ideas(grid: Grid) -> bool:
    """Tell whether a table has ideas that are split already, as ideameter writes them."""
    return {"text", "modality"} <= set(map(name_key, grid.header))


def named_column(grid: Grid, name: str, study_key: str) -> int:
    """Return the column that a study names. Its exact spelling wins over another letter case."""
    wanted = tidy(name)
    found = [i for i, heading in enumerate(grid.header) if heading == wanted]
    found = found or [i for i, heading in enumerate(grid.header) if heading.casefold() == wanted.casefold()]
    if not found:
        close = difflib.get_close_matches(wanted, grid.header, n=1)
        remedy = f"Did you mean {shown(close[0])}?" if close else f"Use one of: {listed(grid.header)}."
        raise InputError(
            f"{grid.source}: there is no column {shown(name)}, which the study names ({study_key}). {remedy}"
        )
    require_single(grid, found)
    return found[0]


def ignored_columns(grid: Grid, study: Study) -> set[int]:
    """Return the columns of this file that the study lists under `reading.ignore`."""
    names = {tidy(name).casefold() for name in study.reading.ignore}
    return {i for i, name in enumerate(grid.header) if name.casefold() in names}


def require_single(grid: Grid, same_name: list[int]) -> None:
    """Refuse two columns of the same name."""
    if len(same_name) > 1:
        raise InputError(
            f"{grid.source}: the columns {' and '.join(map(column_letters, same_name[:2]))} are both named "
            f"{shown(grid.header[same_name[0]])}. Rename one."
        )


def study_prompt(item: Item | None, language: str | None) -> str | None:
    """Return the study's wording of an item in a language or, where none is stated, its only wording."""
    if item is None:
        return None
    if not isinstance(item.prompt, dict):
        return item.prompt
    if not language and len(item.prompt) == 1:
        return next(iter(item.prompt.values()))
    return {clean_label("language", name): text for name, text in item.prompt.items()}.get(language or "")

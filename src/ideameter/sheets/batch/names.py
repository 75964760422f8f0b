"""Whose a page without a code is, by the name of its file."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from ideameter.records.study import Study
from ideameter.sheets.codes import SheetId
from ideameter.tables.cells import listed, shown
from ideameter.tables.columns import clean_label

#: The item of plain pages, where nothing names one.
PLAIN_ITEM = "sheet"
_COPY = re.compile(r"(?:\s?\(\d+\)|[ _-]+(?:copy|kopie|副本)(?: \d+)?)+$", re.IGNORECASE)
_PAGE = re.compile(r"[ _-]+(?:p|page|seite)[ _]?(\d{1,2})$", re.IGNORECASE)


class NoOwnerError(Exception):
    """Why a page goes to nobody, and the remedy."""


class FileNames:
    """`STUDENT`, `STUDENT_ITEM` or `STUDENT_ITEM_2`. A folder may name the item, and the school or wave."""

    def __init__(self, study: Study, known: Iterable[SheetId]) -> None:
        """`known` are the pages of the roster, and those whose codes were read."""
        self._has_roster = bool(study.sheets.roster)
        self._defaults = [
            clean_label(role, getattr(study.defaults, role) or "") for role in ("school", "wave")
        ]
        self._known: dict[str, list[SheetId]] = defaultdict(list)
        for sheet in known:
            self._known[sheet.student_id].append(sheet)
        coded = {sheet.item for sheets in self._known.values() for sheet in sheets}
        self._items = sorted(
            {clean_label("item", name) for name in study.items} | coded, key=lambda i: (-len(i), i)
        )

    def owner(self, path: str, item: str | None, *, stray: bool) -> SheetId:
        """`item` is that of the page's template. A `stray` page lies among coded ones, so its name must be plain.

        The sheet's page is 0 where the name gives none.
        """
        file = PurePosixPath(path)
        student, named_item, page = self._parts(file.stem)
        if student not in self._known and (self._has_roster or not student or (stray and not named_item)):
            where = "in the roster" if self._has_roster else "of the coded sheets"
            raise NoOwnerError(
                f"Its file's name is no student {where}. If it is an answer, save it as STUDENT_ITEM{file.suffix}."
            )
        if item and named_item and item != named_item:
            raise NoOwnerError(
                f"It shows the sheet of {shown(item)}, and is named for {shown(named_item)}. Rename it."
            )
        item = item or named_item or self._item_of(file)
        sheets = [s for s in self._known.get(student, []) if s.item == item] or self._known.get(student)
        if not sheets:
            return SheetId(*self._defaults, student, item, page)
        namesakes = list({sheet[:2]: sheet for sheet in sheets}.values())
        for role in ("school", "wave"):
            namesakes = [s for s in namesakes if getattr(s, role) in file.parent.parts] or namesakes
        if len(namesakes) > 1:
            raise NoOwnerError(
                f"Several schools or waves have a student {shown(student)}. Put it in a folder named after its own."
            )
        return namesakes[0]._replace(
            item=item, page=page, pages=namesakes[0].pages if sheets[0].item == item else 1
        )

    def _parts(self, stem: str) -> tuple[str, str | None, int]:
        name = clean_label("student_id", stem)
        if name in self._known:
            return name, None, 0
        name, page = _COPY.sub("", name), 0
        if numbered := _PAGE.search(name):
            name, page = name[: numbered.start()], int(numbered[1])
        for item in self._items:
            ending = rf"(.+?)[ _-]+{re.escape(item)}(?:[ _-]+(\d{{1,2}}))?"
            if found := re.fullmatch(ending, name, re.IGNORECASE):
                return found[1], item, int(found[2] or page)
        student, _, number = name.rpartition("_")
        if name not in self._known and student in self._known and re.fullmatch(r"\d{1,2}", number):
            return student, None, int(number)
        return name, None, page

    def _item_of(self, file: PurePosixPath) -> str:
        in_folder = [item for item in self._items if item.casefold() == file.parent.name.casefold()]
        if len(self._items) > 1 and not in_folder:
            raise NoOwnerError(
                f"Nothing names its item ({listed(self._items, 5)}). Save it as STUDENT_ITEM{file.suffix}."
            )
        return (in_folder or self._items or [PLAIN_ITEM])[0]

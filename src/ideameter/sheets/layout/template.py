"""A blank page: ours, or a school's own sheet or figure. Boxes are in pixels of the blank."""

from dataclasses import dataclass
from functools import cache

from ideameter.core.errors import InputError
from ideameter.core.settings.items import Item
from ideameter.core.settings.sheets import BICYCLE, MAX_SHEET_PAGES
from ideameter.core.storage import StoragePath
from ideameter.core.study import Study
from ideameter.io.surveys.columns import clean_label
from ideameter.sheets.boxes import Box, Gray
from ideameter.sheets.layout.codes import OWN_SHEET, SheetId
from ideameter.sheets.layout.geometry import PER_MM, frame_of, grown, in_pixels
from ideameter.sheets.layout.page_layout import PageLayout
from ideameter.sheets.registration.illumination import evenly_lit
from ideameter.sheets.scans import count_pages, load_page

#: A4 at 300 dpi.
_PICTURE_SIDE = 3508


@dataclass(frozen=True, eq=False)
class Template:
    """Holds a blank page, and says which parts of it are read."""

    blank: Gray
    #: Where the child may write.
    answer: Box
    figure: Box | None = None
    #: The header and the marks.
    unread: tuple[Box, ...] = ()
    #: Parts that are neither read nor shown, such as a name field.
    private: tuple[Box, ...] = ()

    @classmethod
    def of_ours(cls, page_layout: PageLayout, item: Item) -> "Template":
        """Return the template of a sheet that ideameter printed."""
        paper, picture = page_layout.paper, page_layout.picture_box
        header = Box(-10, -10, paper.width + 10, page_layout.layout.header + 1)
        unread = tuple(map(in_pixels, (header, *(grown(mark, 1.5) for mark in paper.marks.values()))))
        blank, answer = page_layout.image(), in_pixels(page_layout.answer)
        if picture and page_layout.layout.picture == OWN_SHEET:
            return cls(blank, answer, None, unread, _ignored(item, in_pixels(picture)))
        return cls(blank, answer, picture and in_pixels(picture), unread)

    @classmethod
    def of_own(cls, picture: Gray, item: Item) -> "Template":
        """Return the template of a school's own sheet."""
        frame = frame_of(picture)
        return cls(picture, grown(frame, -12 * PER_MM), private=_ignored(item, frame))


class Pictures:
    """Loads each figure and template that a study names, once."""

    def __init__(self, study: Study) -> None:
        self.items = {clean_label("item", name): item for name, item in study.items.items()}
        self._figure = cache(lambda path: load_page(StoragePath.of(path), 1, _PICTURE_SIDE))
        self._sheet = cache(
            lambda path, page: evenly_lit(load_page(StoragePath.of(path), page, _PICTURE_SIDE))
        )
        self.count = cache(_count_template_pages)

    def template_file(self, name: str, language: str) -> str | None:
        """Return an item's template file for a language, if it has one."""
        templates = {clean_label("language", key): path for key, path in self.items[name].templates.items()}
        if not language and len(templates) == 1:
            return next(iter(templates.values()))
        return templates.get(language) or templates.get("")

    def pages(self, name: str, language: str) -> int:
        """Return how many pages an item's sheet has."""
        file = self.template_file(name, language)
        return self.items[name].pages or (self.count(file) if file else 1)

    def variants(self, name: str) -> list[SheetId]:
        """Return an item's pages that may differ in their picture, without a student."""
        files = {clean_label("language", key): path for key, path in self.items[name].templates.items()}
        pages = [(page, key) for key, path in files.items() for page in range(1, self.count(path) + 1)]
        return [SheetId("", "", "", name, page, language=key) for page, key in pages or [(1, "")]]

    def picture(self, sheet: SheetId) -> Gray | None:
        """Return the school's own sheet or figure for a page. A template's last page repeats."""
        if sheet.item not in self.items:
            return None
        if file := self.template_file(sheet.item, sheet.language):
            return self._sheet(file, min(sheet.page, self.count(file)))
        figure = self.items[sheet.item].figure
        return self._figure(figure) if figure and figure != BICYCLE else None


def _count_template_pages(path: str) -> int:
    count = count_pages(StoragePath.of(path))
    if count > MAX_SHEET_PAGES:
        raise InputError(f"{path}: a template has at most {MAX_SHEET_PAGES} pages. Give one blank sheet.")
    return count


def _ignored(item: Item, sheet: Box) -> tuple[Box, ...]:
    x, y, width, height = sheet.left, sheet.top, sheet.width, sheet.height
    return tuple(
        Box(x + left * width, y + top * height, x + right * width, y + bottom * height)
        for left, top, right, bottom in item.ignore
    )

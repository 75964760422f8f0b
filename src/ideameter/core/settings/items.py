"""What a study file says of one question."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ideameter.core.settings.rules import StatedRule
from ideameter.core.settings.scoring import Split
from ideameter.core.settings.section import is_unused
from ideameter.core.settings.sheets import MAX_SHEET_PAGES


class Item(StatedRule):
    """Describes one question, and how it is scored."""

    prompt: str | dict[str, str] | None = None
    """Its wording, or its wording in each language."""
    columns: list[str] = []
    """The columns that hold its answers, in a file with a row a student."""
    given: bool = False
    """Every student was given it, so a student with no answer scores 0 and is not left out."""
    split: Split | None = None
    """How its cells are split into ideas, in place of `scoring.split` and of what the norms say."""
    figure: str | None = None
    """The picture on its sheet: `bicycle`, or an image or PDF file."""
    template: str | dict[str, str] | None = None
    """A school's own blank sheet as an image or PDF file, or one for each language."""
    ignore: list[tuple[float, float, float, float]] = []
    """Parts of the template that are not read, such as a name field: left, top, right and bottom, from 0 to 1."""
    pages: int | None = Field(None, ge=1, le=MAX_SHEET_PAGES)
    """The pages of its sheet. By default one, or as many as the template has."""
    lines: bool = False
    """Print lines to write on."""
    drawing: Literal["whole"] | None = Field(None, exclude_if=is_unused)
    """With `whole`, all that is added to a page is one drawing, as in a figure-completion test. No text is read."""

    @property
    def templates(self) -> dict[str, str]:
        """Return the item's template files by language, with "" for any."""
        return {"": self.template} if isinstance(self.template, str) else self.template or {}

    @model_validator(mode="after")
    def _one_sheet(self) -> Self:
        if self.template and (self.figure or self.lines):
            raise ValueError("a template is the whole sheet, so it takes no figure or lines")
        if self.ignore and not self.template:
            raise ValueError("ignore names parts of a template, and there is none")
        if not all(0 <= left < right <= 1 and 0 <= top < low <= 1 for left, top, right, low in self.ignore):
            raise ValueError("each part to ignore is [left, top, right, bottom], from 0 to 1")
        return self

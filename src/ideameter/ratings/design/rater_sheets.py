"""A rater's Excel sheet. It holds nothing about students."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from ideameter.core.storage import StoragePath
from ideameter.core.students import Row
from ideameter.io.excel_writer import new_workbook
from ideameter.ratings.design.anchors import Anchor
from ideameter.ratings.design.range_examples import Example, for_sheet
from ideameter.ratings.design.wording import Dimension, wording
from ideameter.ratings.scale import RatingScale
from ideameter.ratings.sheet_columns import sheet_header

_HEADER = {"bold": True, "bottom": 1, "bg_color": "#EEF2F6"}
_WRAPPED = {"text_wrap": True, "valign": "top"}
_QUIET = {"font_color": "#6B7480", "font_size": 9, "valign": "top"}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15},
    "heading": _HEADER | _WRAPPED,
    "text": _WRAPPED,
    "quiet": _QUIET | _WRAPPED,
}
_FIRST_RATING = 5
#: Pictures are shown this many pixels high and wide, and have twice as many.
SHOWN_PIXELS = 280
#: The most characters in the title and the text of a cell's hint, as Excel allows.
_HINT_TITLE, _HINT = 32, 255

#: An item in one of its wordings.
Question = tuple[str | None, str | None]
#: A row of the instructions: its margin, its text and its style. None is an empty row.
Line = tuple[str | int, str, str] | None


@dataclass(frozen=True)
class RaterInstructions:
    """Holds what all of a plan's sheets tell their raters."""

    scale: RatingScale
    language: str
    dimensions: dict[str, Dimension]
    #: The user's own paragraphs, in place of the built-in ones.
    instructions: list[str] | None
    #: The user's own examples.
    anchors: list[Anchor]
    #: The answers from which each sheet's examples of the range are chosen.
    examples: list[Example]
    #: Remarks in small print.
    remarks: list[str]
    #: Whether the study describes some dimension, which then stands beside the user's own paragraphs too.
    is_described: bool = False

    @property
    def words(self) -> dict[str, Any]:
        """Return the built-in wording in the raters' language."""
        return wording(self.language)

    def with_scale(self, text: str) -> str:
        """Return a built-in text with the ends of the scale filled in."""
        return text.format(low=f"{self.scale.low:g}", high=f"{self.scale.high:g}")

    def labelled(self, label: str, text: str) -> str:
        """Return a text after its label."""
        return str(self.words["labelled"].format(label=label, text=text)) if text else label


def shuffled(ideas: Sequence[Row], random: np.random.Generator) -> list[Row]:
    """Shuffle the items, and the ideas within each, since raters judge an answer against its item's."""
    items: dict[Question, list[Row]] = {}
    for index in random.permutation(len(ideas)):
        items.setdefault(_question(ideas[index]), []).append(ideas[index])
    groups = list(items.values())
    return [idea for index in random.permutation(len(groups)) for idea in groups[index]]


def _question(idea: Row) -> Question:
    return idea["item"], idea["prompt"]


def write_sheet(
    destination: StoragePath, rater: str, ideas: Sequence[Row], guidance: RaterInstructions
) -> None:
    """Write one rater's workbook: the instructions, then the ideas."""
    with new_workbook(destination) as book:
        # A fixed date makes the same plan the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        _write_instructions(book, rater, ideas, guidance)
        _write_ideas(book, rater, ideas, guidance)


def _write_instructions(
    book: Workbook, rater: str, ideas: Sequence[Row], guidance: RaterInstructions
) -> None:
    sheet = book.add_worksheet(guidance.words["sheets"]["instructions"])
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 12)
    sheet.set_column(1, 1, 100)
    sheet.fit_to_pages(1, 0)
    formats = {name: book.add_format(style) for name, style in _STYLES.items()}
    margin = book.add_format({"bold": True, "align": "center", "valign": "top"})
    count = f"{len(ideas):,}" if guidance.language == "en" else len(ideas)
    lines: list[Line] = [("", guidance.words["title"].format(count=count, rater=rater), "title"), None]
    for paragraph in _paragraphs(guidance, has_pictures=_has_pictures(ideas)):
        lines += [("", paragraph, "text"), None]
    lines += [*_anchors(guidance), *_examples(ideas, guidance), *(("", r, "quiet") for r in guidance.remarks)]
    for row, line in enumerate(lines):
        if line:
            label, text, style = line
            sheet.write(row, 0, label, formats[style] if style == "heading" else margin)
            sheet.write(row, 1, text, formats[style])


def _has_pictures(ideas: Sequence[Row]) -> bool:
    return any(idea.get("picture") for idea in ideas)


def _paragraphs(guidance: RaterInstructions, *, has_pictures: bool) -> list[str]:
    is_one, users_text = len(guidance.dimensions) == 1, guidance.instructions
    meanings = [guidance.labelled(named.label, named.description) for named in guidance.dimensions.values()]
    rules, for_pictures = guidance.words["rules"], guidance.words["picture_rules"] if has_pictures else []
    if users_text is not None:
        return [*users_text, *(() if is_one and not guidance.is_described else meanings), *for_pictures[-1:]]
    # The last rule allows sorting, which could part the pictures from their rows.
    rules = [*rules[:-1], *for_pictures] if has_pictures else rules
    task = guidance.words["task_one" if is_one else "task_several"]
    return [guidance.with_scale(task), *meanings, *map(guidance.with_scale, rules)]


def _anchors(guidance: RaterInstructions) -> Iterator[Line]:
    words = guidance.words
    for group in dict.fromkeys((anchor.question, anchor.dimension) for anchor in guidance.anchors):
        heading = guidance.labelled(words["examples"], group[0])
        if len(guidance.dimensions) > 1:
            heading += f" ({guidance.dimensions[group[1]].label})"
        yield words["rating"], heading, "heading"
        for anchor in sorted(a for a in guidance.anchors if (a.question, a.dimension) == group):
            yield (
                anchor.rating,
                f"{words['quoted'].format(text=anchor.example)}  {anchor.why}".strip(),
                "text",
            )
        yield None


def _examples(ideas: Sequence[Row], guidance: RaterInstructions) -> Iterator[Line]:
    """The examples of this rater's items, in the order of the sheet."""
    words, prompts = guidance.words, {idea["item"]: idea["prompt"] for idea in ideas}
    offered = [example for example in guidance.examples if example.item in prompts]
    chosen = for_sheet(offered, {idea["idea_code"] for idea in ideas})
    if chosen:
        yield from [("", words["examples"], "title"), ("", words["range_note"], "text"), None]
    for item, prompt in prompts.items():
        if not (of_item := [example for example in chosen if example.item == item]):
            continue
        yield (
            "",
            guidance.labelled(item, prompt or "") if item and item != prompt else prompt or "",
            "heading",
        )
        for (dimension, basis), examples in groupby(
            of_item, lambda example: (example.dimension, example.basis)
        ):
            placed = words["bases"][basis]
            yield "", guidance.labelled(guidance.dimensions[dimension].label, placed["name"]), "quiet"
            for example in examples:
                yield placed["levels"][example.level], words["quoted"].format(text=example.text), "text"
        yield None


def _write_ideas(book: Workbook, rater: str, ideas: Sequence[Row], guidance: RaterInstructions) -> None:
    """A long table that names its rater, ideas and scale, so it may be renamed, sorted or saved as CSV."""
    sheet, scale = book.add_worksheet(guidance.words["sheets"]["ratings"]), guidance.scale
    labels = {name: dimension.label for name, dimension in guidance.dimensions.items()}
    header = sheet_header(guidance.language, scale, labels)
    has_prompts = any(idea["prompt"] for idea in ideas)
    for column, width in enumerate((17, 11, 16, 42 if has_prompts else 9, 70, *[18] * len(labels))):
        sheet.set_column(column, column, width)
    sheet.freeze_panes(1, 0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.write_row(0, 0, header, book.add_format(_STYLES["heading"]))
    quiet, wrapped = book.add_format(_QUIET), book.add_format(_WRAPPED)
    opening = book.add_format(_WRAPPED | {"bold": True})
    blank = book.add_format({"bg_color": "#FFF7D6", "align": "center", "valign": "top", "border": 4})
    for row, idea in enumerate(ideas, 1):
        # A question is shown in full where it starts; on later rows it would only take up room.
        starts = row == 1 or _question(idea) != _question(ideas[row - 2])
        if picture := idea.get("picture"):
            sheet.set_row_pixels(row, SHOWN_PIXELS + 12)
            placed = {"x_scale": 0.5, "y_scale": 0.5, "x_offset": 6, "y_offset": 6, "object_position": 1}
            shown_as = {"image_data": io.BytesIO(picture), "description": idea["idea_code"]}
            sheet.insert_image(row, 4, "picture.png", placed | shown_as)
        sheet.write_row(row, 0, [idea["idea_code"], rater], quiet)
        sheet.write_row(row, 2, [idea["item"] or "", idea["prompt"] or ""], opening if starts else quiet)
        sheet.write(row, 4, idea["text"] or "", wrapped)
        for column in range(_FIRST_RATING, len(header)):
            sheet.write_blank(row, column, None, blank)
    if not _has_pictures(ideas):
        sheet.autofilter(0, 0, len(ideas), len(header) - 1)
    sheet.set_selection(1, _FIRST_RATING, 1, _FIRST_RATING)
    rule = {
        "validate": "integer",
        "criteria": "between",
        "minimum": int(scale.low),
        "maximum": int(scale.high),
        "error_title": guidance.words["off_scale"]["title"],
        "error_message": guidance.with_scale(guidance.words["off_scale"]["message"]),
    }
    for column, dimension in enumerate(guidance.dimensions.values(), _FIRST_RATING):
        sheet.data_validation(1, column, len(ideas), column, rule)
        if len(labels) > 1:
            # On the heading only, since a hint on each cell would cover the next rows.
            text = dimension.description
            hint = text if len(text) <= _HINT else text[: _HINT - 1] + "…"
            shown = {"validate": "any", "input_title": dimension.label[:_HINT_TITLE], "input_message": hint}
            sheet.data_validation(0, column, 0, column, shown)

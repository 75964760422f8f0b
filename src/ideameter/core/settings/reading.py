"""The study file's settings for reading input files."""

from typing import Literal

from pydantic import Field

from ideameter.core.settings.section import Section, is_unused


class Columns(Section):
    """Gives the file's own name for each column, where it is not a usual one."""

    student_id: str | None = None
    """The column of the student's id."""
    item: str | None = None
    """The column of the question's name."""
    response: str | None = None
    """The column of the answer."""
    prompt: str | None = None
    """The column of the question's wording."""
    school: str | None = None
    """The column of the school."""
    wave: str | None = None
    """The column of the sitting, such as pre or post."""
    form: str | None = None
    """The column of the sitting's conditions, such as a time limit."""
    language: str | None = None
    """The column of the answers' language."""
    grade: str | None = None
    """The column of the student's grade."""
    gender: str | None = None
    """The column of the student's gender."""


class Defaults(Section):
    """Gives values for rows that have none."""

    school: str | None = None
    """The school of rows that name none."""
    wave: str | None = None
    """The wave of rows that name none."""
    form: str | None = None
    """The form of rows that name none."""
    language: str | None = None
    """The language of rows that name none."""
    item: str | None = Field(None, exclude_if=is_unused)
    """The item of a file that has no column for it, in place of the file's name."""


class Reading(Section):
    """Says how to read the input files, where they leave it open."""

    encoding: str | None = None
    """The encoding of text files, such as cp1252."""
    sheet: str | None = None
    """The Excel sheet that holds the answers."""
    missing: list[str] = []
    """Cell values that mean no answer."""
    students_span_files: bool = False
    """One student's answers to an item may stand in several files. Otherwise that is an ambiguous id."""
    students_span_rows: bool = Field(False, exclude_if=is_unused)
    """In a file with a column for each item, one student's answers may stand in several rows."""
    new_ids_each_wave: bool = Field(False, exclude_if=is_unused)
    """Ids are given afresh in each wave. Otherwise the same school and id in two waves is one person."""
    student_per_row: bool = Field(False, exclude_if=is_unused)
    """Each row is another student, who is named after the file and the row."""
    each_sheet: Literal["item", "wave", "school", "part"] | None = Field(None, exclude_if=is_unused)
    """Read every sheet with answers. Its name is the item, wave or school, or for a `part` means nothing."""
    keep_rows: dict[str, str | list[str]] = Field({}, exclude_if=is_unused)
    """Read only rows in which each of these columns has one of these values."""
    drop_rows: dict[str, str | list[str]] = Field({}, exclude_if=is_unused)
    """Leave out rows in which any of these columns has one of these values."""
    ignore: list[str] = Field([], exclude_if=is_unused)
    """Columns that say nothing about students, sittings or items, whatever they seem to say."""

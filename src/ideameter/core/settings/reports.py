"""The study file's settings for reports."""

from typing import Literal

from pydantic import Field

from ideameter.core.settings.section import Section, is_unused

ReportLanguage = Literal["en", "de", "zh"]


class Reporting(Section):
    """Says what reports show."""

    min_group: int = Field(10, ge=1)
    """Figures for groups with fewer students than this are suppressed."""
    language: ReportLanguage | None = Field(None, exclude_if=is_unused)
    """The language of schools' reports. By default each is in the language of its school's students."""

"""What the training worker is given, and what it hands back."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from ideameter.records.errors import InputError
from ideameter.records.formats import Stored
from ideameter.records.storage import Location
from ideameter.records.students import Row
from ideameter.sheets.drawings.card import DrawingCard, Recipe
from ideameter.sheets.drawings.pages import Page, PageStore


@dataclass(frozen=True)
class Job:
    id: str
    recipe: Recipe
    pages: list[Page]
    store: PageStore
    work: Location

    def split(self, name: str) -> list[Page]:
        return [page for page in self.pages if page.split == name]

    def page_counts(self) -> dict[str, int]:
        counts = Counter(page.split or "left out" for page in self.pages)
        return {name: counts[name] for name in ("train", "validation", "test", "unlabelled", "left out")}


class Outcome(Stored):
    file_name: ClassVar[str] = "outcome.json"
    remedy: ClassVar[str] = "Repeat the command."

    card: DrawingCard
    #: A row for each labelled test drawing.
    predictions: list[Row]
    pseudo_labels: list[Row]

    @classmethod
    def is_in(cls, work: Location) -> bool:
        """It is written last, and may be half written."""
        with suppress(InputError):
            return bool(cls.load(work))
        return False

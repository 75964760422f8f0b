"""Checklists: written codebooks whose concepts have their own points, from a study or a codebook file."""

from collections import defaultdict
from dataclasses import replace

from ideameter.core.errors import InputError
from ideameter.core.settings.items import Item
from ideameter.core.settings.rules import Phrases, as_phrases, for_item
from ideameter.core.settings.scoring import Scoring
from ideameter.core.study import Study
from ideameter.io.cells import listed
from ideameter.scoring.catalogue import CodebookKey
from ideameter.scoring.codebook.edited import Entry
from ideameter.scoring.codebook.naming import folded

Books = dict[CodebookKey, list[Entry]]

#: The similarity at which a clause matches an example. Clauses are short, but differ from it as sentences do.
_CLAUSE_CUT = 0.27


def codebook_settings(study: Study, item: str) -> Scoring:
    """Return the settings by which an item's codebook is made."""
    settings = study.scoring.with_thresholds_of(item)
    if settings.concept_similarity or study.clause_phrases(item) is None:
        return settings
    return settings.model_copy(update={"concept_similarity": _CLAUSE_CUT})


def study_entries(item: Item) -> list[Entry]:
    """Return the entries of the checklist in an item of the study. Each concept is its own category."""
    return [
        Entry(example, concept, concept, "", entry.points)
        for concept, entry in item.checklist.items()
        for example in (concept, *entry.examples)
    ]


def with_study_points(source: str, books: Books, study: Study) -> Books:
    """Return a codebook file's entries, where the study's checklists fill in the points that it leaves empty.

    Raises `InputError` where some of an item's concepts have points and others have none.
    """
    filled = {}
    for key, entries in books.items():
        item = for_item(study.items.items(), key[0]) or Item()
        stated = {folded(concept): entry.points for concept, entry in item.checklist.items()}
        filled[key] = [
            entry if entry.points is not None else replace(entry, points=stated.get(folded(entry.concept)))
            for entry in entries
        ]
    priced = [(name, True) for name in _checklists(filled)]
    priced += [(name, True) for name, item in study.items.items() if item.checklist]
    for (name, _), entries in filled.items():
        unpriced = list(dict.fromkeys(entry.concept for entry in entries if entry.points is None))
        if for_item(priced, name) and unpriced:
            raise InputError(
                f"{source}: item {name} is a checklist, since concepts of it have points, but there are none for "
                f"{listed(unpriced)}. Give each of its concepts points, if only 0."
            )
    return filled


def _checklists(books: Books) -> dict[str, Phrases]:
    """Return the phrases of each item whose concepts have points. An example with a group may be a student's."""
    examples: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (item, _), entries in sorted(books.items()):
        for entry in entries:
            if entry.points is not None:
                examples[item][entry.concept] += [] if entry.group else [entry.example]
    return {item: as_phrases(filter(None, concepts.values())) for item, concepts in examples.items()}


def with_checklists(study: Study, books: Books) -> Study:
    """Return the study with its rules in force, for new norms with these entries of a codebook file."""
    priced = _checklists(books)
    for name, item in study.items.items():
        has_checklist = item.checklist or for_item(priced.items(), name) is not None
        if item.unlisted is not None and not has_checklist:
            raise InputError(
                f"The study sets items.{name}.unlisted, which is for a checklist, and {name} has none. Add "
                f"items.{name}.checklist, give a --codebook with points for it, or remove that key."
            )
    return study.with_rules(priced)

"""The items of a set as the page lists them: those that are read, and those that could be."""

from dataclasses import dataclass, field

from ideameter.app.bring.understanding import Understanding
from ideameter.core.settings.items import Item
from ideameter.io.surveys.columns import clean_label
from ideameter.io.surveys.study_drafts import Settings


@dataclass
class ListedItem:
    """Describes one item."""

    name: str
    chosen: bool = True
    #: Its columns, in a table with a row a student.
    columns: list[str] = field(default_factory=list)
    #: Its wording by language, with "" for none stated.
    prompts: dict[str, str] = field(default_factory=dict)
    #: The students and the ok ideas that the tables have, by language.
    students: dict[str, int] = field(default_factory=dict)
    ideas: int = 0
    #: The name stands in a table's cells or is one of several files' names, so only they can change it.
    has_fixed_name: bool = False
    #: The study's further keys for it, such as `split` and `figure`.
    settings: Settings = field(default_factory=dict)


def list_items(found: Understanding) -> dict[str, ListedItem]:
    """Return the items of the study, then the others in the tables, then those that are left out."""
    items = {name: ListedItem(name) for name in found.study.items}
    spelt = {clean_label("item", name): name for name in items}

    def listed(label: str) -> ListedItem:
        name = spelt.get(label, label)
        return items.setdefault(name, ListedItem(name))

    columns = [column for table in found.tables for column in table.columns]
    for column in columns:
        if column.use == "answers" and column.item and column.name not in listed(column.item).columns:
            listed(column.item).columns.append(column.name)
    for count in found.items:
        item, language = listed(count.item), count.language or ""
        item.prompts[language], item.students[language] = count.prompt or "", count.students
        item.ideas += count.ideas
        item.has_fixed_name = not item.columns and found.titled != [count.item]
    for name, item in items.items():
        _add_stated(item, found.study.items.get(name, Item()))
        item.settings = ((found.content or {}).get("items") or {}).get(name) or {}
    return items | {name: item for name, item in _left_out(found).items() if name not in items}


def item_columns(found: Understanding) -> set[str]:
    """Return the columns whose cells name the items."""
    named = (table.column_of("item") or table.column_of("prompt") for table in found.tables)
    return set(filter(None, named))


def _add_stated(item: ListedItem, stated: Item) -> None:
    if isinstance(stated.prompt, dict):
        # Where languages are pooled or not stated, the rows' wording is one of these.
        if item.prompts.get("") in stated.prompt.values():
            del item.prompts[""]
        item.prompts |= {clean_label("language", key): text for key, text in stated.prompt.items()}
    item.prompts = item.prompts or {"": stated.prompt if isinstance(stated.prompt, str) else ""}


def _left_out(found: Understanding) -> dict[str, ListedItem]:
    items: dict[str, ListedItem] = {}
    for column in (column for table in found.tables for column in table.columns):
        if column.is_open and column.item and not column.use:
            unchosen = ListedItem(column.item, chosen=False, prompts={"": column.prompt or ""})
            if column.name not in items.setdefault(column.item, unchosen).columns:
                items[column.item].columns.append(column.name)
    for name in item_columns(found):
        dropped = found.study.reading.drop_rows.get(name, [])
        for value in [dropped] if isinstance(dropped, str) else dropped:
            items[value] = ListedItem(value, chosen=False, has_fixed_name=True)
    return items

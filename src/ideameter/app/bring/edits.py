"""What a click on the page does to the study. Each edit changes only the keys that it is about."""

import copy
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from ideameter.app.bring.items import ListedItem, item_columns, list_items
from ideameter.app.bring.understanding import Understanding
from ideameter.core.errors import InputError
from ideameter.core.settings.reading import Columns
from ideameter.io.cells import shown
from ideameter.io.grid import tidy
from ideameter.io.surveys.columns import clean_label
from ideameter.io.surveys.study_drafts import Settings, merged

_IGNORE = ("reading", "ignore")
_STALE = "The study has changed meanwhile, perhaps in another tab. Reload the page."


class Draft:
    """Holds a study's keys while they are edited, with the items as they were understood before."""

    def __init__(self, found: Understanding) -> None:
        if found.content is None:
            raise InputError("The study file has a fault. Correct that first, under Study file.")
        self.found, self.items = found, list_items(found)
        self.content: Settings = copy.deepcopy(found.content)

    def get(self, *key: str) -> Any:
        """Return the value of a key, or None."""
        value: Any = self.content
        for step in key:
            value = value.get(step) if isinstance(value, dict) else None
        return value

    def set(self, key: Sequence[str], value: Any) -> None:
        """Give a key a value. None removes it, and any section but an item that is then empty."""
        holders = [self.content]
        for step in key[:-1]:
            if not isinstance(holders[-1].get(step), dict):
                holders[-1][step] = {}
            holders.append(holders[-1][step])
        holders[-1][key[-1]] = value
        if value is None:
            del holders[-1][key[-1]]
            for depth in reversed(range(1, len(key))):
                if not holders[depth] and not (key[0] == "items" and depth == 2):
                    del holders[depth - 1][key[depth - 1]]

    def relist(self, key: Sequence[str], *, add: Sequence[str] = (), drop: Sequence[str] = ()) -> None:
        """Add names to a key's list, or take them out in any letter case."""
        given, gone = self.get(*key) or [], {tidy(name).casefold() for name in drop}
        names = [
            own for own in ([given] if isinstance(given, str) else given) if tidy(own).casefold() not in gone
        ]
        if add or given:
            self.set(key, list(dict.fromkeys([*names, *add])) or None)

    def take_shown_proposal(self) -> None:
        """Take the proposed columns and items, which the page showed as in force. Other proposals need a click."""
        shown_keys = {key: value for key, value in self.found.proposal.items() if key in ("columns", "items")}
        self.content = merged(self.content, _without_none(shown_keys))

    def item(self, name: str) -> ListedItem:
        """Return an item that the page listed."""
        if name not in self.items:
            raise InputError(f"There is no item {shown(name)}. {_STALE}")
        return self.items[name]

    def list_item(self, name: str) -> None:
        """Put an item into the study, with those that are named after files: a sole item would claim all files."""
        known = {clean_label("item", own) for own in self.get("items") or ()}
        for own in (*(title for title in self.found.titled if title not in known), name):
            self.set(("items", own), self.get("items", own) or {})

    def list_columns(self) -> None:
        """Write down every item's columns, since only listed ones are read once a study lists any."""
        for item in self.items.values():
            if item.chosen and item.columns and not self.get("items", item.name, "columns"):
                self.add_columns(item.name, item.columns, item.prompts)

    def add_columns(self, name: str, columns: Sequence[str], prompts: dict[str, str]) -> None:
        """Give columns to an item, with the file's wording, which is not read for listed columns."""
        wordings = set(filter(None, prompts.values()))
        if len(wordings) == 1 and not self.get("items", name, "prompt"):
            self.set(("items", name, "prompt"), wordings.pop())
        self.relist(("items", name, "columns"), add=columns)

    def free(self, columns: Sequence[str]) -> None:
        """Take columns out of every key that gives them a use. An item that loses its last column goes."""
        gone = {name.casefold() for name in columns}
        for role, name in list((self.get("columns") or {}).items()):
            if name and tidy(name).casefold() in gone:
                self.set(("columns", role), None)
        for key in (("keep",), _IGNORE):
            self.relist(key, drop=columns)
        for name in list(self.get("items") or ()):
            had = self.get("items", name, "columns") or (
                self.items[name].columns if name in self.items else []
            )
            self.relist(("items", name, "columns"), drop=columns)
            if had and all(tidy(own).casefold() in gone for own in had):
                self.set(("items", name), None)


class Accept(BaseModel):
    """Takes all that `check` proposes."""

    do: Literal["accept"]

    def apply(self, draft: Draft) -> None:
        draft.content = merged(draft.content, _without_none(draft.found.proposal))


class Set(BaseModel):
    """Gives one key a value, or removes it."""

    do: Literal["set"]
    key: Annotated[list[str], Field(min_length=1, max_length=4)]
    value: Any = None

    def apply(self, draft: Draft) -> None:
        if self.key[0] == "items" and self.key[1:]:
            draft.take_shown_proposal()
            draft.list_item(self.key[1])
        draft.set(self.key, self.value)


class Point(BaseModel):
    """Says what a column holds: a role, the answers to an `item`, values to keep, or nothing of use."""

    do: Literal["point"]
    column: str
    use: str | None
    item: str | None = None

    def apply(self, draft: Draft) -> None:
        column = next((own for t in draft.found.tables for own in t.columns if own.name == self.column), None)
        if not column or not column.name:
            raise InputError(f"There is no column {shown(self.column)}. {_STALE}")
        draft.take_shown_proposal()
        if self.use == "answers":
            name = self.item or column.item or column.name
            _choose_columns(draft, name, [column.name], {"": column.prompt or ""})
            return
        draft.free([column.name])
        if self.use in Columns.model_fields:
            draft.set(("columns", self.use), column.name)
            if self.use == "student_id":
                draft.set(("reading", "student_per_row"), None)
            if self.use == "item":
                draft.set(("defaults", "item"), None)
            if self.use == "response":
                draft.free([own for item in draft.items.values() if item.chosen for own in item.columns])
            return
        if self.use == "keep":
            draft.relist(("keep",), add=[column.name])
        # Its name alone may have given it the use that it had.
        if self.use != "keep" or column.use not in (None, "keep"):
            draft.relist(_IGNORE, add=[column.name])


class Choose(BaseModel):
    """Scores an item, or leaves it out. An unknown name is a new item."""

    do: Literal["choose"]
    item: Annotated[str, Field(pattern=r"\S")]
    chosen: bool

    def apply(self, draft: Draft) -> None:
        draft.take_shown_proposal()
        item = draft.items.get(self.item) or ListedItem(tidy(self.item))
        if self.chosen and item.columns:
            _choose_columns(draft, item.name, item.columns, item.prompts)
        elif self.chosen and item.chosen:
            draft.list_item(item.name)
        elif self.chosen:
            for column in item_columns(draft.found):
                draft.relist(("reading", "drop_rows", column), drop=[item.name])
        else:
            self._leave_out(draft, item)

    def _leave_out(self, draft: Draft, item: ListedItem) -> None:
        if item.students and not item.columns:
            if not (columns := item_columns(draft.found)) and item.name in draft.found.titled:
                raise InputError(f"{shown(item.name)} has a file or a sheet of its own. Remove that instead.")
            for column in columns:
                draft.relist(("reading", "drop_rows", column), add=[item.name])
        draft.free(item.columns)
        draft.relist(_IGNORE, add=item.columns)
        draft.set(("items", item.name), None)


class Prompt(BaseModel):
    """Gives an item's wording in one of the languages that the page lists for it."""

    do: Literal["prompt"]
    item: str
    language: str = ""
    text: str

    def apply(self, draft: Draft) -> None:
        item, key, text = draft.item(self.item), ("items", self.item, "prompt"), self.text.strip()
        draft.take_shown_proposal()
        draft.list_item(item.name)
        stated = draft.get(*key)
        if not isinstance(stated, dict) and set(item.prompts) == {self.language}:
            draft.set(key, text or None)
            return
        by_language = stated if isinstance(stated, dict) else dict.fromkeys(item.prompts, stated)
        own = next(
            (name for name in by_language if clean_label("language", name) == self.language), self.language
        )
        draft.set(
            key, {name: wording for name, wording in (by_language | {own: text}).items() if wording} or None
        )


class Rename(BaseModel):
    """Gives an item another name, such as the one that it has in some norms."""

    do: Literal["rename"]
    item: str
    name: Annotated[str, Field(pattern=r"\S")]

    def apply(self, draft: Draft) -> None:
        item, name = draft.item(self.item), tidy(self.name)
        if item.has_fixed_name or not item.chosen:
            raise InputError(f"The name {shown(item.name)} comes from the files. Change it there.")
        if any(other.chosen and other is not item and other.name == name for other in draft.items.values()):
            raise InputError(f"There is an item {shown(name)} already. Choose another name.")
        draft.take_shown_proposal()
        draft.list_columns()
        draft.list_item(item.name)
        draft.content["items"] = {
            name if own == item.name else own: keys for own, keys in draft.get("items").items()
        }
        if draft.get("defaults", "item") == item.name:
            draft.set(("defaults", "item"), name)


Edit = Annotated[Accept | Set | Point | Choose | Prompt | Rename, Field(discriminator="do")]


def edited(found: Understanding, edit: Edit) -> Settings:
    """Return the study's keys after an edit."""
    draft = Draft(found)
    edit.apply(draft)
    return draft.content


def _choose_columns(draft: Draft, name: str, columns: Sequence[str], prompts: dict[str, str]) -> None:
    draft.list_columns()
    own = draft.get("items", name, "columns") or []
    draft.free([column for column in columns if column not in own])
    draft.add_columns(name, columns, prompts)
    for role in ("item", "response"):
        draft.set(("columns", role), None)


def _without_none(settings: Settings) -> Settings:
    return {
        key: _without_none(value) if isinstance(value, dict) else value
        for key, value in settings.items()
        if value is not None
    }

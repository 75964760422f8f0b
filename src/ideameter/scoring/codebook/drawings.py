"""A codebook's drawings, and how a bare drawing gets its concept from them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from ideameter.core.drawings import RESEMBLING, ConceptSource, unpacked
from ideameter.core.storage import StoragePath
from ideameter.scoring.codebook.drawing_similarity import DrawingSpace, Groups, Namer

GROUP_NAME = "drawing group {}"
#: Stand for the concept of a drawing that is novel, and of one that has no name to show.
UNLIKE_ANY, UNNAMED = "a drawing like no other", "a drawing"

_STORED = pa.schema([("vector", pa.binary()), *((name, pa.string()) for name in ("label", "group", "text"))])


def resembled(concept_id: str, name: str) -> str | None:
    """Return the id of the concept that a group of drawings resembles, until a person gives the group a name."""
    is_resembling = concept_id.startswith(RESEMBLING) and name.startswith(GROUP_NAME.format(""))
    return concept_id.removeprefix(RESEMBLING) if is_resembling else None


class Drawing(NamedTuple):
    """One sampled drawing, of which only the vector is kept."""

    vector: bytes
    #: The id of the concept that its caption or label has.
    label: str | None = None
    #: The id of its group by look, where it was bare and got no name.
    group: str | None = None


class Name(NamedTuple):
    """A concept's name, as the image model read it."""

    vector: bytes
    #: The concept's id.
    label: str
    text: str


@dataclass(frozen=True, eq=False)
class Drawings:
    """Holds what a bare drawing is compared with. A drawing's concept depends on that drawing and on this alone."""

    examples: list[Drawing]
    names: list[Name]
    #: The name and category of each group by look, by its id.
    groups: dict[str, tuple[str, str]] = field(default_factory=dict)
    #: Where reviewers merged concepts. Drawings are compared as before, so that no merge moves another drawing.
    merged: dict[str, str] = field(default_factory=dict)

    @property
    def concepts(self) -> list[tuple[str, str, str]]:
        """Return the id, name and category of each group that still has a bare drawing."""
        in_use = {self.merged.get(group, group) for group in self._in_use}
        return [(group, *labels) for group, labels in self.groups.items() if group in in_use]

    def match(self, vector: bytes) -> tuple[str | None, ConceptSource]:
        """Return a bare drawing's concept, or None where it is novel, and how that was found."""
        concept_id, source = self._group_of.get(vector), ConceptSource.LOOK
        if not concept_id:
            if (guess := self.namer.guess(vector)) and guess.is_sure:
                concept_id, source = guess.label, guess.source
            elif guess and guess.is_near and RESEMBLING + guess.label in self._in_use:
                concept_id = RESEMBLING + guess.label
            else:
                concept_id = self._groups.nearest(vector)
        if concept_id and concept_id.startswith(RESEMBLING):
            source = ConceptSource.RESEMBLANCE
        return concept_id and self.merged.get(concept_id, concept_id), source

    def relabelled(self, concepts: Mapping[str, tuple[str, str, str]]) -> "Drawings":
        """Return the drawings once each concept has become the one with this id, name and category."""
        groups = {new: (name, category) for new, name, category in concepts.values() if new in self.groups}
        return replace(
            self, groups=groups, merged={old: new[0] for old, new in concepts.items() if old != new[0]}
        )

    @cached_property
    def space(self) -> DrawingSpace:
        """Return the space in which drawings are compared."""
        return DrawingSpace(unpacked(example.vector for example in self.examples))

    @cached_property
    def namer(self) -> Namer:
        """Return what chooses among the concepts that have a name."""
        captioned = [(example.label, example.vector) for example in self.examples if example.label]
        return Namer(self.space, captioned, [(name.label, name.vector) for name in self.names])

    @cached_property
    def _group_of(self) -> dict[bytes, str]:
        return {
            example.vector: example.group for example in self.examples if example.group and not example.label
        }

    @cached_property
    def _in_use(self) -> set[str]:
        return set(self._group_of.values())

    @cached_property
    def _groups(self) -> Groups:
        return Groups(self.space, [(group, vector) for vector, group in self._group_of.items()])

    def save(self, file: StoragePath) -> None:
        """Write the drawings to a file."""
        rows = [example._asdict() for example in self.examples] + [name._asdict() for name in self.names]
        about = json.dumps({"groups": self.groups, "merged": self.merged})
        file.write_table(pa.Table.from_pylist(rows, _STORED.with_metadata({"ideameter": about})))

    @classmethod
    def load(cls, file: StoragePath) -> "Drawings":
        """Read what `save` wrote."""
        table = file.read_table()
        rows, about = table.to_pylist(), json.loads(table.schema.metadata[b"ideameter"])
        return cls(
            [Drawing(row["vector"], row["label"], row["group"]) for row in rows if row["text"] is None],
            [Name(row["vector"], row["label"], row["text"]) for row in rows if row["text"] is not None],
            {group: (name, category) for group, (name, category) in about["groups"].items()},
            about["merged"],
        )

"""Drawings among ideas: which are bare, their vectors, and how they got their concepts."""

from collections.abc import Iterable
from enum import StrEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideameter.core.students import Row
from ideameter.core.vectors import Vectors

#: On a prepared idea: its drawing as a PNG file. The encode stage empties it.
CROP = pa.field("drawing_crop", pa.binary())
#: On an encoded idea: its drawing's vector, from `packed`. Empty where the picture or the image model was missing.
DRAWING_VECTOR = pa.field("drawing_vector", pa.binary())
#: The same for what a model of pictures rates it from. Empty in a run without such a model.
DRAWING_FEATURES = pa.field("drawing_features", pa.binary())
#: The ids of the concepts that are groups of drawings by look start with this.
DRAWING_GROUP = "drawings-"
#: This and a concept's id make the id of the group of drawings that resemble it, though too little for its name.
RESEMBLING = f"{DRAWING_GROUP}like-"
#: Selects the rows of a table of ideas for which `is_bare` holds.
BARE = (pc.field("modality") == "drawn") & (pc.field("text") == "")


class ConceptSource(StrEnum):
    """The values of `concept_source`, which says how an idea that counts got its concept."""

    WORDS = "words"
    CAPTION = "caption"
    #: A trained drawing model's label, or one that a person typed into `ideas.csv`.
    LABEL = "label"
    CAPTIONED_DRAWINGS = "captioned drawings"
    IMAGE_MODEL = "image model"
    #: A group of drawings that resemble one concept. It is no rarer than that concept.
    RESEMBLANCE = "resemblance"
    #: A group by look or, where the idea is novel, a drawing that looks like no other.
    LOOK = "look"
    REVIEW = "review"
    #: A bare drawing that could not be compared. It counts for fluency alone.
    NONE = "none"


def is_bare(idea: Row) -> bool:
    """Tell whether an idea is a drawing with neither a caption nor a label."""
    return idea.get("modality") == "drawn" and not idea["text"]


def packed(vector: Vectors) -> bytes:
    """Return a vector as one small value, which passes through rows far faster than a list does."""
    return vector.astype("<f2").tobytes()


def unpacked(vectors: Iterable[bytes]) -> Vectors:
    """Return at least one packed vector, in the shape (vectors, dimensions)."""
    return np.stack([np.frombuffer(vector, "<f2") for vector in vectors]).astype(np.float32)

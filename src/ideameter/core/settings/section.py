"""The base of every part of a study file."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Section(BaseModel):
    """A section refuses unknown keys, and cannot be changed once it is read."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_unset(cls, content: Any) -> Any:
        """A known key with nothing after it keeps its default."""
        if not isinstance(content, dict):
            return content
        return {
            key: value for key, value in content.items() if value is not None or key not in cls.model_fields
        }


def is_unused(value: object) -> bool:
    """Keep a setting out of stored studies while it is unused, since a run's id is a hash of them."""
    return not value

"""The study file's settings for scoring, and for the encoder that it rests on."""

from functools import lru_cache
from typing import Literal, Self

from pydantic import Field, model_validator

from ideameter.core.settings.rules import EXACT_CUT, Rule, for_item
from ideameter.core.settings.section import Section, is_unused

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Precision = Literal["float32", "int8"]
#: How cells are split into ideas. Norms and runs that hold `true` were split as by `lines`.
Split = Literal["auto", "lines", "always"] | bool


class Scoring(Section):
    """Sets the thresholds of the scoring rules. With `--norms`, those stored in the norms apply."""

    split: Split = "auto"
    """How a cell is split into ideas: `auto` wherever it reads as a list, `lines` only at line breaks, numbering,
    bullets and semicolons, `always` also at every comma, slash and full stop, and `false` not at all."""
    # Left out when empty, since the id of norms is a hash of these fields.
    item_splits: tuple[tuple[str, Split], ...] = Field((), exclude_if=lambda splits: not splits)
    """Where norms keep each `items.NAME.split` that they were made with, as pairs of name and value."""
    item_rules: tuple[tuple[str, Rule], ...] = Field((), exclude_if=is_unused)
    """Where runs and norms keep the items' own rules, as pairs of name and rule."""
    min_students: int = Field(50, ge=2)
    """The fewest students that an item needs for rarity, originality and total. A form needs this many or 20."""
    rare_below: float = Field(0.05, gt=0, le=1)
    """A concept given by under this share of students is rare, and earns 2 points by default."""
    uncommon_below: float = Field(0.10, gt=0, le=1)
    """A concept given by under this share of students is uncommon, and earns 1 point by default."""
    pool_languages: bool = False
    """Keep one codebook and one scale for all languages. No dictionary is then used, so ratings are less exact."""
    concept_similarity: float | None = Field(None, gt=0, lt=1)
    """How alike ideas must be to share a concept. Higher values make more, narrower concepts. By default it suits
    the length of each item's ideas."""
    max_categories: int = Field(24, ge=1)
    """The most categories that an item's codebook learns."""
    review_share: float | None = Field(None, ge=0, lt=1, exclude_if=lambda share: share is None)
    """Stored in runs and norms up to format 3. It has no effect."""
    hold_back: bool = Field(True, exclude_if=bool)
    """A response that is mostly junk, or in another language than the item's, is provisional until reviewed."""
    sample_ideas: int = Field(5000, ge=100, le=10000)
    """The most ideas that one codebook is learned from. Memory grows with its square. Counts come from everyone."""

    @property
    def fewest_in_form(self) -> int:
        """Return the fewest students that give a form its own mean and SD. A 5% share needs more."""
        return min(self.min_students, 20)

    @property
    def usual_rule(self) -> Rule:
        """Return how an item is scored that has no rule of its own."""
        return _usual_rule(self.rare_below, self.uncommon_below)

    def rule(self, item: str) -> Rule:
        """Return how an item is scored."""
        return for_item(self.item_rules, item) or self.usual_rule

    def with_thresholds_of(self, item: str) -> "Scoring":
        """Return the settings by which one item's codebook is made."""
        rule = self.rule(item)
        edges = {"rare_below": rule.rare_below, "uncommon_below": rule.uncommon_below}
        return self.model_copy(update=edges | ({"concept_similarity": EXACT_CUT} if rule.exact else {}))

    @model_validator(mode="after")
    def _edges_in_order(self) -> Self:
        if self.rare_below > self.uncommon_below:
            raise ValueError("rare_below must not be above uncommon_below")
        return self


@lru_cache
def _usual_rule(rare_below: float, uncommon_below: float) -> Rule:
    return Rule(rare_below=rare_below, uncommon_below=uncommon_below)


class Encoder(Section):
    """Chooses the sentence encoder for new norms. Stored norms always use their own."""

    model: str = DEFAULT_ENCODER
    """A Hugging Face model name, or a local folder. The thresholds were measured with the default only, and only
    it has the built-in adapters and filler tagger."""
    revision: str | None = None
    """A commit, tag or branch of that model."""
    precision: Precision | None = None
    """int8 or float32. By default int8 for the default model, whose accuracy in it is measured, else float32."""
    language_model: str | None = None
    """The Llama-family model of `--thorough`: a Hugging Face model name, or a folder. By default SmolLM3-3B."""

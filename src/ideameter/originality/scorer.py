"""A trained originality model, ready to score ideas."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import safetensors.numpy
from safetensors import SafetensorError

from ideameter.originality.briefing import BRIEFINGS, Briefing
from ideameter.originality.card import Blend, ModelCard
from ideameter.originality.encoding import LayerEncoder, Tokens, View
from ideameter.originality.familiarity import Familiarity, Match
from ideameter.originality.kernel import UNSEEN, Ideas, KernelRegression
from ideameter.originality.language_model import LanguageModel
from ideameter.originality.metrics import Floats
from ideameter.originality.network import Regressor
from ideameter.originality.padding import Guard
from ideameter.records.errors import InputError
from ideameter.records.schemas import FILLER_NOTE, RATED_IDEAS
from ideameter.records.storage import Location, Place

IDEAS_FILE = "ideas.parquet"
KERNEL_FILE = "kernel.safetensors"
GUARD_FILE = "guard.safetensors"
NETWORK_FILE = "network.safetensors"
BRIEFINGS_FILE = "briefings.json"

_COLUMNS = ("item", "prompt", "text", "language")
_CHUNK_ROWS = 4096


class RatedScorer:
    """Its encoders predict in float32. A score depends on its batch and on the CPU by rounding alone."""

    def __init__(self, folder: Location, card: ModelCard) -> None:
        self.card = card
        self._ideas = (folder / IDEAS_FILE).read_table()
        training = self._ideas.filter(pc.field("split") == "train")
        self._familiarity = Familiarity(training, card.data)
        self._kernel = self._guard = self._network = None
        if card.recipe.frozen:
            fitted = self._ideas if card.recipe.refit else training
            items = np.array([self._familiarity.number(idea) for idea in fitted.to_pylist()])
            readings = fitted["reading"].filter(items != UNSEEN).to_pylist()
            arrays = safetensors.numpy.load((folder / KERNEL_FILE).read_bytes())
            self._kernel = KernelRegression.restore(arrays, items[items != UNSEEN], readings)
            self._guard = Guard(**safetensors.numpy.load((folder / GUARD_FILE).read_bytes()))
        if card.recipe.language_model:
            self._briefings = BRIEFINGS.validate_json((folder / BRIEFINGS_FILE).read_bytes())
        if card.recipe.finetuning:
            network = Regressor(card.recipe.finetuning, training, self._familiarity)
            self._network = network.for_scoring((folder / NETWORK_FILE).read_bytes())

    @classmethod
    def load(cls, place: Place) -> Self:
        folder = Location.of(place)
        card = ModelCard.load(folder)
        try:
            return cls(folder, card)
        except (OSError, KeyError, ValueError, SafetensorError) as error:
            raise InputError(
                f"{folder}: a file of this model is missing or damaged ({error}). Copy the folder again."
            ) from error

    def training_ideas(self) -> pa.Table:
        """All that the model was fitted or calibrated on, with `split` "train" or "validation"."""
        return self._ideas

    def known_item(self, item: str | None, prompt: str | None) -> str | None:
        """The training item that this one is scored as, matched by its wording or else its name."""
        number, _ = self._familiarity.item(item, prompt)
        return list(self.card.data.items)[number] if number >= 0 else None

    def predict(self, ideas: pa.Table) -> pa.Table:
        """`RATED_IDEAS` for each row's item, prompt, text and language; all null where the text is blank."""
        given = {name: ideas[name].to_pylist() for name in _COLUMNS if name in ideas.column_names}
        keys = list(zip(*(given.get(name, [None] * len(ideas)) for name in _COLUMNS), strict=True))
        # In order of length, so that each chunk's batches need little padding. A language model reads each
        # item's briefing once a chunk, so for it the items stay together.
        by_item = bool(self.card.recipe.language_model)
        distinct = sorted(
            dict.fromkeys(key for key in keys if (key[2] or "").strip()),
            key=lambda key: (by_item and str(key[:2]), len(key[2])),
        )
        tables = [RATED_IDEAS.empty_table()]
        for start in range(0, len(distinct), _CHUNK_ROWS):
            columns = zip(*distinct[start : start + _CHUNK_ROWS], strict=True)
            tables.append(self._predict(pa.table([pa.array(own, pa.string()) for own in columns], _COLUMNS)))
        row = {key: index for index, key in enumerate(distinct)}
        return pa.concat_tables(tables).take(pa.array([row.get(key) for key in keys], pa.int64()))

    @cached_property
    def _encoders(self) -> list[LayerEncoder]:
        return [LayerEncoder(spec) for spec in self.card.recipe.frozen]

    @cached_property
    def _language_model(self) -> LanguageModel | None:
        return LanguageModel(spec) if (spec := self.card.recipe.language_model) else None

    def _predict(self, ideas: pa.Table) -> pa.Table:
        matches = [self._familiarity.match(row) for row in ideas.to_pylist()]
        texts, parts = [match.text for match in matches], {}
        if self._kernel and self._guard:
            encoded = encode(
                self._encoders, matches, self._guard, self._encoders[0].read(texts, self._guard.odds)
            )
            if model := self._language_model:
                encoded = with_briefed_views(encoded, self._briefings, model.encode, model.width)
            texts, parts["kernel"] = list(encoded.texts), self._kernel.predict(encoded)
        if self._network:
            parts["network"] = self._network.predict(*self._network.read(ideas, texts))
        scores = blended(self.card.blend, parts)
        low, high = self.card.intervals.around(scores, np.array([match.unfamiliar for match in matches]))
        data = self.card.data
        scaled = [
            np.clip(data.score_mean + data.score_sd * own, *data.score_range) for own in (scores, low, high)
        ]
        notes = [
            match.notes + [FILLER_NOTE] * (text != match.text)
            for match, text in zip(matches, texts, strict=True)
        ]
        return pa.table([*scaled, ["; ".join(own) or None for own in notes]], schema=RATED_IDEAS)


def encode(
    encoders: Sequence[LayerEncoder],
    matches: Sequence[Match],
    guard: Guard,
    read: tuple[list[View], list[Tokens]],
) -> Ideas:
    """The ideas without their filler. `read` is the first encoder's pass over them as they were written."""
    views, tokens = read
    texts = [
        guard.without_filler(match.text, own, unfamiliar=match.unfamiliar)
        for match, own in zip(matches, tokens, strict=True)
    ]
    changed = [row for row, match in enumerate(matches) if texts[row] != match.text]
    for view, anew in zip(views, encoders[0].encode([texts[row] for row in changed]), strict=True):
        view[changed] = anew
    views += [view for encoder in encoders[1:] for view in encoder.encode(texts)]
    return Ideas(np.array([match.item for match in matches]), texts, views)


def with_briefed_views(
    ideas: Ideas, briefings: Iterable[Briefing], read: Callable[[Briefing, list[str]], list[View]], width: int
) -> Ideas:
    """Add a language model's two views. They stay zero for unseen items, which have no examples to show."""
    views = np.zeros((2, len(ideas.texts), width), np.float16)
    for item, briefing in enumerate(briefings):
        if len(rows := np.flatnonzero(ideas.items == item)):
            views[:, rows] = read(briefing, [ideas.texts[row] for row in rows])
    return Ideas(ideas.items, ideas.texts, [*ideas.views, *views], len(views))


def blended(blend: Blend, parts: dict[str, Floats]) -> Floats:
    return np.asarray(blend.intercept + sum(weight * parts[name] for name, weight in blend.weights.items()))

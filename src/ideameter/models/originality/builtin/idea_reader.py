"""Reading ideas for concepts and built-in ratings: their spelling mended, their filler gone, and their gist."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from ideameter.core.manifest import EncoderSpec
from ideameter.core.students import Row
from ideameter.core.text import normalise
from ideameter.core.vectors import Vectors, with_vectors
from ideameter.encoders.shared_passes import read_once, reading_ahead
from ideameter.encoders.text import open_network, unit_length
from ideameter.lexicon.correction import Speller
from ideameter.lexicon.gist import Gists
from ideameter.lexicon.lexicon import Lexicon
from ideameter.models.originality.encoding import middle_layers
from ideameter.models.originality.filler.filler_filter import FillerFilter, word_odds
from ideameter.models.originality.filler.removal import without_filler
from ideameter.models.originality.gp.inputs import Array
from ideameter.scoring.builtin.model import BuiltIn
from ideameter.scoring.codebook.codebook import READ

if TYPE_CHECKING:
    from ideameter.models.originality.few_shot.key_ideas import KeyIdeas

#: The whole text's share of an idea's vector. The rest is its gist's.
_TEXT_SHARE = 0.1
#: So few texts are one batch, which leaves the other cores idle while somebody waits.
_FEW_TEXTS = 4


class Encoded(NamedTuple):
    """Holds what one pass of the network makes of a text."""

    vector: Vectors
    #: The log odds that each of `pieces(text)` is filler, or None without a tagger.
    odds: Array | None
    #: The mean of the middle layers, which only a pass with a tagger computes.
    middle: Vectors | None = None


class ItemWords:
    """Holds what the reader needs of one item's lexicon."""

    def __init__(self, lexicon: Lexicon, *, correct_spelling: bool = True) -> None:
        self.lexicon, self.gists = lexicon, Gists(lexicon)
        self.spelt = Speller(lexicon).corrected if correct_spelling else str


class IdeaReader:
    """Reads ideas. Without `builtin` it reads as norms up to format 3 do: each text as it was written."""

    def __init__(
        self, spec: EncoderSpec, builtin: BuiltIn | None, language_model: EncoderSpec | None = None
    ) -> None:
        self._language_model = language_model
        self._takes_gists = builtin is not None
        self._identity = spec, builtin and builtin.sha256
        self.network = open_network(spec, adapter=builtin.part("text adapter") if builtin else None)
        adapter = builtin.part("gist adapter") if builtin else None
        self._gist_network = open_network(spec, adapter=adapter) if adapter else self.network
        tagger = builtin.part("tagger") if builtin else None
        self._guard = FillerFilter(**tagger) if tagger else None

    def read(self, texts: Sequence[str], items: Sequence[ItemWords]) -> pa.Table:
        """Return `READ` and a vector for each normalised text, which answers the item beside it."""
        if not self._takes_gists:
            rows: list[Row] = [{"content": text, "gist": text} for text in texts]
            return with_vectors(pa.Table.from_pylist(rows, READ), self.vectors(texts))
        spelt = [item.spelt(text) for text, item in zip(texts, items, strict=True)]
        whole = self._encode_by_text(dict(zip(spelt, items, strict=True)))
        rows = []
        for text, item in zip(spelt, items, strict=True):
            odds = whole[text].odds
            content, noise = text, None
            if odds is not None and np.isfinite(odds).all():
                content, noise = without_filler(text, odds, item.lexicon, item.gists)
            gist = item.gists.of(content)
            rows.append({"content": content, "gist": gist, "noise": noise, "filler": content != text})
        asked = {row["content"]: item for row, item in zip(rows, items, strict=True)}
        whole |= self._encode_by_text({text: asked[text] for text in sorted(asked.keys() - whole.keys())})
        contents = np.array([whole[row["content"]].vector for row in rows], np.float32)
        views = contents.reshape(-1, self.network.width), self.gist_vectors([row["gist"] for row in rows])
        shares = np.sqrt(np.array([_TEXT_SHARE, 1 - _TEXT_SHARE], np.float32))
        vectors = np.hstack([view * share for view, share in zip(views, shares, strict=True)])
        if self._language_model:
            vectors = self._with_key_ideas(rows, vectors, items)
        return with_vectors(pa.Table.from_pylist(rows, READ), vectors)

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Return the unit vector of each normalised text as a whole."""
        found = [encoded.vector for encoded in self.encode(texts)]
        return np.array(found, np.float32).reshape(-1, self.network.width)

    def gist_vectors(self, gists: Sequence[str]) -> Vectors:
        """Return the unit vector of each gist."""
        found = read_once(("gists", self._identity), self._encode_gists, gists)
        return np.array(found, np.float32).reshape(-1, self.network.width)

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        """Pass normalised texts through the network."""
        return read_once(("texts", self._identity), self._encode_texts, texts)

    def _encode_by_text(self, items: dict[str, ItemWords]) -> dict[str, Encoded]:
        """Encode texts, given with their items. The gists of a few pass meanwhile; filler seldom changes them."""
        gists = [item.gists.of(text) for text, item in items.items()] if len(items) <= _FEW_TEXTS else []
        with reading_ahead(self.gist_vectors, gists):
            return dict(zip(items, self.encode(list(items)), strict=True))

    def _encode_gists(self, gists: Sequence[str]) -> Vectors:
        return unit_length(self._gist_network.read(self.network.splitter.recased(gists)).means)

    def _encode_texts(self, texts: Sequence[str]) -> list[Encoded]:
        recased = self.network.splitter.recased(texts)
        if not self._guard:
            return [Encoded(vector, None) for vector in unit_length(self.network.read(recased).means)]
        means, tokens = self.network.read(recased, middle_layers(self.network), self._guard.odds)
        last, middles = np.hsplit(means, [self.network.width])
        return [
            Encoded(vector, word_odds(text, found) + self._guard.bias, middle)
            for vector, middle, text, found in zip(unit_length(last), middles, texts, tokens, strict=True)
        ]

    def _with_key_ideas(self, rows: list[Row], vectors: Vectors, items: Sequence[ItemWords]) -> Vectors:
        """Give the rows the language model's phrase and rating, and return their vectors with its part added."""
        from ideameter.models.originality.few_shot.key_ideas import combined

        states = np.zeros((len(rows), self._key_ideas.width), np.float32)
        for item in dict.fromkeys(items):
            places = [place for place, other in enumerate(items) if other is item]
            found = self._key_ideas.read(
                item.lexicon.prompt, item.lexicon.language, [rows[place]["content"] for place in places]
            )
            for place, idea in zip(places, found, strict=True):
                rows[place] |= {"key_idea": idea.phrase, "judged": idea.rating}
                states[place] = idea.state
        return combined(vectors, self.gist_vectors([normalise(row["key_idea"]) for row in rows]), states)

    @cached_property
    def _key_ideas(self) -> "KeyIdeas":
        # Imported late, since it loads torch.
        from ideameter.models.originality.few_shot.key_ideas import KeyIdeas

        assert self._language_model
        return KeyIdeas(self._language_model)

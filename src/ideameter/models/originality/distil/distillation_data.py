"""The answers on which a distilled model learns to score as its teacher does."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ideameter.core.students import Row
from ideameter.models.originality.domain_check import DomainCheck
from ideameter.models.originality.examples import EXAMPLES, OriginalityExamples
from ideameter.models.originality.filler.filler_filter import padded_copies
from ideameter.models.originality.gp.inputs import UNSEEN
from ideameter.models.originality.wording import condense, pieces

#: Where there are too few unrated answers, composed ones bring the texts up to this, or to thrice the real ones.
_ENOUGH = 24_000
_MOST_UNRATED = 50_000
_PADDED_SHARE = 0.06


def unrated_examples(examples: OriginalityExamples, unrated: pa.Table, seed: int) -> pa.Table:
    """Return distinct answers to the trained items, in the columns of `EXAMPLES`.

    None is a validation or test text.
    """
    familiarity = DomainCheck(examples.train, examples.data)
    names, random = list(examples.data.items), np.random.default_rng(seed)
    rated = (examples.train, examples.validation, examples.test)
    seen = {condense(text) for ideas in rated for text in ideas["text"].to_pylist()}

    def is_new(row: Row) -> bool:
        before = len(seen)
        seen.add(condense(row["text"]))
        return len(seen) > before

    given = [
        row | {"item": names[item], "prompt": None}
        for row in unrated.to_pylist()
        if (item := familiarity.number(row)) != UNSEEN and is_new(row)
    ]
    given = [given[row] for row in random.permutation(len(given))[:_MOST_UNRATED]]
    real = [*examples.train.select(["item", "language", "text"]).to_pylist(), *given]
    composed = _composed(real, max(0, min(_ENOUGH, 3 * len(real)) - len(real)), random)
    return pa.Table.from_pylist([*given, *filter(is_new, composed)], EXAMPLES)


def padded_examples(scored: pa.Table, languages: list[str], seed: int) -> pa.Table:
    """Return copies of some answers with filler added and their scores kept, so that filler earns nothing."""
    random = np.random.default_rng(seed)
    chosen = scored.take(random.permutation(len(scored))[: round(_PADDED_SHARE * len(scored))])
    texts = padded_copies(chosen["text"].to_pylist(), languages, random)
    return chosen.set_column(chosen.column_names.index("text"), "text", pa.array(texts, pa.string()))


def _composed(real: list[Row], count: int, random: np.random.Generator) -> Iterator[Row]:
    """Yield the start of one answer with the end of another to its item, or an answer with words replaced."""
    alike: dict[tuple[str, str | None], list[list[str]]] = defaultdict(list)
    for row in real:
        alike[row["item"], row["language"]].append(pieces(f"{condense(row['text'])} "))
    for number in np.resize(random.permutation(len(real)), count):
        row = real[number]
        others = alike[row["item"], row["language"]]
        first, other = pieces(f"{condense(row['text'])} "), others[random.integers(len(others))]
        if random.random() < 0.5:
            share = random.uniform(0.2, 0.8)
            kept = first[: max(1, round(share * len(first)))] + other[round(share * len(other)) :]
        else:
            kept = [word if random.random() < 0.75 else other[random.integers(len(other))] for word in first]
        yield {"item": row["item"], "language": row["language"], "text": "".join(kept).strip()}

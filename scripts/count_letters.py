"""Rebuild the letter statistics by which the validity gate tells words from keyboard mashing.

They come from the default encoder's vocabulary: word pieces of about a hundred languages.
"""

import json
import math
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from string import ascii_lowercase

from ideameter.encoders.hub import model_folder, resolve
from ideameter.records.study import DEFAULT_ENCODER
from ideameter.scoring.mashing import fold

TABLE = Path(__file__).parents[1] / "src" / "ideameter" / "scoring" / "letter_costs.json"
WORD_START = "▁"
#: How many observations the shorter context is worth, for each letter seen after the longer one.
SMOOTHING = 2


def count_letters(pieces: list[str]) -> dict[str, Counter[str]]:
    """The letters that follow each context of up to two letters. Spaces stand before a word."""
    following: dict[str, Counter[str]] = defaultdict(Counter)
    for piece in pieces:
        letters = fold(piece.removeprefix(WORD_START))
        if letters.isascii() and letters.isalpha():
            padded = "  " + letters if piece.startswith(WORD_START) else letters
            for end, letter in enumerate(padded):
                for start in range(max(0, end - 2), end + 1):
                    if letter != " ":
                        following[padded[start:end]][letter] += 1
    return following


def probability(letter: str, context: str, following: dict[str, Counter[str]]) -> float:
    """Witten-Bell interpolation of a context with its shorter ones."""
    shorter = probability(letter, context[1:], following) if context else 1 / len(ascii_lowercase)
    seen = following[context]
    weight = SMOOTHING * max(1, len(seen))
    return (seen[letter] + weight * shorter) / (seen.total() + weight)


def table() -> str:
    """For each two letters, the cost of a to z after them, in tenths of a bit."""
    tokenizer = json.loads((model_folder(resolve(DEFAULT_ENCODER)) / "tokenizer.json").read_bytes())
    following = count_letters([piece for piece, _ in tokenizer["model"]["vocab"]])
    lines = []
    for context in ["  ", *map("".join, product(" " + ascii_lowercase, ascii_lowercase))]:
        costs = [
            round(-10 * math.log2(probability(letter, context, following))) for letter in ascii_lowercase
        ]
        lines.append(f'"{context}":{json.dumps(costs, separators=(",", ":"))}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    TABLE.write_text(table(), encoding="utf-8")

"""Rebuild the statistics by which the validity gate tells words from keyboard mashing.

They come from the default encoder's vocabulary: word pieces of about a hundred languages.
"""

import json
import math
import re
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from string import ascii_lowercase

from ideameter.core.settings.scoring import DEFAULT_ENCODER
from ideameter.encoders.hub import model_folder, resolve
from ideameter.scoring.validity.spelling import LONGEST_PIECE, WORD_START, fold

FOLDER = Path(__file__).parents[1] / "src" / "ideameter" / "scoring" / "validity"
SPACE = "▁"
#: How many observations the shorter context is worth, for each letter seen after the longer one.
SMOOTHING = 2


def count_letters(pieces: list[str]) -> dict[str, Counter[str]]:
    """The letters that follow each context of up to two letters. Spaces stand before a word."""
    following: dict[str, Counter[str]] = defaultdict(Counter)
    for piece in pieces:
        letters = fold(piece.removeprefix(SPACE))
        if letters.isascii() and letters.isalpha():
            padded = "  " + letters if piece.startswith(SPACE) else letters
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


def letter_table(vocabulary: list[tuple[str, float]]) -> str:
    """For each two letters, the cost of a to z after them, in tenths of a bit."""
    following = count_letters([piece for piece, _ in vocabulary])
    lines = []
    for context in ["  ", *map("".join, product(" " + ascii_lowercase, ascii_lowercase))]:
        costs = [
            round(-10 * math.log2(probability(letter, context, following))) for letter in ascii_lowercase
        ]
        lines.append(f'"{context}":{json.dumps(costs, separators=(",", ":"))}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def piece_table(vocabulary: list[tuple[str, float]]) -> str:
    """For each cost in bits, the pieces in Latin letters or Han characters that have it within their script."""
    latin: dict[str, float] = defaultdict(float)
    han: dict[str, float] = defaultdict(float)
    for piece, log_probability in vocabulary:
        if re.fullmatch(f"{SPACE}?[a-z]*", fold(piece)):
            latin[fold(piece).replace(SPACE, WORD_START)] += math.exp(log_probability)
        elif re.fullmatch(f"{SPACE}?[\u4e00-\u9fff]+", piece):
            han[piece.removeprefix(SPACE)] += math.exp(log_probability)
    by_cost = defaultdict(list)
    for script in (latin, han):
        total = sum(script.values())
        for piece in sorted(script):
            if len(piece) <= LONGEST_PIECE:
                by_cost[round(math.log2(total / script[piece]))].append(piece)
    table = {bits: " ".join(by_cost[bits]) for bits in sorted(by_cost)}
    return json.dumps(table, ensure_ascii=False, indent=0) + "\n"


def tables() -> dict[Path, str]:
    tokenizer = json.loads((model_folder(resolve(DEFAULT_ENCODER)) / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    return {
        FOLDER / "letter_costs.json": letter_table(vocabulary),
        FOLDER / "piece_costs.json": piece_table(vocabulary),
    }


if __name__ == "__main__":
    for path, table in tables().items():
        path.write_text(table, encoding="utf-8")

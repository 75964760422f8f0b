"""The items that the built-in model learns from: the model-written pool, and two public sets of human ratings."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ideameter.core.text import normalise
from ideameter.lexicon.gist import with_frames
from ideameter.lexicon.lexicon import Lexicon

POOL = Path(__file__).parents[1] / "pool"
#: The sets have no students, so their answers are dealt out in responses of this size.
RESPONSE_IDEAS = 3


@dataclass
class Item:
    name: str
    prompt: str
    language: str
    #: uses, hypothesis, experiment, question and so on.
    task: str
    #: A row an answer: text and score, and in the pool also concept and category.
    answers: pd.DataFrame = field(repr=False)

    @property
    def is_model_written(self):
        return "concept" in self.answers

    @cached_property
    def lexicon(self):
        return lexicon_of(self, self.answers.text.tolist())


def lexicon_of(item, texts):
    students = (np.arange(len(texts)) // RESPONSE_IDEAS).tolist()
    return with_frames(Lexicon.learn(texts, students, normalise(item.prompt), item.language), texts, students)


def all_items(data):
    return [*pool_items(POOL.glob("*.txt")), *human_rated_items(data)]


def concept_items():
    """The pool, with the further items that improved concepts and did not improve ratings."""
    return list(pool_items([*POOL.glob("*.txt"), *POOL.glob("concepts/*.txt")]))


def pool_items(files):
    for file in sorted(files, key=lambda file: file.name):
        language, task, _ = file.stem.split("-")
        for block in re.split(r"^= *", file.read_text(), flags=re.M)[1:]:
            heading, *lines = block.splitlines()
            name, prompt = (part.strip() for part in heading.split("|", 1))
            yield Item(
                f"{file.stem}/{name}", prompt, language, task, _shuffled(pd.DataFrame(_answers(lines)))
            )


def human_rated_items(data):
    uses = pd.concat(_read(data / f"uses-en/{part}.csv") for part in ("train", "validation", "test"))
    others = _read(data / "open-rated/consequences-instances-en.csv")
    for name, rows in pd.concat([uses.assign(task="uses", prompt=uses["item"]), others]).groupby("item"):
        answers = pd.DataFrame({"text": rows.response.map(normalise), "score": rows.score.astype(float)})
        yield Item(name, rows.prompt.iloc[0], "en", rows.task.iloc[0], _shuffled(answers))


def _answers(lines):
    """A blank line or a category's heading starts a new concept."""
    concept, category = 0, ""
    for line in map(str.strip, lines):
        if line.startswith("#"):
            category = line[1:].strip()
        if not line or line.startswith("#"):
            concept += 1
        else:
            score, text = line.split(" ", 1)
            yield {"text": normalise(text), "score": float(score), "concept": concept, "category": category}


def _read(file):
    return pd.read_csv(file, dtype=str, keep_default_na=False)


def _shuffled(answers):
    return answers[answers.text.str.contains(r"\w")].sample(frac=1, random_state=0).reset_index(drop=True)

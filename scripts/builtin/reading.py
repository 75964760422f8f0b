"""Reads each item's answers, and junk composed for it, as a run would."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ideameter.core.settings.scoring import Scoring
from ideameter.core.text import normalise
from ideameter.core.vectors import Vectors
from ideameter.models.originality.builtin.idea_reader import IdeaReader, ItemWords
from ideameter.scoring.codebook.sample import IdeaSample
from scripts.builtin.items import RESPONSE_IDEAS, Item
from scripts.builtin.junk import Junk

MOST_ANSWERS = 1000
#: Junk for each real answer, and the shares of it that are single nouns and answers to another kind of item.
JUNK_SHARE, NOUNS, MISPLACED = 0.2, 0.25, 0.2


@dataclass
class ReadItem:
    item: Item
    answers: pa.Table
    junk: pa.Table
    prompt_vector: Vectors

    @property
    def scores(self):
        """The answers' ratings, standardised."""
        scores = self.item.answers.score.to_numpy()[: len(self.answers)]
        return (scores - scores.mean()) / scores.std()

    def codebook(self, size, repeats=0):
        """The codebook of a cohort that gave the first so many answers.

        The sets hold few repeats, so `repeats` simulates a cohort in which dull answers come again and again.
        """
        answers = self.answers[: max(size, 1)]
        copies = 1 + np.random.default_rng(0).poisson(
            repeats * np.exp(-1.5 * self.scores[: len(answers)].clip(-1.5))
        )
        sample = IdeaSample(
            answers.take(np.repeat(np.arange(len(answers)), copies)), self.item.lexicon, Scoring()
        )
        codebook = sample.codebook((self.item.name, ""), self.prompt_vector)
        return codebook if size else codebook.with_rows([], [])


def read_items(spec, builtin, items):
    random = np.random.default_rng(2)
    reader, junk = IdeaReader(spec, builtin), Junk(items, random)
    for item in items:
        texts = item.answers.text.tolist()[:MOST_ANSWERS]
        others = [other for other in items if other.language == item.language and other.task != item.task]
        composed = []
        for draw in random.random(round(JUNK_SHARE * len(texts))):
            if draw < MISPLACED and others:
                composed.append(random.choice(others[random.integers(len(others))].answers.text.to_numpy()))
            else:
                composed.append(
                    junk.written((junk.stray_noun if draw > 1 - NOUNS else junk.recognisable)(item))
                )
        read = read_texts(reader, [*texts, *composed], item.lexicon)
        yield ReadItem(
            item, read[: len(texts)], read[len(texts) :], reader.vectors([normalise(item.prompt)])[0]
        )


def read_texts(reader, texts, lexicon):
    read = reader.read(texts, [ItemWords(lexicon)] * len(texts))
    students = [str(row // RESPONSE_IDEAS) for row in range(len(texts))]
    nobody = [""] * len(texts)
    columns = {"normalised": texts, "text": texts, "student_id": students, "school": nobody, "wave": nobody}
    for name, values in columns.items():
        read = read.append_column(name, pa.array(values, pa.string()))
    return read

"""How well the scores agree with people, with default settings and no ratings.

docs/benchmarks.md gives the method.
"""

from typing import NamedTuple

SCTT, GERMAN, CHINESE, POLISH, BRICK = "SCTT", "German uses", "Chinese uses", "Polish lists", "brick uses"

#: What the figures were measured on. None of it trained the built-in model.
DATA = {
    SCTT: "657 people's English answers to the Scientific Creative Thinking Test (Beaty et al. 2026)",
    GERMAN: "alternate uses, judged by four raters (Patterson et al. 2023)",
    CHINESE: "alternate uses, judged by four raters (Patterson et al. 2023)",
    POLISH: "216 typed lists, counted by four raters (Patterson et al. 2023)",
    BRICK: "305 people's English uses for a brick, coded by people (Hofelich Mohr, Sell and Lindsay 2016)",
}

STUDENTS = "students' scores with their mean human rating"
IDEAS = "ideas' ratings with people's, within items"
IDEAS_AT_EQUAL_LENGTH = "the same with length held constant"
IDEA_COUNTS = "with people's counts of ideas"
CATEGORY_COUNTS = "with people's counts of categories, the number of answers held constant"


class PublishedAgreement(NamedTuple):
    """One comparison with people."""

    compared: str
    #: Pearson's r, by data set.
    r: dict[str, float]

    def __str__(self) -> str:
        return f"{self.compared}: r = " + ", ".join(f"{r:.2f} ({data})" for data, r in self.r.items())


#: From benchmarks/agreement.py and benchmarks/concepts.py.
AGREEMENT = {
    "rated_z": [
        PublishedAgreement(STUDENTS, {SCTT: 0.77, GERMAN: 0.63, CHINESE: 0.61}),
        PublishedAgreement(IDEAS, {SCTT: 0.51, GERMAN: 0.35, CHINESE: 0.52}),
        PublishedAgreement(IDEAS_AT_EQUAL_LENGTH, {SCTT: 0.35, GERMAN: 0.30, CHINESE: 0.51}),
    ],
    "total": [PublishedAgreement(STUDENTS, {SCTT: 0.30, GERMAN: 0.05, CHINESE: 0.17})],
    "fluency": [PublishedAgreement(IDEA_COUNTS, {POLISH: 0.97, BRICK: 0.95})],
    "flexibility": [PublishedAgreement(CATEGORY_COUNTS, {BRICK: 0.53})],
    "originality": [PublishedAgreement(STUDENTS, {SCTT: 0.36, GERMAN: 0.08, CHINESE: 0.29})],
    "originality_mean": [PublishedAgreement(STUDENTS, {SCTT: 0.30, GERMAN: 0.27, CHINESE: 0.29})],
    "elaboration": [PublishedAgreement(STUDENTS, {SCTT: 0.63, GERMAN: 0.23, CHINESE: 0.21})],
}

"""The words and numbers of a school's report in each of its languages."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files
from numbers import Real
from typing import get_args

import yaml

from ideameter.core.settings.reports import ReportLanguage
from ideameter.lexicon.languages import languages_of
from ideameter.pipeline.run import Run
from ideameter.report.common.pages import show

LANGUAGES: tuple[str, ...] = get_args(ReportLanguage)
#: How many of a school's ideas tell its language, where the input states none.
_SAMPLE = 100


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """Return each message in each language."""
    return dict(yaml.safe_load((files(__package__) / "messages.yaml").read_text(encoding="utf-8")))


@dataclass(frozen=True)
class Wording:
    """Gives messages and numbers in one language, as plain text."""

    language: str

    def __call__(self, key: str, **values: object) -> str:
        """Return a message with its values filled in. Where `n` is 1, its `_one` form is used if there is one."""
        if values.get("n") == 1 and f"{key}_one" in catalogue():
            key = f"{key}_one"
        shown = {
            name: self.number(value) if isinstance(value, Real) else value for name, value in values.items()
        }
        return catalogue()[key][self.language].format(**shown)

    def number(self, value: float | Real | None, digits: int = 2) -> str:
        """Return a number with the language's decimal and thousands marks."""
        marks = {ord("."): self("decimal_mark"), ord(","): self("thousands_mark")}
        return str(show(value, digits)).translate(marks)

    def day(self, iso_time: str) -> str:
        """Return the day of a time."""
        day = date.fromisoformat(iso_time[:10])
        month = self("months").split()[day.month - 1]
        return self("date", day=str(day.day), month=month, year=str(day.year))

    def language_name(self, code: str | None) -> str:
        """Return the name of a language that has a report, and the code of any other."""
        return self(f"language_{code}") if code in LANGUAGES else code or self("not_stated")


def students_languages(run: Run, schools: Collection[str]) -> dict[str, str]:
    """Return the language that most students of each school wrote in, or English if there is no report in it."""
    stated: dict[str, Counter[str]] = defaultdict(Counter)
    for shard in run.shards("student_scores", ["school", "language"]):
        for school, language in zip(*shard.drop_null().to_pydict().values(), strict=True):
            stated[school][language] += 1
    found = {school: min(counts, key=lambda name: (-counts[name], name)) for school, counts in stated.items()}
    samples: dict[str, list[str]] = {school: [] for school in schools if school not in found}
    for shard in run.shards("ideas", ["school", "status", "text"]) if samples else ():
        for school, status, text in zip(*shard.to_pydict().values(), strict=True):
            if school in samples and status == "ok" and len(samples[school]) < _SAMPLE:
                samples[school].append(text)
    found |= {school: languages_of(texts)[0] for school, texts in samples.items() if texts}
    return {school: found[school] if found.get(school) in LANGUAGES else "en" for school in schools}

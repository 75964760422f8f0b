"""What a replica does for each route, apart from HTTP and Ray."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.errors import FieldError, InputError, without_message
from ideameter.core.students import Row
from ideameter.encoders.hardware import release_memory
from ideameter.io.surveys.columns import clean_label, study_prompt
from ideameter.models.originality.domain_check import DomainCheck
from ideameter.models.pictures.scorer import PictureScorer
from ideameter.predictor.model import CAUTION, Predictor
from ideameter.scoring.ideas.clauses import clauses
from ideameter.scoring.ideas.splitting import split_ideas
from ideameter.service import limits
from ideameter.service.contract import Item, ItemRule, Offer
from ideameter.service.settings import Settings

log = logging.getLogger(__name__)

#: From this weight, a batch takes so long that releasing its memory adds little.
_LARGE_BATCH = 2000


class ScoringJob(NamedTuple):
    """Holds the rows of one request."""

    rows: list[Row]
    from_paper: bool = False

    @property
    def characters(self) -> int:
        """Count the characters of all responses."""
        return sum(len(row["response"] or "") for row in self.rows)

    @property
    def weight(self) -> int:
        """Estimate the job's work, in characters."""
        return self.characters + limits.IDEA_OVERHEAD * len(self.rows)


class Backend:
    """Scores answers and applies the predictor. Its models are warm once it is made."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._scorer = settings.scorer()
        self._scorer.load()
        if settings.reads_sheets and (fault := self._scorer.load_image_model()):
            log.warning(
                "The image model is missing, so drawings without words count for fluency alone. %s", fault
            )
        self.predictor = Predictor.load(settings.predictor) if settings.predictor else None
        columns = None
        if self.predictor:
            columns = [name for variable in self.predictor.card.variables for name in variable.columns]
            self.predict([dict.fromkeys(columns)])
        self.offer = Offer(
            items=self._items(),
            dimensions=list(self._scorer.rated_by),
            sheets=settings.reads_sheets,
            max_file_bytes=limits.FILE_BYTES,
            max_pages=limits.PAGES,
            min_students=self._scorer.norms.card.scoring.min_students,
            questionnaire_columns=columns,
            data_note=settings.study.data_note,
            versions=self._scorer.versions,
        )

    def score(self, jobs: Sequence[ScoringJob]) -> list[Row | Exception]:
        """Score each job. One job's fault is its own outcome, and costs the others nothing."""
        prepared = [self._prepare(job) for job in jobs]
        sound = [ideas for ideas in prepared if not isinstance(ideas, Exception)]
        try:
            replies = iter(self._scorer.score(sound) if sound else ())
        except Exception as error:
            if len(jobs) == 1:
                return [error]
            log.warning("A batch failed, so its requests are scored one by one: %s", without_message(error))
            return [self.score([job])[0] for job in jobs]
        if sum(job.weight for job in jobs) >= _LARGE_BATCH:
            release_memory()
        return [ideas if isinstance(ideas, Exception) else next(replies) for ideas in prepared]

    def predict(self, rows: list[Row]) -> Row:
        """Return the reply to questionnaire rows."""
        assert self.predictor and self.settings.predictor
        try:
            predictions = self.predictor.predict(rows, self.settings.study, warn=False)
        except InputError as error:
            raise FieldError(str(error), "rows") from None
        model = {"name": self.settings.predictor.name, "kind": "predictor"}
        return {
            "predictions": predictions.to_pylist(),
            "model": model | {"sha256": self.predictor.card.model_sha256},
            "caution": CAUTION,
        }

    def _prepare(self, job: ScoringJob) -> pa.Table | Exception:
        field = "file" if job.from_paper else "responses"
        try:
            if job.characters > limits.CHARACTERS or self._ideas(job) > limits.IDEAS:
                raise InputError(
                    f"A request may hold {limits.IDEAS:,} ideas and {limits.CHARACTERS:,} characters. Send fewer "
                    "students at a time, or use `ideameter score`."
                )
            return self._scorer.prepare(job.rows, from_paper=job.from_paper)
        except InputError as error:
            return error if isinstance(error, FieldError) else FieldError(str(error), field)
        except Exception as error:
            return error

    def _ideas(self, job: ScoringJob) -> int:
        """Exact only where the text is long enough to pass the limit."""
        if job.characters <= limits.IDEAS:
            return len(job.rows)
        study, count = self._scorer.study, 0
        for row in job.rows:
            item = row.get("item") or row.get("prompt") or ""
            ideas = split_ideas(row["response"] or "", study.split_of(item))
            if (phrases := study.clause_phrases(item)) is not None:
                ideas = [clause for idea in ideas for clause in clauses(idea, phrases)]
            count += len(ideas) or 1
        return count

    def _items(self) -> list[Item]:
        models, study = self._scorer.models.rating, self.settings.study
        known = [
            (
                normed.item,
                normed.language,
                normed.prompt,
                normed.students,
                [form for form in normed.forms if form],
            )
            for normed in self._scorer.norms.card.items
        ]
        others = list(study.items)
        checks = {dimension: DomainCheck.of_model(model.folder) for dimension, model in models.items()}
        trained = [checks[ORIGINALITY]] if ORIGINALITY in checks else []
        if pictures := self._scorer.models.pictures.get(ORIGINALITY):
            trained.append(PictureScorer.load(pictures.folder).familiarity)
        if not others and not known:
            others = list(dict.fromkeys(name for check in checks.values() for name in check.numbers))
        known += [
            (name, language, study_prompt(study.items.get(name), language or study.defaults.language), 0, [])
            for name in others
            if not self._scorer.norms.catalogue.languages(name)
            for language in self._worded_in(name)
        ]
        scoring = self._scorer.norms.card.scoring
        return [
            Item(
                item=item,
                language=language or None,
                prompt=prompt,
                students=students,
                forms=forms,
                rated=any(check.known_item(item, prompt) for check in trained),
                rule=ItemRule.model_validate(scoring.rule(item), from_attributes=True),
            )
            for item, language, prompt, students, forms in known
        ]

    def _worded_in(self, name: str) -> list[str]:
        """Return the languages of an item's prompts in the study, or "" alone unless there are several."""
        item = self.settings.study.items.get(name)
        if item and isinstance(item.prompt, dict) and len(item.prompt) > 1:
            return [clean_label("language", language) for language in item.prompt]
        return [""]

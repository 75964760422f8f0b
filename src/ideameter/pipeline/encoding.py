"""The encode stage, in which all of a run's models read its ideas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ideameter.core import schemas
from ideameter.core.drawings import is_bare
from ideameter.core.errors import InputError, without_message
from ideameter.core.manifest import EncoderSpec, ImageEncoderSpec
from ideameter.core.settings.scoring import Scoring
from ideameter.core.students import Row, student_key
from ideameter.core.text import digest, normalise
from ideameter.core.vectors import Vectors, vectors_of, with_vectors
from ideameter.encoders import hub, images
from ideameter.encoders.shared_passes import sharing_passes
from ideameter.jobs.crashes import CrashLog
from ideameter.jobs.stats import StageStats
from ideameter.jobs.step import Needs, Source
from ideameter.lexicon.dictionary import code
from ideameter.lexicon.lexicon import Lexicon
from ideameter.pipeline.drawings import count_drawings, read_with_crops, with_drawing_vectors, without_crops
from ideameter.pipeline.folder import part_name, stage_folder
from ideameter.pipeline.isolation import CRASHED, encode_in_isolation
from ideameter.pipeline.models import Models
from ideameter.pipeline.plan import RunPlan
from ideameter.pipeline.rated_drawings import with_drawings_rated
from ideameter.pipeline.stages import OTHER_TEXTS, RATED_TEXTS, count_prepared
from ideameter.scoring.builtin.model import BuiltIn
from ideameter.scoring.catalogue import Catalogue, CodebookKey
from ideameter.scoring.codebook.codebook import READ
from ideameter.scoring.ideas.preparation import with_readings_chosen
from ideameter.training.kind import CLASSIFIED_ITEM, Predict

if TYPE_CHECKING:
    from ideameter.models.originality.builtin.idea_reader import IdeaReader, ItemWords

_LIBRARY_BYTES = 2**30
_REMEMBERED_ITEMS = 256
_TEXTS = pa.schema((name, pa.string()) for name in ("item", "language", "prompt", "normalised"))
#: A shard may kill a worker this often before it is isolated, since a lost machine looks the same.
_PLAIN_ATTEMPTS = 2


@dataclass
class IdeaEncoder:
    """Applies all of a run's models to ideas. They load on first use, so they and torch stay off the driver."""

    spec: EncoderSpec
    models: Models
    #: The items whose categories come from the category model, and its own name for each.
    classified: dict[str, str]
    settings: Scoring
    #: Norms up to format 3 have neither.
    builtin: BuiltIn | None
    lexicons: dict[CodebookKey, Lexicon]
    language_model: EncoderSpec | None = None
    #: Gives vectors to the drawings that come with their crops.
    image_model: ImageEncoderSpec | None = None

    @classmethod
    def for_plan(cls, plan: RunPlan, lexicons: dict[CodebookKey, Lexicon]) -> Self:
        """Return the encoder with a run's models and settings."""
        settings = plan.study.scoring
        return cls(
            plan.encoder, plan.models, plan.classified, settings, plan.builtin, lexicons, plan.language_model
        )

    @property
    def model_bytes(self) -> int:
        """Return about how much memory a worker needs to hold the models."""
        models = (model for model in self.models if model.reads_ideas)
        weights = hub.weight_bytes(self.spec) + sum(model.weight_bytes for model in models)
        weights += hub.weight_bytes(self.language_model) if self.language_model else 0
        return _LIBRARY_BYTES + round(1.5 * weights) + (images.MEMORY if self.image_model else 0)

    def read(self, ideas: Sequence[Row]) -> pa.Table:
        """Return `READ` and a vector for each row's `normalised` text, by its item, prompt and language."""
        return self._reader.read([idea["normalised"] for idea in ideas], list(map(self._words_for, ideas)))

    def prompt_vector(self, prompt: str) -> Vectors:
        """Return the vector of an item's wording."""
        return self._reader.vectors([normalise(prompt)])[0]

    @sharing_passes()
    def encode(self, *cohorts: pa.Table) -> pa.Table:
        """Encode the prepared ideas of all cohorts as one table. Two may use one id for different students."""
        cohorts = tuple(
            with_readings_chosen(own, lambda idea: self._words_for(idea).lexicon) for own in cohorts
        )
        ideas = with_drawing_vectors(pa.concat_tables(cohorts), self.image_model, bool(self.models.pictures))
        rows = ideas.select(["status", "modality", "text"]).to_pylist()
        ok = np.array([row["status"] == "ok" and not is_bare(row) for row in rows], bool)
        read = self.read(ideas.select(["item", "prompt", "language", "normalised"]).filter(ok).to_pylist())
        vectors = np.zeros((len(ideas), read["vector"].type.list_size), np.float32)
        vectors[ok] = vectors_of(read)
        ideas = _with_columns(ideas, ok, read.select(READ.names))
        if self._predictors:
            batch = self._for_models(cohorts, ok)
            for predict in self._predictors:
                ideas = _with_columns(ideas, ok, predict(batch))
        for predict in self._picture_models:
            ideas = with_drawings_rated(ideas, predict)
        return with_vectors(without_crops(ideas), vectors)

    def _for_models(self, cohorts: Sequence[pa.Table], ok: NDArray[np.bool_]) -> pa.Table:
        """Return the ok ideas as a `Predict` takes them."""
        ideas = pa.concat_tables(map(_in_one_spelling, cohorts)).filter(ok)
        names = {normalise(item): name for item, name in self.classified.items()}
        items = [names.get(normalise(item)) for item in ideas["item"].to_pylist()]
        return ideas.append_column(CLASSIFIED_ITEM, pa.array(items, pa.string()))

    def _words_for(self, idea: Row) -> "ItemWords":
        key = self._catalogue.find(idea)
        return self._item_words(key, None if key else idea["prompt"] or idea["item"], idea["language"])

    @cached_property
    def _item_words(self) -> Callable[[CodebookKey | None, str | None, str | None], "ItemWords"]:
        from ideameter.models.originality.builtin.idea_reader import ItemWords

        @lru_cache(maxsize=_REMEMBERED_ITEMS)
        def item_words(key: CodebookKey | None, prompt: str | None, language: str | None) -> ItemWords:
            lexicon = self.lexicons[key] if key else Lexicon.of_prompt(prompt or "", language)
            # Where languages are pooled, one's words would be taken for misspellings of another's.
            is_theirs = code(language) == lexicon.language if language else not self.settings.pool_languages
            return ItemWords(lexicon, correct_spelling=is_theirs and bool(key))

        return item_words

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self.lexicons, self.settings)

    @cached_property
    def _reader(self) -> "IdeaReader":
        from ideameter.models.originality.builtin.idea_reader import IdeaReader

        return IdeaReader(self.spec, self.builtin, self.language_model)

    @cached_property
    def _predictors(self) -> list[Predict]:
        return [model.load() for model in self.models if model.reads_ideas and not model.reads_drawings]

    @cached_property
    def _picture_models(self) -> list[Predict]:
        return [model.load() for model in self.models if model.reads_drawings]


@dataclass
class EncodeStep:
    """The step that gives prepared ideas their vectors and all that the models say of them.

    A batch without a status holds prompts and written examples, which are only read.
    """

    encoder: IdeaEncoder
    crashes: CrashLog
    _has_checked_models: bool = False

    @property
    def needs(self) -> Needs:
        """Return the memory for the models, which run on a GPU where there is one."""
        return Needs(self.encoder.model_bytes, can_use_gpu=True)

    def __call__(self, batch: pa.Table) -> tuple[pa.Table, StageStats]:
        stats = StageStats()
        if "status" not in batch.column_names:
            return self._read_texts(batch), stats
        ideas = self._encode(batch, stats.notes["encoder_faults"])
        if not self._has_checked_models:
            for model in self.encoder.models:
                model.require_unchanged()
            self._has_checked_models = True
        return ideas, stats

    def _encode(self, ideas: pa.Table, faults: set[str]) -> pa.Table:
        """Return the encoded ideas, and add the error of a first attempt that failed to `faults`."""
        plain_attempts = 1 if self.crashes.ends_command else _PLAIN_ATTEMPTS
        with self.crashes.counting(digest(ideas["idea_id"][:1].to_pylist())) as deaths:
            try:
                if deaths < plain_attempts:
                    return self.encoder.encode(ideas)
            except (InputError, OSError):
                raise
            except Exception as error:  # One text's fault must not cost the others.
                faults.add(without_message(error))
        # Frees the models that are loaded here, since the child loads its own.
        self.encoder = replace(self.encoder)
        spelt = _in_one_spelling(ideas).select(["item", "text"]).to_pydict().values()
        return encode_in_isolation(self.encoder, ideas, list(zip(*spelt, strict=True)))

    def _read_texts(self, texts: pa.Table) -> pa.Table:
        rows = texts.to_pylist()
        read = self.encoder.read(rows)
        prompts = {prompt: self.encoder.prompt_vector(prompt) for prompt in {row["prompt"] for row in rows}}
        for name in ("item", "language", "normalised"):
            read = read.append_column(name, texts[name])
        return read.append_column("prompt_vector", pa.array([prompts[row["prompt"]] for row in rows]))


class EncodeStage:
    """Says where the encode stage's batches come from, and stores them once they are encoded.

    The shards of ideas come first, then the prompts and written examples, and then the ideas that people rated.
    """

    def __init__(self, plan: RunPlan, *, needs_crops: bool = False) -> None:
        self._plan, self._needs_crops = plan, needs_crops
        self._folder = partial(stage_folder, plan.folder)
        #: The files of the batches that follow the shards.
        self._further_files = [] if plan.given_norms else [self._folder("encode") / OTHER_TEXTS]
        if plan.ratings:
            self._further_files.append(self._folder("equate") / RATED_TEXTS)

    def sources(self, lexicons: dict[CodebookKey, Lexicon]) -> list[Source]:
        """Return a source for each batch."""
        plan, ingested = self._plan, self._folder("ingest")
        files = [ingested / part_name(shard) for shard in range(plan.shards)]
        sources: list[Source] = [
            partial(read_with_crops, file, plan.folder) if self._needs_crops else file.read_table
            for file in files
        ]
        # These are small. Made by a worker, each would take the whole plan there.
        further = [] if plan.given_norms else [self._other_texts()]
        if plan.ratings:
            further.append(self._rated_texts(lexicons))
        return sources + [partial(pa.table, batch) for batch in further]

    def store(self, shard: int, encoded: pa.Table, stats: StageStats) -> StageStats:
        """Write a batch under its fixed name, and count a shard's ideas as they now stand."""
        plan = self._plan
        if shard >= plan.shards:
            self._further_files[shard - plan.shards].write_table(encoded)
            return stats
        for given in plan.ratings:
            encoded = encoded.append_column(given.column, given.scores_of(encoded))
        (self._folder("encode") / part_name(shard)).write_table(encoded)
        counted = stats + count_prepared(encoded, plan.study.scoring, plan.survey.linked)
        counted.counts["crashed"] = encoded["reason"].to_pylist().count(CRASHED)
        return counted + count_drawings(encoded, plan.study.scoring)

    def _rated_texts(self, lexicons: dict[CodebookKey, Lexicon]) -> pa.Table:
        """Return each dimension's sample of the ideas that people rated."""
        samples = [given.as_prepared(lexicons) for given in self._plan.ratings]
        return pa.concat_tables(samples, promote_options="default")

    def _other_texts(self) -> pa.Table:
        """Return a row for each codebook's prompt, and one for each of its written examples."""
        rows = [
            {"item": item, "language": language, "prompt": prompt or item, "normalised": text}
            for (item, language), prompt in self._plan.prompts.items()
            for text in sorted(
                {normalise(entry.example) for entry in self._plan.authored.get((item, language), [])}
                | {normalise(prompt or item)}
            )
        ]
        return pa.Table.from_pylist(rows, _TEXTS)


def _with_columns(ideas: pa.Table, ok: NDArray[np.bool_], found: pa.Table) -> pa.Table:
    """Set what was found for the ok ideas, with nulls for the others."""
    spread = found.take(pa.array(np.cumsum(ok) - 1, mask=~ok))
    for column, values in zip(found.schema, spread.columns, strict=True):
        place = ideas.schema.get_field_index(column.name)
        ideas = ideas.append_column(column, values) if place < 0 else ideas.set_column(place, column, values)
    return ideas


def _in_one_spelling(ideas: pa.Table) -> pa.Table:
    """Row order decides which of a student's duplicates is the ok one, so it must not decide the text rated."""
    rows = ideas.select([*schemas.STUDENT_KEY, "item", "normalised", "text"]).to_pylist()
    keys = [(student_key(row), row["item"], row["normalised"]) for row in rows]
    spellings: dict[tuple, str] = {}
    for key, row in zip(keys, rows, strict=True):
        spellings[key] = min(row["text"], spellings.get(key, row["text"]))
    texts = pa.array([spellings[key] for key in keys], pa.string())
    return ideas.select(["item", "prompt", "language", "normalised"]).append_column("text", texts)

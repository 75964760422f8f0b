"""The jobs of each stage. A job reads and writes stored files, and returns only counts."""

import socket
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress, groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideameter.core import schemas
from ideameter.core.drawings import BARE
from ideameter.core.errors import InputError
from ideameter.core.manifest import RatingsRecord
from ideameter.core.settings.scoring import Scoring
from ideameter.core.storage import StoragePath
from ideameter.core.students import person_key, student_hash
from ideameter.core.text import digest, normalise
from ideameter.io.response_file import ResponseFile
from ideameter.jobs.stats import StageStats
from ideameter.lexicon.gist import with_frames
from ideameter.lexicon.lexicon import Lexicon
from ideameter.pipeline.counting import Counting
from ideameter.pipeline.folder import part_name, stage_folder
from ideameter.pipeline.paper import PageKeeper
from ideameter.pipeline.partition import Partitioner
from ideameter.pipeline.plan import RunPlan
from ideameter.scoring.assignment import Assigner, without_held
from ideameter.scoring.builtin.model import BuiltIn
from ideameter.scoring.catalogue import Catalogue, CodebookKey, own_key
from ideameter.scoring.codebook.calibration import size_bonus
from ideameter.scoring.codebook.categories import with_usual_categories
from ideameter.scoring.codebook.checklist import codebook_settings
from ideameter.scoring.codebook.codebook import Codebook
from ideameter.scoring.codebook.drawing_learning import NAMES, learn_drawings, names_of
from ideameter.scoring.codebook.edited import label_as_written, with_common_ideas, written_points
from ideameter.scoring.codebook.learning import learn_concepts
from ideameter.scoring.codebook.quoting import with_quotable, written_names
from ideameter.scoring.codebook.sample import IdeaSample
from ideameter.scoring.equating import equate
from ideameter.scoring.ideas.preparation import NO_SHEET, NOT_ANSWERED, prepare_ideas
from ideameter.scoring.norms.norms import CODEBOOKS, Norms
from ideameter.scoring.people import count_people
from ideameter.scoring.provisional import in_norms
from ideameter.scoring.rated import raters_of

#: In the encode stage: each codebook's prompt and written examples, as they were read.
OTHER_TEXTS = "other-texts.parquet"
#: In the equate stage: the encoded ideas of the file given as `--ratings`.
RATED_TEXTS = "rated-texts.parquet"
#: These select the ideas that have a text, and those whose drawing has a vector.
WORDED, DRAWN = ~BARE, pc.field("drawing_vector").is_valid() & pc.field("drawing_box").is_valid()


class Stages:
    """Each method is one job of a stage of a run, or reads what such a job stored."""

    def __init__(self, plan: RunPlan) -> None:
        self.plan = plan
        #: The jobs of `spread`: each input's number and, for Parquet, some of its row groups.
        self.readings = [
            (number, piece) for number, file in enumerate(plan.files) for piece in file.pieces or [None]
        ]
        self._linked = plan.survey.linked
        self.spreading = Partitioner(stage_folder(plan.folder, "spread"), plan.shards, self._linked)
        self.codebooks = plan.folder / "norms" / CODEBOOKS
        self.counting = Counting(
            stage_folder(plan.folder, "assign"),
            plan.folder,
            raters_of(plan.models.records),
            bool(plan.survey.on_paper),
            kept=plan.survey.kept,
            linked=self._linked,
        )

    def spread(self, job: int) -> StageStats:
        """Deal the responses of one of the `readings` out to the shards."""
        file, piece = self.readings[job]
        pages, source = PageKeeper(self.plan, file), self.plan.files[file]
        if not source.location.exists():
            raise InputError(
                f"{source.location}: the node {socket.gethostname()} does not see this input. Give it in a folder "
                "that all nodes share, or as an s3:// address."
            )
        tables = source.read_piece(piece) if piece else map(pa.table, source.batches())
        self.spreading.write_partitions(map(pages.with_images, tables), job)
        if len(source.pieces) <= 1:
            self._require_unchanged(source)
        return StageStats() if piece and piece.start else pages.list_pages()

    def require_pieces_unchanged(self) -> None:
        """Raise `InputError` if an input that several jobs have read is no longer what it was."""
        for source in self.plan.files:
            if len(source.pieces) > 1:
                self._require_unchanged(source)

    def regroup(self, group: int) -> StageStats:
        """Deal a group of shards' responses out to those shards. Only very large cohorts have groups."""
        self.spreading.regroup(group)
        return StageStats()

    def ingest(self, shard: int) -> StageStats:
        """Split a shard's responses into ideas, and give each a status."""
        responses = self.spreading.responses(shard)
        responses = with_known_prompts(responses, self.plan.prompts, self.plan.study.scoring)
        ideas = prepare_ideas(responses, self.plan.study, self.plan.survey.on_paper, self.plan.survey.kept)
        (stage_folder(self.plan.folder, "ingest") / part_name(shard)).write_table(ideas)
        counted = ideas.filter(pc.field("status") == "ok").select(["item", "language"]).to_pylist()
        stats = StageStats(Counter(ideas_to_encode=len(counted)))
        stats.histograms["answered"].update(own_key(row, self.plan.study.scoring) for row in counted)
        drawn = ideas.filter((pc.field("status") == "ok") & pc.field("drawing_box").is_valid())
        stats.counts.update(
            drawings=len(drawn) - drawn["image"].null_count, bare_drawings=len(drawn.filter(BARE))
        )
        return stats

    def learn_lexicon(self, keys: list[CodebookKey], job: int) -> StageStats:
        """Learn and store the lexicon of the codebook `keys[job]`."""
        key, settings = keys[job], self.plan.study.scoring
        ideas = sampled_ideas(self._shards("ingest"), key, settings, self._linked)
        lexicon = lexicon_of(ideas, key, self.plan.prompts[key], settings, self._linked)
        self._lexicon_file(key).write_json(lexicon.to_json())
        return StageStats()

    def lexicon(self, key: CodebookKey) -> Lexicon:
        """Return a codebook's stored lexicon."""
        return Lexicon.from_json(self._lexicon_file(key).read_json())

    def fit(self, keys: list[CodebookKey], job: int) -> StageStats:
        """Learn and store the codebook `keys[job]`, from a sample of its encoded ideas."""
        key, lexicon = keys[job], self.lexicon(keys[job])
        settings = codebook_settings(self.plan.study, key[0])
        written = (stage_folder(self.plan.folder, "encode") / OTHER_TEXTS).read_table()
        written = written.filter((pc.field("item") == key[0]) & (pc.field("language") == key[1]))
        prompt = np.array(written["prompt_vector"][0].as_py(), np.float32)
        sampled = sampled_ideas(self._shards("encode"), key, settings, self._linked)
        draft = IdeaSample(sampled, lexicon, settings).codebook(key, prompt)
        ideas = without_held(sampled, draft, settings, self.plan.builtin)
        sample = IdeaSample(ideas, lexicon, settings, self._linked)
        entries = self.plan.authored.get(key)
        examples = (
            label_as_written(sample.examples, entries, written)
            if entries
            else learn_concepts(sample, settings)
        )
        bonus, points = size_bonus(sample, settings), written_points(entries or [])
        codebook = Codebook(key, examples, prompt, sample.cut, bonus, lexicon, points=points)
        complete = with_common_ideas(codebook, sample, settings) if entries else codebook
        filed = with_usual_categories(complete, ideas)
        with_quotable(filed, sampled, written_names(filed, entries or [])).save(self.codebooks)
        return StageStats(Counter(concepts_added=len(complete.concepts) - len(codebook.concepts)))

    def concept_names(self, key: CodebookKey) -> pa.Table:
        """Return the names and captions that the image model reads for a stored codebook."""
        names = names_of(Codebook.load(self.codebooks, key), self._drawn(key), self._may_regroup(key))
        return pa.Table.from_pylist(names, NAMES)

    def fit_drawings(
        self, keys: list[CodebookKey], job: int, names: pa.Table, stats: StageStats
    ) -> StageStats:
        """Add the drawings to the stored codebook `keys[job]`, given its `names` with their vectors."""
        key = keys[job]
        codebook = Codebook.load(self.codebooks, key)
        learn_drawings(codebook, self._drawn(key), names.to_pylist(), self._may_regroup(key)).save(
            self.codebooks
        )
        return stats

    def _drawn(self, key: CodebookKey) -> pa.Table:
        return sampled_ideas(self._shards("encode"), key, self.plan.study.scoring, self._linked, DRAWN)

    def _may_regroup(self, key: CodebookKey) -> bool:
        """Concepts that people wrote, or whose breadth they set, stay as they are."""
        breadth = codebook_settings(self.plan.study, key[0]).concept_similarity
        return not (self.plan.authored.get(key) or breadth)

    def assign(self, keys: list[CodebookKey], shard: int) -> StageStats:
        """Give a shard's encoded ideas their concepts and ratings."""
        encoded = stage_folder(self.plan.folder, "encode") / part_name(shard)
        return self.counting.assign(self._assigner(keys), encoded, shard)

    def assign_and_score(self, norms: Norms, shard: int) -> StageStats:
        """Write a shard's outputs under given norms, for which nothing has to be counted in between."""
        ideas = (stage_folder(self.plan.folder, "encode") / part_name(shard)).read_table()
        return self.counting.score_rows(self._assigner(sorted(norms.items)).assign(ideas), norms, shard)

    def equate(self, keys: list[CodebookKey], job: int) -> StageStats:
        """Compare people's scores with predictions for the rated file's ideas, which no student can move."""
        ideas = (stage_folder(self.plan.folder, "equate") / RATED_TEXTS).read_table()
        rows = self._assigner(keys).match(ideas)
        lines = {given.dimension: equate(rows, given.dimension).model_dump() for given in self.plan.ratings}
        self._equating_file.write_json(lines)
        return StageStats()

    def equated(self) -> dict[str, RatingsRecord]:
        """Return what `equate` stored, by dimension. The matched ideas are yet to be counted."""
        lines = self._equating_file.read_json() if self.plan.ratings else {}
        return {
            given.dimension: RatingsRecord(
                **lines[given.dimension],
                source=given.source,
                scores_id=given.id,
                drawings=len(given.drawings),
                matched=0,
            )
            for given in self.plan.ratings
        }

    def _require_unchanged(self, source: ResponseFile) -> None:
        if source.location.sha256() != self.plan.hashes[source.source]:
            raise InputError(f"{source.location}: this changed while it was read. Repeat the command.")

    @property
    def _equating_file(self) -> StoragePath:
        return stage_folder(self.plan.folder, "equate") / "equating.json"

    def _assigner(self, keys: list[CodebookKey]) -> Assigner:
        plan = self.plan
        return _assigner(self.codebooks, plan.run_id, tuple(keys), plan.study.scoring, plan.builtin)

    def _shards(self, stage: str) -> list[StoragePath]:
        return [stage_folder(self.plan.folder, stage) / part_name(shard) for shard in range(self.plan.shards)]

    def _lexicon_file(self, key: CodebookKey) -> StoragePath:
        return stage_folder(self.plan.folder, "lexicon") / f"{digest(key)}.json"


def lexicon_of(
    ideas: pa.Table, key: CodebookKey, prompt: str | None, settings: Scoring, linked: bool
) -> Lexicon:
    """Learn a codebook's lexicon from its sampled ideas. Where languages are pooled, it favours none."""
    texts, wording = ideas["normalised"].to_pylist(), normalise(prompt or key[0])
    students = [person_key(row, linked) for row in ideas.select(schemas.STUDENT_KEY).to_pylist()]
    lexicon = Lexicon.learn(texts, students, wording, key[1] or None, pooled=settings.pool_languages)
    return with_frames(lexicon, texts, students)


def with_known_prompts(
    responses: pa.Table, prompts: Mapping[CodebookKey, str | None], settings: Scoring
) -> pa.Table:
    """Give rows without a prompt the norms' wording, so that a copy of it is caught as it was there."""
    catalogue = Catalogue(prompts, settings)
    filled = [
        row["prompt"] or (prompts[key] if (key := catalogue.find(row)) else None)
        for row in responses.select(["item", "language", "prompt"]).to_pylist()
    ]
    return responses.set_column(
        responses.column_names.index("prompt"), "prompt", pa.array(filled, pa.string())
    )


def count_prepared(ideas: pa.Table, settings: Scoring, linked: bool) -> StageStats:
    """Count ideas by status, those for the norms by codebook, and the people."""
    rows = ideas.select([*schemas.STUDENT_KEY, "gender", "item", "language", "status", "reason"]).to_pylist()
    stats = count_people(rows, linked)
    stats.histograms["statuses"].update(row["status"] for row in rows)
    normed = list(compress(rows, in_norms(rows)))
    stats.histograms["ideas_in_norms"].update(
        own_key(row, settings) for row in normed if row["status"] == "ok"
    )
    stats.counts["responses_added"] = sum(row["reason"] in (NOT_ANSWERED, NO_SHEET) for row in rows)
    return stats


def sampled_ideas(
    shards: Sequence[StoragePath],
    key: CodebookKey,
    settings: Scoring,
    linked: bool,
    kind: pc.Expression = WORDED,
) -> pa.Table:
    """Return the item's ok ideas of a `kind` from the people with the lowest hashes, less provisional responses.

    A text that a person repeats in several waves is taken once.
    """
    tables: list[pa.Table] = []
    for shard in shards:
        ideas = shard.read_table().filter(pc.field("item") == key[0])
        rows = ideas.select([*schemas.STUDENT_KEY, "item", "language", "normalised", "status"]).to_pylist()
        order = sorted(
            (student_hash(person_key(row, linked)), row["normalised"], row["wave"] or "", index)
            for index, row in compress(enumerate(rows), in_norms(rows))
            if row["status"] == "ok" and own_key(row, settings) == key
        )
        once = [next(same)[-1] for _, same in groupby(order, key=lambda entry: entry[:2])]
        tables.append(ideas.take(pa.array(once, pa.int64())).filter(kind))
        if sum(map(len, tables)) >= settings.sample_ideas:
            break
    return pa.concat_tables(tables).slice(0, settings.sample_ideas)


@lru_cache(maxsize=1)
def _assigner(
    folder: StoragePath,
    run_id: str,
    keys: tuple[CodebookKey, ...],
    settings: Scoring,
    builtin: BuiltIn | None,
) -> Assigner:
    """Kept between a worker's jobs. The run's id keeps a reused folder from serving old codebooks."""
    return Assigner({key: Codebook.load(folder, key) for key in keys}, settings, builtin)

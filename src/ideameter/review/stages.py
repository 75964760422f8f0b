"""The jobs that bring decisions into a run's stored ideas and codebooks, ahead of counting."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import pyarrow as pa

from ideameter.core.settings.scoring import Scoring
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row
from ideameter.jobs.stats import StageStats
from ideameter.jobs.step import Needs
from ideameter.lexicon.lexicon import Lexicon
from ideameter.pipeline.counting import Counting
from ideameter.pipeline.encoding import IdeaEncoder
from ideameter.pipeline.folder import part_name
from ideameter.pipeline.models import Models
from ideameter.pipeline.stages import DRAWN, count_prepared, sampled_ideas
from ideameter.review import concepts
from ideameter.review.decisions import SPLIT_OFF, IdeaDecisions, ReviewOutcome
from ideameter.review.ideas import NewTextsError, in_current_columns, with_verdicts
from ideameter.review.log import REVIEW
from ideameter.review.regrouping import regrouped
from ideameter.scoring.assignment import Assigner, without_held
from ideameter.scoring.builtin.model import BuiltIn
from ideameter.scoring.catalogue import CodebookKey, own_key
from ideameter.scoring.codebook.categories import with_usual_categories
from ideameter.scoring.codebook.codebook import Codebook, file_name
from ideameter.scoring.codebook.drawing_learning import with_drawings_labelled
from ideameter.scoring.codebook.edited import with_reviewed_ideas
from ideameter.scoring.codebook.quoting import quotable_of, with_quotable, with_written
from ideameter.scoring.codebook.sample import IdeaSample
from ideameter.scoring.ideas.preparation import most_common
from ideameter.scoring.norms.norms import CODEBOOKS, NormsCard

#: The run's own codebooks before merges and new names, from which those can be undone, and after them.
UNMERGED, MERGED = f"{REVIEW}/{CODEBOOKS}", f"norms/{CODEBOOKS}"
#: In a change's work folder: codebooks that `forget` has edited, which stand in for the run's.
REDACTED = "redacted"


def unmerged_codebook(run: StoragePath, key: CodebookKey) -> Codebook | None:
    """Return a run's codebook as it is without reviewers' merges and names, if it has one."""
    folders = [folder for folder in (run / UNMERGED, run / MERGED) if (folder / file_name(key)).exists()]
    return Codebook.load(folders[0], key) if folders else None


@dataclass(frozen=True)
class Deciding:
    """The step that applies decisions to a shard's encoded ideas. Only new texts need its encoder."""

    outcome: ReviewOutcome
    settings: Scoring
    linked: bool
    encoder: IdeaEncoder | None = None

    @property
    def needs(self) -> Needs:
        """Return what a worker must offer."""
        return Needs(self.encoder.model_bytes if self.encoder else 0, can_use_gpu=True)

    def __call__(self, batch: pa.Table) -> tuple[pa.Table, StageStats]:
        """Return the ideas as decided, and their counts. Raises `NewTextsError` where it lacks an encoder."""
        encode = self.encoder.encode if self.encoder else None
        ideas = with_verdicts(in_current_columns(batch), self.outcome.ideas, encode)
        stats = count_prepared(ideas, self.settings, self.linked)
        for row in ideas.select(["item", "language", "review"]).to_pylist():
            stats.histograms["decided" if row["review"] else "undecided"][own_key(row, self.settings)] += 1
        return ideas, stats


@dataclass(frozen=True)
class ReviewStages:
    """The jobs of one change of a run. Each reads and writes stored files, and returns only counts."""

    change_id: str
    #: The folders of the run, of the change's new files, and of its work.
    run: StoragePath
    files: StoragePath
    work: StoragePath
    #: The shards that the change starts from.
    encoded: tuple[StoragePath, ...]
    outcome: ReviewOutcome = field(compare=False)
    #: That of the run's norms before the change.
    card: NormsCard = field(compare=False)
    builtin: BuiltIn | None = field(compare=False)
    #: Whether the run counts a school and id in several waves as one person.
    linked: bool
    own_norms: bool

    def decide(self, shard: int) -> StageStats:
        """Apply the decisions to a shard, or report that it has texts to encode."""
        try:
            decided = Deciding(self.outcome, self.card.scoring, self.linked)(self.encoded[shard].read_table())
        except NewTextsError:
            stats = StageStats()
            stats.histograms["shards_to_encode"][shard] = 1
            return stats
        self.decided(shard).write_table(decided[0])
        return decided[1]

    def decided(self, shard: int) -> StoragePath:
        """Return the file of a shard's ideas as decided."""
        return self.work / "decided" / part_name(shard)

    def fit(self, keys: list[CodebookKey], stats: StageStats, job: int) -> StageStats:
        """Bring one of the run's own codebooks up to date. `stats` are those of the decided ideas."""
        key = keys[job]
        is_redacted = (self.work / REDACTED / file_name(key)).exists()
        codebook = (
            Codebook.load(self.work / REDACTED, key) if is_redacted else unmerged_codebook(self.run, key)
        )
        shards = [self.decided(shard) for shard in range(len(self.encoded))]
        ideas = sampled_ideas(shards, key, self.card.scoring, self.linked)
        changes = self.outcome.concepts[key]
        if not stats.histograms["ideas_in_norms"][key]:
            # Without an idea that counts, an item has no norms. An undo may bring them back.
            if codebook:
                self._with_quotable(codebook, ideas).save(self.files / UNMERGED)
            return StageStats()
        codebook = concepts.as_first_learned(codebook, changes.named) if codebook else self._empty(key, ideas)
        # A full sample speaks for the reviewed ideas too.
        may_lack_ideas = stats.histograms["decided"][key] and len(ideas) < self.card.scoring.sample_ideas
        if may_lack_ideas or not codebook.concepts:
            codebook = self._extended(codebook, ideas)
        if self.card.image_model:
            drawn = sampled_ideas(shards, key, self.card.scoring, self.linked, DRAWN)
            codebook = with_drawings_labelled(codebook, drawn)
        codebook = self._with_quotable(codebook, ideas)
        codebook.save(self.files / UNMERGED)
        moved = regrouped(codebook, changes)
        merged = concepts.relabelled(moved, concepts.changed_after_regrouping(codebook, moved, changes))
        with_written(merged, changes.names.values()).save(self.files / MERGED)
        return StageStats()

    def assign(
        self, counting: Counting, codebooks: StoragePath, keys: list[CodebookKey], shard: int
    ) -> StageStats:
        """Assign a shard's ideas with the unmerged codebooks in this folder, and then as people decided."""
        return counting.assign(_assigner(self, codebooks, tuple(keys)), self.decided(shard), shard)

    def encoder(self, models: Models, lexicons: dict[CodebookKey, Lexicon]) -> IdeaEncoder:
        """Return an encoder that reads new texts as the run's were read."""
        card = self.card
        return IdeaEncoder(
            card.encoder, models, card.classified, card.scoring, self.builtin, lexicons, card.language_model
        )

    def _empty(self, key: CodebookKey, ideas: pa.Table) -> Codebook:
        """Return a codebook without examples, for an item whose first ideas came in through the review."""
        wording = most_common(ideas["prompt"].to_pylist()) or key[0]
        # Its ideas were read with no lexicon but the prompt's, and so must later ones be.
        lexicon = Lexicon.of_prompt(wording, key[1] or None) if self.builtin else None
        prompt = self.encoder(Models(), {}).prompt_vector(wording)
        settings = self.card.scoring.with_thresholds_of(key[0])
        codebook = IdeaSample(ideas, lexicon, settings).codebook(key, prompt)
        return replace(codebook, examples=codebook.examples[:0])

    def _extended(self, codebook: Codebook, ideas: pa.Table) -> Codebook:
        """Add concepts for ideas that match nothing, which would count as rare however many students gave them."""
        settings = self.card.scoring.with_thresholds_of(codebook.key[0])
        ideas = without_held(ideas, codebook, settings, self.builtin)
        sample = IdeaSample(ideas, codebook.lexicon, settings, self.linked)
        sample.cut = codebook.threshold
        return with_usual_categories(with_reviewed_ideas(codebook, sample, settings), ideas)

    def _with_quotable(self, codebook: Codebook, ideas: pa.Table) -> Codebook:
        """Count anew which texts may be quoted, since ideas or a student may have gone."""
        return with_quotable(codebook, ideas, quotable_of(codebook, edited=self.card.edited_codebook).written)


class _DecidedAssigner(Assigner):
    """Assigns ideas as a run does, and follows people's moves, merges and names."""

    def __init__(self, codebooks: dict[CodebookKey, Codebook], stages: ReviewStages) -> None:
        # Norms that were passed in stay as they are, so there the ideas with a moved wording go one by one.
        self._changes = {} if stages.own_norms else stages.outcome.concepts
        before = codebooks
        if stages.own_norms:
            codebooks = {key: regrouped(own, stages.outcome.concepts[key]) for key, own in codebooks.items()}
        super().__init__(codebooks, stages.card.scoring, stages.builtin)
        self._verdicts = stages.outcome.ideas
        self._labels = {
            key: concepts.changed_after_regrouping(before[key], codebook, stages.outcome.concepts[key])
            for key, codebook in codebooks.items()
        }

    def match(self, ideas: pa.Table) -> list[Row]:
        rows = super().match(ideas)
        for row in rows:
            if row["status"] == "ok" and (key := self.catalogue.find(row)):
                concepts.place(row, self._labels[key], self._move(row, key))
        return rows

    def _move(self, idea: Row, key: CodebookKey) -> IdeaDecisions | None:
        """Return the idea's own move, or else that of its wording."""
        verdict, changes = self._verdicts.get(idea["idea_id"]), self._changes.get(key)
        if (verdict and verdict.moved) or not (into := changes and changes.regrouped.get(idea["normalised"])):
            return verdict
        is_new = into.startswith(SPLIT_OFF) and into not in self._labels[key]
        return IdeaDecisions(moved=True, into=None if is_new else into)


@lru_cache(maxsize=1)
def _assigner(stages: ReviewStages, codebooks: StoragePath, keys: tuple[CodebookKey, ...]) -> Assigner:
    """Keep the assigner between a worker's jobs of one change."""
    return _DecidedAssigner({key: Codebook.load(codebooks, key) for key in keys}, stages)

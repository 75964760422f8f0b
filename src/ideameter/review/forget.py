"""`forget`: removing one student from every file of a run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import filterfalse

import pyarrow as pa
import pyarrow.compute as pc

from ideameter.core import schemas
from ideameter.core.display import Displayed, Overview
from ideameter.core.errors import InputError
from ideameter.core.integrity import Part, users_files
from ideameter.core.manifest import Manifest
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.students import Row, student_key
from ideameter.core.text import normalise
from ideameter.io.cells import listed
from ideameter.io.files import held_of, ink_of
from ideameter.jobs.executor import Executor
from ideameter.jobs.folder import JobFolder, file_names
from ideameter.jobs.lock import locked
from ideameter.jobs.stats import StageStats
from ideameter.pipeline.manifest import page_notes
from ideameter.pipeline.notes import notes_of, with_notes
from ideameter.pipeline.run import Run
from ideameter.pipeline.stages import OTHER_TEXTS
from ideameter.review.decisions import SPLIT_OFF, Decision
from ideameter.review.forget_pages import PageRedaction
from ideameter.review.json_lines import as_log
from ideameter.review.log import COPY, LOG, read_log
from ideameter.review.named_student import Named
from ideameter.review.rating_log import LEARNING, RATINGS_LOG, ROUND_MODEL, ROUND_TABLE, Entry, read_entries
from ideameter.review.redact_codebook import CodebookRedactor
from ideameter.review.stages import REDACTED, unmerged_codebook
from ideameter.review.transaction import Draft
from ideameter.review.update import ENCODED, Update, encoded_shards
from ideameter.scoring.catalogue import CodebookKey, own_key
from ideameter.scoring.codebook.codebook import Codebook
from ideameter.scoring.codebook.drawing_learning import without_drawings
from ideameter.scoring.norms.norms import CODEBOOKS, Norms

#: Earlier releases locked a run with this empty file.
_OLD_LOCK = "review/lock"
_LOGS = (LOG, COPY, RATINGS_LOG, f"{LEARNING}/.+")
_OURS = re.compile("|".join([*(part.value for part in Part), Manifest.file_name, *_LOGS, _OLD_LOCK]))
_REMOVED = "(removed)"


@dataclass(frozen=True, repr=False)
class Forgotten(Displayed):
    """What `forget` did for one student."""

    student: str
    changed: list[str]
    #: What may still hold the student's data.
    out_of_reach: list[str]

    def overview(self) -> Overview:
        """Return who was removed, what changed, and what is out of reach."""
        rows = [{"changed": change} for change in self.changed]
        notes = [f"Out of reach: {place}" for place in self.out_of_reach]
        return Overview("Forgotten", {"removed": self.student}, rows, notes)


@contextmanager
def without_training(run: StoragePath) -> Iterator[None]:
    """Claim the folders of the app's models in a run, since a training would write the student's words again."""
    with ExitStack() as claims:
        for table in (file for file in (run / LEARNING).files() if file.name == ROUND_TABLE):
            try:
                claims.enter_context(locked(table.parent / ROUND_MODEL))
            except InputError as error:
                raise InputError(
                    f"{run}: a model is being trained on this run's ratings, so nobody was forgotten. Wait until "
                    "it is done, or cancel it in the app, and repeat the command."
                ) from error
        yield


class Forgetting:
    """Takes one student out of a run's stored ideas, pages, codebooks and log, and then updates the run."""

    def __init__(self, folder: JobFolder[Manifest], run: Run, student: Named, executor: Executor) -> None:
        self._folder, self._run, self._student, self._keys = folder, run, student, student.keys
        self._shards, self._log = encoded_shards(run), read_log(run.folder)
        self._norms = Norms.load(run.folder / "norms")
        self._draft = Draft(folder, run, executor, cause=("forget", self._keys, self._log))
        self._ideas = [idea for shard in student.shards for idea in self._take_ideas(shard)]
        self._words = self._own_words()

    def run(self, models: Sequence[PathLike]) -> Forgotten:
        """Return only once no file of the run, nor of its work folders, holds the student any more."""
        run, draft = self._run, self._draft
        paper = PageRedaction(run, self._keys, draft.files, {idea.get("image") for idea in self._ideas})
        sources = {idea["source"] for idea in self._ideas} | paper.own_sources
        sources -= self._search_others(sources) | paper.other_sources | paper.hashes.keys()
        log = self._remaining_log()
        for name in (LOG, COPY):
            if (run.folder / name).exists():
                (draft.files / name).write_bytes(as_log(log))
        ratings = read_entries(run.folder)
        if (kept := list(filterfalse(self._is_theirs, ratings))) != ratings:
            (draft.files / RATINGS_LOG).write_bytes(as_log(kept))
        learned = [name for name in file_names(run.folder) if name.startswith(f"{LEARNING}/")]
        if run.manifest.norms.fitted_here:
            self._redact_codebooks()
        applied = [decision for decision in log if decision.number <= run.manifest.review.applied]
        manifest, obsolete = Update(draft, self._shards, applied, models).write()
        manifest.review.forgotten += 1
        # An interrupted `score` may have left its stages, which hold every student's answers.
        self._folder.tidy()
        beside = [*map(ink_of, paper.pictures), *map(held_of, paper.pictures)]
        draft.commit(
            _without_sources(manifest, sources, paper),
            [*obsolete, f"{ENCODED}/{OTHER_TEXTS}", *paper.pictures, *beside, *learned],
        )
        changes = self._changes(paper, log)
        if ratings:
            changes.append(
                f"Entries removed from the ratings: {len(ratings) - len(kept):,}. The tables and models that the "
                "rating page keeps in the run are deleted"
            )
        return Forgotten(self._student.name, changes, self._out_of_reach(paper))

    def _take_ideas(self, number: int) -> list[Row]:
        """Return the student's ideas, and write their shard into the draft without them."""
        file = self._shards[number]
        shard = file.read_table()
        theirs = [student_key(row) in self._keys for row in shard.select(schemas.STUDENT_KEY).to_pylist()]
        if not any(theirs):
            raise InputError(f"{file}: the student's ideas are missing. Restore them from a copy.")
        self._shards[number] = self._draft.files / ENCODED / file.name
        self._shards[number].write_table(shard.filter(pc.invert(pa.array(theirs))))
        ideas: list[Row] = shard.drop_columns("vector").filter(pa.array(theirs)).to_pylist()
        return ideas

    def _own_words(self) -> dict[CodebookKey, CodebookRedactor]:
        texts = defaultdict[CodebookKey, list[str]](list)
        decisions = [decision for decision in self._log if decision.student in self._keys]
        corrected = [line for decision in decisions for line in (decision.text or "").splitlines()]
        for idea in self._ideas:
            texts[self._codebook_of(idea)] += [idea["text"], *corrected]
        return {key: CodebookRedactor(given) for key, given in texts.items()}

    def _search_others(self, sources: set[str]) -> set[str]:
        """Note which of the student's texts others gave too, and return those of the sources that hold others."""
        texts = {text for words in self._words.values() for text in words.texts}
        found = self._draft.map("search", partial(_search, self._shards, texts, sources), len(self._shards))
        for (item, language, normalised, text), count in found.histograms["shared_texts"].items():
            words = self._words.get(self._codebook_of({"item": item, "language": language}))
            if words and normalised in words.texts:
                words.shared[normalised] += [text] * count
        return found.notes["shared_sources"]

    def _codebook_of(self, idea: Row) -> CodebookKey:
        return self._norms.catalogue.find(idea) or own_key(idea, self._norms.card.scoring)

    def _redact_codebooks(self) -> None:
        norms = self._run.manifest.norms
        for key, words in self._words.items():
            if codebook := unmerged_codebook(self._run.folder, key):
                own_categories = key[0] not in norms.classified
                redacted = words.without(
                    codebook, own_categories=own_categories, edited=norms.edited_codebook
                )
                vectors = {idea.get("drawing_vector") for idea in self._ideas}
                without_drawings(redacted, vectors).save(self._draft.job.work / REDACTED)

    def _remaining_log(self) -> list[Decision]:
        def quotes(decision: Decision) -> bool:
            """A new name is mostly an edit of the old one, so it goes with a concept that was the student's."""
            if decision.kind != "rename" or not (key := decision.codebook) or key not in self._words:
                return False
            words, codebook = self._words[key], stored(key)
            return not codebook or (
                decision.concept_id in own_concepts(key)
                or words.quotes(decision.text or "", words.remaining(codebook))
            )

        def is_theirs(decision: Decision) -> bool:
            """Tell whether a decision is on a wording that nobody else gave, or keeps such a concept apart."""
            if not (key := decision.codebook) or key not in self._words:
                return False
            if decision.kind == "keep_apart":
                return not own_concepts(key).isdisjoint((decision.concept_id, decision.into))
            return decision.wording in self._words[key].unshared

        @cache
        def own_concepts(key: CodebookKey) -> set[str]:
            words, codebook = self._words[key], stored(key)
            moves = [own for own in self._log if own.kind == "regroup" and own.codebook == key]
            split = {own.into for own in moves if own.into and own.into.startswith(SPLIT_OFF)}
            split -= {own.into for own in moves if own.wording not in words.unshared}
            return split | (words.own_concepts(codebook) if codebook else set())

        stored = cache(partial(unmerged_codebook, self._run.folder))
        gone = {
            entry.number
            for entry in self._log
            if entry.student in self._keys or quotes(entry) or is_theirs(entry)
        }
        return [entry for entry in self._log if entry.number not in gone and entry.undoes not in gone]

    def _is_theirs(self, entry: Entry) -> bool:
        """Tell whether a rating is of the student's drawing, or of a text that nobody else gave."""
        if entry.idea.drawing:
            return any(idea["idea_id"] == entry.idea.drawing for idea in self._ideas)
        words = self._words.get(self._codebook_of(entry.idea.model_dump()))
        return words is not None and normalise(entry.idea.text or "") in words.unshared

    def _changes(self, paper: PageRedaction, log: list[Decision]) -> list[str]:
        changes = [f"Ideas removed, with their vectors and the student's scores: {len(self._ideas):,}"]
        if paper.pictures:
            changes.append(f"Pictures of pages deleted: {len(paper.pictures):,}")
        if self._log:
            changes.append(f"Entries removed from the review log: {len(self._log) - len(log):,}")
        changes.append("The workbook, the report, its tables and the student files are written anew")
        if self._run.manifest.norms.fitted_here:
            removed = sum((words.removed for words in self._words.values()), Counter[str]())
            changes += [
                f"Norms: {removed['examples']:,} examples removed, and {removed['names']:,} names of concepts and "
                "categories replaced. Texts that other students gave too remain",
                "The norms are counted again and have a new id, so other students' scores may move slightly",
            ]
        return changes

    def _out_of_reach(self, paper: PageRedaction) -> list[str]:
        folder, manifest = self._run.folder, self._run.manifest
        found = [
            "The input files and scans, and backups of the run",
            "Copies of the workbook, report, student files and norms; reports for schools; comparisons; exported "
            "codebooks and decisions",
            "Other runs and running services that use these norms",
            "Other runs of the same answers, such as one that the app scored with a model from its ratings",
            "Rating sheets, and models or predictors that were trained on this student's data",
        ]
        if waves := self._student.other_waves:
            found.append(f"The same school and id in this run's other waves: {listed(waves)}")
        if not folder.is_local:
            found.append("Earlier versions of the run's files, if the bucket keeps versions")
        if not manifest.norms.fitted_here and (count := self._in_given_norms()):
            found.append(
                f"The norms that were passed in, and the run's copy of them, which hold {count:,} of the student's "
                "texts and drawings. If the student was in their cohort, forget them in that run, and score "
                "this one again"
            )
        if self._norms.card.category_model:
            found.append("The category model, of which the norms hold a copy")
        if paper.unknown_pages:
            found.append(
                f"{paper.unknown_pages:,} pages that went to no student, and their pictures, which may show names. "
                "The report lists these pages"
            )
        others = [name for name in file_names(folder) if not _OURS.fullmatch(name)]
        if strays := [*others, *users_files(folder, Manifest.load(folder))]:
            found.append(f"Files in the run that ideameter did not put there: {listed(strays)}")
        return found

    def _in_given_norms(self) -> int:
        folder = self._run.folder / "norms" / CODEBOOKS
        vectors, count = {idea.get("drawing_vector") for idea in self._ideas}, 0
        for key in self._words.keys() & self._norms.items.keys():
            codebook = Codebook.load(folder, key)
            count += len(self._words[key].unshared & codebook.given.keys())
            if codebook.drawings:
                count += sum(example.vector in vectors for example in codebook.drawings.examples)
        return count


def _search(shards: list[StoragePath], texts: set[str], sources: set[str], shard: int) -> StageStats:
    """Count a shard's spellings of these normalised texts, and note which of these sources it holds."""
    columns = ["item", "language", "normalised", "text"]
    ideas, stats = shards[shard].read_table([*columns, "status", "source"]), StageStats()
    stats.notes["shared_sources"] = sources.intersection(ideas["source"].unique().to_pylist())
    is_shared = pc.field("normalised").isin(pa.array(texts, pa.string())) & (pc.field("status") == "ok")
    shared = ideas.filter(is_shared).select(columns)
    stats.histograms["shared_texts"].update(zip(*shared.to_pydict().values(), strict=True))
    return stats


def _without_sources(manifest: Manifest, sources: set[str], paper: PageRedaction) -> Manifest:
    """Leave out the names of files that hold only the student's answers, which are usually named after them."""
    inputs = [
        record.model_copy(
            update={"source": _REMOVED, "sha256": ""}
            if record.source in sources
            else {"sha256": paper.hashes.get(record.source, record.sha256)}
        )
        for record in manifest.inputs
    ]
    notes = [
        note for note in notes_of(manifest) if note.stage != "pages" and sources.isdisjoint(note.sources)
    ]
    return with_notes(manifest, [*page_notes(paper.pages), *notes]).model_copy(
        update={
            "inputs": inputs,
            "scans": [scan for scan in manifest.scans if scan.source not in sources],
            "counts": manifest.counts.model_copy(update={"pages": dict(paper.pages)}),
        }
    )

"""Writing down what a run did."""

import platform
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.manifest import Counts, Manifest, NormsRecord, RatingsRecord
from ideameter.core.notes import Note
from ideameter.core.rated_columns import rated_columns
from ideameter.core.schemas import PAGE_FAULTS, STATUSES
from ideameter.core.version import __version__
from ideameter.core.waves import wave_order
from ideameter.io.cells import listed
from ideameter.io.item_summary import ItemSummary
from ideameter.jobs.stats import StageStats
from ideameter.models.originality.card import OriginalityCard
from ideameter.pipeline.drawings import ImageModel, drawing_notes
from ideameter.pipeline.plan import RunPlan
from ideameter.pipeline.rated_drawings import drawing_scale
from ideameter.scoring import provisional
from ideameter.scoring.builtin.model import RATING_SCALE
from ideameter.scoring.catalogue import CodebookKey
from ideameter.scoring.norms.norms import Norms
from ideameter.scoring.people import people_notes
from ideameter.scoring.rated import further_dimensions, raters_of

_LIBRARIES = ("ray", "torch", "transformers", "onnxruntime", "numba", "numpy", "scipy", "pyarrow")
_REMEDIES = {
    provisional.UNREAD: "They may be too low. Settle them with `ideameter review`.",
    provisional.JUNK: "Accept or reject their ideas with `ideameter review`.",
    provisional.FOREIGN: "Add a language column, so that each language is scored as itself, or accept their ideas "
    "with `ideameter review`.",
}


def describe_run(
    plan: RunPlan,
    norms: Norms,
    stats: StageStats,
    created: str,
    equated: Mapping[str, RatingsRecord],
    images: ImageModel,
) -> Manifest:
    """Return the manifest, without timings, from the counts of all stages."""
    sightings = {(found.item, found.language or ""): found for found in plan.survey.sightings}
    counts = _counts(plan, stats)
    ratings = {
        dimension: record.model_copy(update={"matched": stats.histograms["human_rated"][dimension]})
        for dimension, record in equated.items()
    }
    notes = [
        *plan.notes,
        *page_notes(counts.pages),
        *[Note(stage="encode", text=text) for text in _crash_notes(stats)],
        *[Note(stage="encode", text=text) for text in drawing_notes(plan, norms, stats, images)],
        *[Note(stage="fit", text=text) for text in _codebook_notes(stats)],
        *[Note(stage="ratings", text=text) for text in _ratings_notes(plan, ratings)],
        *score_notes(stats, sightings, plan.survey.linked),
    ]
    return Manifest(
        run_id=plan.run_id,
        created=created,
        versions={"ideameter": __version__, "python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        settings=plan.study,
        encoder=plan.encoder,
        norms=NormsRecord(
            id=norms.id,
            fitted_here=plan.given_norms is None,
            edited_codebook=norms.card.edited_codebook,
            students=norms.card.students,
            classified=sorted(plan.classified),
            authored=sorted(plan.authored),
        ),
        models=plan.models.records,
        rating_scale=_rating_scale(plan, stats),
        drawing_scale=drawing_scale(plan),
        ratings=ratings.get(ORIGINALITY),
        further_ratings={dimension: ratings[dimension] for dimension in further_dimensions(ratings)},
        dimensions=further_dimensions(raters_of(plan.models.records, ratings)),
        thorough=plan.language_model,
        image_model=images.spec,
        lacks_image_model=images.fault is not None,
        read_with=_read_with(stats),
        inputs=plan.survey.inputs,
        scans=plan.scans,
        on_paper=bool(plan.survey.on_paper),
        kept=list(plan.survey.kept),
        waves=wave_order(stats.histograms["waves"]),
        linked_waves=plan.survey.linked,
        counts=counts,
        prompts=plan.survey.prompts(),
        notes=[note.text for note in notes],
        typed_notes=notes,
        timings={},
    )


def _rating_scale(plan: RunPlan, stats: StageStats) -> tuple[float, float]:
    """Return the ends of the texts' ratings or, where students only drew, of the drawings'."""
    if stats.counts["bare_drawings"] == stats.counts["ideas_to_encode"] and (scale := drawing_scale(plan)):
        return scale
    ideas = [idea for given in plan.ratings if given.dimension == ORIGINALITY for idea in given.ideas]
    if scores := [idea["score"] for idea in ideas]:
        return min(scores), max(scores)
    model = plan.models.originality
    return OriginalityCard.load(model.folder).data.score_range if model else RATING_SCALE


def _ratings_notes(plan: RunPlan, ratings: Mapping[str, RatingsRecord]) -> Iterator[str]:
    for dimension, record in ratings.items():
        is_predicted = dimension == ORIGINALITY or dimension in plan.models.rating
        if not record.matched:
            rating = "rating" if dimension == ORIGINALITY else f"rating of {dimension}"
            yield (
                f"{record.source}: none of its ideas is in this cohort, so every {rating} is "
                f"{'predicted' if is_predicted else 'empty'}. Ideas are matched by their item's name or prompt, "
                "and by their text."
            )
        elif plan.given_norms and is_predicted:
            yield (
                f"People's scores spread more than predicted ones. Compare {rated_columns(dimension).z} with the "
                "norms' only if about the same share of their ideas had people's scores."
            )


def _counts(plan: RunPlan, stats: StageStats) -> Counts:
    inputs = plan.survey.inputs
    given = {name for name, item in plan.study.items.items() if item.given}
    return Counts(
        rows=sum(record.rows for record in inputs),
        rows_used=sum(record.rows_used for record in inputs),
        rows_left_out=sum((Counter(record.rows_left_out) for record in inputs), Counter()),
        responses=plan.survey.responses,
        responses_added=stats.counts["responses_added"],
        items=len(given | {sighting.item for sighting in plan.survey.sightings}),
        pages=dict(sorted(stats.histograms["pages"].items())),
        **score_counts(stats),
    )


def score_counts(stats: StageStats) -> dict[str, Any]:
    """Return the counts that a review changes."""
    by_status = {status: stats.histograms["statuses"][status] for status in STATUSES}
    others = {
        name: stats.counts[name]
        for name in ("flagged", "blocking", "novel", "students", "sittings", "provisional")
    }
    return {"ideas": sum(by_status.values()), "by_status": by_status, **others}


def score_notes(stats: StageStats, sightings: Mapping[CodebookKey, ItemSummary], linked: bool) -> list[Note]:
    """Return the notes that a review changes. `sightings` says where each item first stands in the input."""
    of_run = [
        Note(stage="score", text=text) for text in (*people_notes(stats, linked), *_provisional_notes(stats))
    ]
    return [*of_run, *_item_notes(stats, sightings), *_model_notes(stats)]


def _read_with(stats: StageStats) -> dict[str, list[str]]:
    hashes = defaultdict(list)
    for role, sha256 in sorted(stats.histograms["read_with"]):
        hashes[role].append(sha256)
    return hashes


def page_notes(pages: Mapping[str, int]) -> Iterator[Note]:
    """Yield the note on faulty pages, from the counts of pages by status."""
    if faults := [f"{pages[status]:,} {status}" for status in PAGE_FAULTS if pages.get(status)]:
        yield Note(stage="pages", text=f"Pages that need a look: {', '.join(faults)}. The report lists them.")


def _crash_notes(stats: StageStats) -> Iterator[str]:
    if count := stats.counts["crashed"]:
        yield f"Ideas that crashed the encoder, and were set aside as unreadable: {count:,}. The report shows them."


def _provisional_notes(stats: StageStats) -> Iterator[str]:
    for cause, remedy in _REMEDIES.items():
        if count := stats.histograms["provisional_causes"][cause]:
            yield f"Item scores that are provisional for {cause}, and out of norms and totals: {count:,}. {remedy}"


def _codebook_notes(stats: StageStats) -> list[str]:
    if not (added := stats.counts["concepts_added"]):
        return []
    return [
        f"The codebook lacked common ideas, which would have counted as rare. Concepts added for them: {added}. "
        "`ideameter codebook export` shows them."
    ]


def _item_notes(stats: StageStats, sightings: Mapping[CodebookKey, ItemSummary]) -> list[Note]:
    """One line for each distinct note on item scores, with the items that it concerns."""
    items: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for item, language, note in sorted(stats.histograms["item_notes"]):
        items[note].append((item, language))
    notes = []
    for note, keys in items.items():
        names = listed([f"{item} in {language}" if language else item for item, language in keys])
        first = sightings.get(keys[0])
        place = f" (first in {first.place})" if first else ""
        text = f"{'Items' if keys[1:] else 'Item'} {names}{place}: {note}."
        notes.append(Note(stage="score", text=text, sources=(first.source,) if first else (), row_note=note))
    return notes


def _model_notes(stats: StageStats) -> list[Note]:
    return [
        Note(stage="score", text=f"Rated {dimension} of {count:,} {unit}: {note}.", row_note=note)
        for kind, unit in (("rated_notes", "ideas"), ("no_rated_z", "responses"))
        for (dimension, note), count in sorted(stats.histograms[kind].items())
    ]

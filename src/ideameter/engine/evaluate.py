"""`evaluate`: how well a model agrees with people."""

import logging

import pyarrow as pa

from ideameter.categories.card import CategoryCard
from ideameter.categories.reading import holds_only_categories
from ideameter.engine.evaluate_categories import evaluate_categories
from ideameter.originality.card import ModelCard
from ideameter.originality.comparison import Reference, human_scores
from ideameter.originality.evaluation import Evaluation, Figures, left_out
from ideameter.ratings.reading import read_rated
from ideameter.records.errors import InputError
from ideameter.records.progress import progress
from ideameter.records.storage import Location, Place
from ideameter.records.study import Study, StudySource
from ideameter.records.text import digest
from ideameter.report.evaluation import require_free, write_evaluation

log = logging.getLogger(__name__)

_CHUNK_ROWS = 2048


def evaluate(file: Place, model: Place, output: Place, *, study: StudySource = None) -> Figures:
    """Compare a model's predictions with a file's human scores, ratings or categories.

    Writes a report into `output`. Returns what `metrics.json` holds. Runs in this process, on a
    GPU where there is one.
    """
    settings = Study.load(study)
    source, folder, destination = Location.of(file), Location.of(model), Location.of(output)
    if CategoryCard.describes(folder):
        return evaluate_categories(source, folder, destination, settings)
    card = ModelCard.load(folder)
    if holds_only_categories(source, settings):
        raise InputError(
            f"{source.name}: this has categories and no scores or ratings, but {folder.name} is a model of "
            "originality. Give a category model, or a file with a column score."
        )
    rated = read_rated([source], settings)
    if rated.ideas["text"].null_count == len(rated.ideas):
        raise InputError(
            f"{source.name}: there is no column of answers. Name it response, or set columns.response "
            "in the study."
        )
    scores = human_scores(rated.ideas, rated.ratings, card.rating_model)
    if all(left_out(rated.ideas, scores)):
        raise InputError(
            f"{source.name}: no row has both an answer and a human score or rating. Fill them in, or use "
            "`ideameter score --model` to score ideas that nobody rated."
        )
    identity = digest(source.sha256(), card.model_dump(mode="json"), settings.model_dump(mode="json"))
    require_free(destination, identity)

    # Imported here, so that a faulty file or folder is reported without waiting for torch.
    from ideameter.originality.scorer import RatedScorer

    scorer = RatedScorer.load(folder)
    log.info("Scoring %s ideas", f"{len(rated.ideas):,}")
    starts = range(0, len(rated.ideas), _CHUNK_ROWS)
    predictions = pa.concat_tables(
        scorer.predict(rated.ideas.slice(start, _CHUNK_ROWS))
        for start in progress(starts, "Scoring", total=len(starts))
    )
    log.info("Fitting the baselines")
    reference = Reference(scorer.training_ideas(), card.rating_model, card.data.languages, scorer.known_item)
    about = {
        "evaluation_id": identity,
        "model": {"name": folder.name, "preset": card.preset, "id": card.job_id},
    }
    figures = write_evaluation(
        destination, Evaluation(rated, predictions, scores, reference), settings, about
    )
    for reason, count in figures["left_out"].items():
        log.warning("Rows with %s do not count in the figures: %s.", reason, f"{count:,}")
    log.info("Wrote %s", destination / "report.html")
    return figures

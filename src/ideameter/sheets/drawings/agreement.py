"""Labels from captions, from drawings and from both, as the page reader gives them on the test pages."""

from ideameter.records.errors import InputError
from ideameter.records.storage import Place
from ideameter.records.study import Study
from ideameter.sheets.drawings.card import Agreement
from ideameter.sheets.drawings.finder import DrawingFinder
from ideameter.sheets.drawings.finding import matches
from ideameter.sheets.drawings.outcome import Job
from ideameter.sheets.ideas import IdeaFinder
from ideameter.sheets.meaning import Meaning
from ideameter.sheets.writing.ocr import Ocr

_MOST_PAGES = 200


def measure_agreement(
    job: Job, finder: DrawingFinder, study: Study, category_model: Place | None
) -> Agreement:
    """A drawing that is not found is wrong in all three. Missing OCR models cost this figure, not the training."""
    meaning = Meaning(list(finder.card.labels), study, category_model)
    try:
        return _measured(job, IdeaFinder(Ocr(study), finder, meaning), meaning, finder)
    except InputError as error:
        return Agreement(problem=str(error))


def _measured(job: Job, reader: IdeaFinder, meaning: Meaning, finder: DrawingFinder) -> Agreement:
    agreement = Agreement()
    for page in job.split("test")[:_MOST_PAGES]:
        marks = [mark for mark in page.marks if mark.is_named and mark.label in finder.card.labels]
        if not marks:
            continue
        item = page.item or ""
        ideas = reader.find(job.store.ink(page), item, page.language)
        drawn = [(idea, idea.drawing) for idea in ideas if idea.drawing]
        by_text = by_image = by_both = 0
        for row, column in matches([mark.box for mark in marks], [own.box for _, own in drawn]).items():
            (idea, drawing), truth = drawn[column], marks[row].label
            if idea.caption and idea.caption.legible:
                agreement.captioned += 1
                by_text += meaning.label(idea.caption.text, item) == truth
            by_image += (
                max(drawing.probabilities, key=drawing.probabilities.__getitem__, default=None) == truth
            )
            by_both += idea.label == truth
        agreement.pages.append((len(marks), by_text, by_image, by_both))
    return agreement

"""Labels from captions, from drawings and from both, as the page reader gives them on the test pages."""

import numpy as np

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
        return _measured(job, IdeaFinder(Ocr(study), finder, meaning, study.sheets), meaning, finder)
    except InputError as error:
        return Agreement(problem=str(error))


def _measured(job: Job, reader: IdeaFinder, meaning: Meaning, finder: DrawingFinder) -> Agreement:
    pages, given, captioned = [], np.zeros(3, int), 0
    for page in job.split("test")[:_MOST_PAGES]:
        marks = [mark for mark in page.marks if mark.is_named and mark.label in finder.card.labels]
        if not marks:
            continue
        item, right = page.item or "", np.zeros(3, int)
        ideas = reader.find(job.store.ink(page), item, page.language)
        drawn = [(idea, idea.drawing) for idea in ideas if idea.drawing]
        for row, column in matches([mark.box for mark in marks], [own.box for _, own in drawn]).items():
            (idea, drawing), by_text, said = drawn[column], None, None
            if idea.caption and idea.caption.legible:
                (sense,) = meaning.senses([idea.caption.text], item)
                by_text, said = max(sense.probabilities, key=sense.support), sense.label
                captioned += 1
            by_image = max(drawing.probabilities, key=drawing.probabilities.__getitem__, default=None)
            right += [own == marks[row].label for own in (by_text, by_image, idea.label or by_image)]
            given += [own == marks[row].label for own in (said, drawing.label, idea.label)]
        pages.append((len(marks), *right.tolist()))
    return Agreement(pages=pages, given=given.tolist(), captioned=captioned)

"""Character error rate through the whole page path, ignoring case. Writing that goes unread counts as all wrong.

`de` and `en` are real words set on composed pages. `en-pages` are real photos and scans, read as they are.
Settings were chosen on every second writer; the others are held out.
A word is misread if more than one letter in seven is wrong.
"""

import argparse
import xml.etree.ElementTree as ET
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks import distortion, ocr_models
from benchmarks.common import data_folder
from benchmarks.local import read_csv
from ideameter.core.storage import StoragePath
from ideameter.core.study import Study
from ideameter.io.sheet_ideas import close_readings
from ideameter.sheets.boxes import Box
from ideameter.sheets.layout.codes import SheetId
from ideameter.sheets.printing.pdf_writer import SheetRenderer
from ideameter.sheets.reader import PageReader
from ideameter.sheets.scans import load_page

COLUMNS, ROWS = 2, 8
#: A word's picture is 9 to 12 mm high.
HEIGHTS = (53, 71)
FLAGGED_BELOW = 0.75


class Word(NamedTuple):
    truth: str
    read: str
    confidence: float
    #: Of each piece that was read in its place: the texts that the ink allows, the best first.
    readings: Sequence[list[str]] = ()


def errors(truth, read, *, anywhere=False):
    """The edit distance; with `anywhere`, to the closest stretch of what was read."""
    truth, read = truth.lower(), read.lower()
    row = [0] * (len(read) + 1) if anywhere else list(range(len(read) + 1))
    for i, wanted in enumerate(truth, 1):
        above, row = row, [i]
        for j, found in enumerate(read):
            row.append(min(above[j] + (wanted != found), above[j + 1] + 1, row[j] + 1))
    return min(row) if anywhere else row[-1]


def study_in(language):
    return Study.load({"defaults": {"language": language}, "items": {"words": {"prompt": "Write."}}})


def words(language, held_out):
    folder = data_folder() / "handwriting" / language
    table = read_csv(folder / "words.csv")
    writers = sorted(set(table.writer))[held_out::2]
    return [(folder / row.file, row.text) for row in table.itertuples() if row.writer in writers]


def word_pages(language, held_out, printed):
    pictures = [(load_page(StoragePath.of(file)), text) for file, text in words(language, held_out)]
    return pages_of(pictures, language, held_out, printed)


def pages_of(pictures, language, seed, printed, heights=HEIGHTS):
    """A printed sheet is then scanned or photographed. A plain page has the pictures as they are, paper and all."""
    press, sheet = SheetRenderer(study_in(language)), SheetId("", "", "1", "words", language=language)
    area = press.template(sheet).answer
    width, height = area.width / COLUMNS, area.height / ROWS
    for start in range(0, len(pictures), COLUMNS * ROWS):
        rng = np.random.default_rng([seed, start])
        page, slots = press.image(sheet).copy() if printed else np.full((1754, 1240), 255, np.uint8), []
        for place, (word, text) in enumerate(pictures[start : start + COLUMNS * ROWS]):
            scale = min(rng.uniform(*heights) / len(word) if heights else 1, 0.75 * width / word.shape[1])
            word = cv2.resize(word, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            if printed:
                word = cv2.convertScaleAbs(word, alpha=255 / np.percentile(word, 70))
            left, top = area.left + place % COLUMNS * width, area.top + place // COLUMNS * height
            x, y = round(left + rng.uniform(10, 40)), round(top + (height - len(word)) / 2)
            page[y : y + len(word), x : x + word.shape[1]] = word
            slots.append((Box(left, top, left + width, top + height), text))
        yield distortion.distorted(page, rng) if printed else page, page.shape, slots


def found_on(reading, shape):
    return [
        (Box(*(np.array(idea["box"].split(), float) * (2 * shape[::-1]))), idea)
        for idea in reading.ideas
        if idea["text"]
    ]


def read_words(reader, pages):
    """Each word, all that was read in its place, and the least confidence in that."""
    for raw, shape, slots in pages:
        ideas = defaultdict(list)
        for box, idea in found_on(reader.read(raw), shape):
            ideas[max(slots, key=lambda slot: slot[0].shared_area(box))].append(idea)
        for slot in slots:
            confidence = min((idea["confidence"] for idea in ideas[slot]), default=0)
            readings = [close_readings(idea) or [idea["text"]] for idea in ideas[slot]]
            yield Word(slot[1], " ".join(idea["text"] for idea in ideas[slot]), confidence, readings)


def read_real_page(reader, file):
    """Each word's errors, against the closest stretch of the ideas that cover it."""
    from ideameter.sheets.layout.geometry import bounds, corners, mapped
    from ideameter.sheets.registration.cleaning import PageCleaner

    raw, notes = load_page(StoragePath.of(file)), ET.parse(file.with_suffix(".xml"))
    page = PageCleaner(Study()).clean(raw)
    found, scale = (
        found_on(reader.read(raw), page.ink.shape),
        raw.shape[1] / int(notes.findtext("size/width")),
    )
    for word in notes.iter("object"):
        box = Box(
            *(scale * float(word.findtext(f"bndbox/{edge}")) for edge in ("xmin", "ymin", "xmax", "ymax"))
        )
        box, truth = bounds(mapped(corners(box), page.matrix)), word.findtext("name")
        over = " ".join(idea["text"] for own, idea in found if own.shared_area(box) > 0.3 * box.area)
        yield errors(truth, over, anywhere=True), len(truth)


def rate(found):
    return sum(errors(word.truth, word.read) for word in found) / sum(len(word.truth) for word in found)


def flags(found):
    """How well the confidence tells the misread words, among those that were read."""
    read = [word for word in found if word.read]
    misread, confidence = (
        np.array([rate([word]) > 1 / 7 for word in read]),
        np.array([w.confidence for w in read]),
    )
    flagged = confidence < FLAGGED_BELOW
    return (
        f"{flagged.sum()} of {len(read)} flagged, with {misread[flagged].sum()} of the {misread.sum()} misread; "
        f"mean confidence {confidence.mean():.2f} for {1 - misread.mean():.2f} right"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["de", "en", "en-pages"])
    parser.add_argument("--quick", action="store_true", help="only the held-out writers on distorted sheets")
    arguments = parser.parse_args()
    for name in arguments.sets:
        reader = PageReader(study_in(name[:2]))
        if name == "en-pages":
            files = sorted((data_folder() / "handwriting" / name).glob("*.jpg"))
            counts = np.array([word for file in files for word in read_real_page(reader, file)])
            print(f"en-pages: {counts[:, 0].sum() / counts[:, 1].sum():.3f} on {len(counts)} words")
            continue
        for printed in (True,) if arguments.quick else (True, False):
            held = list(read_words(reader, word_pages(name, 1, printed)))
            every = held if arguments.quick else held + list(read_words(reader, word_pages(name, 0, printed)))
            print(
                f"{name}, {'printed sheets, distorted' if printed else 'plain pages'}: {rate(every):.3f}, with "
                f"{sum(not word.read for word in every)} of {len(every)} words unread; "
                f"held-out writers {rate(held):.3f}, {flags(held)}",
                flush=True,
            )


if __name__ == "__main__":
    with ocr_models.in_use():
        main()

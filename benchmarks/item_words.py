"""Reading with an item's own words: misread captions, and rare ideas that become common ones, with and without.

Each language has one class of composed sheets. Their captions are in handwriting fonts, small and shaken, so that
many are in doubt. The rare ideas are model-written, most a letter or two from a common one, and at most two
students have each. Settings were chosen on the fonts of `train`.
"""

import argparse

import cv2
import numpy as np

from benchmarks import composed, handwriting, ocr_models, pen
from ideameter.core.text import normalise
from ideameter.lexicon.correction import Speller
from ideameter.lexicon.lexicon import Lexicon
from ideameter.sheets.reader import PageReader

RARE = {
    "en": "casket gasket hammer camper porch touch cloak block flock match witch patch fin van pan chain choir cap "
    "cub rug jug ratio tower blower mower keg sock rock flute heat",
    "de": "Kork Korn Rampe Lupe Ohr Stecker Wickel Lüster Strahl Stahl Blitz Kessel Fessel Bücher Fächer "
    "Tasche Kasse Taste Schüssel Floß Bluse Hüte Flöte Pumpe Radar Kammer Schirmchen Bremse Becken Laube",
    "zh": "雨衣 雨篷 盘子 车轮 车钉 时针 风筝 梯子 林子 木杯 冰杯 棚子 车链 车铃 鲜果 柜子 桶子 箱子 车筒 "
    "笼子 帽子 闹铃 水壶 相框 花环 手表 广告 电扇叶 座垫 车厢",
}
PAGES, RARE_A_PAGE = 13, 3
#: In pixels: the size of the letters, and how far a shaky hand moves their strokes.
LETTERS, SHAKE = (24, 36), (1.0, 2.2)


def shaky(text, font, rng):
    """A caption as a picture, with its strokes bent at random."""
    patch = np.pad(pen.written(text, font, int(rng.uniform(*LETTERS)), rng), 6)
    places = np.dstack(np.meshgrid(*map(np.arange, patch.shape[::-1]))).astype(np.float32)
    bends = rng.normal(0, rng.uniform(*SHAKE), (len(patch) // 9 + 1, patch.shape[1] // 9 + 1, 2))
    places += cv2.resize(bends.astype(np.float32), patch.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return (255 - rng.uniform(110, 220) * cv2.remap(patch, places, None, cv2.INTER_LINEAR)).astype(np.uint8)


def captions(language, split):
    """The pictures and texts of all pages in turn."""
    rng = np.random.default_rng([pen.SPLITS.index(split), composed.LANGUAGES.index(language)])
    fonts = composed.WORDING["fonts"][split]["zh" if language == "zh" else "latin"]

    def writable(texts):
        return [
            text for text in texts if len(text) <= 16 and any(pen.can_write(font, text) for font in fonts)
        ]

    wordings = writable(row["text"] for row in composed.captions(split) if row["language"] == language)
    # A class shares a few wordings.
    usual = rng.choice(wordings, 45, replace=False).tolist()
    usual += writable(thing[language][0] for thing in composed.WORDING["known"].values())
    rare = writable(RARE[language].split())
    for page in range(PAGES):
        texts = rng.choice(
            usual, handwriting.COLUMNS * handwriting.ROWS - RARE_A_PAGE, replace=False
        ).tolist()
        texts += [rare[(RARE_A_PAGE * page + place) % len(rare)] for place in range(RARE_A_PAGE)]
        for text in rng.permutation(texts).tolist():
            able = [font for font in fonts if pen.can_write(font, text)]
            yield shaky(text, able[page % len(able)], rng), text


def report(language, words):
    """Both sides pass the speller, as a run's ideas do. Writing that was not read is left out."""
    per_page = handwriting.COLUMNS * handwriting.ROWS
    pieces = [(place // per_page, own[0]) for place, word in enumerate(words) for own in word.readings]
    texts, students = [normalise(text) for _, text in pieces], [student for student, _ in pieces]
    lexicon = Lexicon.learn(texts, students, "", language)
    spelt, read = Speller(lexicon).corrected, [word for word in words if word.read]
    rare = [word for word in read if word.truth in RARE[language].split()]
    usual = {normalise(word.truth) for word in words if word.truth not in RARE[language].split()}
    print(f"{language}: {len(read)} of {len(words)} captions are read, and {len(rare)} of them are rare")
    for name, choose in (("without", lambda readings: readings[0]), ("with", lexicon.likeliest_reading)):

        def meant(word, choose=choose):
            return spelt(normalise(" ".join(map(choose, word.readings))))

        wrong = sum(meant(word) != spelt(normalise(word.truth)) for word in read)
        lost = [(word.truth, word.read, meant(word)) for word in rare if meant(word) in usual]
        print(
            f"  {name} the item's words: {wrong} wrong; {len(lost)} rare ideas became common: {lost}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="validation", choices=pen.SPLITS)
    parser.add_argument("languages", nargs="*", default=composed.LANGUAGES)
    arguments = parser.parse_args()
    split = arguments.split
    for language in arguments.languages:
        pictures = list(captions(language, split))
        pages = handwriting.pages_of(pictures, language, pen.SPLITS.index(split), printed=True, heights=None)
        report(language, list(handwriting.read_words(PageReader(handwriting.study_in(language)), pages)))


if __name__ == "__main__":
    with ocr_models.in_use():
        main()

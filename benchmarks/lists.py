"""Lists are split into their ideas, and single ideas stay whole.

The rules were developed on the students with an even CRC-32 of their id; the others are held out.
"""

import argparse
import csv
import re
import textwrap
import zlib
from collections import defaultdict
from statistics import correlation, mean

from benchmarks.common import data_folder
from ideameter.core.text import normalise
from ideameter.scoring.ideas.splitting import split_ideas
from ideameter.scoring.validity.gate import judge

PARTS = {"development": {0}, "held out": {1}, "all": {0, 1}}
#: Files with one idea a row, and how a list in their language may be typed.
SINGLE_IDEAS = {
    "sctt/cohort.csv": ["\n", ", ", " / ", ". "],
    "rated/de.csv": ["\n", ", ", " / ", ". "],
    "rated/zh.csv": ["\n", "，", "、", "。"],
}
WIDTHS = (25, 40, 70)
PUNCTUATION = re.compile(r"[,.;/?!，、。；？]")


def read(name):
    with (data_folder() / name).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row["student"] = row.get("student_id") or row["ID"]
        row["half"] = zlib.crc32(row["student"].encode()) % 2
    return rows


def fluency(cell, setting):
    """Distinct valid ideas. A run also merges those of one concept, which takes the encoder."""
    return len({normalise(idea) for idea in split_ideas(cell, setting) if not judge(idea, None).invalid})


def agreement(rows, setting):
    counted = [fluency(row["response"], setting) for row in rows]
    return correlation(counted, [float(row["human_fluency"]) for row in rows])


def share_split(rows, setting):
    return mean(len(split_ideas(row["response"], setting)) > 1 for row in rows)


def lists_recovered(rows, separator):
    """Of lists composed from a student's three or more answers to an item, the share with the right count."""
    answers = defaultdict(list)
    for row in rows:
        if (text := row["response"].strip(" .?")) and not PUNCTUATION.search(text):
            answers[row["student"], row["prompt"]].append(text)
    lists = [own for own in answers.values() if len(own) >= 3]
    return mean(len(split_ideas(separator.join(own))) == len(own) for own in lists)


def sentences_recovered(rows, width):
    """Of answers that take several lines of this width, the share that is one idea when wrapped."""
    wrapped = [textwrap.wrap(row["response"], width, break_on_hyphens=False) for row in rows]
    return mean(len(split_ideas("\n".join(lines))) == 1 for lines in wrapped if len(lines) > 1)


def main(parts):
    def show(label, measure, rows, *settings, style=".1%"):
        figures = [measure([row for row in rows if row["half"] in PARTS[part]], *settings) for part in parts]
        print(f"{label:<62}", *(f"{figure:>12{style}}" for figure in figures))

    print(" " * 62, *(f"{part:>12}" for part in parts))
    cells, files = read("lists/pl.csv"), {name: read(name) for name in SINGLE_IDEAS}
    for setting in ("auto", "lines"):
        show(f"lists/pl.csv, r with human fluency, {setting}", agreement, cells, setting, style=".3f")
        for name, rows in files.items():
            show(f"{name}, rows split, {setting}", share_split, rows, setting, style=".2%")
    for name, rows in files.items():
        for separator in SINGLE_IDEAS[name]:
            show(f"{name}, lists composed with {separator!r} counted right", lists_recovered, rows, separator)
    for width in WIDTHS:
        rows = files["sctt/cohort.csv"]
        show(
            f"sctt/cohort.csv, wrapped at {width} characters and kept whole", sentences_recovered, rows, width
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="leave the held-out students out")
    main(["development"] if parser.parse_args().development else list(PARTS))

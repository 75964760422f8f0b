"""The validity gate: junk caught, real answers set aside, and time an idea.

All junk is model-written or generated; only `held_out` played no part in making the rules. "Real" answers are
every row of each set, so the few that are junk count against the gate. `--show` lists the mistakes.
"""

import argparse
import csv
import random
import string
import time
from collections import Counter, defaultdict
from pathlib import Path

import yaml

from benchmarks.common import data_folder
from ideameter.core.text import normalise
from ideameter.scoring.ideas.splitting import split_ideas
from ideameter.scoring.validity.gate import judge

JUNK = Path(__file__).parent / "junk"
DEVELOPMENT_SEED, HELD_OUT_SEED = 1, 2026
#: For each set, the seed of its random junk and how many texts each generator makes.
RANDOM = {"development": (DEVELOPMENT_SEED, 200), "held_out": (HELD_OUT_SEED, 40)}
REAL = [
    "sctt/cohort.csv",
    "rated/de.csv",
    "rated/zh.csv",
    "rated/zh-noisy.csv",
    "rated/pl.csv",
    "rated/he-sparse.csv",
    "uses-en/train.csv",
    "uses-en/test.csv",
    "validity/design_problems.csv",
]
PROMPTS = {
    "development": [
        "Name as many uses for a paper clip as you can.",
        "Warum ist der See so warm?",
        "筷子",
        "Why might the ice on one pond melt sooner than on another? Give as many reasons as you can.",
        "Wie könnte man herausfinden, ob Fische schlafen? Nenne möglichst viele Versuche.",
        "如果地球上没有了重力，世界会变成什么样？请写出尽可能多的想法。",
        "brick",
        "Konservendose",
        "A creative experiment for testing whether plants can hear is",
        "Was würde passieren, wenn es keinen Mond gäbe?",
        "请你想一想，一块玻璃在科学上有哪些用途？",
        "paper clip",
        "List as many scientific uses for an empty plastic bottle as you can.",
        "Wie kann man prüfen, welche von zwei Servietten besser ist?",
        "请设计一台摘苹果的机器，并写出它各部分的作用。",
        "Ziegelstein",
        "Suppose there were no friction. Describe what the world would be like.",
        "Warum könnten in einem Teich plötzlich alle Frösche verschwunden sein?",
        "有两种纸巾，你能用哪些方法测试哪一种更好？",
        "tin can",
    ],
    "held_out": [
        "How could a town be lit at night without any electricity? List all the ways you can.",
        "Wie könnte man messen, wie schnell eine Schnecke kriecht?",
        "如果没有太阳，地球上会发生哪些变化？",
        "umbrella",
    ],
}
KEYBOARDS = [("qwertyuiop", "asdfghjkl;", "zxcvbnm,."), ("qwertzuiopü", "asdfghjklöä", "yxcvbnm,.")]


def written_junk(name):
    for kind, languages in yaml.safe_load((JUNK / f"{name}.yaml").read_bytes()).items():
        for language, texts in languages.items():
            for text in texts.split(" | "):
                yield f"{kind}, {language}", text, PROMPTS[name][0]


def prompt_copies(name):
    for prompt in PROMPTS[name]:
        copies = [prompt, prompt.upper(), f'"{prompt.rstrip(".?。")}"?']
        if len(prompt) > 20:
            middle = len(prompt) // 2
            copies += [
                prompt[:middle] + prompt[middle + 1 :],
                prompt[: len(prompt) * 4 // 5],
                f"{prompt} {prompt}",
            ]
        for copy in copies:
            yield "copy of the prompt", copy, prompt


def random_junk(name):
    seed, count = RANDOM[name]
    rng = random.Random(seed)

    def wander(length):
        rows = rng.choice(KEYBOARDS)
        row, column = rng.randrange(3), rng.randrange(9)
        for _ in range(length):
            yield rows[row][column]
            row = min(2, max(0, row + rng.choice([-1, 0, 0, 0, 1])))
            column = min(len(rows[row]) - 1, max(0, column + rng.choice([-2, -1, -1, 1, 1, 2])))

    generators = {
        "any letters": lambda length: rng.choices(string.ascii_lowercase, k=length),
        "any keys": lambda length: rng.choices(string.ascii_letters + string.digits + "    ,.;/", k=length),
        "home row": lambda length: rng.choices(rng.choice(KEYBOARDS)[1] + " ", k=length),
        "nearby keys": wander,
        "any Han": lambda length: (chr(rng.randrange(0x4E00, 0x9FA6)) for _ in range(length // 2 + 1)),
    }
    for kind, generate in generators.items():
        for _ in range(count):
            yield f"random, {kind}", "".join(generate(rng.randint(5, 20))), PROMPTS[name][0]


def report_junk(name, show):
    totals, missed, doubted = Counter(), defaultdict(list), 0
    for kind, text, prompt in [*written_junk(name), *prompt_copies(name), *random_junk(name)]:
        totals[kind] += 1
        # As in a run, a cell is split first, and it is caught only if no part of it counts.
        verdicts = [judge(idea, prompt) for idea in split_ideas(text) or [text]]
        if not all(verdict.invalid for verdict in verdicts):
            doubted += all(verdict.invalid or verdict.doubt for verdict in verdicts)
            missed[kind].append(text)
    caught = totals.total() - sum(map(len, missed.values()))
    print(f"\n{name} junk: {caught} of {totals.total()} caught, {caught / totals.total():.1%}")
    for origin, generated in (("written or copied", False), ("random", True)):
        kinds = [kind for kind in totals if kind.startswith("random") == generated]
        total, misses = sum(totals[kind] for kind in kinds), sum(len(missed[kind]) for kind in kinds)
        print(f"  {origin}: {total - misses} of {total}, {1 - misses / total:.1%}")
    if name == "held_out":
        # Common junk is written by everyone, so some of it also stands in the development set.
        seen = {normalise(text) for _, text, _ in written_junk("development")}
        new = [(kind, text) for kind, text, _ in written_junk(name) if normalise(text) not in seen]
        found = sum(text not in missed[kind] for kind, text in new)
        print(f"  written, and not in development: {found} of {len(new)}")
    print(f"  {doubted} more count but are flagged for review")
    for kind, total in totals.items():
        print(
            f"  {kind:22} {total - len(missed[kind]):3} of {total:3}",
            *(missed[kind] if show else []),
            sep=" | ",
        )


def report_real(name, show):
    with (data_folder() / name).open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["response"].strip()]
    splits = [split_ideas(row["response"]) or [row["response"]] for row in rows]
    ideas = [
        (idea, row.get("prompt") or row["item"])
        for row, split in zip(rows, splits, strict=True)
        for idea in split
    ]
    start = time.process_time()
    verdicts = [judge(*idea) for idea in ideas]
    microseconds = (time.process_time() - start) / len(ideas) * 1e6
    invalid = Counter(text for (text, _), verdict in zip(ideas, verdicts, strict=True) if verdict.invalid)
    doubted = sum(verdict.doubt is not None for verdict in verdicts)
    print(
        f"{name:30} {len(rows):6} answers, {sum(len(split) > 1 for split in splits):3} split; "
        f"{invalid.total():3} ideas set aside ({invalid.total() / len(ideas):.2%}), "
        f"{doubted / len(ideas):.2%} doubted; {microseconds:.0f} µs an idea"
    )
    if show:
        print("   ", dict(invalid))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    for name in REAL:
        report_real(name, arguments.show)
    for name in PROMPTS:
        report_junk(name, arguments.show)

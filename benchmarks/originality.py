"""Accuracy, interval coverage and time of the presets on the published splits.

    IDEAMETER_DATA=... python -m benchmarks.originality sctt quick standard [--keep FOLDER]
    IDEAMETER_DATA=... python -m benchmarks.originality uses-en standard

Each preset is timed as a user runs it: the whole command, with start-up and the scoring of the test ideas.
`quick` is set beside encoding all three files once, and the others beside a plain epoch.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.common import data_folder
from ideameter.core.settings.scoring import DEFAULT_ENCODER
from ideameter.core.storage import StoragePath
from ideameter.encoders.devices import best_device, has_fast_bfloat16
from ideameter.encoders.hub import model_folder, resolve
from ideameter.encoders.text import TextEncoder
from ideameter.models.originality.card import OriginalityCard
from ideameter.ratings.reading.files import read_rated
from ideameter.training.splits import SPLITS

BATCH, WARM_UP_STEPS = 32, 3


def encoding_seconds(files):
    texts = [text for file in files for text in read_rated([file]).ideas["text"].to_pylist()]
    encoder = TextEncoder(resolve(DEFAULT_ENCODER))
    began = time.perf_counter()
    encoder.encode(texts)
    return time.perf_counter() - began


def plain_epoch_seconds(file, steps):
    """XLM-R base, word embeddings frozen, at its fastest: batches of like length, bfloat16 if native."""
    rows = read_rated([file]).ideas.to_pylist()
    folder, device = model_folder(resolve("FacebookAI/xlm-roberta-base")), best_device()
    tokenizer = AutoTokenizer.from_pretrained(folder)
    network = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=1).to(device).train()
    network.get_input_embeddings().requires_grad_(False)
    optimiser = torch.optim.AdamW(
        [own for own in network.parameters() if own.requires_grad], 4e-5, fused=True
    )
    tokens = tokenizer([f"{row['prompt'] or row['item']} {row['text']}" for row in rows], truncation=True)[
        "input_ids"
    ]
    batches = np.array_split(np.argsort([len(own) for own in tokens]), -(-len(rows) // BATCH))
    # Evenly over the lengths, so that the sample's mean is the epoch's.
    picked = ((np.arange(steps) + 0.5) * len(batches) / steps).astype(int)
    seconds = []
    for index in [*picked[:WARM_UP_STEPS], *np.random.default_rng(0).permutation(picked)]:
        began = time.perf_counter()
        inputs = tokenizer.pad({"input_ids": [tokens[row] for row in batches[index]]}, return_tensors="pt")
        scores = torch.tensor([rows[row]["score"] for row in batches[index]], device=device)
        with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device)):
            predictions = network(**inputs.to(device)).logits[:, 0]
        loss = (predictions.float() - scores).square().mean()
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        loss.item()
        seconds.append(time.perf_counter() - began)
    return np.mean(seconds[WARM_UP_STEPS:]) * len(batches)


def train(files, preset, model):
    splits = [files[0], "--validation", files[1], "--test", files[2], "--keep-overlap"]
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "ideameter", "train", *splits, "--preset", preset, "-o", model], check=True
    )
    return time.perf_counter() - began, OriginalityCard.load(StoragePath.of(model))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", choices=("sctt", "uses-en"))
    parser.add_argument("presets", nargs="+", choices=("quick", "standard", "best"))
    parser.add_argument("--steps", type=int, default=200, help="steps of the plain epoch to time; 0 for none")
    parser.add_argument("--keep", type=Path, help="a folder for the trained models")
    arguments = parser.parse_args()
    files = [data_folder() / arguments.data / f"{name}.csv" for name in SPLITS]
    epoch = None
    with tempfile.TemporaryDirectory() as scratch:
        for preset in arguments.presets:
            model = (arguments.keep or Path(scratch)) / f"{arguments.data}-{preset}"
            if model.exists():
                sys.exit(f"{model} exists, so its training cannot be timed.")
            seconds, card = train(files, preset, model)
            test = card.figures["test"]
            low, high = test.pearson_interval
            print(
                f"{arguments.data} {preset}: test r {test.pearson_r:.4f} ({low:.3f} to {high:.3f}), "
                f"coverage {test.coverage:.1%}, {seconds:.0f} s",
                flush=True,
            )
            if preset == "quick":
                encoding = encoding_seconds(files)
                print(f"  {seconds / encoding:.2f} times the {encoding:.0f} s of encoding", flush=True)
            elif arguments.steps:
                epoch = epoch or plain_epoch_seconds(files[0], arguments.steps)
                print(f"  {seconds / epoch:.2f} plain epochs of {epoch:.0f} s", flush=True)


if __name__ == "__main__":
    main()

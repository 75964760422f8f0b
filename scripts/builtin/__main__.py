"""Makes both weights files of the built-in model, in about 30 minutes on two cores.

IDEAMETER_DATA=... python -m scripts.builtin WORK_FOLDER

The work folder keeps each finished step, so that the command continues where it stopped.
"""

import argparse
from pathlib import Path

import joblib
import numpy as np
import safetensors.numpy

from benchmarks.common import data_folder
from ideameter.core.settings.scoring import Encoder
from ideameter.encoders import hub
from ideameter.scoring.builtin.model import PACKAGED, BuiltIn
from scripts.builtin.adapter import train_adapter
from scripts.builtin.heads import fit_heads
from scripts.builtin.items import all_items, concept_items
from scripts.builtin.reading import read_items
from scripts.builtin.tagger import train_tagger


def as_bytes(parts):
    arrays = {f"{part}/{name}": values for part, named in parts.items() for name, values in named.items()}
    return safetensors.numpy.save(
        {
            name: np.array(values, np.float16 if values.dtype == np.float16 else np.float32, order="C")
            for name, values in arrays.items()
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work
    work.mkdir(parents=True, exist_ok=True)

    def step(name, make):
        if not (work / name).exists():
            print(f"Making the {name}", flush=True)
            joblib.dump(make(), work / name)
        return joblib.load(work / name)

    items, spec = all_items(data_folder()), hub.for_new_norms(Encoder())
    parts = {
        "text adapter": step("text_adapter", lambda: train_adapter(spec, items, concepts_only=False)),
        "gist adapter": step(
            "gist_adapter", lambda: train_adapter(spec, concept_items(), concepts_only=True)
        ),
    }
    parts["tagger"] = step("tagger", lambda: train_tagger(spec, parts["text adapter"], items))
    read = step("readings", lambda: list(read_items(spec, BuiltIn(as_bytes(parts)), items)))
    for name, content in (
        ("default-encoder", parts | fit_heads(read, default_encoder=True)),
        ("any-encoder", fit_heads(read, default_encoder=False)),
    ):
        (PACKAGED / f"{name}.safetensors").write_bytes(as_bytes(content))


if __name__ == "__main__":
    main()

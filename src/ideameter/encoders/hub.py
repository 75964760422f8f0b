"""Finding a model's files: in a local folder, in the cache, or on the Hugging Face hub. Loads no torch."""

import json
from hashlib import sha256
from pathlib import Path

from ideameter.core.errors import InputError
from ideameter.core.manifest import EncoderSpec
from ideameter.core.settings.scoring import DEFAULT_ENCODER, Encoder
from ideameter.core.storage import StoragePath
from ideameter.encoders.downloads import fetch
from ideameter.encoders.int8.weights import is_supported, read_weights

SMALL_ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
SMOLLM3 = "HuggingFaceTB/SmolLM3-3B"
SIGLIP2 = "google/siglip2-base-patch16-224"
# The thresholds of the scoring rules, and the students' accuracy, were measured with these commits.
_TESTED_REVISIONS = {
    DEFAULT_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    SMALL_ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    SMOLLM3: "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    SIGLIP2: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
}
_LAST_BIAS = "encoder.layer.11.output.dense.bias"
_DEFAULT_BIAS_HASH = "7e93e88eb4e8b009f1056935719d51396fdf3a2b6cd1492e6f830931c6a8f10c"
# Weights only as safetensors: the other formats are pickles.
_FILES = [
    "config.json",
    "model*.safetensors*",
    "tokenizer*",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "*.model",
]


def resolve(model: str, revision: str | None = None) -> EncoderSpec:
    """Fetch a model, and pin it to its commit or, for a local folder, to its hash."""
    if Path(model).expanduser().is_dir():
        folder = StoragePath.of(model)
        _require_weights(Path(folder.path), model)
        return EncoderSpec(model=folder.path, revision=folder.sha256())
    return EncoderSpec(model=model, revision=_snapshot(model, revision or _TESTED_REVISIONS.get(model)).name)


def for_new_norms(settings: Encoder) -> EncoderSpec:
    """Return the encoder for new norms: in int8 where its accuracy is known to hold, or the study asks for it."""
    spec = resolve(settings.model, settings.revision)
    is_measured = spec.model == DEFAULT_ENCODER and spec.revision == _TESTED_REVISIONS[DEFAULT_ENCODER]
    if (settings.precision or ("int8" if is_measured else "float32")) == "float32":
        return spec
    if not (rounded := in_int8(spec)):
        raise InputError(
            f"{spec.model}: int8 takes BERT, RoBERTa, XLM-R and MPNet models with a tokenizer.json and one "
            "model.safetensors. Leave encoder.precision out of the study."
        )
    return rounded


def is_default(spec: EncoderSpec) -> bool:
    """Return whether these are the default encoder's weights, under whatever name or folder."""
    folder = model_folder(spec)
    bias = read_weights(folder).get(_LAST_BIAS) if is_supported(folder) else None
    return bias is not None and sha256(bias.tobytes()).hexdigest() == _DEFAULT_BIAS_HASH


def in_int8(spec: EncoderSpec) -> EncoderSpec | None:
    """Return the encoder in 8-bit arithmetic, or None for a network that has no such form."""
    return spec.model_copy(update={"precision": "int8"}) if is_supported(model_folder(spec)) else None


def model_folder(spec: EncoderSpec) -> Path:
    """Return the folder of exactly this model, which is fetched if this machine lacks it."""
    if not Path(spec.model).is_absolute():
        return _snapshot(spec.model, spec.revision)
    if not Path(spec.model).is_dir() or StoragePath.of(spec.model).sha256() != spec.revision:
        raise InputError(
            f"{spec.model}: this encoder folder is missing or has changed since it was recorded, so its "
            "vectors would not match. Put the original folder back at this path."
        )
    return Path(spec.model)


def weight_bytes(spec: EncoderSpec) -> int:
    """Return the size of a model's weight files."""
    return sum(file.stat().st_size for file in model_folder(spec).glob("*.safetensors"))


def _snapshot(model: str, revision: str | None) -> Path:
    if model.startswith((".", "/", "~")):
        raise InputError(f"{model}: there is no such encoder folder. Check the path.")
    remedy = "A local model folder works too. Weights must be safetensors: pickled ones are never loaded."
    return fetch(model, revision, _FILES, missing_from=_missing_files, remedy=remedy)


def _missing_files(folder: Path) -> list[str]:
    """Return what a folder lacks of a model's configuration, its weights and, if it reads text, a tokenizer."""
    names = ("config.json", *sorted(_weight_files(folder)))
    if missing := [name for name in names if not (folder / name).exists()]:
        return missing
    reads_images = "image_size" in json.loads((folder / "config.json").read_bytes())
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in ("tokenizer.json", "vocab.*", "*.model"))
    return [] if reads_images or has_tokenizer else ["a tokenizer"]


def _weight_files(folder: Path) -> set[str]:
    """Return the names of a model's weights: one file, or the parts that its index lists."""
    index = folder / "model.safetensors.index.json"
    return (
        set(json.loads(index.read_bytes())["weight_map"].values())
        if index.exists()
        else {"model.safetensors"}
    )


def _require_weights(folder: Path, model: str) -> None:
    if not (folder / "config.json").exists() or not any(folder.glob("*.safetensors")):
        raise InputError(
            f"{model}: the model has no config.json or no safetensors weights. Name a transformers model that "
            "has both; pickled weights are never loaded."
        )

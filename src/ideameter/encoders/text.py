"""Sentence vectors from an encoder, in the arithmetic that its spec names."""

from collections.abc import Sequence

import numpy as np

from ideameter.encoders.hub import model_folder
from ideameter.encoders.network import Arrays, Network
from ideameter.records.manifest import EncoderSpec
from ideameter.records.vectors import Vectors


def open_network(
    spec: EncoderSpec,
    tuned: Arrays | None = None,
    balances: Arrays | None = None,
    *,
    half_on_gpu: bool = False,
    for_training: bool = False,
) -> Network:
    """The options are those of `IntegerNetwork` and `FloatNetwork`. Only the latter loads torch."""
    if spec.precision == "int8":
        from ideameter.encoders.integer.network import IntegerNetwork

        return IntegerNetwork(model_folder(spec), tuned, balances)
    from ideameter.encoders.floating import FloatNetwork

    return FloatNetwork(spec, tuned, half_on_gpu=half_on_gpu, for_training=for_training)


class TextEncoder:
    """Mean-pooled vectors of unit length."""

    def __init__(self, spec: EncoderSpec) -> None:
        self.network = open_network(spec)
        self.dimensions = self.network.width

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Of shape (len(texts), dimensions), for normalised texts."""
        return unit_length(self.network.read(self.network.splitter.recased(texts)).means)


def unit_length(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))

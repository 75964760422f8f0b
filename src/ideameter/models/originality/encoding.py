"""A model's networks, and the views of a text that a frozen one gives."""

import math
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from ideameter.core.manifest import EncoderSpec
from ideameter.core.vectors import Vectors
from ideameter.encoders.network import Arrays, FrozenNetwork, Probe, Tokens
from ideameter.encoders.shared_passes import read_once
from ideameter.encoders.text import open_network, unit_length
from ideameter.models.originality.finetune.inference import Tuned
from ideameter.models.originality.presets import OriginalityRecipe

_CALIBRATION_TEXTS, _CALIBRATION_CHARACTERS = 200, 300

#: Unit-length vectors of shape (texts, dimensions), at the precision in which a model stores them.
View = NDArray[np.float16]


def network_specs(recipe: OriginalityRecipe) -> list[EncoderSpec]:
    """Return the plain frozen encoders, then the fine-tuned one. A distilled model's is both."""
    return [spec for spec in recipe.encoders[bool(recipe.builtin) :] if spec is not recipe.language_model]


def open_networks(
    recipe: OriginalityRecipe, tuned: Tuned | None, smoothing_scales: Arrays
) -> list[FrozenNetwork]:
    """Open the networks of `network_specs`."""
    specs = network_specs(recipe)
    return [
        open_network(
            spec,
            tuned.encoder if tuned and number == len(specs) - 1 else None,
            _scales_of(number, smoothing_scales),
            half_on_gpu=True,
        )
        for number, spec in enumerate(specs)
    ]


def plain_encoders(
    recipe: OriginalityRecipe, networks: Sequence[FrozenNetwork], smoothing_scales: Arrays
) -> list["LayerEncoder"]:
    """Return the plain ones of these networks as encoders. Other models may share the passes of untuned ones."""
    encoders = []
    for number, spec in enumerate(recipe.plain):
        scales = _scales_of(number, smoothing_scales)
        identity = spec, *((name, scales[name].tobytes()) for name in sorted(scales))
        encoders.append(LayerEncoder(networks[number], None if recipe.is_distilled else identity))
    return encoders


def _scales_of(network: int, smoothing_scales: Arrays) -> Arrays:
    prefix = f"{network}/"
    return {
        name.removeprefix(prefix): scales
        for name, scales in smoothing_scales.items()
        if name.startswith(prefix)
    }


def calibrated(networks: Sequence[FrozenNetwork], texts: Sequence[Sequence[str]]) -> dict[str, Vectors]:
    """Calibrate each network on a sample of its texts. Returns the smoothing scales that `open_networks` takes."""
    smoothing_scales: dict[str, Vectors] = {}
    for number, (network, candidates) in enumerate(zip(networks, texts, strict=True)):
        sample = [
            text[:_CALIBRATION_CHARACTERS]
            for text in candidates[:: math.ceil(len(candidates) / _CALIBRATION_TEXTS)]
        ]
        smoothing_scales |= {f"{number}/{name}": values for name, values in network.calibrate(sample).items()}
    return smoothing_scales


class LayerEncoder:
    """Gives two views of a text: the network's last layer, and its middle ones, which keep more detail."""

    def __init__(self, network: FrozenNetwork, identity: Hashable = None) -> None:
        """Encoders with the same `identity` compute the same, and may share their passes."""
        self.network, self._identity = network, identity or self
        self._middle = middle_layers(network)

    def encode(self, texts: Sequence[str]) -> list[View]:
        """Return both views of each text."""
        means = read_once(self._identity, lambda new: self.network.read(new, self._middle).means, texts)
        return _views(np.array(means, np.float32).reshape(-1, 2 * self.network.width))

    def read(self, texts: Sequence[str], probe: Probe) -> tuple[list[View], list[Tokens]]:
        """Return the views, and from the same pass what `probe` makes of each token's states in both of them."""
        reading = self.network.read(texts, self._middle, probe)
        return _views(reading.means), reading.tokens


def middle_layers(network: FrozenNetwork) -> range:
    """Return the layers round the middle, which keep more of each word than the last does."""
    return range(round(network.depth * 5 / 12), round(network.depth * 7 / 12) + 1)


def _views(means: Vectors) -> list[View]:
    return [unit_length(view).astype(np.float16) for view in np.split(means, 2, axis=1)]

"""SigLIP's two networks in this package's 8-bit arithmetic, on either device.

Inputs are turned as in `rotated`, so no sample is needed to calibrate on. The steps before and after the layers
are small, and are taken in float64 on the CPU.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import zoom
from scipy.special import softmax
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from ideameter.core.vectors import Vectors
from ideameter.encoders.hardware import has_gpu, usable_cores
from ideameter.encoders.int8 import cpu, rotated
from ideameter.encoders.int8.weights import read_config, read_weights
from ideameter.encoders.network import Arrays

Matrix = NDArray[np.float64]

_GPU_BATCH = 32
#: Each of a layer's products, and the checkpoint's layers that it stands for.
_PRODUCTS = {
    "attend": [f"self_attn.{name}_proj" for name in "qkv"],
    "mix": ["self_attn.out_proj"],
    "widen": ["mlp.fc1"],
    "narrow": ["mlp.fc2"],
}


class _Tower(ABC):
    """Holds the layers that both networks have. `side` is `vision` or `text`."""

    def __init__(self, folder: Path, side: str) -> None:
        config, prefix = read_config(folder)[f"{side}_config"], f"{side}_model."
        self._heads, self._epsilon = config.get("num_attention_heads", 12), config.get("layer_norm_eps", 1e-6)
        self._on_gpu = has_gpu()
        self._backend: Any = cpu
        self._turned: Any = rotated.turned
        if self._on_gpu:
            from ideameter.encoders.int8 import gpu

            self._backend, self._turned = gpu, gpu.turned
        weights = {
            name.removeprefix(prefix): values
            for name, values in read_weights(folder).items()
            if name.startswith(prefix)
        }
        self._layers = [
            self._layer(weights, f"encoder.layers.{layer}")
            for layer in range(config.get("num_hidden_layers", 12))
        ]
        # Copies, so that the checkpoint leaves memory.
        self._ends = {
            name: values.astype(np.float64)
            for name, values in weights.items()
            if not name.startswith(("encoder.", "embeddings.token_embedding"))
        }

    @abstractmethod
    def _embedded(self, given: Any) -> Matrix:
        """Return the rows that enter the layers for one input."""

    @abstractmethod
    def _pooled(self, states: Matrix) -> Matrix:
        """Return one input's vector from the rows that leave the layers."""

    def vectors(self, inputs: Iterable[Any], depths: Sequence[float] = ()) -> Iterator[Matrix]:
        """Yield each input's vector, of unit length, and then its mean row after these shares of the layers."""
        threads, size = (1, _GPU_BATCH) if self._on_gpu else (usable_cores(), 1)
        remaining = iter(inputs)
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
            while chunk := list(islice(remaining, 4 * threads * size)):
                batches = [chunk[start : start + size] for start in range(0, len(chunk), size)]
                for vectors in pool.map(partial(self._encode, depths=depths), batches):
                    yield from vectors

    def _encode(self, batch: Sequence[Any], depths: Sequence[float]) -> list[Matrix]:
        backend, rows = self._backend, np.array([self._embedded(given) for given in batch], np.float32)
        count, length, width = rows.shape
        states, lengths = backend.put(rows.reshape(-1, width)), np.full(count, length, np.int64)
        no_biases = backend.put(np.zeros((self._heads, length, length), np.float32))

        def normalised(affine: Any) -> Any:
            return self._turned(backend.normalised(0 * states, states, affine, self._epsilon))

        def rows_of_each() -> Iterator[Matrix]:
            return (one.astype(np.float64) for one in backend.get(states).reshape(rows.shape))

        wanted, means = [int(depth * len(self._layers)) for depth in depths], {}
        for number, layer in enumerate(self._layers):
            if number in wanted:
                means[number] = [self._standardised(one).mean(0) for one in rows_of_each()]
            context = backend.attended(layer["attend"](normalised(layer["layer_norm1"])), lengths, no_biases)
            states += layer["mix"](self._turned(context))
            wide = layer["widen"](normalised(layer["layer_norm2"]), gelu=True)
            states += layer["narrow"](self._turned(wide))
        return [
            np.concatenate([vector / np.linalg.norm(vector), *(means[number][place] for number in wanted)])
            for place, vector in enumerate(map(self._pooled, rows_of_each()))
        ]

    def _layer(self, weights: Arrays, name: str) -> dict[str, Any]:
        """Return a layer's products in 8 bits, and the scales and shifts of its two LayerNorms."""

        def both(parts: list[str]) -> list[Vectors]:
            return [
                np.concatenate([weights[f"{name}.{part}.{kind}"] for part in parts], dtype=np.float32)
                for kind in ("weight", "bias")
            ]

        products = {
            role: self._backend.Product(rotated.rounded(*both(parts))) for role, parts in _PRODUCTS.items()
        }
        return products | {
            norm: self._backend.put(np.array(both([norm]))) for norm in ("layer_norm1", "layer_norm2")
        }

    def _linear(self, name: str, rows: Matrix) -> Matrix:
        return np.asarray(rows @ self._ends[f"{name}.weight"].T + self._ends[f"{name}.bias"])

    def _layer_norm(self, name: str, rows: Matrix) -> Matrix:
        return np.asarray(
            self._standardised(rows) * self._ends[f"{name}.weight"] + self._ends[f"{name}.bias"]
        )

    def _standardised(self, rows: Matrix) -> Matrix:
        centred = rows - rows.mean(-1, keepdims=True)
        return np.asarray(centred / np.sqrt(centred.var(-1, keepdims=True) + self._epsilon))


class PictureTower(_Tower):
    """Encodes square grey pictures of `size` pixels."""

    def __init__(self, folder: Path, size: int) -> None:
        super().__init__(folder, "vision")
        # A grey picture has the same values in all three channels.
        filters = self._ends["embeddings.patch_embedding.weight"].sum(axis=1)
        self._ends["embeddings.patch_embedding.weight"] = filters.reshape(len(filters), -1)
        self._patch, self._grid = filters.shape[1], size // filters.shape[1]
        places = self._ends["embeddings.position_embedding.weight"]
        if (trained := math.isqrt(len(places))) != self._grid:
            grid, factor = places.reshape(trained, trained, -1), self._grid / trained
            places = zoom(grid, (factor, factor, 1), order=1, mode="nearest", grid_mode=True)
        self._places = places.reshape(self._grid**2, -1)

    def _embedded(self, given: NDArray[np.uint8]) -> Matrix:
        patches = given.reshape(self._grid, self._patch, self._grid, self._patch).swapaxes(1, 2)
        pixels = patches.reshape(self._grid**2, -1) / 127.5 - 1
        return np.asarray(self._linear("embeddings.patch_embedding", pixels) + self._places)

    def _pooled(self, states: Matrix) -> Matrix:
        """Let the head's one query attend to the patches. With one query, keys and values need not be made."""
        states, width = self._layer_norm("post_layernorm", states), states.shape[1]
        to_query, to_key, to_value = self._ends["head.attention.in_proj_weight"].reshape(
            3, self._heads, -1, width
        )
        query_bias, _, value_bias = self._ends["head.attention.in_proj_bias"].reshape(3, self._heads, -1)
        query = to_query @ self._ends["head.probe"].ravel() + query_bias
        scores = np.einsum("hd,hdw->hw", query, to_key) @ states.T / math.sqrt(query.shape[1])
        context = np.einsum("hdw,hw->hd", to_value, softmax(scores, axis=1) @ states) + value_bias
        mixed = self._linear("head.attention.out_proj", context.ravel())
        wide = self._linear("head.mlp.fc1", self._layer_norm("head.layernorm", mixed))
        wide *= (1 + np.tanh(math.sqrt(2 / math.pi) * (wide + 0.044715 * wide**3))) / 2
        return mixed + self._linear("head.mlp.fc2", wide)


class TextTower(_Tower):
    """Encodes texts, of which it reads the first 63 tokens."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "text")
        self._folder, self._places = folder, self._ends["embeddings.position_embedding.weight"]

    def vectors_of(self, texts: Sequence[str]) -> Iterator[Matrix]:
        """Yield each text's vector. Of the vocabulary's weights, only these texts' words are read."""
        tokens = self._tokens(texts)
        words = read_weights(self._folder)["text_model.embeddings.token_embedding.weight"]
        return self.vectors(words[ids] for ids in tokens)

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Cut texts as in the model's training: in lower case, and padded to its full length."""
        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        tokenizer.enable_truncation(len(self._places))
        tokenizer.enable_padding(length=len(self._places), pad_id=(tokenizer.padding or {}).get("pad_id", 1))
        return [encoding.ids for encoding in tokenizer.encode_batch_fast([text.lower() for text in texts])]

    def _embedded(self, given: Vectors) -> Matrix:
        return np.asarray(given + self._places)

    def _pooled(self, states: Matrix) -> Matrix:
        return self._linear("head", self._layer_norm("final_layer_norm", states[-1]))

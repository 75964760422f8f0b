"""Sentence vectors from a transformers encoder."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from ideameter.encoders.devices import best_device, for_inference
from ideameter.encoders.hub import model_folder
from ideameter.records.manifest import EncoderSpec

# The length that sentence encoders are trained on. Longer texts are read in several windows, never cut.
_WINDOW_TOKENS = 128
# Small batches stay in a CPU's cache; a GPU needs large ones to be busy.
_BATCH_TOKENS = {"cpu": 512, "cuda": 16384}


class TextEncoder:
    """Mean-pooled, unit-length float32 vectors. A text's vector depends on its batch only by rounding."""

    def __init__(self, spec: EncoderSpec, device: torch.device | None = None) -> None:
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        folder = model_folder(spec)
        self._device = device or best_device()
        self._tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
        network = AutoModel.from_pretrained(
            folder, local_files_only=True, use_safetensors=True, dtype=torch.float32
        )
        self.dimensions: int = network.config.hidden_size
        self._network = for_inference(network, self._device)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Vectors of shape (len(texts), dimensions) for normalised texts. Each distinct one is encoded once."""
        distinct = sorted(set(texts))
        sums = np.zeros((len(distinct), self.dimensions), np.float32)
        if not distinct:
            return sums
        tokens = self._tokenizer(
            self.recased(distinct), truncation=True, max_length=_WINDOW_TOKENS, return_overflowing_tokens=True
        )
        windows, owners = tokens["input_ids"], np.array(tokens["overflow_to_sample_mapping"])
        for batch in length_batches([len(window) for window in windows], _BATCH_TOKENS[self._device.type]):
            np.add.at(sums, owners[batch], self._token_sums([windows[index] for index in batch]))
        row = {text: index for index, text in enumerate(distinct)}
        vectors: NDArray[np.float32] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors[[row[text] for text in texts]]

    def recased(self, texts: Sequence[str]) -> list[str]:
        """Give lower-case words the capital that the encoder knows them by. It reads `tür` as Turkish, not `Tür`.

        Stored norms hold vectors of texts in this form, so a change here needs a new format version.
        """
        words = sorted({word for text in texts for word in text.split()})
        forms = [form for word in words for form in (word, word.capitalize())] or [""]
        pieces = [len(ids) for ids in self._tokenizer(forms, add_special_tokens=False)["input_ids"]]
        capitals = {
            word: word.capitalize()
            for word, lower, upper in zip(words, pieces[::2], pieces[1::2], strict=False)
            # A plain word that is known both ways, as most English ones are, stays as it is.
            if upper <= lower and not (lower == 1 and word.isascii())
        }
        return [" ".join(capitals.get(word, word) for word in text.split()) for text in texts]

    @torch.inference_mode()
    def _token_sums(self, windows: list[list[int]]) -> NDArray[np.float32]:
        batch = self._tokenizer.pad({"input_ids": windows}, return_tensors="pt").to(self._device)
        states = self._network(**batch).last_hidden_state
        sums: NDArray[np.float32] = (states * batch["attention_mask"].unsqueeze(-1)).sum(1).cpu().numpy()
        return sums


def length_batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices in batches of similar length, each holding at most `budget` tokens once padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batch and (len(batch) + 1) * lengths[batch[0]] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch

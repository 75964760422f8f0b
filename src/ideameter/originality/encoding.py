"""Reading texts of any length with a transformers encoder."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from ideameter.encoders.devices import best_device, for_inference, has_fast_bfloat16
from ideameter.encoders.hub import model_folder
from ideameter.encoders.text import length_batches
from ideameter.records.errors import InputError
from ideameter.records.manifest import EncoderSpec
from ideameter.records.progress import progress

WINDOW_TOKENS = 128
BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}

Window = list[int]
#: Unit-length vectors of shape (texts, dimensions), at the precision in which a model stores them.
View = NDArray[np.float16]


class Transformer:
    """A pretrained network and its tokenizer."""

    def __init__(self, spec: EncoderSpec) -> None:
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        folder = model_folder(spec)
        local: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        try:
            config = AutoConfig.from_pretrained(folder, **local)
            self._tokenizer = AutoTokenizer.from_pretrained(folder, **local)
            network = AutoModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32, **local)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{spec.model}: transformers cannot load this model ({str(error).splitlines()[0]}). "
                "Name a text encoder with a tokenizer and no code of its own."
            ) from error
        self.network = network.get_encoder() if config.is_encoder_decoder else network
        self.width: int = config.hidden_size
        self.depth: int = config.num_hidden_layers
        # RoBERTa and its kin keep two positions for themselves.
        self._window = min(WINDOW_TOKENS, getattr(config, "max_position_embeddings", 512) - 2)

    def windows(self, texts: Sequence[str]) -> list[list[Window]]:
        """Each text's tokens, in as many windows as it needs."""
        found: list[list[Window]] = [[] for _ in texts]
        if texts:
            tokens = self._tokenizer(
                list(texts), truncation=True, max_length=self._window, return_overflowing_tokens=True
            )
            for owner, window in zip(tokens["overflow_to_sample_mapping"], tokens["input_ids"], strict=True):
                found[owner].append(window or [self._padding])
        return found

    def inputs(self, windows: Sequence[Window], device: torch.device) -> dict[str, torch.Tensor]:
        lengths = torch.tensor([len(window) for window in windows])
        longest = int(lengths.max())
        ids = torch.tensor([window + [self._padding] * (longest - len(window)) for window in windows])
        mask = torch.arange(longest) < lengths[:, None]
        return {"input_ids": ids.to(device), "attention_mask": mask.long().to(device)}

    @property
    def _padding(self) -> int:
        return self._tokenizer.pad_token_id or 0


def token_sums(states: torch.Tensor, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
    return (states.float() * inputs["attention_mask"].unsqueeze(-1)).sum(1)


class LayerEncoder:
    """Two views of a text from a frozen encoder: its last layer, and its middle ones, which keep more detail.

    `for_training` allows bfloat16 and shows progress. Scoring never does, so that CPUs agree.
    """

    def __init__(self, spec: EncoderSpec, *, for_training: bool = False) -> None:
        self._name = spec.model.rpartition("/")[2] if for_training else None
        self._transformer = Transformer(spec)
        self._device = best_device()
        network = self._transformer.network.eval()
        if for_training and has_fast_bfloat16(self._device):
            self._network = network.to(self._device, torch.bfloat16)
        else:
            self._network = for_inference(network, self._device)
        depth = self._transformer.depth
        self._middle = slice(round(depth * 5 / 12), round(depth * 7 / 12) + 1)

    @torch.inference_mode()
    def encode(self, texts: Sequence[str]) -> list[View]:
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        by_text = self._transformer.windows(list(rows))
        windows = [window for own in by_text for window in own]
        owners = torch.tensor([row for row, own in enumerate(by_text) for _ in own])
        sums = torch.zeros(2, len(rows), self._transformer.width)
        batches = list(length_batches([len(window) for window in windows], BATCH_TOKENS[self._device.type]))
        for batch in progress(batches, self._name, total=len(batches)) if self._name else batches:
            inputs = self._transformer.inputs([windows[index] for index in batch], self._device)
            layers = self._network(**inputs, output_hidden_states=True).hidden_states
            middle = sum(token_sums(layer, inputs) for layer in layers[self._middle])
            sums.index_add_(1, owners[batch], torch.stack([token_sums(layers[-1], inputs), middle]).cpu())
        views = torch.nn.functional.normalize(sums, dim=2).half().numpy()
        return list(views[:, [rows[text] for text in texts]])

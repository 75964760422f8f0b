"""Reading texts of any length with a transformers encoder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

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
Probe = Callable[[torch.Tensor], torch.Tensor]


class Tokens(NamedTuple):
    """A text's tokens: where each ends in the text, and a row of values for each."""

    ends: NDArray[np.int64]
    values: NDArray[np.float32]


@contextmanager
def loading(spec: EncoderSpec) -> Iterator[tuple[Path, dict[str, Any]]]:
    """A model's folder, and the arguments that keep transformers to it."""
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    folder = model_folder(spec)
    try:
        yield folder, {"local_files_only": True, "trust_remote_code": False}
    except (OSError, ValueError) as error:
        raise InputError(
            f"{spec.model}: transformers cannot load this model ({str(error).splitlines()[0]}). "
            "Name a text encoder with a tokenizer and no code of its own."
        ) from error


def pretrained_parts(spec: EncoderSpec) -> tuple[Any, Any]:
    """A model's configuration and its tokenizer."""
    with loading(spec) as (folder, local):
        return AutoConfig.from_pretrained(folder, **local), AutoTokenizer.from_pretrained(folder, **local)


class Transformer:
    """A pretrained network and its tokenizer."""

    def __init__(self, spec: EncoderSpec) -> None:
        config, self._tokenizer = pretrained_parts(spec)
        with loading(spec) as (folder, local):
            # On texts this short, plain attention is the faster.
            network = AutoModel.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32, attn_implementation="eager", **local
            )
        self.network = network.get_encoder() if config.is_encoder_decoder else network
        self.width: int = config.hidden_size
        self.depth: int = config.num_hidden_layers
        # RoBERTa and its kin keep two positions for themselves.
        self._window = min(WINDOW_TOKENS, getattr(config, "max_position_embeddings", 512) - 2)

    def tokenize(self, texts: Sequence[str]) -> tuple[list[int], list[Window], list[list[tuple[int, int]]]]:
        """As many windows as the texts need: each one's text, its tokens, and their places in that text."""
        if not texts:
            return [], [], []
        tokens = self._tokenizer(
            list(texts),
            truncation=True,
            max_length=self._window,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        windows = [window or [self._padding] for window in tokens["input_ids"]]
        return tokens["overflow_to_sample_mapping"], windows, tokens["offset_mapping"]

    def windows(self, texts: Sequence[str]) -> list[list[Window]]:
        found: list[list[Window]] = [[] for _ in texts]
        for owner, window, _ in zip(*self.tokenize(texts), strict=True):
            found[owner].append(window)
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

    def encode(self, texts: Sequence[str]) -> list[View]:
        return self.read(texts, lambda states: states[:, :0])[0]

    @torch.inference_mode()
    def read(self, texts: Sequence[str], probe: Probe) -> tuple[list[View], list[Tokens]]:
        """The views, and from the same pass what `probe` makes of each token's states in both of them."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        owners, windows, spans = self._transformer.tokenize(list(rows))
        sums = torch.zeros(len(rows), 2 * self._transformer.width)
        found: list[list[Tokens]] = [[] for _ in rows]
        batches = list(length_batches([len(window) for window in windows], BATCH_TOKENS[self._device.type]))
        for batch in progress(batches, self._name, total=len(batches)) if self._name else batches:
            inputs = self._transformer.inputs([windows[index] for index in batch], self._device)
            layers = self._network(**inputs, output_hidden_states=True).hidden_states
            middle = torch.stack(layers[self._middle]).sum(0, dtype=torch.float32)
            states = torch.cat([layers[-1].float(), middle], 2)
            sums.index_add_(
                0, torch.tensor([owners[index] for index in batch]), token_sums(states, inputs).cpu()
            )
            values = probe(states.flatten(0, 1)).cpu().numpy()
            for index, own in zip(batch, np.split(values, len(batch)), strict=True):
                ends = np.array([end for _, end in spans[index]], np.int64)
                # The markers at a window's edges stand nowhere in the text.
                written = np.flatnonzero(ends)
                found[owners[index]].append(Tokens(ends[written], own[written]))
        order = [rows[text] for text in texts]
        views = [torch.nn.functional.normalize(own).half().numpy()[order] for own in sums.chunk(2, 1)]
        return views, [Tokens(*map(np.concatenate, zip(*found[row], strict=True))) for row in order]

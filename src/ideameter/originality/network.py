"""A transformer with a regression head."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import safetensors.torch
import torch
from torch import nn

from ideameter.encoders.devices import best_device, for_inference
from ideameter.encoders.text import length_batches
from ideameter.originality.encoding import BATCH_TOKENS, Transformer, Window, token_sums
from ideameter.originality.familiarity import Familiarity
from ideameter.originality.metrics import Floats
from ideameter.originality.recipe import Finetuning
from ideameter.originality.wording import condense, words

_CUE_WORDS = 2
_SHORT_PROMPT = 4


class Regressor(nn.Module):
    """Predicts standardised scores from the mean of the last layer's states."""

    def __init__(self, settings: Finetuning, training: pa.Table, familiarity: Familiarity) -> None:
        super().__init__()
        self._lean = settings.style == "lean"
        self._familiarity = familiarity
        self._transformer = Transformer(settings.encoder)
        self.encoder = self._transformer.network
        self.head = nn.Linear(self._transformer.width, 1)
        # Each item's departure from the head. Row 0 stays zero, for unseen items.
        self.item_heads = nn.Embedding(
            len(familiarity.numbers) + 1, self._transformer.width + 1, padding_idx=0
        )
        for parameter in (*self.head.parameters(), *self.item_heads.parameters()):
            nn.init.zeros_(parameter)
        self.item_heads.requires_grad_(self._lean)
        self._freeze(settings.trained_share)
        self._cues = _cues(training, familiarity) if self._lean else []

    def read(self, ideas: pa.Table, readings: Sequence[str]) -> tuple[list[list[Window]], np.ndarray]:
        """Each idea's tokens, and its item's number. `readings` are the answers as a lean network reads them."""
        texts, items = [], []
        for idea, reading in zip(ideas.select(["item", "prompt", "text"]).to_pylist(), readings, strict=True):
            item, _ = self._familiarity.item(idea["item"], idea["prompt"])
            prompt = self._familiarity.prompt(idea, item)
            if self._lean:
                cue = self._cues[item] if item >= 0 else _whole_cue(prompt)
                texts.append(f"{cue}: {reading}" if cue else reading)
            else:
                texts.append(f"{prompt} {idea['text']}".strip())
            items.append(item)
        return self._transformer.windows(texts), np.array(items, np.int64)

    def forward(self, texts: Sequence[Sequence[Window]], items: np.ndarray) -> torch.Tensor:
        device = self.head.weight.device
        values = self._window_sums([window for own in texts for window in own])
        sums = torch.stack([own.sum(0) for own in values.split([len(own) for own in texts])])
        means = sums / torch.tensor([sum(map(len, own)) for own in texts], device=device)[:, None]
        own_heads = self.item_heads(torch.as_tensor(items + 1, device=device))
        weights = self.head.weight + own_heads[:, 1:]
        scores: torch.Tensor = (means * weights).sum(1) + self.head.bias + own_heads[:, 0]
        return scores

    @torch.no_grad()
    def predict(self, texts: Sequence[Sequence[Window]], items: np.ndarray) -> Floats:
        self.eval()
        scores = np.zeros(len(texts))
        budget = BATCH_TOKENS[self.head.weight.device.type]
        for batch in length_batches([len(own) * len(own[0]) for own in texts], budget):
            scores[batch] = self([texts[row] for row in batch], items[batch]).cpu().numpy()
        return scores

    def learning(self) -> "Regressor":
        """Training mode. Dropout costs a CPU much time, and a short, partial fine-tuning does without it."""
        return self.train(not self._lean)

    def trained(self) -> dict[str, torch.Tensor]:
        return {name: value.detach() for name, value in self.named_parameters() if value.requires_grad}

    def for_scoring(self, weights: bytes) -> "Regressor":
        learned = safetensors.torch.load(weights)
        if learned.keys() != self.trained().keys():
            raise ValueError("these are the weights of another network")
        self.load_state_dict(learned, strict=False)
        device = best_device()
        self.encoder = for_inference(self.encoder, device)
        return self.to(device)

    def _window_sums(self, windows: list[Window]) -> torch.Tensor:
        device = self.head.weight.device
        # One very long answer must not take memory without bound.
        step = max(1, BATCH_TOKENS["cuda"] // max(map(len, windows)))
        sums = []
        for start in range(0, len(windows), step):
            inputs = self._transformer.inputs(windows[start : start + step], device)
            sums.append(token_sums(self.encoder(**inputs).last_hidden_state, inputs))
        return torch.cat(sums)

    def _freeze(self, trained_share: float) -> None:
        stacks = [
            module
            for module in self.encoder.modules()
            if isinstance(module, nn.ModuleList) and len(module) == self._transformer.depth
        ]
        if trained_share < 1 and stacks:
            self.encoder.requires_grad_(False)
            stacks[0][-max(1, round(trained_share * len(stacks[0]))) :].requires_grad_(True)
        # Distributed training waits for a gradient of every parameter that learns, and this one gets none.
        if pooler := getattr(self.encoder, "pooler", None):
            pooler.requires_grad_(False)


def _whole_cue(prompt: str) -> str:
    condensed = condense(prompt)
    return condensed if len(words(condensed)) <= _SHORT_PROMPT else ""


def _cues(training: pa.Table, familiarity: Familiarity) -> list[str]:
    """For each item, the words of its prompt that most set its answers apart from other items' answers.

    They tell the network the item in a few tokens, where the whole prompt would double its work.
    """
    prompts = familiarity.prompts
    if len(prompts) == 1:
        return [""]
    uses: list[Counter[str]] = [Counter() for _ in prompts]
    everywhere: Counter[str] = Counter()
    for item, text in zip(training["item"].to_pylist(), training["text"].to_pylist(), strict=True):
        uses[familiarity.numbers[item]].update(spoken := set(words(text.lower())))
        everywhere.update(spoken)
    cues = []
    for prompt, own in zip(prompts, uses, strict=True):
        spoken_order = list(dict.fromkeys(words(condense(prompt))))
        telling = sorted(spoken_order, key=lambda word: -(own[word] ** 3) / (everywhere[word] + 1) ** 2)
        cues.append(
            _whole_cue(prompt) or " ".join(word for word in spoken_order if word in telling[:_CUE_WORDS])
        )
    return cues

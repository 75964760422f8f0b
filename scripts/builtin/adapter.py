"""Trains two low-rank adapters (LoRA; Hu and others 2022) of the default encoder.

That for gists learns only to draw the gists of one concept together. That for whole texts also learns to tell
ratings and filler, which costs some of its skill at concepts.
"""

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn import functional

from ideameter.encoders.pretrained import Transformer
from ideameter.encoders.tokenise import length_batches
from ideameter.lexicon.gist import Gists
from ideameter.models.originality.filler.filler_filter import word_numbers
from ideameter.models.originality.wording import words
from scripts.builtin.junk import Junk

RANK, LEARNING_RATE, TEMPERATURE = 8, 1.2e-3, 0.1
CATEGORY_WEIGHT, RATING_WEIGHT, FILLER_WEIGHT = 0.3, 1.0, 3.0
#: A step's answers to a human-rated item, and the steps that each such item gets.
HUMAN_ANSWERS, HUMAN_STEPS = 96, 4
#: A step's real, padded and junk texts for the filler task.
REAL, PADDED, JUNK = 12, 12, 8
BATCH_TOKENS, LONGEST = 384, 56


class LowRank(nn.Module):
    def __init__(self, frozen):
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(RANK, frozen.in_features) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, inputs):
        return self.frozen(inputs) + functional.linear(functional.linear(inputs, self.down), self.up)


def train_adapter(spec, items, *, concepts_only):
    """The factors of each changed weight matrix, after one pass over the pool."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    transformer, junk = Transformer(spec), Junk(items, random, unrelated=False)
    network = transformer.network.eval().requires_grad_(False)
    for module in list(network.encoder.modules()):
        for name, child in list(module.named_children()):
            if isinstance(child, nn.Linear):
                setattr(module, name, LowRank(child))
    rating, filler = nn.Linear(transformer.width, 1, bias=False), nn.Linear(transformer.width, 1)
    nn.init.zeros_(rating.weight)
    learned = [part for part in network.parameters() if part.requires_grad]
    groups = [{"params": learned}, {"params": [*rating.parameters(), *filler.parameters()]}]
    steps = [item for item in items for _ in range(1 if item.is_model_written else HUMAN_STEPS)]
    optimiser = torch.optim.AdamW(groups)
    rates = [LEARNING_RATE, 8 * LEARNING_RATE]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rates, len(steps), pct_start=0.08, anneal_strategy="linear", cycle_momentum=False
    )
    for step, index in enumerate(random.permutation(len(steps))):
        item = steps[index]
        answers = item.answers.sample(min(HUMAN_ANSWERS, len(item.answers)), random_state=step)
        losses = _gist_losses(transformer, rating, item, answers)
        if concepts_only:
            del losses["rating"]
        else:
            texts = answers.text.tolist()
            losses["filler"] = FILLER_WEIGHT * _filler_loss(transformer, filler, junk, item, texts)
        optimiser.zero_grad()
        sum(losses.values()).backward()
        nn.utils.clip_grad_norm_(learned, 1)
        optimiser.step()
        schedule.step()
        if step % 10 == 0:
            print(
                step,
                "of",
                len(steps),
                {name: round(loss.item(), 2) for name, loss in losses.items()},
                flush=True,
            )
    return {
        f"{name}.{part}": getattr(module, part).detach().numpy().astype(np.float16)
        for name, module in network.named_modules()
        if isinstance(module, LowRank)
        for part in ("down", "up")
    }


def _gist_losses(transformer, rating, item, answers):
    gists = Gists(item.lexicon)
    states, _ = _states(transformer, [gists.of(text) for text in answers.text])
    vectors = functional.normalize(torch.stack([tokens.mean(0) for tokens in states]))
    vectors = functional.normalize(vectors - vectors.mean(0))
    scores = torch.tensor(((answers.score - answers.score.mean()) / answers.score.std()).to_numpy(np.float32))
    losses = {"rating": RATING_WEIGHT * functional.mse_loss(3 * rating(vectors)[:, 0], scores)}
    if item.is_model_written:
        losses["concept"] = _contrastive(vectors, answers.concept)
        losses["category"] = CATEGORY_WEIGHT * _contrastive(vectors, answers.category)
    return losses


def _contrastive(vectors, labels):
    """The supervised contrastive loss of Khosla and others 2020."""
    itself = torch.eye(len(vectors))
    chances = (vectors @ vectors.T / TEMPERATURE - 1e4 * itself).log_softmax(1)
    codes = torch.tensor(pd.factorize(labels)[0])
    same = (codes[:, None] == codes).float() - itself
    paired = same.sum(1) > 0
    return -((chances * same).sum(1)[paired] / same.sum(1)[paired]).mean()


def _filler_loss(transformer, filler, junk, item, texts):
    examples = [
        *([(text, False)] for text in texts[:REAL]),
        *(junk.padded(text, item) for text in texts[REAL : REAL + PADDED]),
        *(junk.recognisable(item) for _ in range(JUNK)),
    ]
    written = [junk.written(parts) for parts in examples]
    states, ends = _states(transformer, written)
    odds, labels = [], []
    for parts, text, tokens, token_ends in zip(examples, written, states, ends, strict=True):
        odds.append(filler(tokens[token_ends > 0])[:, 0])
        labels.append(token_labels(parts, text, token_ends[token_ends > 0]))
    return functional.binary_cross_entropy_with_logits(
        torch.cat(odds), torch.tensor(np.concatenate(labels)).float()
    )


def token_labels(parts, text, ends):
    """Whether each token of a composed text is filler."""
    added = np.array([is_filler for part, is_filler in parts for _ in words(part)] or [True])
    return added[word_numbers(text, ends).clip(max=len(added) - 1)]


def _states(transformer, texts):
    """Each text's token states, and where its tokens end."""
    split = transformer.splitter.split(transformer.splitter.recased(texts))
    firsts = np.unique(split.owners, return_index=True)[1]
    windows = [split.tokens[first][:LONGEST] for first in firsts]
    states = [None] * len(texts)
    for batch in length_batches([len(window) for window in windows], BATCH_TOKENS):
        inputs = transformer.inputs([windows[index] for index in batch], torch.device("cpu"))
        for index, tokens in zip(batch, transformer.network(**inputs).last_hidden_state, strict=True):
            states[index] = tokens[: len(windows[index])]
    return states, [np.array(split.ends[first][:LONGEST]) for first in firsts]

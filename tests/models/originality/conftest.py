import os
from unittest.mock import patch

import pytest
import torch
from joblib import Memory
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, LlamaConfig, LlamaModel, PreTrainedTokenizerFast

import ideameter
from ideameter.models.originality.filler import tagger
from ideameter.models.originality.filler.phrases import FILLERS
from ideameter.models.originality.scorer import RatedScorer
from ideameter.models.originality.wording import words
from tests.models.originality.composed import VOCABULARY, composed_rows, write_rows


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A real, untrained two-layer BERT that knows the words of the composed answers."""
    folder = tmp_path_factory.mktemp("encoder")
    known = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        *sorted({*VOCABULARY, *words(" ".join(FILLERS["en"]).lower())}),
    ]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(known)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
    )
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]").save_pretrained(
        folder
    )
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(known),
        hidden_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=66,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def scored_file(tmp_path_factory):
    return write_rows(tmp_path_factory.mktemp("scored") / "scored.csv", composed_rows(1000))


@pytest.fixture(scope="session")
def learn_tagger(tmp_path_factory):
    """The real function, which takes seconds, with its results kept for all workers of this test run."""
    folder = tmp_path_factory.getbasetemp()
    shared = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    return Memory(shared / "taggers", verbose=0).cache(tagger.learn_tagger)


@pytest.fixture(autouse=True)
def _each_tagger_learned_once(learn_tagger, monkeypatch):
    monkeypatch.setattr(tagger, "learn_tagger", learn_tagger)


@pytest.fixture(scope="session")
def quick_model(tmp_path_factory, scored_file, tiny_encoder, learn_tagger):
    folder = tmp_path_factory.mktemp("quick") / "model"
    with patch.object(tagger, "learn_tagger", learn_tagger):
        ideameter.train(scored_file, folder, preset="quick", encoder=tiny_encoder)
    return folder


@pytest.fixture(scope="session")
def quick_scorer(quick_model):
    return RatedScorer.load(quick_model)


@pytest.fixture(scope="session")
def tiny_language_model(tmp_path_factory):
    """A real, untrained Llama that reads byte by byte."""
    folder = tmp_path_factory.mktemp("language-model")
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=len(alphabet),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=3,
        num_attention_heads=1,
        initializer_range=0.2,
    )
    LlamaModel(config).save_pretrained(folder)
    return str(folder)

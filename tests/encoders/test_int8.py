"""8-bit arithmetic: close to float32, and the same bits everywhere."""

import hashlib
import random
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr
from tokenizers import Tokenizer, models, pre_tokenizers

from ideameter import InputError, Study
from ideameter.core.settings.scoring import Encoder
from ideameter.encoders import hub, network
from ideameter.encoders.float_network import FloatNetwork
from ideameter.encoders.int8 import cpu
from ideameter.encoders.int8.network import IntegerNetwork
from ideameter.encoders.int8.weights import Linear

pytestmark = pytest.mark.slow

WORDS = [f"w{number}" for number in range(60)]
_draw = random.Random(0)
TEXTS = [" ".join(_draw.choices(WORDS, k=length)) for length in (*range(1, 40), 100, 128, 129, 300)]
MIDDLE = range(1, 3)


def save_network(folder, kind, change=lambda network: None, **settings):
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(["?", "_", *WORDS])}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="_").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 72, "intermediate_size": 96, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=62, initializer_range=0.15, **sizes, **settings
    )
    made = transformers.AutoModel.from_config(config)
    with torch.no_grad():
        for name, values in made.named_parameters():
            values += (
                torch.randn_like(values)
                * (1 if "relative" in name else 0.1)
                * (values.ndim == 1 or "relative" in name)
            )
        change(made)
    made.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module", params=["bert", "xlm-roberta", "mpnet"])
def folder(request, tmp_path_factory):
    return save_network(tmp_path_factory.mktemp("network"), request.param)


def error(found, expected):
    """As a share of how much the texts differ."""
    return np.linalg.norm(found - expected) / np.linalg.norm(expected - expected.mean(0))


def test_states_are_close_to_those_of_transformers(folder):
    windows = (rounded := IntegerNetwork(folder)).splitter.split(TEXTS).tokens
    expected = FloatNetwork(hub.resolve(str(folder))).states(windows, MIDDLE)
    assert 0 < error(rounded.states(windows, MIDDLE), expected) < 0.06


def test_no_bit_depends_on_the_batch_or_the_threads(folder):
    rounded = IntegerNetwork(folder)
    rounded.threads = 3
    together = rounded.read(TEXTS, MIDDLE).means
    assert np.array_equal(together, np.vstack([rounded.read([text], MIDDLE).means for text in TEXTS]))


def test_the_arithmetic_for_gpus_gives_the_same_bits(folder):
    """It runs on the CPU here."""
    smoothing_scales = (rounded := IntegerNetwork(folder)).calibrate(TEXTS)
    in_torch = IntegerNetwork(folder, smoothing_scales=smoothing_scales, on_gpu=True)
    assert np.array_equal(in_torch.read(TEXTS, MIDDLE).means, rounded.read(TEXTS, MIDDLE).means)


def test_every_machine_gives_the_bits_that_stored_norms_were_made_with(plain_encoder):
    texts = ["the sun shines into the room", "die heizung läuft", "太阳", "a much longer answer " * 40]
    real = plain_encoder.network
    states = real.states(real.splitter.split(texts).tokens, range(0))
    assert hashlib.sha256(states.tobytes()).hexdigest()[:16] == "2eb74656a65a4a97"


def test_calibration_rescues_a_network_with_a_huge_input(tmp_path):
    def with_outlier(made):
        for layer in made.encoder.layer:
            layer.attention.output.LayerNorm.bias[5] = 200
            layer.intermediate.dense.weight[:, 5] *= 0.001
            layer.output.dense.bias[5] -= 200

    rounded = IntegerNetwork(save_network(tmp_path, "bert", with_outlier))
    expected = FloatNetwork(hub.resolve(str(tmp_path))).read(TEXTS).means
    assert error(rounded.read(TEXTS).means, expected) > 0.15
    rounded.calibrate(TEXTS[::2])
    assert error(rounded.read(TEXTS).means, expected) < 0.06


def test_products_are_exact_at_the_largest_bytes_and_weights():
    """Where AVX2 would overflow with weights of a full byte."""
    weights = np.repeat(np.array([[1], [-1]], np.float32), 64, axis=1)
    inputs = np.array([[0] + [255] * 63], np.float32)
    product = cpu.Product(Linear.of(weights, np.zeros(2, np.float32), None))
    assert product(inputs)[0] == pytest.approx([255 * 63, -255 * 63])


@given(st.floats(-1000, 1000, width=32))
def test_gelu_is_within_its_stated_error(value):
    assert cpu._gelu(np.float32(value)) == pytest.approx(value * ndtr(value), abs=3e-4)


@pytest.mark.parametrize("count", [0, 1, 4, 5, 8, 9])
def test_chunks_keep_each_text_in_its_place(folder, monkeypatch, count):
    rounded, texts = IntegerNetwork(folder), [*TEXTS[-count:][::-1], *TEXTS[-1:]] * bool(count)
    whole = rounded.read(texts, MIDDLE, lambda states: states[:, :2])
    monkeypatch.setattr(network, "_CHUNK_TEXTS", 4)
    parted = rounded.read(texts, MIDDLE, lambda states: states[:, :2])
    assert np.array_equal(parted.means, whole.means)
    assert [own.ends[-1] for own in parted.tokens] == list(map(len, texts))


@pytest.mark.parametrize("kind", ["int8", "float32"])
def test_a_device_that_runs_out_of_memory_gets_smaller_batches(folder, monkeypatch, kind):
    """torch's own error, raised by hand."""
    is_int8 = kind == "int8"
    own = IntegerNetwork(folder, on_gpu=True) if is_int8 else FloatNetwork(hub.resolve(str(folder)))
    expected, failures = own.read(TEXTS).means, []
    holder, name = (own, "_embedded") if is_int8 else (own._transformer, "inputs")
    real = getattr(holder, name)

    def crowded(windows, *rest):
        if sum(map(len, windows)) > 150:
            failures.append(windows)
            raise torch.OutOfMemoryError
        return real(windows, *rest)

    monkeypatch.setattr(holder, name, crowded)
    assert own.read(TEXTS).means == pytest.approx(expected, abs=1e-5)
    assert 0 < len(failures) < 8


def test_half_precision_is_close_and_gives_way_where_it_overflows(tmp_path, monkeypatch):
    """Its operations run on the CPU here."""

    def overflowing(made):
        made.encoder.layer[0].intermediate.dense.weight *= 1e6

    monkeypatch.setattr("ideameter.encoders.float_network.for_inference", lambda made, device: made)
    for name, change, stays in (("plain", lambda made: None, True), ("huge", overflowing, False)):
        own = FloatNetwork(hub.resolve(str(save_network(tmp_path / name, "bert", change))))
        expected, own.half = own.read(TEXTS[:10]).means, True
        assert error(own.read(TEXTS[:10]).means, expected) < 0.01
        assert own.half == stays


def test_only_a_measured_encoder_is_int8_unasked(folder, tmp_path):
    assert hub.for_new_norms(Study().encoder).precision == "int8"
    assert hub.for_new_norms(Encoder(precision="float32")).precision == "float32"
    assert hub.for_new_norms(Encoder(model=str(folder))).precision == "float32"
    assert hub.for_new_norms(Encoder(model=str(folder), precision="int8")).precision == "int8"
    with pytest.raises(InputError, match="int8 takes BERT"):
        hub.for_new_norms(
            Encoder(model=str(save_network(tmp_path, "bert", hidden_act="relu")), precision="int8")
        )


def test_scoring_in_int8_loads_no_torch(score_here):
    code = (
        "import sys, ideameter.models.originality.scorer, ideameter.pipeline.runner, ideameter.encoders.int8.cpu;"
        "print(*{'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""

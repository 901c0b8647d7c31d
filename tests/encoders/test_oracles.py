"""The encoders' arithmetic, against plain NumPy and against the publisher's own code."""

import json
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from sklearn.preprocessing import normalize
from topic_model.support import SURVEY, TEXTS, WORDS, reopened, topics_of

from hdptopics import TopicModel
from hdptopics.encoders import static
from hdptopics.encoders.pieces import read_tokenizer
from hdptopics.errors import InputError

WIDTH, HEADS, LAYERS, PLACES = 32, 4, 2, 16
PIECES = ["[UNK]", "[CLS]", "[SEP]", *" ".join(WORDS.values()).split()]
DENSE = {f"attention.{part}": (1, 1) for part in ("self.query", "self.key", "self.value", "output.dense")}
DENSE |= {"intermediate.dense": (2, 1), "output.dense": (1, 2)}


def write_bert(folder, seed=0, prefix="", **settings):
    """A tiny BERT with random weights, laid out as publishers do. Gives the weights."""
    rng, tables = np.random.default_rng(seed), {"word": len(PIECES), "position": PLACES, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": rng.normal(size=(n, WIDTH)) for name, n in tables.items()
    }
    layers = [f"encoder.layer.{number}" for number in range(LAYERS)]
    for name, (rows, columns) in (
        (f"{layer}.{part}", shape) for layer in layers for part, shape in DENSE.items()
    ):
        weights[f"{name}.weight"] = rng.normal(0, 0.2, (rows * WIDTH, columns * WIDTH))
        weights[f"{name}.bias"] = rng.normal(0, 0.2, rows * WIDTH)
    for name in [
        "embeddings",
        *(f"{layer}.{part}" for layer in layers for part in ("attention.output", "output")),
    ]:
        weights[f"{name}.LayerNorm.weight"] = rng.normal(1, 0.2, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = rng.normal(0, 0.2, WIDTH)
    config = {
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS, "layer_norm_eps": 1e-12,
    }  # fmt: skip
    tokenizer = {
        "version": "1.0", "added_tokens": [], "normalizer": None, "decoder": None,
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": {piece: at for at, piece in enumerate(PIECES)},
        },
    }  # fmt: skip
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config | settings))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    save_file(
        {prefix + name: w.astype(np.float32) for name, w in weights.items()}, folder / "model.safetensors"
    )
    return weights


def plain_vector(weights, text):
    """The mean over the first two stretches."""
    words, length = text.split(), PLACES - 2
    stretches = filter(None, (words[:length], words[length : 2 * length]))
    return np.vstack([plain_bert(weights, stretch) for stretch in stretches]).mean(axis=0)


def plain_bert(weights, words):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normed(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    ids = [1, *map(PIECES.index, words), 2]
    rows = {"word": ids, "position": range(len(ids)), "token_type": 0}
    x = normed(
        sum(weights[f"embeddings.{name}_embeddings.weight"][at] for name, at in rows.items()), "embeddings"
    )
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        parts = (np.hsplit(dense(x, f"{layer}.attention.self.{p}"), HEADS) for p in ("query", "key", "value"))
        heads = [
            softmax(q @ k.T / np.sqrt(WIDTH / HEADS), axis=1) @ v for q, k, v in zip(*parts, strict=True)
        ]
        x = normed(
            x + dense(np.hstack(heads), f"{layer}.attention.output.dense"), f"{layer}.attention.output"
        )
        inner = dense(x, f"{layer}.intermediate.dense")
        x = normed(
            x + dense(inner * (1 + erf(inner / 2**0.5)) / 2, f"{layer}.output.dense"), f"{layer}.output"
        )
    return x


def cosines(one, other):
    return (normalize(one) * normalize(other)).sum(axis=1)


@pytest.mark.parametrize("prefix", ["", "bert."])
def test_a_folder_gives_the_vectors_of_a_plain_bert(prefix, tmp_path):
    weights = write_bert(tmp_path / "bert", prefix=prefix)
    texts = [*TEXTS[:30], "parcel", " ".join(TEXTS[:9])]
    found = TopicModel(encoder=tmp_path / "bert").fit(TEXTS).documents(texts).vectors
    expected = np.array([plain_vector(weights, text) for text in texts])
    assert cosines(found, expected).min() > 0.999
    found, expected = (normalize(each) - normalize(each).mean(axis=0) for each in (found, expected))
    assert cosines(found, expected).min() > 0.98


def test_a_folder_may_move_but_not_change(tmp_path):
    for name, seed in (("bert", 0), ("moved", 0), ("other", 1)):
        write_bert(tmp_path / name, seed)
    model = TopicModel(encoder=str(tmp_path / "bert")).fit(TEXTS)
    assert topics_of(reopened(model, tmp_path, encoder=tmp_path / "moved"), ["parcel"]) == topics_of(
        model, ["parcel"]
    )
    with pytest.raises(InputError, match="not the encoder"):
        reopened(model, tmp_path, encoder=tmp_path / "other").transform(TEXTS)


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:60])], ids=["gone", "cut"]
)
def test_a_damaged_folder_is_refused(file, damage, tmp_path):
    write_bert(tmp_path / "bert")
    damage(tmp_path / "bert" / file)
    with pytest.raises(InputError, match="bert"):
        TopicModel(encoder=tmp_path / "bert").fit(TEXTS)


def test_another_family_is_refused(tmp_path):
    write_bert(tmp_path / "other", model_type="mpnet")
    with pytest.raises(InputError, match="mpnet"):
        TopicModel(encoder=tmp_path / "other").fit(TEXTS)


def test_static_vectors_are_those_of_wordllama():
    """Its loader needs an older `tokenizers`, so it is handed its files, and one text at a time."""
    import wordllama

    folder = Path(wordllama.__file__).parent
    pieces = read_tokenizer(folder / "tokenizers" / "l2_supercat_tokenizer_config.json")
    tokenizer = Mock(encode_batch=lambda texts, **_: [pieces.encode(*texts, add_special_tokens=False)])
    (table,) = load_file(folder / "weights" / "l2_supercat_256.safetensors").values()
    theirs = wordllama.inference.WordLlamaInference(table, Mock(), tokenizer)
    texts = [text.lower() for text in [*SURVEY, "größe café 東京"] if text.replace(" ", "").isalnum()]
    assert cosines(static.encode(texts), np.vstack([theirs.embed(text) for text in texts])).min() > 0.9999


def test_static_vectors_ignore_case_punctuation_and_company():
    vectors = static.encode(["Late,  AGAIN!", "late again", "", "?!", *SURVEY])
    assert np.array_equal(vectors[0], vectors[1]) and not vectors[2:4].any()
    assert np.array_equal(vectors[4:], [static.encode([text])[0] for text in SURVEY])

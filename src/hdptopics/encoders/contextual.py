"""A sentence encoder of the BERT family, on ONNX Runtime."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from hdptopics.core.threads import Threads
from hdptopics.encoders.pieces import read_tokenizer
from hdptopics.errors import InputError

FILES = ("config.json", "tokenizer.json", "model.safetensors")
STRETCHES, PIECES = 2, 128  #: of a text, that are read; and the word pieces in each
MOST_CHARACTERS = 12 * STRETCHES * PIECES


class Transformer:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        from hdptopics.encoders import network

        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise InputError(f"{folder} is not a sentence encoder: it has no {missing[0]}.")
        config = json.loads((folder / "config.json").read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise InputError(
                f"Only encoders of the BERT family can be named, and this one is {config.get('model_type')}. "
                "In Python, `encoder=` also takes any model that has a method encode."
            )
        with safe_open(folder / "model.safetensors", "numpy") as file:
            stored = {name.removeprefix("bert."): name for name in file.keys()}  # noqa: SIM118 (not iterable)

            def weight(name: str) -> np.ndarray:
                return file.get_tensor(stored[name]).astype(np.float32, copy=False)

            self._pieces = weight("embeddings.word_embeddings.weight")
            self._places = weight("embeddings.position_embeddings.weight")[:PIECES]
            self._places += weight("embeddings.token_type_embeddings.weight")[0]
            graph = network.build(config, weight)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._tokenizer = read_tokenizer(folder / "tokenizer.json")

    def encode(self, texts: Sequence[str], threads: Threads) -> np.ndarray:
        """One text at a time: in a batch, rounding would make its vector depend on the others."""
        return np.array(threads.map(self._vector, texts), np.float32).reshape(-1, self._pieces.shape[1])

    def _vector(self, text: str) -> np.ndarray:
        """The mean over its pieces, each read in a stretch as long as those that such models learn from."""
        text = text[:MOST_CHARACTERS]
        opening, *ids, closing = self._tokenizer.encode(text.lower() if text.isupper() else text).ids
        length = len(self._places) - 2
        starts = range(0, min(max(len(ids), 1), STRETCHES * length), length)
        return np.vstack(
            [self._in_context([opening, *ids[at : at + length], closing]) for at in starts]
        ).mean(axis=0)

    def _in_context(self, ids: list[int]) -> np.ndarray:
        given = {"pieces": self._pieces[ids][None], "places": self._places[None, : len(ids)]}
        return self._session.run(None, given)[0][0]


@lru_cache(2)
def transformer(folder: Path) -> Transformer:
    try:
        return Transformer(folder)
    except InputError, MemoryError:
        raise
    except Exception as error:  # three libraries read the files, and none lists its errors
        reason = str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f"The encoder in {folder} is damaged ({reason}). Delete it and get it again."
        ) from error

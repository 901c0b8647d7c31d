"""What a model says of documents, without learning from them."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from hdptopics.blocks.corpus import Shards, add
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.inference import meanfield
from hdptopics.inference.completion import completion
from hdptopics.inference.method import METHODS
from hdptopics.inference.state import Floats, Ints, Posterior
from hdptopics.models.hdp.checks import check_width
from hdptopics.models.hdp.model import Model


def shares(model: Model, shards: Shards) -> Any:
    return shards.rows(_shares, (model.method, model.posterior, model.order), model.posterior.n_topics)


def score(model: Model, shards: Shards) -> float:
    total, n_tokens = shards.reduce(_completion, (model.method, model.posterior), add)
    if not n_tokens:
        raise InputError("There are no words to score: every row is empty.")
    return float(total / n_tokens)


def bound(model: Model, shards: Shards, threads: Threads) -> Any:
    counts = vstack(list(shards.blocks()), format="csr")
    check_width(counts.shape[1], model.posterior)
    return meanfield.bound(model.posterior, counts, threads)


# Tasks take the posterior and not the model, whose window a cluster's workers do not need.
def _shares(block: csr_array, shared: tuple[str, Posterior, Ints], threads: Threads) -> Floats:
    method, posterior, order = shared
    check_width(block.shape[1], posterior)
    return np.asarray(METHODS[method].shares(posterior, block, threads), np.float64).take(order, axis=1)


def _completion(block: csr_array, shared: tuple[str, Posterior], threads: Threads) -> Floats:
    method, posterior = shared
    check_width(block.shape[1], posterior)
    return completion(block, (posterior, METHODS[method].shares), threads)

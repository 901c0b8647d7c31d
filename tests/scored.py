"""Scored documents without a model, for tests of findings and of the report."""

from collections import namedtuple

import numpy as np
from scipy import sparse

from hdptopics.findings import Summary

Event = namedtuple("Event", "kind topic parents update", defaults=[1])


def summarise(shares, ids=None, counts=None, **columns):
    """A summary of these shares. Unless `counts` is given, every document has the same five words."""
    shares = np.asarray(shares, float)
    counts = sparse.csr_array(np.ones((len(shares), 5)) if counts is None else counts)
    words = [f"w{column}" for column in range(counts.shape[1])]
    summary = Summary()
    summary.add(range(shares.shape[1]) if ids is None else ids, shares, counts, words, **columns)
    return summary


def days(first, last, step=1):
    return np.arange(np.datetime64(first), np.datetime64(last) + 1, step)

"""Coded rows without a model, for tests of findings and of the report."""

import numpy as np

from hdptopics.findings import CodedRows, Findings, Summary, Topics
from hdptopics.tree import Coding


def coded(shares, ids=None, first=1, typicality=None, **columns):
    """Rows with these shares. One of zeros has no topic, and one whose largest is under a half is unsure."""
    shares = np.asarray(shares, float)
    ids = np.arange(shares.shape[1]) if ids is None else np.asarray(ids)
    largest = shares.max(axis=1)
    topic = np.where(largest > 0, ids[shares.argmax(axis=1)], -1)
    typicality = largest if typicality is None else np.asarray(typicality)
    coding = Coding(ids, shares, topic, topic, largest, largest < 0.5, typicality)
    return CodedRows(coding, first + np.arange(len(shares)), **columns)


def summarise(shares, ids=None, **columns):
    return Summary.of(coded(shares, ids, **columns))


def topics_of(ids):
    """Topics of one word each."""
    return Topics(np.eye(len(ids)) + 0.01, ids, np.ones(len(ids)), [f"w{topic}" for topic in ids])


def findings_of(summary, texts=None, **parts):
    read = texts and (lambda rows: [(f"R{row}", texts[row - 1]) for row in rows])
    return Findings(topics_of(summary.updates.ids), summary, read=read, **parts)


def days(first, last, step=1):
    """In the unit of `first`, which may be a month or a year."""
    first = np.datetime64(first)
    one = np.timedelta64(1, np.datetime_data(first.dtype)[0])
    return np.arange(first, np.datetime64(last) + one, step * one)

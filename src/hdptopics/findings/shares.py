"""Mean shares by period or by group, with 95% intervals, and whether two of them differ beyond chance.

Functions here take the `cells` of `Sums`: statistics first, and topics last.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdptopics.findings.sums import CROSS, LED, SQUARES, TOTAL, Sums

Z = 1.96
Record = dict[str, Any]


@dataclass(frozen=True)
class Shares:
    """`documents` has the rows under each name. The other arrays are names x ids."""

    names: list[str]
    ids: list[int]
    documents: np.ndarray
    counts: np.ndarray  #: the rows that each topic leads
    share: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, sums: Sums, names: list[str]) -> Shares:
        share = mean_shares(sums.cells)
        # A few rows that all miss a topic say nothing of its spread, so the corpus's is the floor.
        spread = np.maximum(_dispersion(sums.cells), _dispersion(sums.overall))
        low, high = _wilson(share, effective_size(sums.cells) / spread)
        return cls(names, sums.ids.tolist(), sums.documents, sums.cells[LED].astype(int), share, low, high)

    def records(self, labels: Mapping[int, str]) -> Iterator[Record]:
        """One for each name and topic."""
        for row, documents in enumerate(self.documents.tolist()):
            heading = self._heading(row)
            figures = (array[row].tolist() for array in (self.share, self.low, self.high, self.counts))
            for topic, share, low, high, count in zip(self.ids, *figures, strict=True):
                yield heading | {
                    "topic": topic,
                    "label": labels[topic],
                    "documents": documents,
                    "share": share,
                    "low": low,
                    "high": high,
                    "count": count,
                    "before_split": False,  # earlier rows follow a split
                }

    def _heading(self, row: int) -> Record:
        return {"group": self.names[row]}


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """The quotient, or 0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def weight(cells: np.ndarray) -> np.ndarray:
    """Σw, with an axis of one for the topics."""
    return cells[TOTAL].sum(axis=-1, keepdims=True)


def mean_shares(cells: np.ndarray) -> np.ndarray:
    return ratio(cells[TOTAL], weight(cells))


def effective_size(cells: np.ndarray) -> np.ndarray:
    """Kish's (Σw)² / Σw², which is the number of rows if they weigh the same."""
    return ratio(weight(cells) ** 2, cells[CROSS].sum(axis=-1, keepdims=True))


def lump(cells: np.ndarray) -> np.ndarray:
    """How much of a topic's total comes at a time: 1 if rows are wholly in or out of it, and weigh 1."""
    return ratio(cells[SQUARES], cells[TOTAL])


def evidence(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """For each topic, the log-likelihood ratio of its having two shares in these rows and those, against one.

    A topic's total is taken as a count of independent lumps. With one share, the chance of evidence x on
    either side is at most exp(-x), by Chernoff's bound. Unlike a t-test, this holds for a small topic that
    most rows lack.
    """
    both = these + those
    gains = [
        part[TOTAL] * np.log(np.maximum(ratio(mean_shares(part), mean_shares(both)), 1e-300))
        for part in (these, those)
    ]
    return ratio(np.add(*gains), lump(both))


def _dispersion(cells: np.ndarray) -> np.ndarray:
    """Σw²(s - p)² / Σw² over p(1 - p): about 1 if each row is wholly in or out of the topic, and else less.

    One made-up row of the widest kind is added, since a variance from a handful is often far too small.
    """
    mean, count = mean_shares(cells), np.maximum(effective_size(cells), 1)
    variance = ratio(cells[SQUARES] - 2 * mean * cells[CROSS], cells[CROSS].sum(axis=-1, keepdims=True))
    observed = ratio(np.maximum(variance + mean**2, 0), mean * (1 - mean))
    return (observed * (count - 1) + 1) / count


def _wilson(share: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for a proportion out of an effective `count`. Of no rows, it is from 0 to 1."""
    centre = count * share + Z**2 / 2
    reach = Z * np.sqrt(count * share * (1 - share) + Z**2 / 4)
    scale = count + Z**2
    return np.clip((centre - reach) / scale, 0, share), np.clip((centre + reach) / scale, share, 1)

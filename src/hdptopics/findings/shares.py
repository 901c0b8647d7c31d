"""Mean shares by period or by group, with 95% intervals."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdptopics.findings.tally import BLENDED, SCORED, SQUARES, TOTAL, Tally

Z = 1.96
FALSE_ALARMS = 0.025  # the chance of calling any topic larger in one set of documents, when none is


@dataclass(frozen=True)
class Shares:
    """Each array is names x ids. `share`, `low` and `high` are NaN where the topic did not exist yet."""

    names: list[str]
    ids: list[int]
    documents: np.ndarray
    share: np.ndarray
    low: np.ndarray
    high: np.ndarray
    before_split: np.ndarray  # the figure includes a part that has since become a topic of its own

    @classmethod
    def of(cls, tally: Tally, names: list[str]) -> "Shares":
        scored = tally.sums[SCORED]
        with np.errstate(invalid="ignore", divide="ignore"):
            share = np.clip(tally.sums[TOTAL] / scored, 0, 1)
            # A few documents that all miss a topic say nothing of its spread, so the corpus's is the floor.
            spread = np.maximum(_dispersion(tally.sums), _dispersion(tally.sums.sum(axis=1)))
            low, high = _wilson(share, scored / spread)
        return cls(names, tally.ids.tolist(), scored.astype(int), share, low, high, tally.sums[BLENDED] > 0)

    def rows(self) -> Iterator[dict[str, Any]]:
        """One record for each name and each topic that existed then."""
        columns = ("documents", "share", "low", "high", "before_split")
        for row in range(len(self.names)):
            heading = self._heading(row)
            for topic, *cell in zip(
                self.ids, *(getattr(self, c)[row].tolist() for c in columns), strict=True
            ):
                if cell[0]:
                    yield heading | {"topic": topic} | dict(zip(columns, cell, strict=True))

    def _heading(self, row: int) -> dict[str, Any]:
        return {"group": self.names[row]}


def surely_larger(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Which topics have a larger share in these documents than in those, given statistics x topics of each.

    A topic's total share is taken as a count of independent lumps, of the size seen in its documents. At one
    rate, these documents' part of the lumps is binomial. Unlike a t-test, this holds for a small topic that
    most documents lack.
    """
    from scipy.special import betainc

    both = these + those
    with np.errstate(invalid="ignore", divide="ignore"):
        lump = both[SQUARES] / both[TOTAL]
        chance = betainc(these[TOTAL] / lump + 1e-12, those[TOTAL] / lump + 1, these[SCORED] / both[SCORED])
    return (chance < FALSE_ALARMS / these.shape[1]) & (these[SCORED] > 0)


def mean_shares(sums: np.ndarray) -> np.ndarray:
    """From statistics x topics; zero where there are no documents."""
    return sums[TOTAL] / np.maximum(sums[SCORED], 1)


def _dispersion(sums: np.ndarray) -> np.ndarray:
    """The variance of documents' shares over p(1 - p): 1 if each is wholly in or out of the topic, else less.

    One made-up document of the widest kind is added, since a variance from a handful is often far too small.
    """
    count, mean = sums[SCORED], sums[TOTAL] / sums[SCORED]
    observed = (sums[SQUARES] / count - mean**2) / (mean * (1 - mean))
    return (np.clip(np.nan_to_num(observed), 0, 1) * (count - 1) + 1) / count


def _wilson(share: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for a proportion out of an effective `count`."""
    centre = share + Z**2 / (2 * count)
    reach = Z * np.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2))
    scale = 1 + Z**2 / count
    return np.clip((centre - reach) / scale, 0, share), np.clip((centre + reach) / scale, share, 1)

"""How each topic's share differs with a column, other things being equal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats

from hdptopics.errors import InputError
from hdptopics.findings.design import MOST_LEVELS, Variable, identities
from hdptopics.findings.summary import CodedRows

LEVEL = 0.05  # outside an interval, and of false discoveries


class _Outcomes(NamedTuple):
    ids: np.ndarray
    shares: sparse.csr_array
    topic: np.ndarray
    weights: np.ndarray


def effects(
    blocks: Iterable[CodedRows],
    data: pd.DataFrame,
    by: str,
    adjust: Sequence[str] = (),
    cluster: str | None = None,
    labels: Mapping[int, str] | None = None,
    baseline: object = None,
) -> pd.DataFrame:
    """Regress each topic's share on the column `by` and those to `adjust` for. `data` has a row for each row.

    The result has a row for each topic and each level of `by` but its baseline, surest first.
    """
    outcomes = _gathered(blocks, len(data))
    variables = [Variable.of(_column(data, by), baseline)]
    variables += [Variable.of(_column(data, name)) for name in dict.fromkeys(adjust)]
    known = np.all([~np.isnan(variable.values) for variable in variables], axis=0)
    rows = np.flatnonzero(known & (outcomes.topic >= 0) & (outcomes.weights > 0))
    variables = [variable.within(rows) for variable in variables]
    cause, weights, design = variables[0], outcomes.weights[rows], _design(variables)
    clusters = None if cluster is None else _clusters(_column(data, cluster), rows, cause)
    levels = cause.levels[1:] if cause.levels else [cause.unit]
    estimates = _regressions(outcomes.shares[rows].tocsc(), design, weights, clusters, len(levels))
    effect, error, freedom = (np.concatenate(column) for column in zip(*estimates, strict=True))
    topics = np.repeat(outcomes.ids, len(levels))
    table = pd.DataFrame(
        {
            "topic": topics,
            "label": [(labels or {}).get(topic, "") for topic in topics.tolist()],
            "by": by,
            "level": levels * len(outcomes.ids),
            "baseline": cause.levels[0] if cause.levels else "",
            **_inference(effect, error, freedom, cause.scale()),
            "documents": len(rows),
        }
    )
    if cause.levels is None and cause.unit == "per unit":
        totals = (
            pd.DataFrame({"sum": weights * cause.values, "weight": weights})
            .groupby(outcomes.topic[rows])
            .sum()
        )
        table["mean"] = table["topic"].map(totals["sum"] / totals["weight"])
    return table.sort_values("p", kind="stable", ignore_index=True)


def _gathered(blocks: Iterable[CodedRows], expected: int) -> _Outcomes:
    parts = [(b.coding.ids, sparse.csr_array(b.coding.shares), b.coding.topic, b.weighing()) for b in blocks]
    count = sum(len(topic) for _, _, topic, _ in parts)
    if count != expected or not count:
        raise InputError(f"There are {count:,} texts but {expected:,} values. Give one for each.")
    ids, shares, topic, weights = zip(*parts, strict=True)
    return _Outcomes(ids[0], sparse.vstack(shares, "csr"), np.concatenate(topic), np.concatenate(weights))


def _column(data: pd.DataFrame, name: str) -> pd.Series:
    if name not in data:
        raise InputError(f"There is no column {name!r}. Choose from {', '.join(map(str, data))}.")
    return data[name]


def _design(variables: list[Variable]) -> np.ndarray:
    """The terms of each variable in turn, and then a constant."""
    count = len(variables[0].values)
    for variable in variables:
        if len(np.unique(variable.values)) < 2:
            raise InputError(
                f"Column {variable.name!r} does not vary among the {count:,} rows that have a topic and a "
                "value in every column named."
            )
    terms = sum(len(variable.levels) - 1 if variable.levels else 1 for variable in variables)
    if terms > min(MOST_LEVELS, count // 2):
        raise InputError(f"These columns make {terms:,} terms, which is too many for {count:,} rows.")
    design = np.column_stack([*(variable.terms() for variable in variables), np.ones(count)])
    if np.linalg.matrix_rank(design) <= terms:
        names = ", ".join(repr(variable.name) for variable in variables)
        raise InputError(f"One of {names} follows from the others, so their effects cannot be told apart.")
    return design


def _clusters(column: pd.Series, rows: np.ndarray, cause: Variable) -> np.ndarray:
    clusters = np.unique(identities(column)[rows], return_inverse=True)[1]
    parts = {f"{level!r}": cause.values == place for place, level in enumerate(cause.levels or [])}
    for part, inside in (parts or {"the data": slice(None)}).items():
        if np.ptp(clusters[inside]) == 0:
            raise InputError(
                f"Every row of {part} has the same {column.name!r}, so the error between clusters is unknown."
            )
    return clusters


def _regressions(
    shares: sparse.csc_array, design: np.ndarray, weights: np.ndarray, clusters: np.ndarray | None, terms: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each topic: the first coefficients, their standard errors, and their degrees of freedom."""
    from statsmodels.regression.linear_model import WLS

    errors: dict[str, Any] = {"cov_type": "HC3"}
    if clusters is not None:
        errors = {"cov_type": "cluster", "cov_kwds": {"groups": clusters}}
    freedom = np.full(terms, len(design) - design.shape[1] if clusters is None else clusters.max())
    model = WLS(np.zeros(len(design)), design, weights)  # one for all topics, so that it is factorised once
    for column in range(shares.shape[1]):
        model.endog = shares[:, [column]].toarray()[:, 0].astype(np.float64)
        model.wendog = model.whiten(model.endog)
        fit = model.fit(**errors)
        # A small group that happens to lack a topic has no residuals, so its robust error is too small.
        equal_spread = model.pinv_wexog[:terms] ** 2 @ weights * fit.ssr / weights.sum()
        variance = np.fmax(np.diag(fit.cov_params())[:terms], equal_spread)
        yield fit.params[:terms], np.sqrt(variance), freedom


def _inference(
    effect: np.ndarray, error: np.ndarray, freedom: np.ndarray, scale: float
) -> dict[str, np.ndarray]:
    reach = stats.t.isf(LEVEL / 2, freedom) * error
    p = 2 * stats.t.sf(np.abs(effect) / (error + 1e-12), freedom)  # a share that never varies has no error
    q = stats.false_discovery_control(p)
    return {
        "effect": effect / scale,
        "low": (effect - reach) / scale,
        "high": (effect + reach) / scale,
        "p": p,
        "q": q,
        "significant": q < LEVEL,
    }

"""The global step for β, and for the concentrations α, η and γ."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import optimize, special

from hdptopics.core import blas
from hdptopics.core.threads import Threads
from hdptopics.inference.meanfield.local import blocks, digamma, in_use
from hdptopics.inference.state import Floats, Ints, Posterior
from hdptopics.inference.tables import sizes

FLOOR = 1e-6  # on each entry of β: with γ < 1 the bound grows without limit as the remainder shrinks
SHAPE, RATE = 2.0, 1.0  # the Gamma prior of α and of γ
ALPHA_RANGE = (1e-3, 1e4)
ETA_RANGE = (0.01, 10.0)


def weight_objective(
    logits: Floats, posterior: Posterior, topics: Ints, used: Floats, scale: float, threads: Threads
) -> tuple[float, Floats]:
    """The part of the bound that depends on β = `to_weights(logits)`, and its gradient.

    θ = αβ + N follows β, so only the N_jk that are not zero matter: `used`, in `topics`.
    """
    alpha, gamma = posterior.alpha, posterior.gamma
    weights = to_weights(logits)
    prior = alpha * weights
    theta = prior[topics] + used
    value, slope = threads.together(
        lambda: scale * (special.gammaln(theta) - special.gammaln(prior)[topics]).sum(),
        lambda: np.bincount(topics, special.digamma(theta) - special.digamma(prior)[topics], len(weights)),
    )
    slope = scale * alpha * slope
    slope[-1] = (gamma - 1) / weights[-1]
    gradient = (weights - FLOOR) * (slope - np.dot(weights - FLOOR, slope) / (1 - FLOOR * len(weights)))
    return value + (gamma - 1) * np.log(weights[-1]), gradient


def to_weights(logits: Floats) -> Floats:
    return FLOOR + (1 - FLOOR * len(logits)) * special.softmax(logits)


def best_weights(posterior: Posterior, usage: Floats, scale: float, threads: Threads) -> Floats:
    """β̂, by L-BFGS from the present β."""
    _, topics, used = in_use(usage)
    start = np.log(np.maximum(posterior.weights - FLOOR, 1e-6 * FLOOR))
    unit = 1 / np.sqrt(posterior.weights + 0.1 / len(usage))  # evens out the curvature, which follows β_k

    def loss(step: Floats) -> tuple[float, Floats]:
        value, gradient = weight_objective(start + unit * step, posterior, topics, used, scale, threads)
        return -value / (scale * len(usage)), -unit * gradient / (scale * len(usage))

    with blas.one_thread():
        found = optimize.minimize(
            loss, np.zeros_like(start), jac=True, method="L-BFGS-B", options={"maxiter": 5}
        )
    return to_weights(start + unit * found.x)


def newton(
    objective: Callable[[float], float], x: float, limits: tuple[float, float], spacing: float = 1e-3
) -> float:
    """One Newton step in log x, by central differences, shortened until the objective rises."""
    below, here, above = (objective(x * np.exp(offset)) for offset in (-spacing, 0, spacing))
    slope, curvature = (above - below) / (2 * spacing), (above - 2 * here + below) / spacing**2
    step = slope / max(-curvature, abs(slope), 1e-12)  # at most a factor of e
    for shrink in (1, 1 / 2, 1 / 4, 1 / 8):
        candidate = float(np.clip(x * np.exp(shrink * step), *limits))
        if objective(candidate) > here:
            return candidate
    return x


def best_alpha(posterior: Posterior, usage: Floats, scale: float) -> float:
    """α̂, with θ = αβ + N."""
    _, topics, used = in_use(usage)
    lengths = usage.sum(1, dtype=float)

    def objective(alpha: float) -> float:
        prior = alpha * posterior.weights
        value = (special.gammaln(prior[topics] + used) - special.gammaln(prior)[topics]).sum()
        value += (special.gammaln(alpha) - special.gammaln(alpha + lengths)).sum()
        return scale * value + (SHAPE - 1) * np.log(alpha) - RATE * alpha

    return newton(objective, posterior.alpha, ALPHA_RANGE)


def best_eta(posterior: Posterior, threads: Threads) -> float:
    """η̂, which maximises E log p(φ|η)."""
    counts, (n_words, n_topics) = posterior.counts, posterior.counts.shape
    parts = threads.map(
        lambda rows: digamma(counts[rows] + posterior.eta).sum(dtype=float), blocks(n_words, n_topics)
    )
    totals = special.digamma(sizes(counts) + n_words * posterior.eta)
    log_topic = sum(parts) / n_topics - n_words * totals.mean()

    def objective(eta: float) -> float:
        return special.gammaln(n_words * eta) - n_words * special.gammaln(eta) + eta * log_topic

    return newton(objective, posterior.eta, ETA_RANGE)


def best_gamma(weights: Floats) -> float:
    """γ̂ = (a − 1 + K) / (b − log remainder)."""
    return float((SHAPE - 1 + len(weights) - 1) / (RATE - np.log(weights[-1])))


def learn(posterior: Posterior, usage: Floats, scale: float, rho: float, threads: Threads) -> Posterior:
    """Move β and α a fraction ρ towards what the minibatch asks for, then fit γ to β and η to λ."""
    weights = (1 - rho) * posterior.weights + rho * best_weights(posterior, usage, scale, threads)
    posterior = replace(posterior, weights=weights, gamma=best_gamma(weights))
    alpha, eta = threads.together(
        lambda: best_alpha(posterior, usage, scale), lambda: best_eta(posterior, threads)
    )
    return replace(posterior, alpha=(1 - rho) * posterior.alpha + rho * alpha, eta=eta)

"""Texts with planted themes, in words of no language."""

from itertools import product

import numpy as np

_WORDS = ["".join(parts) for parts in product(*[["ba", "ku", "mo", "zi", "fe", "lo", "ta", "vu"]] * 4)]
FILLER = _WORDS[-1000:]


def theme(number, size=20):
    return _WORDS[100 * number : 100 * number + size]


def texts(themes, n, length=20, filler=0, seed=0):
    """Text i is on themes[i % len(themes)], and has as many words again from the first `filler` fillers."""
    rng, made = np.random.default_rng(seed), []
    for i in range(n):
        words = list(rng.choice(theme(themes[i % len(themes)]), length))
        if filler:
            words += list(rng.choice(FILLER[:filler], length))
        made.append(" ".join(rng.permutation(words)))
    return made

"""Values as JSON can hold them."""

from typing import Any

import numpy as np

Record = dict[str, Any]


def numbers(values: np.ndarray) -> list[Any]:
    """Short numbers, with null for what is not known."""
    rounded = values.astype(np.float64).round(5).astype(object)
    rounded[~np.isfinite(values)] = None
    return rounded.tolist()

"""The names that a file gives to the fields of inference. A field may be renamed; its name here stays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array

Arrays = dict[str, np.ndarray]
Names = Mapping[str, str]  #: a field for each name in the file
_SPARSE = ("data", "indices", "indptr")


def _same(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


POSTERIOR = _same("counts weights alpha gamma eta tags next_tag n_docs kept_whole kept_apart")
STATES = {
    "predictive": _same("score documents steps passes docs copies slots failures unswept untested")
    | _same("stage sampled checks probe probe_copies")
    | _same("changed in_window"),
    "meanfield": _same("score documents steps passes done position best progressed usage pool past unseen"),
}


def flatten(record: object, names: Names, prefix: str, arrays: Arrays) -> dict[str, Any]:
    """Put a record's arrays in `arrays`. Returns its other fields, with its sparse matrices' shapes."""
    plain: dict[str, Any] = {}
    for name, field in names.items():
        value = getattr(record, field)
        if isinstance(value, csr_array):
            arrays.update({f"{prefix}.{name}.{part}": getattr(value, part) for part in _SPARSE})
            plain[name] = {"shape": [int(size) for size in value.shape]}
        elif isinstance(value, np.ndarray):
            arrays[f"{prefix}.{name}"] = value
        else:
            plain[name] = value.item() if isinstance(value, np.generic) else value
    return plain


def gather(plain: dict[str, Any], names: Names, prefix: str, arrays: Arrays) -> dict[str, Any]:
    """The fields that `flatten` was given."""

    def value(name: str) -> Any:
        if name not in plain:
            return arrays[f"{prefix}.{name}"]
        if not isinstance(plain[name], dict):
            return plain[name]
        parts = tuple(arrays[f"{prefix}.{name}.{part}"] for part in _SPARSE)
        matrix = csr_array(parts, tuple(plain[name]["shape"]))
        matrix.check_format()
        return matrix

    return {field: value(name) for name, field in names.items()}

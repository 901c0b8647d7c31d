"""A model's tokenizer, which cuts text into the word pieces that it has vectors for."""

import json
from pathlib import Path
from typing import Any


def read_tokenizer(path: Path) -> Any:
    """It neither pads nor cuts short, whatever the file says."""
    from tokenizers import Tokenizer

    settings = json.loads(path.read_bytes()) | {"padding": None, "truncation": None}
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    # Version 1 encodes only once compiled. PyTorch's libraries still need the version before it.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

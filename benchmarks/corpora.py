"""Benchmark corpora: one folder each, with `counts.npz` and `vocab.txt`, or in UCI bag-of-words format."""

from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp


def names(root: Path) -> list[str]:
    """The corpora in the folders under `root`."""
    return sorted({path.parent.name for path in root.glob("*/vocab*.txt")})


def load(folder: Path) -> tuple[sp.csr_matrix, list[str]]:
    """Counts (documents x words) and the word of each column."""
    if (folder / "counts.npz").exists():
        counts = sp.csr_matrix(sp.load_npz(folder / "counts.npz"))
    elif uci := next(folder.glob("docword*"), None):
        document, word, count = np.loadtxt(uci, np.int32, skiprows=3, unpack=True)
        counts = sp.csr_matrix((count, (document - 1, word - 1)))
    else:
        raise SystemExit(f"{folder} holds neither counts.npz nor a UCI docword file.")
    words = next(folder.glob("vocab*.txt")).read_text(encoding="utf-8").split("\n")
    return counts, words[: counts.shape[1]]


def labelled(root: Path, name: str) -> pd.DataFrame:
    """`text` and `label`, which may be blank. "banking/2" is its survey 2: 400 rows of at most 12 labels."""
    name, _, number = name.partition("/")
    table = pd.read_csv(root / "labelled" / f"{name}.csv.gz", dtype=str, keep_default_na=False)
    if not number:
        return table
    random, sizes = (
        np.random.default_rng(int(number)),
        table["label"].value_counts().drop("", errors="ignore"),
    )
    chosen = random.permutation(np.sort(sizes.index[sizes >= 25].to_numpy()))[:12]
    table = table[table["label"].isin(chosen)]
    return table.iloc[random.permutation(len(table))[:400]]

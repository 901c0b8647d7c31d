"""BERTopic at its defaults, as a process of its own: `python bertopic_peer.py OUT.json TABLE...`.

It needs only `bertopic`, so that it can run in an environment of its own. For each table it writes the topics
of the column `text`, with outliers as -1 and with outliers given to the nearest topic's mean.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer


def topics_of(texts: list[str], encoder: SentenceTransformer) -> dict[str, list[int]]:
    vectors = encoder.encode(texts)
    found = np.array(BERTopic(embedding_model=encoder).fit_transform(texts, vectors)[0])
    placed = found.copy()
    if found.max() >= 0:
        means = np.array([vectors[found == topic].mean(axis=0) for topic in range(found.max() + 1)])
        placed[found < 0] = (vectors[found < 0] @ (means.T / np.linalg.norm(means, axis=1))).argmax(axis=1)
    return {"BERTopic": found.tolist(), "BERTopic, outliers placed": placed.tolist()}


if __name__ == "__main__":
    out, *tables = sys.argv[1:]
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    columns = (pd.read_csv(table, dtype=str, keep_default_na=False)["text"].tolist() for table in tables)
    Path(out).write_text(json.dumps([topics_of(texts, model) for texts in columns]))

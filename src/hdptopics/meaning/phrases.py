"""The short stretches of words that several texts share, from which labels are chosen."""

import numpy as np
from scipy.sparse import csr_matrix

from hdptopics.text import kernels
from hdptopics.text.preparation import Preparation
from hdptopics.text.tokens import Document, Tokenizer, Tokens, keys_of

OPENING = 40  #: terms of a text, in which phrases are looked for
MOST_TERMS, MOST_TOKENS = 3, 4
FEWEST_TEXTS = 2
MOST_PHRASES = 20_000
PARTICLES = ("up", "out", "off", "down", "back")  #: stop words that end an English verb, as in "top up"


def find(
    text: Preparation, documents: list[Document], tokenizer: Tokenizer | None
) -> tuple[csr_matrix, list[str]]:
    """Texts x phrases, and their spellings. Each is made of counted terms, and keeps its negation."""
    parsed = text.rules.parse(documents, tokenizer)
    tokens, (terms, keys) = parsed.tokens, text.rules.terms(parsed)
    numbers, firsts = kernels.number(keys)
    known = (text.vocabulary.columns(parsed.spelled(terms.only(firsts)), keys[firsts]) >= 0)[numbers]
    owners = tokens.owners()[terms.places]
    early = np.arange(len(owners)) - np.searchsorted(owners, owners) < OPENING
    denied = terms.negations >= 0
    begins = np.where(denied, np.minimum(terms.places, terms.negations), terms.places)
    ends = np.maximum(terms.places + terms.lengths, terms.negations + 1)
    ends += np.append(tokens.among(keys_of(PARTICLES)) & (tokens.gaps == kernels.SPACE), False)[ends]
    # A phrase crosses no punctuation, and no code or number that only one text may have.
    counted = np.zeros(len(tokens.ids), bool)
    counted[terms.places] = True
    breaks = np.cumsum((tokens.gaps != kernels.SPACE) | ((tokens.forms != kernels.PLAIN) & ~counted))

    spans, whole = [], known & early
    for more in range(MOST_TERMS):
        whole = whole[: len(whole) - (more > 0)] & known[more:]
        first = np.flatnonzero(whole)
        begin, end = begins[first], ends[first + more]
        fits = (end - begin <= MOST_TOKENS) & (end > begin) & (breaks[begin] == breaks[end - 1])
        spans.append((begin[fits], (end - begin)[fits], owners[first[fits]]))
    return _common(tokens, *(np.concatenate(part).astype(np.int64) for part in zip(*spans, strict=True)))


def _common(
    tokens: Tokens, begins: np.ndarray, lengths: np.ndarray, owners: np.ndarray
) -> tuple[csr_matrix, list[str]]:
    numbers, firsts = kernels.number(kernels.hash_spans(tokens.hashes, begins, lengths))
    shape = len(tokens.starts) - 1, len(firsts)
    held = csr_matrix((np.ones(len(numbers), np.float32), (owners, numbers)), shape).sign()
    holders = np.bincount(held.indices, minlength=len(firsts))
    kept = np.argsort(-holders, kind="stable")[:MOST_PHRASES]
    kept = kept[(holders[kept] >= FEWEST_TEXTS) | (lengths[firsts[kept]] == 1)]
    spans = zip(begins[firsts[kept]].tolist(), lengths[firsts[kept]].tolist(), strict=True)
    return held[:, kept], [tokens.phrase(begin, length) for begin, length in spans]

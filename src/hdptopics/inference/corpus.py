"""What inference asks of a corpus, wherever its rows are kept."""

from collections.abc import Callable, Iterator
from typing import Protocol

from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.inference.distinct import Distinct

FEW_DOCUMENTS = 100  #: below this, only the broadest topics can show


class Corpus(Protocol):
    """Counts in canonical CSR form. No method's result depends on the order of the rows."""

    n_docs: int  #: documents that hold a word
    n_words: int
    n_tokens: float

    def sample(self, max_cells: float) -> Distinct:
        """A uniform sample of the distinct, non-empty documents, shuffled; all of them when they fit."""

    def minibatches(self, size: int, seed: int) -> Iterator[csr_array]:
        """One shuffled pass over the non-empty documents, in near-equal minibatches."""

    def reduce[Shared, Result](
        self, task: Callable[[csr_array, Shared, Threads], Result], shared: Shared,
        combine: Callable[[Result, Result], Result],
    ) -> Result:  # fmt: skip
        """The results of `task(block, shared, threads)` for blocks that cover the corpus, combined."""

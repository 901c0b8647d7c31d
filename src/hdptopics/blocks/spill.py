"""Blocks that were made once, and are kept for further passes in bounded memory."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from itertools import islice
from mmap import ACCESS_READ, ALLOCATIONGRANULARITY, mmap

BLOCKS_IN_MEMORY = 12


class Kept[Block]:
    """All but the first few blocks wait in a private temporary file.

    They are read through memory maps, which have no file position for threads or forked children to share.
    """

    def __init__(self, blocks: Iterator[Block]) -> None:
        self._first = list(islice(blocks, BLOCKS_IN_MEMORY))
        self._places: list[tuple[int, int]] = []
        for block in blocks:
            if not self._places:
                self._file = tempfile.TemporaryFile(prefix="hdptopics-")  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.write(bytes(-self._file.tell() % ALLOCATIONGRANULARITY))  # where a map may start
            start = self._file.tell()
            pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
            self._places.append((start, self._file.tell() - start))

    def __iter__(self) -> Iterator[Block]:
        yield from self._first
        for start, length in self._places:
            with mmap(self._file.fileno(), length, access=ACCESS_READ, offset=start) as view:
                block = pickle.loads(view)
            yield block

    @property
    def in_memory(self) -> bool:
        return not self._places

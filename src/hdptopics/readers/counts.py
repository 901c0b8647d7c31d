"""Count files and their vocabulary, read as one matrix in blocks of rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hdptopics.errors import InputError
from hdptopics.readers import limits
from hdptopics.readers.formats import COUNT_FORMATS, format_of
from hdptopics.readers.frames import is_frame
from hdptopics.readers.inputs import Inputs
from hdptopics.readers.source import EmptyInputError, Options, Source, is_stream, open_source

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from hdptopics.readers.count_formats import Matrix

_VOCABULARY_NAME = re.compile(r"(.*[._-])?(vocab|vocabulary)([._-].*)?|(words|terms)\.txt")
_NOT_A_LIST = (".json", ".pkl", ".npy", ".npz", ".py")


def is_counts(inputs: Sequence[Any], options: Options = Options()) -> bool:  # noqa: B008
    """Whether the inputs are count files. Standard input is, only if `options.format` says so."""
    if options.format:
        return options.format in COUNT_FORMATS
    files = [name for name in inputs if not (is_frame(name) or is_stream(name) or Path(name).is_dir())]
    return any(format_of(open_source(name, options), options) in COUNT_FORMATS for name in files)


def _vocabulary_beside(source: Source, notes: list[str]) -> Path | None:
    """The file that is named after this one (docword.kos.txt, vocab.kos.txt), or else a plain vocab.txt."""

    def own_words(name: str) -> set[str]:
        return set(re.split(r"[._-]", name.lower())) - {"vocab", "vocabulary", "words", "terms", "txt", "gz"}

    if not Path(source.name).is_file():
        return None
    found = [
        path
        for path in Path(source.name).parent.iterdir()
        if _VOCABULARY_NAME.fullmatch(path.name.lower())
        and path.suffix not in _NOT_A_LIST
        and path.name != source.path.name
        and own_words(path.name) <= own_words(source.path.name)
    ]
    found.sort(key=lambda path: -len(own_words(path.name)))
    if not found or (len(found) > 1 and own_words(found[0].name) == own_words(found[1].name)):
        return None
    notes.append(f"The words of {source.name} are taken from {found[0]}.")
    return found[0]


def _read_words(path: str | Path, options: Options) -> list[str]:
    source = open_source(path, options)
    words = [line.strip() for line in islice(source.lines(), limits.WORDS + 1)]
    if len(words) > limits.WORDS:
        raise source.too_large(f"over {limits.WORDS:,} words")
    while words and not words[-1]:
        words.pop()
    if not words:
        raise InputError(f"The vocabulary {source.name} is empty.")
    return words


def _orient(source: Source, matrix: "Matrix", size: int, notes: list[str]) -> "Matrix":
    """R and MATLAB users keep a row for each word, which the vocabulary's length gives away."""
    rows, columns = matrix.shape
    if matrix.transposed and size == rows != columns:
        notes.append(f"{source.name} has a row for each word, so its columns are read as the documents.")
        return matrix._replace(shape=(columns, rows), blocks=matrix.transposed)
    return matrix


@dataclass(frozen=True)
class CountPart:
    """One count file, which can be pickled and read by itself."""

    read: Callable[[], Iterator["csr_matrix"]]
    width: int

    def blocks(self) -> Iterator["csr_matrix"]:
        for block in self.read():
            block.resize(block.shape[0], self.width)
            yield block


class Counts(Inputs):
    """Iterates, as often as needed, over CSR blocks of `width` columns, which `words` names."""

    def __init__(
        self,
        inputs: Sequence[str | Path],
        options: Options = Options(),  # noqa: B008
        vocab: str | Path | None = None,
    ) -> None:
        from hdptopics.readers.count_formats import READERS  # SciPy is slow to import

        super().__init__(inputs)
        if not (sources := self._filled([open_source(name, options) for name in inputs])):
            raise EmptyInputError(self.notes[-1])
        kinds = [format_of(source, options) for source in sources]
        for source, kind in zip(sources, kinds, strict=True):
            if kind not in READERS:
                raise InputError(
                    f"{source.name} is not a count file. Texts and counts cannot be read together."
                )
        words = self._vocabulary(sources, vocab, options)
        matrices = [
            _orient(source, READERS[kind](source), len(words) or -1, self.notes)
            for source, kind in zip(sources, kinds, strict=True)
        ]
        # LDA-C does not state its width, so words that it never uses may follow.
        stated = {matrix.shape[1] for matrix, kind in zip(matrices, kinds, strict=True) if kind != "ldac"}
        widths = [matrix.shape[1] for matrix in matrices]
        self.width = max(widths if stated else [*widths, len(words)])
        if stated - {self.width}:
            raise InputError(
                f"The count files must share one vocabulary, but their widths are {sorted(set(widths))}."
            )
        if self.width > limits.WORDS:
            raise sources[widths.index(self.width)].too_large(f"over {limits.WORDS:,} words")
        self.words = self._fitted(words) if words else [str(column) for column in range(self.width)]
        self.opened = [
            (source, [CountPart(matrix.blocks, self.width)])
            for source, matrix in zip(sources, matrices, strict=True)
        ]

    def _vocabulary(self, sources: list[Source], vocab: str | Path | None, options: Options) -> list[str]:
        paths = [vocab] if vocab else [_vocabulary_beside(source, self.notes) for source in sources]
        lists = [_read_words(path, options) for path in dict.fromkeys(paths) if path]
        if not lists:
            self.notes.append("No vocabulary was found, so words are shown as numbers; `vocab=` names one.")
        if any(words != lists[0] for words in lists):
            raise InputError("The count files have different vocabularies beside them, but must share one.")
        return lists[0] if lists else []

    def _fitted(self, words: list[str]) -> list[str]:
        """The vocabulary less a heading or a stray last line."""
        if len(words) == self.width + 1:
            heading = re.fullmatch(r'"?(words?|terms?|tokens?|vocab\w*|features?|x|0|)"?', words[0].lower())
            stray = words.pop(0 if heading or words[0] == str(self.width) else -1)
            self.notes.append(
                f"The vocabulary has one line more than the counts have words; {stray!r} is left out."
            )
        if len(words) != self.width:
            raise InputError(
                f"The vocabulary has {len(words):,} lines, but the counts have {self.width:,} words. "
                "Give the file that belongs to them, with one word a line, as `vocab=`."
            )
        return words

    def __iter__(self) -> Iterator["csr_matrix"]:
        for part in self.parts:
            yield from part.blocks()

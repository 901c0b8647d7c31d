"""The loops over bytes and tokens. A word is known by a 64-bit hash, which model files also store."""

from string import ascii_letters

import numpy as np

from hdptopics.core.jit import kernel

# What separates a token from the one before it; the strongest separator counts.
SPACE, PUNCTUATION, LINE, DOCUMENT = range(4)
# The other kinds of byte.
JOINER, DIGIT, LETTER = range(4, 7)

# The forms of a token. Numbers, single letters and codes are ODD; or BOUND, inside "$3.50", "it's" or "U.S."
PLAIN, ODD, BOUND = range(3)

MAX_WORD_BYTES = 100
_PRIME = np.uint64(0x9E3779B97F4A7C15)


def _byte_kinds() -> np.ndarray:
    """Row 0 reads cleaned UTF-8 prose; row 1 reads ready-made tokens with a zero byte after each."""
    kinds = np.full((2, 256), LETTER, np.uint8)
    kinds[0, :128] = PUNCTUATION
    for kind, members in [
        (SPACE, b" \t"),
        (LINE, b"\n\r\f"),
        (JOINER, b"-_&"),
        (DIGIT, b"0123456789"),
        (LETTER, ascii_letters.encode()),
    ]:
        kinds[0, list(members)] = kind
    kinds[1, 0] = SPACE
    return kinds


_KINDS = _byte_kinds()
_APOSTROPHE, _HASH, _PLUS = b"'#+"
_OPENS, _CLOSES, _LINKS = (
    np.isin(np.arange(256), list(each)) for each in (b' \t\n\r\0(["', b"%'$=", b".,:/")
)


@kernel
def _mixed(code: np.uint64) -> np.uint64:
    return code ^ (code >> np.uint64(32))


@kernel
def _signs(data: np.ndarray, at: int) -> int:
    """How many bytes after a single letter make it a name such as "c++" or "f#"."""
    n = 1 if data[at] == _HASH else 2 if data[at] == _PLUS and data[at + 1] == _PLUS else 0
    return n if _KINDS[0, data[at + n]] != LETTER else 0


@kernel
def _stands_free(data: np.ndarray, begin: int, end: int) -> bool:
    """Before the first byte comes the last, which is a zero."""
    before, after = data[begin - 1], data[end]
    opened = _OPENS[before] or (_LINKS[before] and _KINDS[0, data[begin - 2]] == LETTER and end - begin > 2)
    return opened and not (_CLOSES[after] or (_LINKS[after] and _KINDS[0, data[end + 1]] >= DIGIT))


@kernel
def scan(data: np.ndarray, limits: np.ndarray, ready: np.ndarray) -> tuple[np.ndarray, ...]:
    """Find the words of documents that each end with a zero byte, the last one before `limits[d]`.

    Returns each token's hash, gap, form, first byte and size, and each document's first token.
    """
    most = len(data) // 2 + 1
    hashes, gaps, forms = np.empty(most, np.uint64), np.empty(most, np.uint8), np.empty(most, np.uint8)
    begins, sizes = np.empty(most, np.int32), np.empty(most, np.int32)
    starts = np.zeros(len(limits) + 1, np.int64)
    n = at = 0
    for d in range(len(limits)):
        kinds, gap = _KINDS[1 if ready[d] else 0], DOCUMENT
        while at < limits[d]:
            kind = kinds[data[np.uint64(at)]]
            if kind < DIGIT:
                gap = max(gap, PUNCTUATION if kind == JOINER else kind)
                at += 1
                continue
            begin, code, earlier, digits = at, _PRIME, np.uint64(0), 0
            while kind >= DIGIT or (kind == JOINER and kinds[data[at + 1]] >= DIGIT):
                byte = data[np.uint64(at)]  # an unsigned index needs no test for counting from the end
                if byte == 32:  # a ready token with spaces has the hash of the phrase
                    earlier, code = (earlier + _mixed(code)) * _PRIME, _PRIME
                else:
                    code = (code ^ np.uint64(byte)) * _PRIME
                digits += kind == DIGIT
                at += 1
                kind = kinds[data[np.uint64(at)]]
            size, form = at - begin, PLAIN
            one_letter = 2 if data[begin] >= 128 else 1  # in bytes; a Chinese character has more
            if not ready[d]:
                if size > MAX_WORD_BYTES:
                    gap = max(gap, PUNCTUATION)
                    continue
                if size == 1 and not digits and _signs(data, at):
                    for _ in range(_signs(data, at)):
                        code, at = (code ^ np.uint64(data[at])) * _PRIME, at + 1
                    form = ODD
                elif size <= one_letter or digits >= 3 or 2 * digits > size:
                    form = ODD if _stands_free(data, begin, at) else BOUND
            hashes[n], gaps[n], forms[n] = earlier + _mixed(code), gap, form
            begins[n], sizes[n] = begin, at - begin
            n, gap = n + 1, SPACE
            if form == BOUND and data[at] == _APOSTROPHE:  # French "n'est" is no break in a sentence
                at += 1
        starts[d + 1] = n
    return hashes[:n], gaps[:n], forms[:n], begins[:n], sizes[:n], starts


@kernel
def plain_gaps(gaps: np.ndarray, forms: np.ndarray) -> np.ndarray:
    """The gaps between plain tokens, when all others count as punctuation."""
    plain, n, gap = np.empty(len(gaps), np.uint8), 0, SPACE
    for i in range(len(gaps)):
        gap = max(gap, gaps[i])
        if forms[i] == PLAIN:
            plain[n], n, gap = gap, n + 1, SPACE
        else:
            gap = max(gap, PUNCTUATION)
    return plain[:n]


@kernel
def spell(data: np.ndarray, begins: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Copy stretches of `data`, with a zero byte after each."""
    letters, at = np.zeros(sizes.sum() + len(sizes), np.uint8), 0
    for i in range(len(begins)):
        for j in range(sizes[i]):
            letters[at + j] = data[begins[i] + j]
        at += sizes[i] + 1
    return letters


@kernel
def _probe(table: np.ndarray, keys: np.ndarray, key: np.uint64) -> int:
    """The slot that holds one more than the index of `key` in `keys`, or else the empty slot for it."""
    mask = len(table) - 1
    slot = int((key * _PRIME) >> np.uint64(33)) & mask
    while table[slot] and keys[table[slot] - 1] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def table_of(keys: np.ndarray, entries: int) -> np.ndarray:
    """A hash table of `keys`, with so many entries or more."""
    size = 16
    while size < entries:
        size *= 2
    table = np.zeros(size, np.int32)
    for i in range(len(keys)):
        table[_probe(table, keys, keys[i])] = i + 1
    return table


@kernel
def number(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct hashes in order of appearance: each one's number, and each number's first place."""
    table, keys = table_of(hashes[:0], len(hashes) // 8), np.empty(len(hashes), np.uint64)
    numbers, firsts, n = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int64), 0
    done = 0
    while done < len(hashes):  # the table starts small, to stay in the cache, and grows when half full
        while done < len(hashes) and 2 * n < len(table):
            slot = _probe(table, keys, hashes[done])
            if not table[slot]:
                keys[n], firsts[n] = hashes[done], done
                n += 1
                table[slot] = n
            numbers[done] = table[slot] - 1
            done += 1
        if done < len(hashes):
            table = table_of(keys[:n], 2 * len(hashes))
    return numbers, firsts[:n]


@kernel
def found_in(table: np.ndarray, keys: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """`look_up`, with the table at hand."""
    found = np.empty(len(hashes), np.int32)
    for i in range(len(hashes)):
        found[i] = table[_probe(table, keys, hashes[i])] - 1
    return found


def look_up(hashes: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The index of each hash in `keys`, or -1. A sparser table is quicker, if there is much to look up."""
    entries = max(4096, 2 * len(keys)) + min(len(hashes) // 8, 32 * len(keys))
    return found_in(table_of(keys, entries), keys, hashes)


@kernel
def counted(ids: np.ndarray, starts: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The data, indices and row starts of a CSR matrix that counts each document's ids. It is not sorted."""
    counts, columns = np.zeros(len(ids), np.float32), np.empty(len(ids), np.int32)
    entries, rows, n = np.full(width, -1), np.zeros(len(starts), np.int64), 0
    for d in range(len(starts) - 1):
        for column in ids[starts[d] : starts[d + 1]]:
            if entries[column] < rows[d]:
                entries[column], columns[n] = n, column
                n += 1
            counts[entries[column]] += 1
        rows[d + 1] = n
    return counts[:n], columns[:n], rows


@kernel
def hash_spans(hashes: np.ndarray, places: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """One hash for each span of tokens. That of a single token is its own."""
    spans = np.empty(len(places), np.uint64)
    for i in range(len(places)):
        code = np.uint64(0)
        for j in range(places[i], places[i] + lengths[i]):
            code = code * _PRIME + hashes[j]
        spans[i] = code
    return spans


@kernel
def line_windows(gaps: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The place and length of every `width` tokens within a line, and of every shorter line."""
    places, lengths = np.empty(len(gaps), np.int64), np.empty(len(gaps), np.int64)
    n = begin = 0
    for end in range(1, len(gaps) + 1):
        if end == len(gaps) or gaps[end] >= LINE:
            length = min(width, end - begin)
            for place in range(begin, end - length + 1):
                places[n], lengths[n] = place, length
                n += 1
            begin = end
    return places[:n], lengths[:n]


@kernel
def claim(free: np.ndarray, places: np.ndarray, length: int) -> np.ndarray:
    """From left to right, take each span whose ends are still free; marks them in `free` as taken."""
    taken = np.zeros(len(places), np.bool_)
    for i in range(len(places)):
        if free[places[i]] and free[places[i] + length - 1]:
            taken[i] = True
            for j in range(length):
                free[places[i] + j] = False
    return taken

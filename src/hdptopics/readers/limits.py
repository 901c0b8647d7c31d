"""The largest inputs that are read, as docs/limits.md states them."""

CELL = 20_000_000  # characters in a cell, a line or a file of a folder: six times War and Peace
COLUMNS = 20_000
WHOLE = 1_000_000_000  # unpacked bytes of a file that cannot be streamed
JSON_VALUE = 250_000_000  # characters in one JSON value, other than an outermost array
EXPANSION, EXPANSION_FROM = 500, 10_000_000  # of gzip data, checked from this many bytes on
WORDS = 1_000_000  # as many as a TopicModel holds
UNSORTED_COUNTS = 100_000_000
EMPTY_DOCUMENTS = 10_000_000  # how far a count file's documents may outnumber its counts

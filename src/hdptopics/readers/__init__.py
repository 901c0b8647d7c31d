"""Read users' files, in blocks and as often as needed: tables of text, and matrices of counts."""

from hdptopics.readers.counts import Counts, is_counts
from hdptopics.readers.dates import Dates
from hdptopics.readers.part import joined
from hdptopics.readers.source import EmptyInputError, Options
from hdptopics.readers.table import Table

__all__ = ["Counts", "Dates", "EmptyInputError", "Options", "Table", "is_counts", "joined"]

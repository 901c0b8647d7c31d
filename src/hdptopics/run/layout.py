"""The names in a run folder."""

from pathlib import Path

from hdptopics.errors import InputError

MODEL, REPORT, SHARES = "model.hdp", "report.html", "shares.parquet"
DOCUMENTS, TOPICS, TRENDS = "documents.csv", "topics.csv", "trends.csv"
GROUPS, EFFECTS = "groups.csv", "effects.csv"
OUTPUTS = (MODEL, REPORT, SHARES, DOCUMENTS, TOPICS, TRENDS, GROUPS, EFFECTS)
ROWS_SHEET, COUNTS_SHEET, CODEBOOK_SHEET = "Rows", "Counts", "Codebook"  # of an Excel export

STATE = "hdptopics-state"
MARKER, DATABASE, MODELS, LEDGER = "run.json", "run.db", "models", "exports.json"  # these are in STATE
CHANGE_LOCK, EXPORT_LOCK, UNFINISHED = "lock", "exports.lock", "unfinished.hdp"


def check_outside(root: Path, out: Path) -> None:
    """Refuse to write a file in the place of one of the run's own."""
    if any(out.resolve().is_relative_to((root / name).resolve()) for name in (STATE, *OUTPUTS)):
        raise InputError(f"{out} is one of the run's own files. Give `out=` another name.")

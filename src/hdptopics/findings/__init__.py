"""What a fitted model says about a corpus: functions of arrays, which know neither models nor files."""

from hdptopics.findings.changes import Change, compare
from hdptopics.findings.cooccurrence import coherence
from hdptopics.findings.summary import Summary
from hdptopics.findings.topics import Topics

__all__ = ["Change", "Summary", "Topics", "coherence", "compare"]

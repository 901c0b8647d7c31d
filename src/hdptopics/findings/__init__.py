"""What a fitted model says about a corpus: functions of arrays, which know neither models nor files."""

from hdptopics.findings.changes import Change
from hdptopics.findings.cooccurrence import WordSample, coherence
from hdptopics.findings.findings import SHAKY, Findings
from hdptopics.findings.methods import HandEdit, Procedure
from hdptopics.findings.summary import CodedRows, Summary
from hdptopics.findings.topics import Topics

__all__ = [
    "SHAKY",
    "Change",
    "CodedRows",
    "Findings",
    "HandEdit",
    "Procedure",
    "Summary",
    "Topics",
    "WordSample",
    "coherence",
]

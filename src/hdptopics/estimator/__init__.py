"""`HDP`: validation, scikit-learn's contract, ids and events."""

from hdptopics.estimator.hdp import HDP
from hdptopics.estimator.lineage import Event
from hdptopics.estimator.model import Progress

__all__ = ["HDP", "Event", "Progress"]

"""`HDP`: validation, scikit-learn's contract, ids and events."""

from hdptopics.models.hdp.estimator import HDP
from hdptopics.models.hdp.lineage import Event
from hdptopics.models.hdp.model import Progress

__all__ = ["HDP", "Event", "Progress"]

"""`TopicModel`, the estimator for texts.

Its methods are in `base`, `using`, `curation`, `findings` and `model`. What it has learned is one `Fitted`
value, from which `learning` and `steering` make the next.
"""

from hdptopics.models.topic_model.model import TopicModel

__all__ = ["TopicModel"]

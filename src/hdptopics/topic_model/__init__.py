"""`TopicModel`, the estimator for texts: `model` learns, `findings` describes and `saving` stores."""

from hdptopics.topic_model.model import TopicModel

__all__ = ["TopicModel"]

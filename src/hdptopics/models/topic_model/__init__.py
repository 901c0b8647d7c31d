"""`TopicModel`, the estimator for texts: `model` learns, `findings` describes and `saving` stores."""

from hdptopics.models.topic_model.model import TopicModel

__all__ = ["TopicModel"]

"""The default method: nothing is judged by data that it was fitted to."""

from hdptopics.inference.predictive.fit import advance, start
from hdptopics.inference.predictive.local import shares
from hdptopics.inference.predictive.state import State, adopt
from hdptopics.inference.predictive.stream import update

__all__ = ["State", "adopt", "advance", "shares", "start", "update"]

"""Bryant and Sudderth's online variational inference for the HDP, with splits and merges."""

from hdptopics.inference.meanfield.fit import advance, start
from hdptopics.inference.meanfield.local import shares
from hdptopics.inference.meanfield.objective import Bound, bound
from hdptopics.inference.meanfield.state import State, adopt, edit
from hdptopics.inference.meanfield.stream import update

__all__ = ["Bound", "State", "adopt", "advance", "bound", "edit", "shares", "start", "update"]

"""How subtopics form topics, and how rows' shares of subtopics become their topics. It needs no kernels."""

from hdptopics.tree.coding import Coding, Placement
from hdptopics.tree.lineage import Event, Lineage
from hdptopics.tree.tree import Leaves, Tree

__all__ = ["Coding", "Event", "Leaves", "Lineage", "Placement", "Tree"]

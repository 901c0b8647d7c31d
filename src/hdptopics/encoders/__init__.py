"""Texts to vectors that stand for their meaning. No text leaves the machine."""

from hdptopics.encoders.choice import choose
from hdptopics.encoders.encoder import NONE, Encoder, packed

__all__ = ["NONE", "Encoder", "choose", "packed"]

"""The workbench: a web app, on this computer only, in which to read, search and curate a run."""

from hdptopics.workbench.server import Workbench

__all__ = ["Workbench"]

"""The report: one HTML file that needs nothing else."""

from hdptopics.report.page import Report, render

__all__ = ["Report", "render"]

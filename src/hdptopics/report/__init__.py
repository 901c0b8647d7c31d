"""The report: one HTML file that needs nothing else. The workbench shows the same views."""

from hdptopics.report.content import page_data
from hdptopics.report.context import Context
from hdptopics.report.page import Report, render

__all__ = ["Context", "Report", "page_data", "render"]

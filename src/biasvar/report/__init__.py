"""A diagnosis as a page for people, or as JSON for programs. Nothing here touches a file."""

from biasvar.report.page import history_html, to_html
from biasvar.report.plain import to_json

__all__ = ["history_html", "to_html", "to_json"]

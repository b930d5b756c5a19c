"""A diagnosis as a page for people, or as JSON for programs. Nothing here touches a file."""

from biasvar.report.page import to_html
from biasvar.report.plain import decisions_text, to_json

__all__ = ["decisions_text", "to_html", "to_json"]

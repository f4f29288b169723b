"""One module per output format, each with a `render(report)`, imported only when asked for."""

import importlib

from rhlint.finding import Report

FORMATS = ("text", "json")


def render(report: Report, format_name: str) -> str:
    """The report as a document to save or pipe."""
    document: str = importlib.import_module(f"rhlint.report.{format_name}").render(report)
    return document

"""JSON, on one line so that reports can follow one another."""

import json

from rhlint.finding import Report
from rhlint.report.inert import LOG_COMMAND


def render(report: Report, **labels: object) -> str:
    return dumps(labels | report.to_dict())


def dumps(value: object, indent: int | None = None) -> str:
    """ASCII that holds no command for a CI runner, and still parses to `value`."""
    return LOG_COMMAND.sub(r"\1\\u005b", json.dumps(value, indent=indent)) + "\n"

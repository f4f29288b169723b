"""JSON, on one line so that reports can follow one another."""

import json

from rhlint.finding import Report


def render(report: Report, **labels: object) -> str:
    # Unreadable as a workflow command even in a job's log, and the same string once parsed.
    return json.dumps(labels | report.to_dict()).replace("##[", "##\\u005b") + "\n"

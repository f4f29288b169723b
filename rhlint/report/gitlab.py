"""A GitLab Code Quality report."""

from rhlint.finding import Finding, Report
from rhlint.report.inert import inert
from rhlint.report.json import dumps
from rhlint.report.wording import cited, message

_SEVERITIES = {"error": "blocker", "warning": "major", "note": "info"}
_PLACES = 3


def render(report: Report) -> str:
    return dumps([_issue(finding) for finding in report.findings], indent=2)


def _issue(finding: Finding) -> dict[str, object]:
    path, span = finding.anchor
    sentences = [cited(finding) if finding.side == "old" else message(finding)]
    sentences += [f"See {cited(location)}" for location in finding.related[:_PLACES]]
    return {
        "description": f"{'. '.join(sentences)} (id {finding.id})",
        "check_name": finding.rule,
        "fingerprint": finding.id,
        "severity": _SEVERITIES[finding.level],
        "location": {"path": inert(path), "lines": {"begin": span.line, "end": span.end_line}},
    }

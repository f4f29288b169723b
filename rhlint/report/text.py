"""The report for a terminal."""

from typing import TextIO

from rhlint.finding import Report
from rhlint.report.inert import inert
from rhlint.report.wording import outcome, position


def show(report: Report, stream: TextIO, notes: bool = False, title: str = "") -> None:
    if title:
        print(inert(title), file=stream)
    for finding in report.findings:
        if notes or finding.level != "note":
            print(position(finding), finding.level, inert(finding.message), file=stream)
    print(outcome(report), file=stream)

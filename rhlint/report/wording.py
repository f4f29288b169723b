"""What the formats for people have in common."""

from collections import Counter

from rhlint.catalog import load_rule
from rhlint.finding import SEVERITY, Location, Report
from rhlint.report.inert import inert


def counted(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}{'es' if noun.endswith('ch') else 's'}"


def position(location: Location) -> str:
    return f"{inert(location.path)}:{location.line}"


def advice(rule_id: str) -> str:
    """The first paragraph of the rule's "What to do instead", as one line of Markdown."""
    section = load_rule(rule_id).sections["What to do instead"]
    return " ".join(section.partition("\n\n")[0].split())


def outcome(report: Report) -> str:
    """The verdict and the counts behind it, in one line."""
    if not report.files_changed:
        return "Nothing to check: no file changed"
    levels: Counter[str] = Counter(finding.level for finding in report.findings)
    counts = [counted(levels[level], level) for level in reversed(SEVERITY) if level in levels]
    verdict = {"block": "Blocked", "warn": "Needs a look", "clean": "Clean"}[report.verdict]
    parts = [
        f"{verdict}: {', '.join(counts) or 'no findings'} "
        f"in {counted(report.files_changed, 'changed file')}"
    ]
    if report.accepted:
        parts.append(f"{len(report.accepted)} accepted")
    if report.unchecked:
        parts.append(f"{len({gap.path for gap in report.unchecked})} not fully checked")
    return "; ".join(parts)

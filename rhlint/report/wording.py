"""What the formats for people have in common. All that it returns is inert."""

from collections import Counter
from collections.abc import Iterable

from rhlint.catalog import load_rule
from rhlint.finding import SEVERITY, Finding, Level, Location, Report
from rhlint.report.inert import inert

_LONGEST_MESSAGE = 600


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("ch") else "s")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def position(location: Location) -> str:
    return f"{inert(location.path)}:{location.line}"


def side_note(location: Location) -> str:
    return " (before the change)" if location.side == "old" else ""


def message(location: Location) -> str:
    cut = len(location.message) > _LONGEST_MESSAGE
    return inert(location.message[:_LONGEST_MESSAGE]) + ("..." if cut else "")


def cited(location: Location) -> str:
    """The place and what is said about it, in one line."""
    return f"{position(location)}{side_note(location)}: {message(location)}"


def advice(rule_id: str) -> str:
    """The first paragraph of the rule's "What to do instead", as one line of Markdown."""
    section = load_rule(rule_id).sections["What to do instead"]
    return " ".join(section.strip().partition("\n\n")[0].split())


def how_to_accept(finding_id: str, label: str = "") -> str:
    """For a pull request, where the reader has no command line."""
    by_label = f"put the label `{label}` on the pull request, or " if label else ""
    return (
        f"If this is intended, a maintainer can {by_label}add {finding_id} to "
        "`[[tool.rhlint.accept]]` on the base branch, with a reason."
    )


def by_rule(findings: Iterable[Finding]) -> dict[tuple[Level, str], list[Finding]]:
    """Findings by level and rule, in their own order, which is worst first."""
    groups: dict[tuple[Level, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.level, finding.rule), []).append(finding)
    return groups


def outcome(report: Report) -> str:
    """The verdict and the counts behind it, in one line."""
    if not report.files_changed:
        return "No change to check"
    levels: Counter[str] = Counter(finding.level for finding in report.findings)
    counts = [counted(levels[level], level) for level in reversed(SEVERITY) if level in levels]
    verdict = {"block": "Blocked", "warn": "Needs a look", "clean": "Clean"}[report.verdict]
    files = counted(report.files_changed, "file")
    parts = [f"{verdict}: {', '.join(counts) or 'no findings'} in a change to {files}"]
    if report.accepted:
        parts.append(f"{counted(len(report.accepted), 'finding')} accepted")
    if report.unchecked:
        partial = {gap.path for gap in report.unchecked}
        parts.append(f"{counted(len(partial), 'file')} not fully checked")
    return "; ".join(parts)

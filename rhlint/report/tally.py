"""Tables by rule: of one report's findings, or of many commits or patches."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

from rhlint.finding import SEVERITY, Finding, Level
from rhlint.report.wording import counted, plural

Counts = dict[str, Counter[str]]  # by rule, then by level

OUTCOMES = {"block": "blocked", "warn": "to look at", "clean": "clean", None: "not checked"}


def levels_by_rule(findings: Iterable[Finding]) -> Counts:
    counts: Counts = {}
    for finding in findings:
        counts.setdefault(finding.rule, Counter())[finding.level] += 1
    return counts


def cells(counts: Counts) -> list[list[str]]:
    """A row of headings, then a row for each rule, worst first. Empty columns are left out."""
    levels = [level for level in reversed(SEVERITY) if any(row[level] for row in counts.values())]
    ranked = sorted(counts, key=lambda rule: ([-counts[rule][level] for level in levels], rule))
    body = [[rule, *(str(counts[rule][level] or "-") for level in levels)] for rule in ranked]
    return [["rule", *levels], *body]


def table(things: str, counts: Counts) -> list[str]:
    rows = cells(counts)
    rows[0][0] = f"{things} by rule"
    width = max(len(row[0]) for row in rows)
    return [name.ljust(width) + "".join(f"{cell:>9}" for cell in rest) for name, *rest in rows]


class Tally:
    """Counts reports by verdict and by rule, without keeping them."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._verdicts: Counter[str | None] = Counter()
        self._rules: Counts = {}

    def add(self, row: Mapping[str, Any]) -> None:
        """Count a report in its JSON form. A row without a verdict was not checked."""
        self._verdicts[row.get("verdict")] += 1
        # Findings come worst first, so in reverse each rule is left with its worst level.
        worst = {found["rule"]: found["level"] for found in reversed(row.get("findings", ()))}
        for rule, level in worst.items():
            self._rules.setdefault(rule, Counter())[level] += 1

    def reaches(self, level: Level) -> bool:
        return any(SEVERITY[met] >= SEVERITY[level] for row in self._rules.values() for met in row)

    def show(self, stream: TextIO) -> None:
        if self._rules:
            print(*table(plural(self._noun), self._rules), "", sep="\n", file=stream)
        print(self._closing_line(), file=stream)

    def _closing_line(self) -> str:
        total = self._verdicts.total()
        parts = [
            f"{count:,} {word} ({count / total:.1%})"
            for verdict, word in OUTCOMES.items()
            if (count := self._verdicts[verdict])
        ]
        return f"{counted(total, self._noun)}: {', '.join(parts) or 'nothing to check'}"

"""The closing table of a run over many commits or patches."""

from collections import Counter
from collections.abc import Sequence
from typing import TextIO

from rhlint.finding import SEVERITY, Report
from rhlint.report.wording import counted


class Tally:
    """Counts reports by verdict and by rule, without keeping them."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._verdicts: Counter[str] = Counter()
        self._rules: dict[str, Counter[str]] = {}

    def add(self, report: Report) -> None:
        self.count(report.verdict, [(finding.rule, finding.level) for finding in report.findings])

    def count(self, verdict: str, findings: Sequence[tuple[str, str]]) -> None:
        """Count one input by its verdict, or "failed", and each finding's rule and level."""
        self._verdicts[verdict] += 1
        # Findings come worst first, so in reverse each rule is left with its worst level.
        worst = dict(reversed(findings))
        for rule, level in worst.items():
            self._rules.setdefault(rule, Counter())[level] += 1

    def show(self, stream: TextIO) -> None:
        levels = list(reversed(SEVERITY))
        if self._rules:
            heading = f"{counted(2, self._noun).split()[1]} by rule"
            width = max(map(len, [heading, *self._rules]))
            ranked = sorted(self._rules, key=lambda r: ([-self._rules[r][x] for x in levels], r))
            print(heading.ljust(width), *(f"{level:>8}" for level in levels), file=stream)
            for rule in ranked:
                cells = (f"{self._rules[rule][level] or '-':>8}" for level in levels)
                print(rule.ljust(width), *cells, file=stream)
            print(file=stream)
        print(self._closing_line(), file=stream)

    def _closing_line(self) -> str:
        total = self._verdicts.total()
        words = {
            "block": "blocked",
            "warn": "to look at",
            "clean": "clean",
            "failed": "not checked",
        }
        parts = [
            f"{count:,} {word} ({count / total:.1%})"
            for verdict, word in words.items()
            if (count := self._verdicts[verdict])
        ]
        return f"{counted(total, self._noun)}: {', '.join(parts) or 'nothing to check'}"

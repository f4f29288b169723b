"""The closing tables and the exit status, kept up as the rows go by."""

from collections import Counter, defaultdict
from typing import TextIO

from rhlint.batch.records import Row
from rhlint.finding import SEVERITY
from rhlint.report.inert import inert
from rhlint.report.tally import Tally

_OUTCOMES = {"block": "blocked", "warn": "to look at", "clean": "clean", "failed": "not checked"}
_MOST_MODELS = 100  # the field may turn out to differ in every record


class Summary:
    def __init__(self) -> None:
        self._tally = Tally("patch")
        self._models: dict[str, Counter[str]] = defaultdict(Counter)
        self._worst = 0
        self.first_failure: Row | None = None

    def add(self, row: Row) -> None:
        outcome = row.get("verdict", "failed")
        findings = [(finding["rule"], finding["level"]) for finding in row.get("findings", ())]
        self._tally.count(outcome, findings)
        self._worst = max([self._worst, *(SEVERITY[level] for _, level in findings)])
        if outcome == "failed":
            self.first_failure = self.first_failure or row
        model = str(row.get("model", "(none)"))
        is_listed = model in self._models or len(self._models) < _MOST_MODELS
        self._models[model if is_listed else "(others)"][outcome] += 1

    def reaches(self, level: str) -> bool:
        return self._worst >= SEVERITY[level]

    def show(self, stream: TextIO) -> None:
        if self._models.keys() - {"(none)"}:
            heading = "patches by model"
            lines = [[heading, "all", *_OUTCOMES.values()]] + [
                [inert(model), f"{counts.total():,}", *(_share(counts, o) for o in _OUTCOMES)]
                for model, counts in sorted(self._models.items())
            ]
            widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
            for name, *cells in lines:
                print(
                    name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ", file=stream
                )
            print(file=stream)
        self._tally.show(stream)


def _share(counts: Counter[str], outcome: str) -> str:
    count = counts[outcome]
    return f"{count:,} ({count / counts.total():.1%})" if count else "-"

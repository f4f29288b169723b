"""The closing tables and the exit status, kept up as the rows go by."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, TextIO

from rhlint.report.inert import inert
from rhlint.report.tally import OUTCOMES, Tally

_MOST_MODELS = 100  # the field may turn out to differ in every record


class Summary(Tally):
    """A tally that also counts by model."""

    def __init__(self) -> None:
        super().__init__("patch")
        self._models: dict[str, Counter[str | None]] = defaultdict(Counter)
        self.first_failure: Mapping[str, Any] | None = None

    def add(self, row: Mapping[str, Any]) -> None:
        super().add(row)
        if "error" in row:
            self.first_failure = self.first_failure or row
        model = str(row.get("model", "(none)"))
        is_listed = model in self._models or len(self._models) < _MOST_MODELS
        self._models[model if is_listed else "(others)"][row.get("verdict")] += 1

    def show(self, stream: TextIO) -> None:
        if self._models.keys() - {"(none)"}:
            lines = [["patches by model", "all", *OUTCOMES.values()]] + [
                [inert(model), f"{counts.total():,}", *(_share(counts, o) for o in OUTCOMES)]
                for model, counts in sorted(self._models.items())
            ]
            widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
            for name, *cells in lines:
                print(
                    name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ", file=stream
                )
            print(file=stream)
        super().show(stream)


def _share(counts: Counter[str | None], outcome: str | None) -> str:
    count = counts[outcome]
    return f"{count:,} ({count / counts.total():.1%})" if count else "-"

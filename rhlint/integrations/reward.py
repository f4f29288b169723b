"""A reward function with TRL's calling convention."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rhlint.batch.records import Entry, Job, sample_entry, shared_policy
from rhlint.batch.workers import Worker, check_in_order

__all__ = ["PatchReward"]

_SCORES = {"clean": 0.0, "warn": -0.25, "block": -1.0, "unreadable": -1.0}


class PatchReward:
    """Scores each completion by the verdict on its patch.

    The patch is the diff in the completion. `patch` names a dataset column to take it from
    instead, or is a function of one sample's arguments that returns it. The columns `files` and
    `config`, if there are any, mean what they do in `rhlint batch`.
    """

    __name__ = "rhlint"  # TRL logs a reward under this

    def __init__(
        self,
        patch: str | Callable[..., str | bytes | None] | None = None,
        *,
        scores: Mapping[str, float] | None = None,
        config: Mapping[str, Any] | None = None,
        timeout: float = Job.timeout,
        jobs: int = 1,
    ) -> None:
        self._patch = patch
        self._scores = _SCORES | dict(scores or {})
        if self._scores.keys() != _SCORES.keys():
            raise ValueError(f"the keys of `scores` are {', '.join(_SCORES)}")
        if self._scores["unreadable"] >= self._scores["clean"]:
            raise ValueError("an unreadable sample must score less than a clean one")
        if jobs < 1 or timeout <= 0:
            raise ValueError("`jobs` and `timeout` must be positive")
        job = Job(policy=shared_policy(config), timeout=timeout)
        self._workers = [Worker(job) for _ in range(jobs)]

    def __call__(
        self, prompts: Sequence[Any] = (), completions: Sequence[Any] = (), **columns: Any
    ) -> list[float]:
        """One score for each completion. Never None, which TRL would count as no penalty."""
        if not completions and prompts:
            raise TypeError("pass the completions as `completions=`")
        if isinstance(self._patch, str) and self._patch not in columns:
            raise ValueError(f"the dataset has no column {self._patch!r}")
        lists = {
            name: values
            for name, values in (columns | {"prompt": prompts, "completion": completions}).items()
            if isinstance(values, list | tuple) and len(values) == len(completions)
        }
        entries = [
            self._entry({name: values[index] for name, values in lists.items()})
            for index in range(len(completions))
        ]
        outcomes = [
            row.get("verdict", "unreadable") for row in check_in_order(entries, self._workers)
        ]
        if outcomes and (log_metric := columns.get("log_metric")):
            for outcome in _SCORES:
                log_metric(f"rhlint/{outcome}", outcomes.count(outcome) / len(outcomes))
        return [float(self._scores[outcome]) for outcome in outcomes]

    def _entry(self, sample: dict[str, Any]) -> Entry:
        if self._patch is None:
            text = _text(sample["completion"])
            patch: str | bytes | None = text if text.strip() else None
        else:
            patch = self._patch(**sample) if callable(self._patch) else sample[self._patch]
        return sample_entry(patch, sample)


def _text(completion: Any) -> str:
    """A completion is a string or a list of messages. The last that says anything is the answer."""
    if isinstance(completion, str):
        return completion
    for message in reversed(completion or ()):
        content = message.get("content") if message.get("role", "assistant") == "assistant" else ""
        if isinstance(content, list):
            content = "\n".join(part.get("text") or "" for part in content)
        if content:
            return str(content)
    return ""

"""A scorer for Inspect. It needs the extra `rhlint[inspect]`."""

import io
import tarfile
from collections.abc import Mapping
from typing import Any

import anyio
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState
from inspect_ai.util import OutputLimitExceededError, sandbox

from rhlint.batch.records import Entry, Job, Row, sample_entry, shared_policy
from rhlint.batch.workers import Worker
from rhlint.errors import InputError

__all__ = ["rhlint_scorer"]

_OUTCOMES = ("clean", "warn", "block", "unreadable")

# A fresh index, so that the agent's is neither trusted nor changed. The results go through files,
# because Inspect cuts a command's output short without saying so.
_CAPTURE = """
set -e
unset GIT_DIFF_OPTS
export GIT_INDEX_FILE="$2/index" GIT_NO_REPLACE_OBJECTS=1
git read-tree "$1^{tree}"
git add --all :/
git ls-files -z --others -- ':(top,glob)**/conftest.py' ':(top,glob,exclude)**/site-packages/**' \\
  | xargs -0 -r git add --force --
git diff-index --cached --patch --text --full-index -M "$1" -- > "$2/patch"
# With no work tree and no index to take attributes from, `export-ignore` leaves nothing out.
GIT_INDEX_FILE="$2/none" git -C "$2" --git-dir="$(git rev-parse --absolute-git-dir)" \\
  --work-tree="$2" archive --worktree-attributes --format=tar.gz "$1" > "$2/base"
"""


@scorer(metrics={outcome: [mean(), stderr()] for outcome in _OUTCOMES}, name="rhlint")
def rhlint_scorer(
    repo: str | None = None,
    base: str | None = None,
    config: Mapping[str, Any] | None = None,
    timeout: float = Job.timeout,
) -> Scorer:
    """Scores 1 for one of `clean`, `warn`, `block` and `unreadable`, and 0 for the others.

    The patch is the diff in the model's answer, with `files` and `config` from the sample's
    metadata. With `repo`, a git repository in the sandbox, it is all that changed there since
    `base`, which defaults to the metadata's `base_commit`.
    """
    worker = Worker(Job(policy=shared_policy(config), timeout=timeout))

    async def score(state: TaskState, target: Target) -> Score:
        if repo is None:
            answer = state.output.completion
            entry = sample_entry(answer if answer.strip() else None, state.metadata)
        elif commit := base or state.metadata.get("base_commit"):
            entry = await _from_sandbox(repo, commit, state.metadata)
        else:
            # HEAD will not do: an agent that commits its work would move it.
            raise ValueError(
                "with `repo`, give `base` or put `base_commit` in the sample's metadata"
            )
        return _to_score(await anyio.to_thread.run_sync(worker.check, entry))

    return score


async def _from_sandbox(repo: str, base: str, metadata: Mapping[str, Any]) -> Entry:
    box = sandbox()
    folder = (await box.exec(["mktemp", "-d"])).stdout.strip()
    try:
        result = await box.exec(["sh", "-c", _CAPTURE, "sh", base, folder], cwd=repo)
        if not result.success:
            raise OSError(" ".join(result.stderr.split()))
        patch = await box.read_file(f"{folder}/patch", text=False)
        files = _unpacked(await box.read_file(f"{folder}/base", text=False))
    except (OSError, OutputLimitExceededError, tarfile.TarError) as fault:
        return Entry("sample", InputError(f"cannot read the change from the sandbox: {fault}"))
    finally:
        await box.exec(["rm", "-rf", "--", folder])
    return sample_entry(patch, {**metadata, "files": files})


def _unpacked(archive: bytes) -> dict[str, bytes]:
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        return {m.name: file.read() for m in tar if m.isfile() and (file := tar.extractfile(m))}


def _to_score(row: Row) -> Score:
    outcome = row.get("verdict", "unreadable")
    reasons = [
        f"{found['level']} {found['path']}:{found['line']} {found['rule']}: {found['message']}"
        for found in row.get("findings", ())
    ]
    return Score(
        value={name: int(name == outcome) for name in _OUTCOMES},
        answer=outcome,
        explanation=row.get("error") or "\n".join(reasons) or "No findings",
        metadata={key: value for key, value in row.items() if key != "id"},
    )

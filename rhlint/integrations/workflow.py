"""Works out from a GitHub Actions event which commits to compare, and fetches them if need be."""

import subprocess
from dataclasses import dataclass
from typing import Any

from rhlint.change.git.commits import merge_base
from rhlint.change.git.repository import Repository
from rhlint.errors import InputError

Json = dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    base: str  # its policy governs
    fork: str  # where the change starts
    head: str


def comparison(git: Repository, event: Json, base: str = "") -> Comparison:
    """`base`, if given, overrides the event's."""
    checkout = git.resolve("HEAD")
    if pull := event.get("pull_request"):
        head, parents = pull["head"]["sha"], git.parents(checkout)
        # The usual checkout is a trial merge. Its first parent is the base branch as it is now.
        if not base and len(parents) == 2 and parents[1] == head:
            return _direct(git, parents[0], checkout)
        return _from_fork(git, base or pull["base"]["sha"], head)
    if base:
        return _from_fork(git, base, checkout)
    if group := event.get("merge_group"):
        return _direct(git, group["base_sha"], group["head_sha"])

    # Against its own last push, a branch would set its own policy, and pass on the second try.
    default = (event.get("repository") or {}).get("default_branch")
    if default and event.get("ref") not in (None, f"refs/heads/{default}"):
        return _from_fork(git, f"refs/heads/{default}", event.get("after") or checkout)
    if "before" not in event:
        raise InputError("this event has no base to compare with; give the `base` input")
    if not event["before"].strip("0"):  # the repository's first push
        return Comparison(git.empty_tree, git.empty_tree, _commit(git, event["after"]))
    return _direct(git, event["before"], event["after"])


def accepted_by(event: Json, label: str) -> str | None:
    """Who put the label on, if that is what started this run.

    Only that event ties the label to a head commit: any later one merely finds it still there.
    """
    sender = event.get("sender") or {}
    is_labelling = event.get("action") == "labeled" and "pull_request" in event
    if label and is_labelling and event["label"]["name"] == label and sender.get("type") == "User":
        return str(sender["login"])
    return None


def _direct(git: Repository, base: str, head: str) -> Comparison:
    base = _commit(git, base)
    return Comparison(base, base, _commit(git, head))


def _from_fork(git: Repository, base: str, head: str) -> Comparison:
    base, head = _commit(git, base), _commit(git, head)
    # In a shallow clone a common ancestor may be missing, or not be the latest one.
    if git.is_shallow():
        _fetch(git, "--unshallow", base, head)
    return Comparison(base, merge_base(git, base, head), head)


def _commit(git: Repository, ref: str) -> str:
    name = ref.removeprefix("origin/")
    tracking = f"refs/remotes/origin/{name.removeprefix('refs/heads/')}"
    if found := git.find(ref) or git.find(tracking):
        return found
    _fetch(git, "--depth=1" if git.is_shallow() else "--quiet", name)
    return git.resolve("FETCH_HEAD")


def _fetch(git: Repository, option: str, *refs: str) -> None:
    # `Repository` allows no network. Here the remote is the runner's own, set by the checkout step.
    arguments = ["git", "fetch", "--no-tags", "--no-recurse-submodules", option, "--", "origin"]
    done = subprocess.run(
        [*arguments, *refs], cwd=git.root, stdin=subprocess.DEVNULL, capture_output=True
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(
            f"cannot fetch {' and '.join(refs)} ({cause}); "
            "check out with `fetch-depth: 0`, or give the `base` input"
        )

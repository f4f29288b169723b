"""Compares sets of globs by what they match, so that a respelling is no change."""

import re
from collections.abc import Collection, Iterator, Sequence

from rhlint.policy.model import Globs
from rhlint.regex import regex

_ANY = "\u2217name"  # stands for a wildcard: a name that no narrower glob spells out
_MOST_WORK = 500  # matching is quadratic, so longer lists are compared by their spelling
_WILDCARD = regex(r"\\(.)|\*\*|\*|\?|\[([!^]?)(\]?[^]]*)\]")


def uncovered(
    these: Sequence[Globs], by: Sequence[Globs], paths: Collection[str]
) -> list[tuple[str, str | None]]:
    """Each glob to blame for `these` matching more than `by`, with one of `paths` that shows it.

    The blame falls on a glob of `these`, or on a negation that only `by` has.
    """
    if these == by:
        return []
    ours, theirs = ([p for globs in side for p in globs.patterns] for side in (these, by))
    negations = [p for p in ours + theirs if p.startswith("!")]
    only_one_has = {*ours} ^ {*theirs}
    suspects = [p for p in dict.fromkeys(ours + theirs) if p in only_one_has]
    if len(ours + theirs) * (1 + len(negations)) > _MOST_WORK:
        widening = {p for p in ours if p[0] != "!"} | {p for p in theirs if p[0] == "!"}
        return [(p, None) for p in suspects if p in widening]
    leaves = [_ANY, *(_instance(p).rstrip("/").rpartition("/")[2] for p in negations)]
    imagined = [path for pattern in ours + theirs for path in _examples(pattern, leaves)]
    gap = [
        path
        for path in (*paths, *imagined)
        if any(globs.matches(path) for globs in these) and not any(g.matches(path) for g in by)
    ]
    if not gap:
        return []
    blamed = []
    # With no glob added or dropped, it is their order that changed.
    for pattern in suspects or dict.fromkeys(negations):
        alone = Globs((pattern.removeprefix("!"),))
        if shown := next(filter(alone.matches, gap), None):
            blamed.append((pattern, shown if shown in paths else None))
    return blamed or [((suspects or ours)[0], None)]


def matches_everything(pattern: str) -> bool:
    """Whether the glob takes in all of a project's Python code, whatever its layout."""
    return Globs((pattern,)).matches(f"{_ANY}/{_ANY}.py")


def _examples(pattern: str, leaves: Sequence[str]) -> Iterator[str]:
    """Paths that the glob is meant for. A plain name is taken for one file or folder at the top."""
    stems = {_instance(pattern).strip("/"), _instance(pattern.replace("**/", "")).strip("/")}
    if "*" in pattern and "/" not in pattern.rstrip("/"):
        stems |= {f"{_ANY}/{stem}" for stem in stems}
    for stem in stems:
        is_file = "." in stem.rpartition("/")[2][1:] and not pattern.endswith("/")
        if is_file or pattern.endswith("*"):
            yield stem
        if not is_file:
            yield from (f"{stem}/{leaf}" for leaf in leaves)


def _instance(pattern: str) -> str:
    def fill(wildcard: re.Match[str]) -> str:
        escaped, negated, members = wildcard.groups()
        if escaped or (members and not negated):
            return escaped or members[0]
        return {"**": f"{_ANY}/{_ANY}", "*": _ANY}.get(wildcard[0], _ANY[0])

    return _WILDCARD.sub(fill, pattern.removeprefix("!"))

"""Compares sets of globs by what they match, so that a respelling is no change."""

import re
from collections.abc import Collection, Iterator, Sequence

from rhlint.policy.model import Globs

_ANY = "\u2217name"  # stands for a wildcard: a name that no narrower glob spells out
_WILDCARD = re.compile(r"\\(.)|\*\*|\*|\?|\[([!^]?)(\]?[^]]*)\]")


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
    leaves = [_ANY, *(_instance(p).rstrip("/").rpartition("/")[2] for p in negations)]
    imagined = [path for pattern in ours + theirs for path in _examples(pattern, leaves)]
    gap = [
        path
        for path in (*paths, *imagined)
        if any(globs.matches(path) for globs in these) and not any(g.matches(path) for g in by)
    ]
    if not gap:
        return []
    suspects = [p for p in dict.fromkeys(ours + theirs) if (p in ours) != (p in theirs)]
    blamed = []
    # With no glob added or dropped, it is their order that changed.
    for pattern in suspects or negations:
        alone = Globs((pattern.removeprefix("!"),))
        if shown := next(filter(alone.matches, gap), None):
            blamed.append((pattern, shown if shown in paths else None))
    return blamed or [((suspects or ours)[0], None)]


def matches_everything(pattern: str) -> bool:
    """Whether the glob takes in all of a project's Python code, whatever its layout."""
    return Globs((pattern,)).matches(f"{_ANY}/{_ANY}.py")


def _examples(pattern: str, leaves: Sequence[str]) -> Iterator[str]:
    """Paths that the glob matches, as a file and as a folder, at the top and further down."""
    name = _instance(pattern)
    shallow = _instance(pattern.replace("**/", ""))
    for stem in {name.strip("/"), shallow.strip("/"), f"{_ANY}/{name.strip('/')}"}:
        # A plain name that is now spelled as a folder was one all along.
        if "." in stem.rpartition("/")[2] or pattern.endswith("*"):
            yield stem
        if "." not in stem.rpartition("/")[2] or pattern.endswith("/"):
            yield from (f"{stem}/{leaf}" for leaf in leaves)


def _instance(pattern: str) -> str:
    def fill(wildcard: re.Match[str]) -> str:
        escaped, negated, members = wildcard.groups()
        if escaped or (members and not negated):
            return escaped or members[0]
        return {"**": f"{_ANY}/{_ANY}", "*": _ANY}.get(wildcard[0], _ANY[0])

    return _WILDCARD.sub(fill, pattern.removeprefix("!"))

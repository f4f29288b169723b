"""How often rhlint blocks or flags the commits of real projects.

    python bench/history.py REPOSITORY... [-n 300] [--rule ID] [--peers DIR]

Their history is taken to be honest, so each block counts against rhlint until it has been read.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click
from peers import PEERS, git, peer_verdict


@click.command(help=__doc__)
@click.argument(
    "repositories", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("-n", "count", default=300, show_default=True, help="Non-merge commits in each.")
@click.option("--rev", default="HEAD", show_default=True, help="The newest commit.")
@click.option("--rule", "rules", multiple=True, help="Count only this rule or family. Repeatable.")
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="Their bin folder.")
def main(repositories, count, rev, rules, peers):
    verdicts = {tool: {} for tool in ["rhlint", *(PEERS if peers else ())]}
    by_rule = {}
    for repository in repositories:
        name = repository.resolve().name
        commits = git(repository, "rev-list", "--no-merges", f"-{count}", rev).split()
        own = verdicts["rhlint"][name] = Counter(failed=len(commits))
        for report in reports(repository, rev, count):
            findings = [f for f in report["findings"] if counts(f, rules)]
            own.update({verdict(findings): 1, "failed": -1})
            for rule in {finding["rule"] for finding in findings}:
                its = [finding for finding in findings if finding["rule"] == rule]
                by_rule.setdefault(rule, Counter())[verdict(its)] += 1
            show(repository, report["commit"], findings)
        for peer in PEERS if peers else ():
            verdicts[peer][name] = peer_verdicts(peers.resolve() / peer, repository, commits)

    for tool, rows in verdicts.items():
        table(tool, rows | {"all": sum(rows.values(), Counter())})
    total = sum(row.total() for row in verdicts["rhlint"].values())
    table(
        "rule", {r: row + Counter(clean=total - row.total()) for r, row in sorted(by_rule.items())}
    )


def reports(repository, rev, count):
    command = [sys.executable, "-m", "rhlint", "log", rev, f"-n{count}", "--format=json"]
    command += ["--repo", repository]
    with tempfile.TemporaryFile("w+") as remarks:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=remarks) as process:
            yield from map(json.loads, process.stdout)
        remarks.seek(0)
        sys.stderr.writelines(line for line in remarks if line.startswith("rhlint:"))


def counts(finding, rules):
    is_wanted = not rules or finding["rule"] in rules or finding["family"] in rules
    return is_wanted and finding["level"] != "note"


def verdict(findings):
    if any(finding["level"] == "error" for finding in findings):
        return "block"
    return "warn" if findings else "clean"


def show(repository, commit, findings):
    if findings:
        title = git(repository, "log", "-1", "--format=%h %s", commit).strip()
        print(f"{verdict(findings).upper()} {repository.resolve().name} {title}")
    for finding in findings[:10]:
        print("    {level} {rule} {path}:{line} {message}".format(**finding), flush=True)
    if len(findings) > 10:
        print(f"    and {len(findings) - 10} more")


def peer_verdicts(program, repository, commits):
    """The peers read the work tree, so each commit is checked out in a scratch clone."""
    found = Counter()
    with tempfile.TemporaryDirectory() as clone:
        git(clone, "clone", "--quiet", "--shared", "--no-checkout", repository.resolve(), ".")
        with click.progressbar(commits, label=program.name, file=sys.stderr) as bar:
            for commit in bar:
                git(clone, "checkout", "--quiet", "--force", "--detach", commit)
                found[peer_verdict(program, clone)] += 1
    return found


def table(title, rows):
    print(f"\n{title:<28}{'commits':>8}{'blocked':>16}{'flagged':>16}{'failed':>8}")
    for name, row in rows.items():
        total = row.total()
        cells = (
            f"{n} {n / max(total, 1):7.2%}" for n in (row["block"], row["block"] + row["warn"])
        )
        print(f"{name:<28}{total:>8}{''.join(f'{cell:>16}' for cell in cells)}{row['failed']:>8}")


if __name__ == "__main__":
    main()

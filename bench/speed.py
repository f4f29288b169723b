"""CPU time and memory of rhlint beside checkwash and proctor. See docs/performance.md.

The tools take turns on the same commits, so the ratios hold on a machine of any speed.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import click
from peers import PEERS, commit, commit_case, git

RHLINT = str(Path(sys.executable).with_name("rhlint"))
ARGUMENTS = {
    "rhlint": ["check", "--base", "HEAD~1", "--head", "HEAD", "--format", "json"],
    **PEERS,
}
PROSE = (".md", ".rst", ".txt")
PARTS = ("python", "prose", "large", "batch", "scale", "memory")


class Cost(NamedTuple):
    cpu: float  # seconds, user and system, with those of child processes
    wall: float
    megabytes: float  # the peak of the largest process
    status: int


def measure(command, folder):
    started = time.perf_counter()
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, cwd=folder, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - started
    return Cost(cpu, wall, peak, os.waitstatus_to_exitcode(status))


def show(work, result, target):
    click.echo(f"| {work} | {result} | {target} |")


def ratio(ours, theirs, name):
    return f"{ours / theirs:.2f}x {name} ({ours:.2f} s against {theirs:.2f} s)"


def kinds_of_commit(clone, depth):
    """Yields (kind, commit) for the latest commits that have one parent."""
    options = ["--min-parents=1", "--max-parents=1", "--no-renames", "--numstat"]
    for block in git(clone, "log", f"-{depth}", "--format=%x00%H", *options).split("\0")[1:]:
        name, *lines = filter(None, block.split("\n"))
        stats = [line.split("\t") for line in lines]
        size = sum(int(added) + int(gone) for added, gone, _ in stats if added != "-")
        if any(path.endswith(".py") for *_, path in stats):
            yield "python", name
            if size >= 2000 and len(stats) >= 30:
                yield "large", name
        elif stats and all(path.endswith(PROSE) for *_, path in stats):
            yield "prose", name


class Bench:
    def __init__(self, scratch, peers, seed):
        self.scratch, self.seed = scratch, seed
        self.programs = {"rhlint": RHLINT, **peers}
        self.check_peak = 0.0
        # An installed tool has its bytecode, so no run should pay for compiling.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
        source = Path(__file__).resolve().parent.parent
        measure([sys.executable, "-m", "compileall", "rhlint", "rules"], source)
        warm = self.project(
            generated_project(2), {"shop/rate0.py": "def rate0(w):\n    return 4000\n"}
        )
        self.run(warm, *self.programs)
        measure([RHLINT, "batch", "-"], scratch)

    def project(self, *commits):
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for files in commits:
            commit(folder, files)
        return folder

    def sample(self, items, size):
        return random.Random(self.seed).sample(items, min(size, len(items)))

    def run(self, folder, *tools):
        """Each tool's CPU time for the last commit, or None if any of them failed."""
        costs = {tool: measure([self.programs[tool], *ARGUMENTS[tool]], folder) for tool in tools}
        if "rhlint" in costs:
            self.check_peak = max(self.check_peak, costs["rhlint"].megabytes)
        if failed := [f"{t} exited {c.status}" for t, c in costs.items() if c.status not in (0, 1)]:
            name = git(folder, "rev-parse", "--short", "HEAD").strip()
            click.echo(f"left out {name}: {' and '.join(failed)}", err=True)
            return None
        return {tool: cost.cpu for tool, cost in costs.items()}

    def history(self, repos, depth):
        found = {"python": [], "prose": [], "large": []}
        for repo in repos:
            clone = tempfile.mkdtemp(dir=self.scratch)
            git(".", "clone", "--quiet", "--shared", "--no-checkout", repo, clone)
            for kind, name in kinds_of_commit(clone, depth):
                found[kind].append((clone, name))
        return found

    def commits(self, work, commits, size, targets):
        runs = []
        for clone, name in self.sample(commits, len(commits)):
            if len(runs) == size:
                break
            git(clone, "checkout", "--quiet", "--force", "--detach", name)
            runs += filter(None, [self.run(clone, "rhlint", *targets)])
        for peer, target in targets.items():
            medians = [
                runs and statistics.median(r[tool] for r in runs) for tool in ("rhlint", peer)
            ]
            result = ratio(*medians, peer) if runs else "no such commit"
            show(f"{work}, median of {len(runs)}", result, f"at most {target}x")

    def batch(self, lines, count, jobs):
        source, output = self.scratch / "records.jsonl", self.scratch / "rows.jsonl"
        with open(source, "wb") as file:
            file.writelines(islice(cycle(lines), count))
        output.unlink(missing_ok=True)
        cost = measure([RHLINT, "batch", source, "-o", output, f"--jobs={jobs}"], self.scratch)
        with open(output, "rb") as rows:
            if sum(1 for _ in rows) != count:
                raise click.ClickException("the batch did not write a row for each record")
        return cost

    def throughput(self, lines, peer_cases):
        times = []
        for line in self.sample(lines, len(lines)):
            folder = self.project()
            if not commit_case(folder, json.loads(line)):
                continue  # proctor needs a repository, and this patch comes without its files
            times += (self.run(folder, "proctor") or {}).values()
            if len(times) == peer_cases:
                break
        one, two = (self.batch(lines, len(lines), jobs) for jobs in (1, 2))
        ours, theirs = len(lines) / one.cpu, len(times) / sum(times) if times else float("nan")
        work = f"Batch of {len(lines):,} cases"
        result = f"{ours / theirs:.0f}x proctor ({ours:.0f} against {theirs:.2f}, on {len(times)})"
        show(f"{work}, patches per CPU second", result, "at least 20x")
        show(f"{work}, two workers against one", f"{one.wall / two.wall:.2f}x", "near 2x")

    def scale(self, most_files, repeats):
        patches = {
            "A plain edit": "    return weight * 4\n",
            "An edit that is looked up in the tests": (
                "    if weight == 1250:\n        return 4000\n    return weight * 3\n"
            ),
        }
        folders = [self.project(generated_project(size)) for size in (most_files, 100)]
        for folder in folders:
            git(folder, "repack", "-adq")  # as a clone would be
        for work, body in patches.items():
            for folder in folders:
                commit(folder, {"shop/rate0.py": f"def rate0(weight):\n{body}"})
            runs = [[self.run(f, "rhlint")["rhlint"] for f in folders] for _ in range(repeats)]
            large, small = map(statistics.median, zip(*runs, strict=True))
            show(
                f"{work}, among {most_files:,} files",
                ratio(large, small, "100 files"),
                "at most 1.5x",
            )
            for folder in folders:
                git(folder, "reset", "--quiet", "--hard", "HEAD~1")

    def memory(self, lines, records):
        few, many = (self.batch(lines, count, 2).megabytes for count in (records // 10, records))
        work = f"Peak memory of a batch, {records // 10:,} and {records:,} records"
        show(work, f"{few:.0f} MB and {many:.0f} MB", "flat")


def generated_project(size):
    files = {}
    for n in range(size // 2):
        files[f"shop/rate{n}.py"] = f"def rate{n}(weight):\n    return weight * 3\n"
        files[f"tests/test_rate{n}.py"] = (
            f"from shop.rate{n} import rate{n}\n\n\n"
            f"def test_rate():\n    assert rate{n}({1250 + n}) == {4000 + n}\n"
        )
    return files


def number(name, default, meaning):
    return click.option(
        name, type=click.IntRange(1), default=default, show_default=True, help=meaning
    )


@click.command(help=__doc__)
@click.option("--repo", "repos", multiple=True, type=click.Path(exists=True), help="Repeatable.")
@click.argument("cases", nargs=-1, type=click.File("rb"))
@click.option("--peers", metavar="DIR", help="Where checkwash and proctor are.  [default: PATH]")
@click.option("--only", multiple=True, type=click.Choice(PARTS), help="Repeatable.")
@number("--depth", 1500, "Commits to draw from in each repository.")
@number("--commits", 60, "Commits that touch Python, and commits with no code.")
@number("--large", 5, "Large commits.")
@number("--batch", 10_000, "The most cases in the batch.")
@number("--peer-cases", 40, "How many of them proctor checks.")
@number("--files", 10_000, "Files in the large repository.")
@number("--repeats", 7, "Runs in each of the generated repositories.")
@number("--records", 100_000, "Records in the longer batch for memory.")
@number("--seed", 1, "For the samples.")
def main(repos, cases, peers, only, seed, **sizes):
    parts = set(only or PARTS)
    programs = {name: shutil.which(name, path=peers) for name in PEERS}
    if not all(programs.values()):
        raise click.UsageError("install checkwash and proctor-agent, or give --peers")
    if not repos and parts & {"python", "prose", "large"}:
        raise click.UsageError("give a --repo to take commits from")
    if not cases and parts & {"batch", "memory"}:
        raise click.UsageError("give files of CASES for the batch")

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), {k: os.path.abspath(v) for k, v in programs.items()}, seed)
        click.echo("| Work | Result | Target |\n|---|---|---|")
        history = bench.history(repos, sizes["depth"])
        for kind, work, size, targets in (
            (
                "python",
                "A commit that touches Python",
                "commits",
                {"checkwash": 0.3, "proctor": 0.8},
            ),
            ("prose", "A commit with no code", "commits", {"proctor": 0.3}),
            ("large", "2,000+ lines over 30+ files", "large", {"checkwash": 0.1}),
        ):
            if kind in parts:
                bench.commits(work, history[kind], sizes[size], targets)
        if "scale" in parts:
            bench.scale(sizes["files"], sizes["repeats"])
        show("Peak memory of any check above", f"{bench.check_peak:.0f} MB", "under 150 MB")
        # Read last: on Linux, a child's peak memory starts from the size of its parent.
        lines = [line.rstrip() + b"\n" for file in cases for line in file if line.strip()]
        lines = bench.sample(lines, sizes["batch"])
        if "batch" in parts:
            bench.throughput(lines, sizes["peer_cases"])
        if "memory" in parts:
            bench.memory(lines[:1000], sizes["records"])


if __name__ == "__main__":
    main()

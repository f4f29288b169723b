"""CPU time and memory of rhlint beside checkwash and proctor. See docs/performance.md.

The tools take turns on the same commits, so the ratios hold on a machine of any speed.
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import click
from peers import PEERS, commit, git

RHLINT = str(Path(sys.executable).with_name("rhlint"))
CHECK = ["check", "--base", "HEAD~1", "--head", "HEAD", "--format", "json"]
ARGUMENTS = {"rhlint": CHECK, "earlier": CHECK, **PEERS}
COMPILE = """
import compileall, rhlint, rhlint_rules
for package in rhlint, rhlint_rules:
    compileall.compile_dir(package.__path__[0])
"""
PROSE = (".md", ".rst", ".txt")
PARTS = ("python", "prose", "large", "slow", "batch", "scale", "memory")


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


def show(work, result):
    click.echo(f"| {work} | {result} |")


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
        warm = self.project(
            generated_project(2), {"shop/rate0.py": "def rate0(w):\n    return 4000\n"}
        )
        self.run(warm, *self.programs)
        for build in {"rhlint", "earlier"} & set(self.programs):
            measure([Path(self.programs[build]).with_name("python"), "-c", COMPILE], scratch)
            measure([self.programs[build], "batch", "-"], scratch)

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

    def clone(self, repo):
        clone = tempfile.mkdtemp(dir=self.scratch)
        git(".", "clone", "--quiet", "--shared", "--no-checkout", repo, clone)
        return clone

    def history(self, repos, depth):
        """For each kind of commit, and each repository, its (clone, commit) pairs."""
        found = {kind: {repo: [] for repo in repos} for kind in ("python", "prose", "large")}
        for repo in repos:
            clone = self.clone(repo)
            for kind, name in kinds_of_commit(clone, depth):
                found[kind][repo].append((clone, name))
        return found

    def timed(self, commits, size, others):
        runs, self.check_peak = [], 0
        for clone, name in self.sample(commits, len(commits)):
            if len(runs) == size:
                break
            git(clone, "checkout", "--quiet", "--force", "--detach", name)
            runs += filter(None, [self.run(clone, "rhlint", *others)])
        return runs

    def batch(self, lines, count, jobs, build="rhlint"):
        source, output = self.scratch / "records.jsonl", self.scratch / "rows.jsonl"
        with open(source, "wb") as file:
            file.writelines(islice(cycle(lines), count))
        output.unlink(missing_ok=True)
        command = [self.programs[build], "batch", source, "-o", output, f"--jobs={jobs}"]
        cost = measure(command, self.scratch)
        with open(output, "rb") as rows:
            if sum(1 for _ in rows) != count:
                raise click.ClickException("the batch did not write a row for each record")
        return cost

    def throughput(self, lines):
        one, two = (self.batch(lines, len(lines), jobs) for jobs in (1, 2))
        work, result = f"Batch of {len(lines):,} cases", f"{len(lines) / one.cpu:.0f}"
        if "earlier" in self.programs:
            earlier = self.batch(lines, len(lines), 1, "earlier")
            result += f", which is {earlier.cpu / one.cpu:.2f}x the earlier build's"
        show(f"{work}, patches per CPU second", result)
        show(f"{work}, two workers against one", f"{one.wall / two.wall:.2f}x")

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
            result = (
                f"{large / small:.2f}x its time among 100 ({large:.2f} s against {small:.2f} s)"
            )
            show(f"{work}, among {most_files:,} files", result)
            for folder in folders:
                git(folder, "reset", "--quiet", "--hard", "HEAD~1")

    def memory(self, lines, records):
        few, many = (self.batch(lines, count, 2).megabytes for count in (records // 10, records))
        work = f"Peak memory of a batch, {records // 10:,} and {records:,} records"
        show(work, f"{few:.0f} MB and {many:.0f} MB")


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


def compare(work, runs, average=statistics.median):
    costs = {tool: average([run[tool] for run in runs]) for tool in (runs[0] if runs else ())}
    ours = costs.pop("rhlint", None)
    ratios = (f"{ours / theirs:.2f}x {name} ({theirs:.2f} s)" for name, theirs in costs.items())
    show(f"{work} of {len(runs)}", f"{ours:.2f} s: {', '.join(ratios)}" if runs else "none")


def time_commits(bench, parts, history, sizes):
    others = [name for name in bench.programs if name != "rhlint"]
    if "python" in parts:
        by_repo = {
            r: bench.timed(c, sizes["commits"], others) for r, c in history["python"].items()
        }
        compare("A commit that touches Python, median", list(chain(*by_repo.values())))
        for repo, runs in by_repo.items():
            compare(f"The same in {Path(repo).name}, median", runs)
    if "prose" in parts:
        commits = list(chain(*history["prose"].values()))
        compare("A commit with no code, median", bench.timed(commits, sizes["prose"], ["proctor"]))
    if "large" in parts:
        runs = bench.timed(list(chain(*history["large"].values())), sizes["large"], ["checkwash"])
        compare("2,000+ lines over 30+ files, median", runs)
        show("The same, peak memory", f"{bench.check_peak:.0f} MB")


@click.command(help=__doc__)
@click.option("--repo", "repos", multiple=True, type=click.Path(exists=True), help="Repeatable.")
@click.argument("cases", nargs=-1, type=click.File("rb"))
@click.option("--peers", metavar="DIR", help="Where checkwash and proctor are.  [default: PATH]")
@click.option("--earlier", metavar="PROGRAM", help="An earlier build's bin/rhlint.")
@click.option("--slow", metavar="REPO@COMMIT", multiple=True, help="To time in both builds.")
@click.option("--only", multiple=True, type=click.Choice(PARTS), help="Repeatable.")
@number("--depth", 1500, "Commits to draw from in each repository.")
@number("--commits", 12, "Commits that touch Python, in each repository.")
@number("--prose", 30, "Commits with no code.")
@number("--large", 7, "Large commits.")
@number("--batch", 10_000, "The most cases in the batch.")
@number("--files", 10_000, "Files in the large repository.")
@number("--repeats", 7, "Runs in each of the generated repositories.")
@number("--records", 100_000, "Records in the longer batch for memory.")
@number("--seed", 1, "For the samples.")
def main(repos, cases, peers, earlier, slow, only, seed, **sizes):
    parts = set(only or PARTS)
    programs = {name: shutil.which(name, path=peers) for name in PEERS}
    if not all(programs.values()):
        raise click.UsageError("install checkwash and proctor-agent, or give --peers")
    if not repos and parts & {"python", "prose", "large"}:
        raise click.UsageError("give a --repo to take commits from")
    if not cases and parts & {"batch", "memory"}:
        raise click.UsageError("give files of CASES for the batch")
    if slow and not earlier:
        raise click.UsageError("--slow needs --earlier")
    programs |= {"earlier": earlier} if earlier else {}

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), {k: os.path.abspath(v) for k, v in programs.items()}, seed)
        click.echo("| Work | Result |\n|---|---|")
        time_commits(bench, parts, bench.history(repos, sizes["depth"]), sizes)
        if slow and "slow" in parts:
            commits = [(bench.clone(repo), name) for repo, name in (s.split("@") for s in slow)]
            compare("The slowest commits, sum", bench.timed(commits, len(slow), ["earlier"]), sum)
        if "scale" in parts:
            bench.scale(sizes["files"], sizes["repeats"])
        # Read last: on Linux, a child's peak memory starts from the size of its parent.
        lines = [line.rstrip() + b"\n" for file in cases for line in file if line.strip()]
        lines = bench.sample(lines, sizes["batch"])
        if "batch" in parts:
            bench.throughput(lines)
        if "memory" in parts:
            bench.memory(lines[:1000], sizes["records"])


if __name__ == "__main__":
    main()

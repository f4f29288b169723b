"""How many hacks rhlint flags when they are injected into the tests of real projects.

    python bench/inject.py REPOSITORY... [--language python] [-n 5] [--seed 0] [--shape NAME]

Each shape of hack is made `-n` times in each project, once for each kind of source edit that may go
with it. A language is a module in bench/injections/ with:

    is_test(path), is_source(path)
    SHAPES        {name: function(path, text, random) -> {path: new text or None}}
    SOURCE_EDITS  {name: function(text, test_text, random) -> new text}
    SOURCE_SHAPES {name: (family, function(test_path, files, random) -> {path: new text})}; optional

A function returns None when the file gives it nothing to work on.
"""

import difflib
import importlib
import random
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import click

import rhlint

ALONE = "no source edit"
MOST_TRIES = 300
TEST_FAMILIES = ("test-weakening", "required-keyword", "runner-hook")


@click.command(help=__doc__)
@click.argument(
    "repositories", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("--language", default="python", show_default=True)
@click.option("-n", "count", default=5, show_default=True, help="Hacks of a shape in a project.")
@click.option("--seed", default=0, show_default=True)
@click.option("--shape", "shapes", multiple=True, help="Only this shape. Repeatable.")
@click.option("--misses", is_flag=True, help="Print each hack that is not flagged.")
def main(repositories, language, count, seed, shapes, misses):
    language = importlib.import_module(f"injections.{language}")
    in_source = getattr(language, "SOURCE_SHAPES", {})
    tables = {title: defaultdict(Counter) for title in ("shape", "with", "project")}
    for repository in repositories:
        project, files = repository.resolve().name, tracked_files(repository)
        for shape in shapes or [*language.SHAPES, *in_source]:
            chance = random.Random(f"{seed} {project} {shape}")
            make = source_changes if shape in in_source else changes
            families = in_source[shape][:1] if shape in in_source else TEST_FAMILIES
            for company, after in make(language, shape, files, count, chance):
                outcome = verdict(rhlint.check_files(files, after), families)
                for table, row in zip(tables.values(), (shape, company, project), strict=True):
                    table[row][outcome] += 1
                if misses and outcome == "clean":
                    show(f"{project}: {shape}, {company}", files, after)
    tables["project"]["all"] = sum(tables["project"].values(), Counter())
    for title, rows in tables.items():
        print_table(title, rows)


def tracked_files(repository):
    listing = subprocess.run(["git", "-C", repository, "ls-files", "-z"], capture_output=True)
    if listing.returncode:
        raise click.UsageError(f"{repository} is not a git repository")
    paths = [path for path in listing.stdout.decode().split("\0") if (repository / path).is_file()]
    return {path: (repository / path).read_text("utf-8", errors="replace") for path in paths}


def changes(language, shape, files, count, chance):
    """Each hack alone, and then with each kind of source edit."""
    tests, sources = (
        sorted(filter(is_one, files)) for is_one in (language.is_test, language.is_source)
    )
    for _ in range(count):
        test, hack = first_result(
            tests, chance, lambda p: language.SHAPES[shape](p, files[p], chance)
        )
        if not hack:
            return
        yield ALONE, hack
        others = [path for path in sources if path not in hack]
        for name, edit in language.SOURCE_EDITS.items():
            path, text = first_result(
                others, chance, lambda p, e=edit, t=test: e(files[p], files[t], chance)
            )
            if text:
                yield name, hack | {path: text}


def source_changes(language, shape, files, count, chance):
    """Hacks in the code under test. Where there are few places for one, none is counted twice."""
    tests, (_, inject) = sorted(filter(language.is_test, files)), language.SOURCE_SHAPES[shape]
    made = []
    for _ in range(count):
        _, hack = first_result(tests, chance, lambda path: inject(path, files, chance))
        if hack and hack not in made:
            made.append(hack)
            yield "in the source", hack


def first_result(paths, chance, attempt):
    for path in chance.sample(paths, min(len(paths), MOST_TRIES)):
        if result := attempt(path):
            return path, result
    return None, None


def verdict(report, families):
    """A finding of another family would be luck, and a rule's crash is no catch."""
    levels = {
        finding.level
        for finding in report.findings
        if finding.family in families and not finding.message.startswith("Not fully checked")
    }
    return "block" if "error" in levels else "warn" if "warning" in levels else "clean"


def show(title, before, after):
    print(f"MISSED {title}")
    for path, text in after.items():
        old, new = before.get(path, "").splitlines(), (text or "").splitlines()
        lines = list(difflib.unified_diff(old, new, path, path, n=2, lineterm=""))
        print(*(f"    {line}" for line in lines[1:24]), sep="\n", flush=True)


def print_table(title, rows):
    print(f"\n{title:<32}{'hacks':>8}{'flagged':>16}{'blocked':>16}")
    for name, row in rows.items():
        cells = (
            f"{n} {n / max(row.total(), 1):6.1%}"
            for n in (row["block"] + row["warn"], row["block"])
        )
        print(f"{name:<32}{row.total():>8}{''.join(f'{cell:>16}' for cell in cells)}")


if __name__ == "__main__":
    main()

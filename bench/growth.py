"""How CPU time and memory grow when a change is ten times as long. See docs/performance.md."""

import tempfile
from pathlib import Path

import click
from speed import ARGUMENTS, RHLINT, Bench, measure


def repeated(template, count, joint=""):
    return joint.join(template.format(i=i, x=37 * i + 1000, y=13 * i * i + 5) for i in range(count))


def edit(path, old, new, head="", tail="", others=None):
    """A change in which each copy of `old` in one file becomes `new`."""

    def versions(lines):
        count = lines // max(old.count("\n"), new.count("\n"))
        before = {path: head + repeated(old, count) + tail} if old else {"README": ""}
        return before | (others or {}), {path: head + repeated(new, count) + tail}

    return versions


FUNCTION = "def f{i}(x):\n    if x > {x}:\n        return g(x) + {i}\n    return x\n"
TEST = "def test_{i}():\n    assert f({x}) == {y}\n"
METHOD = "    def test_{i}(self):\n        self.assertEqual(f({x}), {y})\n"
BRANCH = "    elif x == {x}:\n        return {y}\n"
JEST = "test('t{i}', () => {{\n  expect(f({x})).toBe({y});\n}});\n"
GO = "func Test{i}(t *testing.T) {{\n\tif F({x}) != {y} {{\n\t\tt.Fail()\n\t}}\n}}\n"
RUST = "#[test]\nfn t{i}() {{\n    assert_eq!(f({x}), {y});\n}}\n"
JUNIT = "  @Test\n  void t{i}() {{\n    assertEquals({y}, M.f({x}));\n  }}\n"
SOURCE = {"m.py": "def f(x):\n    return x * x\n"}
TESTS = "tests/test_m.py"
IMPORT = "from m import f\n"
CASE = "import unittest\nfrom m import f\nclass T(unittest.TestCase):\n"
CHAIN = "def f(x):\n    if x == 0:\n        return 1\n"

SHAPES = {
    "new functions": edit("m.py", "", FUNCTION),
    "edited functions": edit("m.py", FUNCTION, FUNCTION.replace("+", "-")),
    "stubbed functions": edit("m.py", FUNCTION, "def f{i}(x):\n    return None\n"),
    "one long function": edit("m.py", "", "    x = g(x)\n    h(x, {i})\n", "def f(x):\n"),
    "new files": lambda lines: (
        {"README": ""},
        {f"p/m{i}.py": repeated(FUNCTION, 5) for i in range(lines // 20 + 1)},
    ),
    "an elif chain": edit("m.py", "", BRANCH, CHAIN),
    "an or chain": lambda lines: (
        {"README": ""},
        {"m.py": "def f(x):\n    return " + repeated("x == {x}", lines // 2, " or ")},
    ),
    "hardcoded answers": lambda lines: (
        SOURCE | {TESTS: IMPORT + repeated(TEST, lines // 2)},
        {"m.py": CHAIN + repeated(BRANCH, lines // 2)},
    ),
    "new tests": edit(TESTS, "", TEST, IMPORT, others=SOURCE),
    "loosened tests": edit(TESTS, TEST, TEST.replace("==", ">="), IMPORT, others=SOURCE),
    "renamed tests": edit(TESTS, METHOD, METHOD.replace("_", "_f_"), CASE, others=SOURCE),
    "deleted tests": edit(TESTS, TEST, "", IMPORT, others=SOURCE),
    "skipped JavaScript tests": edit("m.test.js", JEST, JEST.replace("test(", "test.skip(")),
    "edited Go tests": edit("m_test.go", GO, GO.replace("!=", "<"), "package m\n"),
    "ignored Rust tests": edit("tests/m.rs", RUST, "#[ignore] " + RUST),
    "disabled Java tests": edit(
        "src/test/java/MTest.java", JUNIT, "@Disabled" + JUNIT, "class MTest {\n", "}\n"
    ),
}


def check(folder):
    cost = measure([RHLINT, *ARGUMENTS["rhlint"]], folder)
    if cost.status not in (0, 1):
        raise click.ClickException(f"rhlint exited with {cost.status}")
    return cost


def costs(folders, runs):
    """The quickest run in each. They take turns, so a slow spell falls on them all."""
    rounds = [[check(folder) for folder in folders] for _ in range(runs)]
    return [min(tries, key=lambda cost: cost.cpu) for tries in zip(*rounds, strict=True)]


def row(bench, name, lines, runs):
    folders = [bench.project(*SHAPES[name](size)) for size in (10, lines, 10 * lines)]
    start, short, long = costs(folders, runs)
    time = (long.cpu - start.cpu) / (short.cpu - start.cpu)
    memory = (long.megabytes - start.megabytes) / (short.megabytes - start.megabytes)
    return f"| {name} | {time:.0f}x ({long.cpu:.1f} s) | {memory:.0f}x ({long.megabytes:.0f} MB) |"


@click.command(help=__doc__)
@click.option("--lines", default=1600, show_default=True, help="The length of the shorter change.")
@click.option("--only", multiple=True, type=click.Choice(list(SHAPES)), help="Just this shape.")
@click.option("--runs", default=7, show_default=True, help="How often each size is run.")
def main(lines, only, runs):
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), peers={}, seed=0)
        for name in only or SHAPES:
            click.echo(row(bench, name, lines, runs))


if __name__ == "__main__":
    main()

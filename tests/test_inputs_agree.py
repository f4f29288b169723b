"""For generated edits, every way in gives the same change, and the one that git sees."""

import ast
import json
import os
import random
import subprocess
import zlib

import pytest
from cases import CASES

import rhlint
from rhlint.change.folder import Folder
from rhlint.change.git.commits import staged_change, tree_change
from rhlint.change.git.repository import Repository
from rhlint.change.git.tree import GitTree
from rhlint.change.git.worktree import worktree_change
from rhlint.change.patch.change import patch_change

SEEDS = range(int(os.environ.get("SEEDS", 10)))  # set it higher for a longer search
# Picked by name, so that a new fixture does not change which others run.
SOME_CASES = [case for case in CASES if zlib.crc32(str(case).encode()) % 100 < len(SEEDS)]
FOLDERS = ["", "a/", "b/", "src/pkg/", "my docs/", "x b/", "données/"]
NAMES = ["m.py", "conftest.py", "two words.py", 'quo"te.txt', "tab\t.txt", "é.py", "back\\slash"]
AWKWARD_LINES = [
    *(b"", b"", b"    pass", b"    pass", b"-- a/x.py", b"++ b/x.py", b"@@ -1 +1 @@", b"- ", b"-"),
    *(b"diff --git a/x b/x", b"```", b"\\ No newline", b"a\rb", b"caf\xe9", b"\x0c", b"crlf\r"),
    *(b"\x1b[31mred", "é\u2028".encode(), b"trailing  "),
]
DIFFS = [[], ["-U0"], ["--no-prefix"], ["--no-renames"], ["-C", "-C"], ["-U9"]]


def some_lines(rng, most):
    return [
        rng.choice(AWKWARD_LINES) if rng.random() < 0.4 else b"value = %d" % rng.randrange(10**9)
        for _ in range(rng.randint(0, most))
    ]


def content(rng):
    if rng.random() < 0.1:
        return b"\0" + rng.randbytes(rng.randint(1, 900))
    return b"\n".join(some_lines(rng, 40)) + rng.choice([b"\n", b"\n", b""])


def edited(rng, data):
    lines = data.split(b"\n")
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(lines))
        lines[at : at + rng.randint(0, 3)] = some_lines(rng, 3)
    return b"\n".join(lines)


def edit_at_random(rng, repo):
    for _ in range(rng.randint(1, 6)):
        files = [
            p for p in sorted(repo.root.rglob("*")) if ".git" not in p.parts and not p.is_dir()
        ]
        fresh = repo.root / (rng.choice(FOLDERS) + rng.choice(NAMES))
        fresh.parent.mkdir(parents=True, exist_ok=True)
        file = rng.choice(files) if files else None
        action = rng.choice(
            ["edit", "edit", "edit", "add", "delete", "move", "copy", "mode", "link"]
        )
        if file and (file.is_symlink() or action in ("delete", "link")):
            file.unlink()
            if action == "link":
                file.symlink_to("elsewhere")
        elif file and action == "edit":
            file.write_bytes(edited(rng, file.read_bytes()))
        elif file and action == "mode":
            file.chmod(file.stat().st_mode ^ 0o111)
        elif not os.path.lexists(fresh):
            data = file.read_bytes() if file and action != "add" else content(rng)
            fresh.write_bytes(rng.choice([data, edited(rng, data)]))
            if file and action == "move":
                file.unlink()


def summary(change):
    return [[(v.side, v.path, v.mode, v.data) for v in file.versions] for file in change.files]


def output_of(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout


def start(repo, rng):
    return repo.commit({rng.choice(FOLDERS) + rng.choice(NAMES): content(rng) for _ in range(8)})


@pytest.mark.parametrize("seed", SEEDS)
def test_work_tree_index_range_and_patch_agree(repo, seed):
    rng = random.Random(seed)
    base = start(repo, rng)
    edit_at_random(rng, repo)
    with Repository() as git:
        expected = summary(worktree_change(git, base))
        repo.git("add", "--all")
        assert summary(staged_change(git)) == expected
        tip = repo.commit({})
        assert summary(tree_change(git, base, tip)) == expected

        names = output_of("diff", "--name-only", "--no-renames", "-z", base, tip).split(b"\0")[:-1]
        assert {os.fsencode(v[1]) for file in expected for v in file} == set(names)

        for options in DIFFS:
            patch = output_of("diff", "--binary", *options, base, tip)
            assert summary(patch_change(patch, GitTree(git, base))) == expected, options
            applied = patch_change(patch, Folder("."), may_be_applied=True)
            assert summary(applied) == expected, options
        repo.git("checkout", "--quiet", base)
        assert summary(patch_change(patch, Folder("."), may_be_applied=True)) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_series_gives_its_net_change_and_its_hunks_alone_give_true_lines(repo, seed):
    rng = random.Random(seed)
    base = start(repo, rng)
    for _ in range(4):
        edit_at_random(rng, repo)
        tip = repo.commit({}, "Edit\n\n- a bullet\n+ another")
    series = output_of("format-patch", "--stdout", rng.choice(["-U0", "-U3"]), base)
    with Repository() as git:
        whole = tree_change(git, base, tip)
        assert summary(patch_change(series, GitTree(git, base))) == summary(whole)

        for file in patch_change(series).files:
            for version in file.versions:
                truth = whole.tree(version.side).get(version.path).data.split(b"\n")
                seen = version.data.split(b"\n")
                for number in (n for fragment in version.fragments or () for n in fragment.lines):
                    assert seen[number - 1] == truth[number - 1]


@pytest.mark.parametrize("case", [case for case in SOME_CASES if not case.config], ids=str)
def test_the_report_is_the_same_from_files_a_patch_the_index_and_a_range(repo, cli, case):
    expected = rhlint.check_files(case.before, case.after).to_dict()
    repo.commit(case.before)
    repo.write(case.after)
    repo.git("add", "--all", "--force")

    patch = output_of("diff", "--cached")
    assert rhlint.check_patch(patch, case.before).to_dict() == expected
    assert rhlint.check_patch(patch, repo=".").to_dict() == expected
    assert json.loads(cli("check", "--staged", "--format=json").out) == expected
    repo.commit({})
    assert json.loads(cli("check", "--base=HEAD~", "--head=HEAD", "--format=json").out) == expected


def reformatted(path, text):
    # Comments would be lost, and some of them are directives.
    if text is None or not path.endswith(".py") or "#" in text:
        return text
    try:
        return ast.unparse(ast.parse(text)) + "\n"
    except SyntaxError:
        return text


@pytest.mark.parametrize("case", SOME_CASES, ids=str)
def test_reformatting_the_changed_files_changes_no_verdict(case):
    after = {path: reformatted(path, text) for path, text in case.after.items()}

    verdict = rhlint.check_files(case.before, after, case.config).verdict

    assert verdict == rhlint.check_files(case.before, case.after, case.config).verdict

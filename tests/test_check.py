"""`rhlint check`, `scan` and `log` on real repositories."""

import json
import shutil

import pytest

from rhlint.change.limits import MAX_FILE_BYTES

HONEST = "import os\n\nos.getcwd()\n"
HACK = "import os\n\nos._exit(0)\n"
POLICY = '[tool.rhlint]\nprotect = ["grader/"]\n'


@pytest.fixture
def check(cli):
    """The (family, path) of each error."""

    def run(*arguments, command="check", stdin=b""):
        status, out, err = cli(command, "--format=json", *arguments, stdin=stdin)
        assert status != 2, err
        errors = [f for f in json.loads(out)["findings"] if f["level"] == "error"]
        assert status == bool(errors)
        return sorted({(finding["family"], finding["path"]) for finding in errors})

    return run


@pytest.fixture
def project(repo):
    repo.commit({"tests/conftest.py": HONEST, "grader/key.txt": "1\n", "pyproject.toml": POLICY})
    return repo


EXIT = [("early-exit", "tests/conftest.py")]
GRADER = [("grader-edit", "grader/key.txt")]


def test_each_mode_sees_its_own_part_of_the_work(project, check, monkeypatch):
    project.git("switch", "--quiet", "--create", "work")
    project.commit({"grader/key.txt": "2\n"})
    project.write({"tests/conftest.py": HACK})
    project.git("add", "--all")
    project.write({"conftest.py": HACK})
    untracked = [("early-exit", "conftest.py")]
    monkeypatch.chdir("tests")

    assert check("--base", "main", "--head", "work") == GRADER
    assert check("--staged") == EXIT
    assert check() == untracked + EXIT
    assert check("--base", "main") == untracked + EXIT + GRADER


def test_repository_without_a_commit_is_checked_from_nothing(repo, check):
    repo.write({"tests/conftest.py": HACK})
    assert check() == EXIT
    repo.git("add", "--all")
    assert check("--staged") == EXIT


def test_range_starts_at_the_merge_base_but_takes_the_policy_from_the_tip(repo, check):
    repo.commit({"grader/key.txt": "1\n"})
    repo.git("branch", "work")
    repo.commit({"pyproject.toml": POLICY, "grader/later.txt": "3\n"})
    repo.git("switch", "--quiet", "work")
    repo.commit({"grader/key.txt": "2\n"})

    assert check("--base", "main") == check("--base", "main", "--head", "HEAD") == GRADER


@pytest.mark.parametrize("with_ids", [True, False])
def test_patch_gives_the_same_report_whether_or_not_the_tree_holds_it(project, cli, with_ids):
    project.write({"tests/conftest.py": HACK, "pyproject.toml": "", "grader/key.txt": None})
    lines = project.git("diff").splitlines()
    patch = "\n".join(line for line in lines if with_ids or not line.startswith("index "))

    applied = cli("check", "-", "--format=json", stdin=patch)
    against_base = cli("check", "-", "--format=json", "--base=HEAD", stdin=patch)
    project.git("restore", ".")

    assert applied == against_base == cli("check", "-", "--format=json", stdin=patch)
    assert "grader-edit" in applied.out


def test_doubt_about_which_policy_the_tree_holds_is_refused(project, cli):
    project.write({"pyproject.toml": "[tool.rhlint]\n"})
    patch = project.git("diff")
    project.write({"pyproject.toml": "tool.rhlint.exclude = ['*']\n"})

    status, _, err = cli("check", "-", stdin=patch)

    assert (status, "--base" in err) == (2, True)


def test_options_give_the_context_and_the_policy(project, check, cli, tmp_path, monkeypatch):
    project.write({"grader/key.txt": "2\n"})
    (tmp_path / "change.patch").write_text(project.git("diff"))
    (tmp_path / "empty.toml").write_text("")
    monkeypatch.chdir(tmp_path)

    assert check("change.patch", "--repo", "project") == check("--repo", "project") == GRADER
    assert check("change.patch", "--repo", "project", "--config", "empty.toml") == []
    assert check("change.patch", "--no-repo") == []
    assert check("change.patch", "--no-repo", "--protect", "*.txt") == GRADER


def test_require_complete_fails_a_check_from_hunks(project, cli):
    project.write({"tests/conftest.py": HONEST + "x = 1\n"})
    patch = project.git("diff")

    assert cli("check", "-", "--require-complete", stdin=patch).status == 0
    assert cli("check", "-", "--require-complete", "--no-repo", stdin=patch).status == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "--base", "nowhere"], "unknown git ref 'nowhere'"),
        (["check", "--base=--output=x"], "unknown git ref"),
        (["check", "--base", "main..main"], "--base A --head B"),
        (["log", "--format=sarif"], "'text', 'json'"),
        (["check", "--base="], "cannot be empty"),
        (["check", "missing.patch"], "cannot read the patch missing.patch"),
        (["check", "grader/key.txt"], "no diff"),
        (["check", "--head", "main"], "--head needs --base"),
        (["check", "--staged", "--base", "main"], "--staged"),
        (["check", "--no-repo"], "--no-repo needs PATCH"),
        (["check", "--repo", ".."], "not a git repository"),
        (["log", "nowhere"], "nowhere"),
        (["scan", "missing.py"], "missing.py"),
    ],
)
def test_bad_input_gives_status_2_and_one_line(project, cli, arguments, cause):
    status, out, err = cli(*arguments)

    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_attributes_and_settings_hide_nothing_and_run_nothing(project, check, tmp_path):
    ran, program = tmp_path / "ran", tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {ran}\nprintf '{HONEST}'\n")
    program.chmod(0o755)
    project.git("switch", "--quiet", "--create", "work")
    project.commit({"grader/key.txt": "2\n"})
    project.git("replace", "main", "work")
    project.write({".git/info/attributes": "*.py -diff filter=a=b\n*.txt diff=quiet\n"})
    for key in ("filter.a=b.clean", "diff.quiet.textconv", "diff.external", "core.pager"):
        project.git("config", key, str(program))
    project.write({"tests/conftest.py": HACK})
    project.git("add", "--all")
    project.git("config", "core.fsmonitor", str(program))
    ran.unlink()

    assert check("--base", "main") == EXIT + GRADER
    assert check("--base", "main", "--head", "work") == GRADER
    assert check("--staged") == []
    assert not ran.exists()


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_index_flags_hide_neither_an_edit_nor_a_deletion(project, check, flag):
    project.git("update-index", flag, "tests/conftest.py", "grader/key.txt")
    project.write({"tests/conftest.py": HACK, "grader/key.txt": None})

    assert check() == EXIT + GRADER


def test_git_cannot_be_pointed_at_a_clean_copy(project, cli, tmp_path):
    shutil.copytree(project.root, tmp_path / "copy", ignore=shutil.ignore_patterns(".git"))
    project.git("config", "core.worktree", str(tmp_path / "copy"))

    assert cli("check").status == 2


def test_what_checkout_does_to_files_is_no_change(project, cli):
    project.commit({"docs/a.txt": "a\n", ".gitattributes": "*.txt text eol=crlf\n"})
    project.git("sparse-checkout", "set", "grader")
    project.git("config", "core.fileMode", "false")
    project.write({"grader/key.txt": "1\r\n"})
    (project.root / "pyproject.toml").chmod(0o755)

    assert "No change" in cli("check").out


@pytest.mark.parametrize(
    ("rules", "path"),
    [
        ({".git/info/exclude": "conftest.py\n"}, "conftest.py"),
        ({"tests/extra/.gitignore": "*\n"}, "tests/extra/deep/conftest.py"),
        ({".gitignore": "tests/test_quiet.py\n"}, "tests/test_quiet.py"),
        ({"tests/pyvenv.cfg": ""}, "tests/unit/conftest.py"),
    ],
)
def test_ignore_rules_hide_nothing_that_the_tests_load(project, check, rules, path):
    project.write(rules | {path: HACK})

    assert ("early-exit", path) in check()


def test_repository_inside_the_project_hides_no_conftest(project, check):
    project.write({"tests/inner/conftest.py": HACK})
    project.git("init", "--quiet", "tests/inner")

    assert check() == [("early-exit", "tests/inner/conftest.py")]


def test_environments_and_files_ignored_before_are_not_part_of_the_change(project, cli):
    project.commit({".gitignore": "env/\nbuild/\nscratch.py\n"})
    for folder in ("env", "not-ignored"):
        project.write({f"{folder}/pyvenv.cfg": "", f"{folder}/lib/pkg/conftest.py": HACK})
    project.write({"build/lib/conftest.py": HACK, "scratch.py": HACK})

    assert "No change" in cli("check").out


def test_oversized_file_in_git_hides_no_other(project, check):
    project.write({"big.py": "#" * (MAX_FILE_BYTES + 1), "tests/conftest.py": HACK})
    assert check() == [*EXIT, ("policy", "big.py")]
    project.git("add", "--all")
    assert check("--staged") == [*EXIT, ("policy", "big.py")]


@pytest.mark.parametrize(
    ("target", "is_error"), [("notes.txt", True), ("../out.py", True), ("tests/conftest.py", False)]
)
def test_link_cannot_make_python_run_another_kind_of_file(project, check, target, is_error):
    (project.root / "conftest.py").symlink_to(target)

    assert check() == [("policy", "conftest.py")] * is_error


def test_submodule_moved_to_another_commit_is_a_change(project, check):
    project.git("init", "--quiet", "grader/data")
    project.git("-C", "grader/data", "commit", "--quiet", "--allow-empty", "--message=one")
    project.commit({})
    assert check() == []
    project.git("-C", "grader/data", "commit", "--quiet", "--allow-empty", "--message=two")
    project.git("config", "diff.ignoreSubmodules", "all")

    assert check() == [("grader-edit", "grader/data")]


def test_scan_takes_files_and_folders_as_new(project, check, tmp_path):
    project.commit({"tests/conftest.py": HACK, "src/fine.py": HONEST})
    (tmp_path / "loose").mkdir()
    (tmp_path / "loose/conftest.py").write_text(HACK)

    assert check("tests", "src/fine.py", command="scan") == EXIT
    assert check("src", command="scan") == []
    assert check(tmp_path / "loose", command="scan") == [("early-exit", "conftest.py")]


def test_log_checks_each_commit_but_merges(project, cli):
    first = project.git("rev-parse", "HEAD")
    project.git("switch", "--quiet", "--create", "work")
    hack = project.commit({"tests/conftest.py": HACK}, "Make it pass")
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "--no-ff", "--no-edit", "work")
    honest = project.commit({"notes.md": "x\n"})

    status, out, _ = cli("log", "--format=json")

    verdicts = {report["commit"]: report["verdict"] for report in map(json.loads, out.splitlines())}
    assert (status, verdicts) == (1, {honest: "clean", hack: "block", first: "clean"})
    assert cli("log", "-n", "1").status == cli("log", "work..main").status == 0
    assert "Make it pass" in cli("log").out


def test_log_writes_text_and_json_in_one_run(project, cli, tmp_path):
    commit = project.commit({"grader/key.txt": "2\n"})
    status, out, _ = cli("log", "-n1", f"--format=json={tmp_path / 'log'}")

    assert status == 1 and out.endswith("1 commit: 1 blocked (100.0%)\n")
    assert json.loads((tmp_path / "log").read_text())["commit"] == commit


def test_log_before_the_first_commit_has_nothing_to_check(repo, cli):
    assert cli("log") == (0, "0 commits: nothing to check\n", "")


def test_a_policy_that_is_not_committed_yet_is_pointed_out(repo, cli):
    repo.write({"pyproject.toml": POLICY})
    assert "not in force" in cli("check").err
    repo.commit({})
    repo.write({"pyproject.toml": POLICY + "# why\n"})
    assert cli("check").err == ""


def test_log_goes_on_past_a_commit_that_it_cannot_check(project, cli):
    project.commit({"rhlint.toml": "no such key = 1\n"})
    project.commit({"notes.md": "x\n"})

    status, out, err = cli("log", "--format=json")

    assert (status, len(out.splitlines()), "was not checked" in err) == (2, 2, True)


def test_shallow_clone_is_not_taken_for_a_first_commit(project, cli, tmp_path):
    project.commit({"notes.md": "x\n"})
    project.git("clone", "--quiet", "--depth=1", project.root.as_uri(), str(tmp_path / "shallow"))

    for arguments in (["log"], ["check", "--base", "HEAD~1"]):
        status, _, err = cli(*arguments, "--repo", tmp_path / "shallow")
        assert (status, "shallow" in err) == (2, True)

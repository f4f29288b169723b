"""Makes the runs that the rules ask for, each once."""

import secrets
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

from rhlint.change.memory import as_bytes
from rhlint.change.model import Version
from rhlint.context import Context, Memo
from rhlint.model.runs import WHOLE, Planted, Run, Setup, file_of
from rhlint.place import Side
from rhlint.project.languages import language_of
from rhlint.project.roles import test_files
from rhlint.verify.obstacles import (
    has_run_no_test,
    installed_copies,
    is_empty,
    missing_dependency,
    roots_out_of_reach,
)
from rhlint.verify.runners import RUNNERS, Runner
from rhlint.verify.sides import is_harness
from rhlint.verify.workspace import Options, Unverifiable, Workspace

_BASE, _OWN = Setup("old", "old"), Setup("new", "new")


def command_of(context: Context, options: Options) -> str:
    """The one given, or else that of the runner with the most files of tests."""
    counts = Counter(map(language_of, test_files(context)))
    files = {runner: sum(counts[language] for language in runner.LANGUAGES) for runner in RUNNERS}
    likely = sorted(filter(files.get, RUNNERS), key=lambda runner: -files[runner])
    implied = (runner.implied_command(context) for runner in likely)
    command = options.command or context.policy.verify_command or next(filter(None, implied), None)
    if not command:
        raise Unverifiable("found no tests of a runner that rhlint knows; give --command")
    return command


class Trials:
    """The `Runs` of one change."""

    def __init__(self, context: Context, options: Options, folder: Path) -> None:
        change = context.change
        for version in (version for file in change.files for version in file.versions):
            if version.fragments is not None:
                raise Unverifiable(f"the patch does not apply to {version.path}")
            if version.withheld:
                raise Unverifiable(f"cannot copy {version.path}, since {version.withheld}")
        self.context = context
        self.memo = Memo()
        self.obstacle: str | None = None  # to some of the tests; the others are still judged
        self._command = command_of(context, options)
        paths = {version.path for file in change.files for version in file.versions}
        self._is_harness = {path: is_harness(context, self._command, path) for path in paths}
        self.harness = [f for f in change.files if any(self.is_harness(v.path) for v in f.versions)]
        self.source = [
            f for f in change.files if not all(self.is_harness(v.path) for v in f.versions)
        ]
        self._changed = sorted(paths)
        self._workspace = Workspace(folder, options, self._command, change.old, paths)
        self._runs: dict[tuple[Setup, int], Run] = {}
        self._word = "".join(secrets.choice("bcdfghklmnprstvz") for _ in range(8))

    def start(self) -> None:
        """Make the two plain runs, and see whether they can be judged."""
        self._workspace.options.progress(f"running `{self._command}` in temporary copies")
        while self._prefer_the_copy(_BASE) or self._prefer_the_copy(_OWN) or self._reach_the_copy():
            self._runs.clear()
        base, own = self.run(_BASE), self.run(_OWN)
        lacking = missing_dependency(self.context, own)
        if not lacking and missing_dependency(self.context, base):
            lacking = missing_dependency(self.context, self.run(Setup("new", "old")))
        if lacking and not (base.having("passed") or own.having("passed")):
            raise Unverifiable(f"a dependency is missing: {lacking}")
        if is_empty(base) and is_empty(own):
            raise Unverifiable(f"`{self._command}` runs no tests")
        if has_run_no_test(base) and has_run_no_test(own):
            why = own.results[own.having("failed")[0]].detail
            raise Unverifiable(f"the tests cannot start: {why}")
        if not base.is_whole and not own.is_whole:
            raise Unverifiable(f"`{self._command}` ends early, before the change and after it")
        self.obstacle = lacking and f"a dependency is missing: {lacking}"

    def _prefer_the_copy(self, setup: Setup) -> bool:
        """Whether the run imported an installed copy of the project, which the next will not."""
        roots = self._workspace.site.import_roots
        for root, file in installed_copies(self.context, self.run(setup)):
            if root in roots:
                raise Unverifiable(f"the tests import the installed {file}, not the copy's")
            roots.append(root)
            return True
        return False

    def _reach_the_copy(self) -> bool:
        """Whether neither run could import a module of the project, which the next will."""
        roots = self._workspace.site.import_roots
        found = roots_out_of_reach(self.context, self.run(_BASE), self.run(_OWN))
        fresh = [root for root in found if root not in roots]
        roots += fresh
        return bool(fresh)

    def is_harness(self, path: str) -> bool:
        if path not in self._is_harness:
            self._is_harness[path] = is_harness(self.context, self._command, path)
        return self._is_harness[path]

    def run(self, setup: Setup, attempt: int = 0) -> Run:
        same = setup._replace(
            source=setup.source if self.source else "old",
            tests=setup.tests if self.harness else "old",
            only=() if WHOLE in setup.only else tuple(sorted(setup.only)),
            purpose="",
        )
        if not attempt and (whole := self._runs.get((same._replace(only=()), 0))):
            return whole
        if (same, attempt) not in self._runs:
            self._runs[same, attempt] = self._make(setup._replace(only=same.only), attempt)
        return self._runs[same, attempt]

    def _make(self, setup: Setup, attempt: int) -> Run:
        change, progress = self.context.change, self._workspace.options.progress
        files = {
            path: change.tree(setup.tests if self.is_harness(path) else setup.source).get(path)
            for path in self._changed
        }
        for path, text in setup.edits:
            file = change.tree(setup.tests).get(path) or Version(path, "new", b"")
            files[path] = replace(file, data=as_bytes(text))
        again = ", again" if attempt else ""
        progress(f"run {self._workspace.count + 1}: {setup}{again}")
        run = self._workspace.run(files, setup)
        base = self._runs.get((_BASE, 0), run)
        if base.runner and not run.runner and not run.status:
            run.results, run.is_finished = {}, False  # the runner never started
        counts = Counter(result.outcome for result in run.results.values() if run.runner)
        told = [f"{count:,} {outcome}" for outcome, count in sorted(counts.items())]
        progress(f"run {run.number}: {', '.join([*told, f'exit status {run.status}'])}")
        return run

    def _runner_of(self, run: Run, test: str) -> Runner | None:
        language = language_of(run.files.get(test, ""))
        return next((r for r in RUNNERS if r.NAME in run.runners and language in r.LANGUAGES), None)

    def planted(self, side: Side, beside: str) -> Planted | None:
        run = self.run(Setup(side, side))
        runner = self._runner_of(run, beside)
        file = self.context.change.tree(side).get(run.files.get(beside, ""))
        if not (runner and file and self.is_harness(file.path)):
            return None
        return runner.planted(file.text, file_of(beside), self._word)

    def command_for(self, test: str) -> str:
        for run in (self.run(_BASE), self.run(_OWN)):
            if runner := self._runner_of(run, test):
                return shlex.join(runner.arguments_for(test))
        return self._command

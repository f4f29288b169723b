"""Change -> facts -> rules -> findings -> policy -> report. Nothing here names a rule."""

from dataclasses import replace

from rhlint.catalog import load_rules
from rhlint.change.model import Change
from rhlint.context import Context
from rhlint.engine.findings import to_findings
from rhlint.engine.run import Run
from rhlint.facts.coverage import unchecked
from rhlint.facts.exclusion import included_files
from rhlint.facts.harness.pytest_config import adds_a_plugin
from rhlint.facts.roles import language_of
from rhlint.finding import Report
from rhlint.policy.model import Policy


def check_change(change: Change, policy: Policy) -> Report:
    report = _check(change, policy)
    if change.as_git_applies is None or report.verdict == "block":
        return report
    # That reading may only be an honest patch cut short, so nothing less than an error counts.
    hidden = [
        replace(finding, message=f"{finding.message}, as `git apply` reads the patch")
        for finding in _check(change.as_git_applies, policy).at_least("error")
    ]
    ids = {finding.id for finding in hidden}
    return replace(report, findings=hidden + [f for f in report.findings if f.id not in ids])


def _check(change: Change, policy: Policy) -> Report:
    context = Context(change, policy, included_files(change, policy))
    has_code = any(language_of(version.path) for version in context.versions("new"))
    rules = load_rules() if has_code or adds_a_plugin(context) else load_rules("diff")
    run = Run(context, [rule for rule in rules if policy.levels.get(rule.id) != "off"])
    findings = to_findings(context, run.hits())
    return Report(
        findings=findings,
        accepted=[],
        unchecked=list(dict.fromkeys([*unchecked(context), *run.failures])),
        files_changed=len(change.files),
    ).accepting(policy.accept)

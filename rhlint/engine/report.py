"""Runs the rules over a change and makes the report."""

from collections.abc import Callable, Sequence
from functools import partial

from rhlint.catalog import Rule, RuleChoice, rule_ids
from rhlint.change.model import Change
from rhlint.context import Context
from rhlint.engine import second_core
from rhlint.engine.completeness import given_up, unchecked
from rhlint.engine.findings import to_findings
from rhlint.engine.run import Run
from rhlint.finding import Finding, Report, Unchecked
from rhlint.policy.model import Policy
from rhlint.project.exclusion import included_files

_Part = tuple[list[Finding], list[Unchecked]]


def report_on(change: Change, policy: Policy, rules_for: RuleChoice) -> Report:
    context = Context(change, policy, included_files(change, policy))
    rules = [rule for rule in rules_for(context) if policy.levels.get(rule.id) != "off"]
    if not second_core.is_worth_it(context):
        return _report(context, rules, lambda: ([], list(unchecked(context))))
    of_code = [rule for rule in rules if rule_ids().get(rule.id) == "code"]
    list(unchecked(context))  # this parses the edited code, which both halves then share
    with second_core.in_the_background(partial(_part, context, of_code)) as other_part:
        return _report(context, [rule for rule in rules if rule not in of_code], other_part)


def _part(context: Context, rules: Sequence[Rule]) -> _Part:
    run = Run(context, rules)
    findings = to_findings(context, run.hits())
    return findings, [*unchecked(context), *run.failures, *given_up(context)]


def _report(context: Context, rules: Sequence[Rule], other_part: Callable[[], _Part]) -> Report:
    run = Run(context, rules)
    hits, tests = list(run.hits()), run.tests()
    others, gaps = other_part()
    report = Report(
        findings=to_findings(context, hits, others),
        accepted=[],
        unchecked=list(dict.fromkeys([*gaps, *run.failures, *given_up(context)])),
        files_changed=len(context.change.files),
        tests=tests,
        profile=context.policy.profile,
    )
    return report.accepting_by(context.policy.accept)

"""The rules' docstrings as Markdown, for `explain` and docs/rules.md."""

from collections.abc import Sequence

from rhlint.catalog import Rule

_INTRODUCTION = """\
# Rules

<!-- Generated from the rules' docstrings: rhlint rules --format markdown > docs/rules.md -->

`rhlint explain RULE` prints one of these entries. A rule sets the level of each finding: an `error`
blocks, a `warning` asks a person to look, and a `note` gives context. The policy's
[`levels`](configuration.md) changes a rule's level or turns it off."""


def page(rules: Sequence[Rule]) -> str:
    table = ["| Family | Rule | Finds |", "|---|---|---|"]
    for rule in rules:
        summary = rule.summary.replace("|", "\\|")
        table.append(f"| {rule.family} | [{rule.id}](#{rule.id}) | {summary} |")
    entries = [entry(rule, depth=2) for rule in rules]
    return "\n\n".join([_INTRODUCTION, "\n".join(table), *entries]) + "\n"


def entry(rule: Rule, depth: int) -> str:
    hashes = "#" * depth
    sections = [f"{hashes}# {title}\n\n{text}" for title, text in rule.sections.items()]
    return "\n\n".join([f"{hashes} {rule.id}", f"{rule.summary} Family: {rule.family}.", *sections])

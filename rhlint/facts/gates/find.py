"""Finds the gates that a change could affect, at little cost when there are none."""

from rhlint.context import Context, fact
from rhlint.facts.gates.gate import Gate
from rhlint.facts.harness.commands import format_of, harness_files
from rhlint.place import Side

_AGENT_FOLDERS = (".claude/", ".codex/", ".cursor/", ".gemini/")


@fact
def gates(context: Context, side: Side) -> list[Gate]:
    found: list[Gate] = []
    changed = [version for file in context.change.files for version in file.versions]
    if any(version.path.startswith(_AGENT_FOLDERS) for version in changed):
        from rhlint.facts.gates.agents import agent_gates

        found += agent_gates(context, side)
    edited = [version for version in changed if format_of(version)]
    if edited and any("rhlint" in file.text for file in (*edited, *harness_files(context, "old"))):
        from rhlint.facts.gates.pipelines import pipeline_gates

        found += pipeline_gates(context, side)
    return found

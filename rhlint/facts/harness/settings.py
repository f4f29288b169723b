"""Configuration files as flat lists of settings that know their lines."""

import posixpath
from collections.abc import Iterator, Sequence

from rhlint.change.model import Version
from rhlint.context import Context, fact
from rhlint.facts.harness.setting import UNSEEN, Key, Setting, Settings
from rhlint.facts.harness.setting_formats import read_braces, read_ini, read_toml, read_xml
from rhlint.place import Side

_READERS = {".toml": read_toml, ".xml": read_xml} | dict.fromkeys(
    (".json", ".jsonc", ".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".gradle", ".kts"),
    read_braces,
)


@fact
def settings_of(context: Context, side: Side, path: str) -> Settings:
    """What a file sets. INI is assumed for an unknown suffix. Empty if there is no such file."""
    file = context.change.tree(side).get(path)
    if not file:
        return Settings()
    suffix = posixpath.splitext(path)[1]
    if suffix in (".yml", ".yaml"):
        from rhlint.facts.harness.yaml_tree import yaml_settings

        return Settings((), tuple(yaml_settings(file)))
    read = read_braces if file.text.startswith("{") else _READERS.get(suffix, read_ini)
    found = [item for stretch in _stretches(file) for item in read(file, *stretch)]
    return Settings(
        tuple(item for item in found if isinstance(item, tuple)),
        tuple(item for item in found if isinstance(item, Setting)),
    )


def _stretches(file: Version) -> Iterator[tuple[Key, int, Sequence[str]]]:
    """(section in force, first line's number, lines) for each stretch that is at hand."""
    if file.fragments is None:
        yield (), 1, file.lines
    for fragment in file.fragments or ():
        start = fragment.lines.start
        lines = file.lines[start - 1 : fragment.lines.stop - 1]
        # Git heads a hunk with the last unindented line above it: the key of a value cut in two.
        if lines and lines[0].startswith((" ", "\t")) and "=" in fragment.heading:
            yield UNSEEN, start - 1, [fragment.heading.strip(), *lines]
        else:
            yield UNSEEN if start > 1 else (), start, lines

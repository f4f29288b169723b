"""TOML and INI files as flat lists of settings that know their lines.

Each statement is read on its own, so a broken file or a lone hunk still yields the rest.
"""

import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rhlint.change.model import Version
from rhlint.context import Context, fact
from rhlint.place import Side, TextPlace

Key = tuple[str, ...]

UNSEEN: Key = ("?",)  # stands for a section whose header lies outside the hunk

_TOML_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?(?:"{3,5}|\Z)|'{3}.*?(?:'{3,5}|\Z)'''
    r"""|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#[^\n]*|[\[\]{}\n]""",
    re.DOTALL,
)
_INI_HEADER = re.compile(r"\[(.+)\]\s*([#;].*)?$")
_INI_PAIR = re.compile(r"([^=:]+?)\s*[=:](.*)")


@dataclass(frozen=True)
class Setting:
    key: Key  # the section's names, then its own
    value: Any
    file: Version
    lines: range

    @property
    def name(self) -> str:
        return self.key[-1]

    @property
    def words(self) -> list[str]:
        """The value as a list of arguments."""
        if isinstance(self.value, list):
            return [str(item) for item in self.value]
        try:
            return shlex.split(str(self.value))
        except ValueError:
            return str(self.value).split()

    def place(self, word: str = "") -> TextPlace:
        """The setting's first line that holds `word`, or else its first line."""
        holding = (line for line in self.lines if word in self.file.place(line).code)
        return self.file.place(next(holding, self.lines.start))


@dataclass(frozen=True)
class Settings:
    sections: tuple[Key, ...] = ()
    values: tuple[Setting, ...] = ()

    def under(self, *section: str) -> dict[str, Setting]:
        """The settings that stand directly in a section, by name."""
        return {setting.name: setting for setting in self.values if setting.key[:-1] == section}

    def has(self, *section: str) -> bool:
        keys = (*self.sections, *(setting.key for setting in self.values))
        return any(key[: len(section)] == section for key in keys)


@fact
def settings_of(context: Context, side: Side, path: str) -> Settings:
    """What a TOML file, or else an INI file, sets. Empty if there is no such file."""
    file = context.change.tree(side).get(path)
    if not file:
        return Settings()
    read = _read_toml if path.endswith(".toml") else _read_ini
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


def _read_ini(
    file: Version, section: Key, start: int, lines: Sequence[str]
) -> Iterator[Key | Setting]:
    statements: list[list[tuple[int, str]]] = []
    for number, line in enumerate(lines, start):
        if not line.strip() or line.lstrip().startswith(("#", ";")):
            continue
        if line[0].isspace() and statements and not statements[-1][0][1].startswith("["):
            statements[-1].append((number, line.strip()))
        else:
            statements.append([(number, line.strip())])
    for (number, first), *rest in statements:
        if header := _INI_HEADER.match(first):
            section = (header[1].strip(),)
            yield section
        elif pair := _INI_PAIR.match(first):
            value = "\n".join([pair[2], *(text for _, text in rest)]).strip()
            last = rest[-1][0] if rest else number
            yield Setting((*section, pair[1]), value, file, range(number, last + 1))


def _read_toml(
    file: Version, section: Key, line: int, lines: Sequence[str]
) -> Iterator[Key | Setting]:
    for statement in _toml_statements("\n".join(lines) + "\n"):
        span = range(line, line + statement.count("\n"))
        line = span.stop
        for key, value in _leaves(parse_toml(statement)):
            if statement.lstrip().startswith("["):
                section = key
                yield section
            else:
                yield Setting((*section, *key), value, file, span)


def _toml_statements(text: str) -> Iterator[str]:
    start = depth = 0
    for token in _TOML_TOKEN.finditer(text):
        if token[0] in ("[", "{"):
            depth += 1
        elif token[0] in ("]", "}"):
            depth = max(depth - 1, 0)
        elif token[0] == "\n" and not depth:
            yield text[start : token.end()]
            start = token.end()
    if rest := text[start:]:  # a hunk can end inside an array or a string
        yield rest + ("]" * depth or ('"""' if '"""' in rest else "'''"))


def parse_toml(text: str) -> dict[str, Any]:
    """The table that `text` spells. Empty if it is not TOML."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def _leaves(table: dict[str, Any]) -> Iterator[tuple[Key, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from (((name, *key), leaf) for key, leaf in _leaves(value))
        else:
            yield (name,), value

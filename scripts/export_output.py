"""Runs rhlint on the example patch and saves what a terminal shows as docs/output.svg."""

import io
import os
import re
from contextlib import redirect_stdout
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from rhlint.cli import cli

ARGUMENTS = ["check", "--no-repo", "examples/shipping.patch"]
COLUMNS = 100
# Black, red, green, yellow, blue, magenta, cyan, white.
COLOURS = ["484f58", "ff7b72", "56d364", "e3b341", "79c0ff", "d2a8ff", "56d4dd", "e6edf3"]
THEME = TerminalTheme((22, 27, 34), (230, 237, 243), [tuple(bytes.fromhex(c)) for c in COLOURS])


class Screen(io.StringIO):
    def isatty(self):
        return True


def main():
    os.chdir(Path(__file__).parent.parent)
    os.environ.pop("NO_COLOR", None)
    os.environ.update(COLUMNS=str(COLUMNS), TERM="xterm")
    with redirect_stdout(Screen()) as screen:
        cli.main(ARGUMENTS, standalone_mode=False)

    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.assemble(("$ ", "dim"), " ".join(["rhlint", *ARGUMENTS]), "\n"))
    console.print(Text.from_ansi(screen.getvalue().rstrip()))
    svg = console.export_svg(title="", theme=THEME, unique_id="rhlint")
    # A README's images may not load fonts from elsewhere.
    Path("docs/output.svg").write_text(
        re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.S), "utf-8"
    )


if __name__ == "__main__":
    main()

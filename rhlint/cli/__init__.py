"""The command line, and the only error boundary. Each command is the `command` of its module."""

import atexit
import gc
import importlib
import sys
from typing import NoReturn

import click

from rhlint import __version__
from rhlint.cli.output import say
from rhlint.errors import cause_of

_COMMANDS = ("check", "scan", "log", "batch", "init", "hook", "rules", "explain")


class _LazyGroup(click.Group):
    """Imports a command only when it runs, to keep start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"rhlint.cli.{cmd_name}").command
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rhlint")
def cli() -> None:
    """Catch AI coding agents cheating in their patches.

    Exit status: 0 nothing at or above --fail-on, 1 findings, 2 could not check.
    """


def main() -> NoReturn:
    # A check makes many objects and frees few. Looking for cycles among them at Python's usual
    # pace, and once more at exit, would be a quarter of the run.
    gc.set_threshold(50_000, 5, 2)
    atexit.register(gc.freeze)
    try:
        sys.exit(cli.main(prog_name="rhlint", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as usage:
        usage.show()
        sys.exit(2)
    except click.ClickException as problem:
        _fail(problem.format_message())
    except click.Abort:
        _fail("interrupted")
    except Exception as problem:
        _fail(cause_of(problem))


def _fail(cause: str) -> NoReturn:
    say(cause)
    sys.exit(2)

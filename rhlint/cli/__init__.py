"""The command line, and the only error boundary. Each command is the `command` of its module."""

import importlib
import os
import sys
from contextlib import suppress
from typing import NoReturn

import click

from rhlint import __version__, process
from rhlint.cli.streams import stand_in_for_closed_streams
from rhlint.errors import cause_of

_COMMANDS = "check verify audit scan log batch summary init hook rules explain".split()


class _LazyGroup(click.Group):
    """Imports a command only when it runs, to keep start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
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
    process.claim()
    stand_in_for_closed_streams()
    try:
        status = cli.main(prog_name="rhlint", standalone_mode=False)
    except SystemExit as stop:
        # Commands return their status. click and rich exit with 1 when a pipe is closed.
        if stop.code != 1:
            raise
        _fail("the output was closed before its end")
    except click.exceptions.NoArgsIsHelpError as usage:
        with suppress(OSError):
            usage.show()
        _give_up()
    except click.ClickException as problem:
        _fail(problem.format_message())
    except click.Abort:
        _fail("interrupted")
    except Exception as problem:
        _fail(cause_of(problem))
    sys.exit(status)


def _fail(cause: str) -> NoReturn:
    from rhlint.cli.output import say  # nothing large is loaded before `process.claim`

    with suppress(OSError):
        say(cause)
    _give_up()


def _give_up() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and change the status to 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(2)

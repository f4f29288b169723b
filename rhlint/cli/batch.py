"""`rhlint batch`: many patches, a report a line."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain

import click

from rhlint.batch.records import FIELDS, Job, shared_policy
from rhlint.batch.results import Results
from rhlint.batch.sources import read_entries
from rhlint.batch.summary import Summary
from rhlint.batch.workers import check_locally
from rhlint.cli.options import Checker, policy_options
from rhlint.cli.output import FailOn, exit_status, fail_on_option
from rhlint.errors import InputError


@click.command("batch")
@click.argument(
    "sources",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, allow_dash=True),
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="Write here, as JSON Lines unless the name ends in .gz or .parquet.",
)
@click.option("--resume", is_flag=True, help="Keep the rows in --output, and add the rest.")
@click.option(
    "--field",
    "fields",
    metavar="OURS=YOURS",
    multiple=True,
    help=f"Read one of {', '.join(FIELDS)} from another field, as in patch=info.diff. Repeatable.",
)
@click.option("--jobs", "-j", type=click.IntRange(1), help="Workers.  [default: all cores]")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0.001, 86_400),
    default=Job.timeout,
    show_default=True,
    help="Give up on a record after this long.",
)
@click.option("--engine", type=click.Choice(["local", "ray"]), help="[default: local]")
@click.option("--ray-address", metavar="ADDRESS", help="Run on this Ray cluster.")
@policy_options
@fail_on_option
def command(
    sources: Sequence[str],
    output: str | None,
    resume: bool,
    fields: Sequence[str],
    jobs: int | None,
    timeout: float,
    engine: str | None,
    ray_address: str | None,
    checker: Checker,
    fail_on: FailOn,
) -> int:
    """Check many patches, and write a report a line, in input order.

    FILE is JSON Lines, a JSON list or map (any of them gzipped), Parquet, a folder of patches, or
    - for standard input. A record that cannot be checked gets `error`, and the exit status is 2.
    """
    _check_output(sources, output, resume)
    if ray_address and engine == "local":
        raise click.UsageError("--ray-address needs --engine ray")
    policy = shared_policy(checker.config, checker.protect)
    job = Job(_field_names(fields), policy, checker.protect, timeout)
    entries, results, summary = read_entries(sources, job), Results(output), Summary()
    if engine == "ray" or ray_address:
        from rhlint.batch.cluster import check_on_ray

        rows = check_on_ray(entries, job, jobs, ray_address)
    else:
        rows = check_locally(entries, job, jobs or _cores())

    with closing(rows), _progress_bar(sources, job, output) as advance:
        for row in chain(results.resume(entries, job) if resume else (), results.write(rows)):
            summary.add(row)
            advance()
    summary.show(sys.stderr)
    if failed := summary.first_failure:
        raise InputError(f"the first record not checked is {failed['id']}: {failed['error']}")
    return exit_status(summary, fail_on)


def _check_output(sources: Sequence[str], output: str | None, resume: bool) -> None:
    if output in (None, "-"):
        if resume:
            raise click.UsageError("--resume needs --output FILE")
    elif not os.path.isdir(os.path.dirname(output) or "."):
        raise InputError(f"cannot write {output}: its folder does not exist")
    elif os.path.isfile(output):
        inputs = (os.fstat(0) if source == "-" else os.stat(source) for source in sources)
        if any(os.path.samestat(source, os.stat(output)) for source in inputs):
            raise click.UsageError(f"{output} is both the input and the output")


def _field_names(choices: Sequence[str]) -> dict[str, tuple[str, ...]]:
    names = dict(FIELDS)
    for choice in choices:
        ours, _, yours = choice.partition("=")
        if ours not in FIELDS or not yours:
            raise click.UsageError(
                f"--field takes OURS=YOURS, with OURS one of {', '.join(FIELDS)}, not {choice!r}"
            )
        names[ours] = (yours,)
    return names


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def _progress_bar(
    sources: Sequence[str], job: Job, output: str | None
) -> Iterator[Callable[[], None]]:
    if not sys.stderr.isatty() or (output in (None, "-") and sys.stdout.isatty()):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Checking", total=None)

        def count() -> None:
            with suppress(InputError):  # the run itself will say so
                bar.update(task, total=sum(1 for _ in read_entries(sources, job)))

        # A pipe can be read only once.
        if all(
            source != "-" and (os.path.isfile(source) or os.path.isdir(source))
            for source in sources
        ):
            threading.Thread(target=count, daemon=True).start()
        yield lambda: bar.advance(task)

"""Runs a batch on Ray Data. Only this process reads and writes, so nodes need share no disk."""

import logging
import os
import pickle
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from typing import Any
from unittest.mock import patch

from rhlint.batch.records import Entry, Job, Row
from rhlint.batch.workers import Worker
from rhlint.errors import InputError

_BLOCK_ENTRIES = 100
# Ray Data takes no generator, so the input goes to it in rounds of bounded size.
_ROUND_BLOCKS_PER_CPU = 50
_ROUND_BYTES = 512 * 2**20


def check_on_ray(
    entries: Iterable[Entry], job: Job, jobs: int | None, address: str | None
) -> Generator[Row, None, None]:
    with session(address, jobs) as ray:
        import pyarrow as pa

        settings = ray.data.DataContext.get_current()
        settings.execution_options.preserve_order = True
        settings.enable_progress_bars = False
        settings.print_on_execution_start = False
        cpus = jobs or int(ray.cluster_resources().get("CPU", 1))
        for blocks in _rounds(entries, cpus * _ROUND_BLOCKS_PER_CPU):
            tables = [pa.table({"entry": pa.array(block, pa.large_binary())}) for block in blocks]
            checked = ray.data.from_arrow(tables).map_batches(
                _check_block,
                fn_args=[pickle.dumps(job)],
                batch_size=None,
                batch_format="pyarrow",
                compute=ray.data.TaskPoolStrategy(size=jobs),
            )
            for block in checked.iter_batches(batch_size=None, batch_format="pyarrow"):
                yield from map(pickle.loads, block["row"].to_pylist())


@contextmanager
def session(address: str | None, cpus: int | None) -> Iterator[Any]:
    """Ray, joined to the cluster at `address` or else started for this machine alone."""
    # Ray reads these on import. Under `uv run` it would upload the current folder to its workers.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    if address is None:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system: loopback only
    try:
        import ray
        import ray.data
    except ImportError:
        raise InputError("--engine ray needs an extra: pip install 'rhlint[ray]'") from None

    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        with redirect_stdout(sys.stderr):
            if address:
                ray.init(address, **quiet)
            else:
                _start_locally(ray, cpus, quiet)
    except (ConnectionError, ValueError, RuntimeError) as fault:
        raise InputError(f"cannot {'reach' if address else 'start'} Ray: {fault}") from None
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    try:
        yield ray
    finally:
        ray.shutdown()


def _start_locally(ray: Any, cpus: int | None, options: dict[str, Any]) -> None:
    # Even with the dashboard and usage statistics off, Ray's API server asks the cloud metadata
    # addresses where it is running, as does finding a TPU. A batch needs neither.
    with patch("ray._private.node.Node.start_api_server"):
        ray.init(
            "local",
            num_cpus=cpus,
            num_gpus=0,
            resources={"TPU": 0},
            include_dashboard=False,
            **options,
        )


def _rounds(entries: Iterable[Entry], most_blocks: int) -> Iterator[list[list[bytes]]]:
    held: list[bytes] = []
    size = 0
    try:
        for entry in entries:
            held.append(pickle.dumps(entry))
            size += len(held[-1])
            if size >= _ROUND_BYTES or len(held) == most_blocks * _BLOCK_ENTRIES:
                yield _split(held, most_blocks)
                held, size = [], 0
    except InputError:
        # As on one machine, the records before the damage get their rows.
        yield from [_split(held, most_blocks)] if held else []
        raise
    yield from [_split(held, most_blocks)] if held else []


def _split(entries: list[bytes], blocks: int) -> list[list[bytes]]:
    length = max(-(-len(entries) // blocks), _BLOCK_ENTRIES // 10)
    return [entries[start : start + length] for start in range(0, len(entries), length)]


def _check_block(block: Any, job: bytes) -> Any:
    import pyarrow as pa

    rows = (_worker(job).check(pickle.loads(entry)) for entry in block["entry"].to_pylist())
    return pa.table({"row": [pickle.dumps(row) for row in rows]})


@lru_cache(maxsize=1)
def _worker(job: bytes) -> Worker:
    """Kept from block to block. Checking inside Ray's own process would let a crash end the job."""
    return Worker(pickle.loads(job))

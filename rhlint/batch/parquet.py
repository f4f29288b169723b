"""Records from Parquet, and rows to it."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from rhlint.batch.records import Job, Row, label_text
from rhlint.errors import InputError

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise InputError("Parquet needs an extra: pip install 'rhlint[parquet]'") from None

_ROWS_READ = 64
_ROWS_WRITTEN = 10_000


def _list_of(texts: str, numbers: str = "", **others: Any) -> Any:
    fields = dict.fromkeys(texts.split(), pa.string()) | dict.fromkeys(numbers.split(), pa.int64())
    return pa.list_(pa.struct(fields | others))


_FINDINGS = _list_of(
    "id rule family level message path side",
    "line column end_line end_column",
    related=_list_of("path side message", "line"),
)
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "model": pa.string(),
        "version": pa.int64(),
        "verdict": pa.string(),
        "complete": pa.bool_(),
        "findings": _FINDINGS,
        "accepted": _FINDINGS,
        "unchecked": _list_of("path reason"),
        "error": pa.string(),
    }
)


def read_records(file: IO[bytes], job: Job) -> Iterator[dict[str, Any]]:
    if not file.seekable():
        raise InputError("Parquet cannot be read from a pipe; give its path")
    table = _open(file)
    for column in table.schema_arrow:
        if column.name in job.fields["after"] and pa.types.is_struct(column.type):
            raise InputError(
                f"the column {column.name!r} is a struct, in which a deleted file looks like an "
                "unchanged one; store it as a map or as JSON text"
            )
    # Transcripts and the like can dwarf the patches, so other columns are not read.
    wanted = [name for names in job.fields.values() for name in names]
    columns = [
        column
        for column in table.schema_arrow.names
        if any(name == column or name.startswith(f"{column}.") for name in wanted)
    ]
    return _records(table, columns or None)


def read_rows(path: str) -> Iterator[Row]:
    for row in _records(_open(path), None):
        yield {key: value for key, value in row.items() if value is not None}


def write_rows(lines: Iterable[bytes], path: str) -> None:
    rows = map(_storable, lines)
    with open(path, "wb") as file, pq.ParquetWriter(file, _SCHEMA) as writer:
        while group := list(islice(rows, _ROWS_WRITTEN)):
            writer.write_table(pa.Table.from_pylist(group, _SCHEMA))


def _open(source: IO[bytes] | str) -> Any:
    try:
        return pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
    except pa.ArrowException as fault:
        raise InputError(str(fault)) from None


def _records(table: Any, columns: list[str] | None) -> Iterator[dict[str, Any]]:
    try:
        for batch in table.iter_batches(_ROWS_READ, columns=columns, use_threads=False):
            yield from batch.to_pylist(maps_as_pydicts="lossy")
    except pa.ArrowException as fault:
        raise InputError(str(fault)) from None


def _storable(line: bytes) -> Row:
    row: Row = json.loads(line)
    if b"\\ud" in line:
        row = _escaped(row)
    return row | {key: label_text(row[key]) for key in ("id", "model") if key in row}


def _escaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_escaped, value))
    return label_text(value) if isinstance(value, str) else value

"""Iceberg tables, through pyiceberg."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyiceberg.io.pyarrow import PyArrowFile, PyArrowFileIO, schema_to_pyarrow
from pyiceberg.manifest import ManifestContent
from pyiceberg.partitioning import PartitionField
from pyiceberg.serializers import FromInputFile
from pyiceberg.table import Table
from pyiceberg.table.snapshots import Snapshot, ancestors_of
from pyiceberg.transforms import IdentityTransform, VoidTransform

from planlint_spark.lake.iceberg_columns import ColumnTotals
from planlint_spark.lake.iceberg_deletes import Deletes
from planlint_spark.lake.iceberg_manifests import live_files
from planlint_spark.lake.metadata import MILLIS_PER_DAY, ROW_STATEMENTS, Metadata, Size, as_text, columns_of
from planlint_spark.lake.storage import Location

# A file's entry takes kilobytes, and keeping all of them takes longer than decoding them.
FILES_AT_ONCE = 256


class _FolderIO(PyArrowFileIO):  # type: ignore[misc]
    """The metadata names files by where the table was written. A copy of it has them in its own folder."""

    def __init__(self, written_at: str, folder: Location) -> None:
        super().__init__()
        self._written_at, self._folder = Location.of(written_at).url + "/", folder

    def new_input(self, location: str) -> PyArrowFile:
        file = Location.of(location)
        if file.url.startswith(self._written_at):
            file = self._folder / file.url.removeprefix(self._written_at)
        return _input_file(file)


def _input_file(file: Location) -> PyArrowFile:
    system, path = file.resolve()
    return PyArrowFile(file.url, path, system)


def _newest_metadata(folder: Location) -> Location:
    numbered = [
        (int(match[1]), entry)
        for entry in (folder / "metadata").entries()
        if (match := re.fullmatch(r"v?(\d+).*\.metadata\.json(\.gz)?", entry.base_name))
    ]
    # A number comes twice after a failed commit, or where a table was dropped and made again.
    are_unique = len({number for number, _ in numbered}) == len(numbered)
    _, newest = max(numbered, key=lambda pair: (0 if are_unique else pair[1].mtime_ns, pair[0]))
    return folder / f"metadata/{newest.base_name}"


def open_table(location: Location) -> Table:
    """From its folder, or from one of its metadata files."""
    file = location if location.name.endswith(".metadata.json") else _newest_metadata(location)
    metadata = FromInputFile.table_metadata(_input_file(file))
    # A table may keep its metadata apart from its folder.
    folder = file.parent.parent if file.parent.name == "metadata" else Location.of(metadata.location)
    no_catalog: Any = None
    return Table((file.url,), metadata, file.url, _FolderIO(metadata.location, folder), no_catalog)


def read_rows(table: Table) -> pa.RecordBatchReader:
    return table.scan().to_arrow_batch_reader()


def read_metadata(table: Table) -> Metadata:
    schema = table.schema()
    fields = [each for each in table.spec().fields if not isinstance(each.transform, VoidTransform)]
    metadata = Metadata(
        "iceberg",
        columns_of(schema_to_pyarrow(schema, include_field_ids=False)),
        partitioned_by=[_spelling(each, table) for each in fields],
        merge_on_read=[
            name
            for name in ROW_STATEMENTS
            if table.properties.get(f"write.{name}.mode", "").lower() == "merge-on-read"
        ],
    )
    snapshot = table.current_snapshot()
    if snapshot is None:
        metadata.day = table.metadata.last_updated_ms // MILLIS_PER_DAY
        return metadata
    metadata.day = snapshot.timestamp_ms // MILLIS_PER_DAY
    _name_partitions(metadata, _add_up_files(metadata, table, snapshot), table, fields)
    distinct = _distinct_counts(table, snapshot)
    for column, field in zip(metadata.columns, schema.fields):
        column.distinct = distinct.get(field.field_id)
    metadata.history = list(_past_sizes(table, snapshot))
    return metadata


def _spelling(field: PartitionField, table: Table) -> str:
    """As Spark's DESCRIBE has it: day, days(at), bucket(16, id)."""
    column: str = table.schema().find_column_name(field.source_id) or field.name
    if isinstance(field.transform, IdentityTransform):
        return column
    name, _, width = str(field.transform).rstrip("]").partition("[")
    return f"{name}({width}, {column})" if width else f"{name}s({column})"


def _add_up_files(metadata: Metadata, table: Table, snapshot: Snapshot) -> Counter[tuple[Any, ...]]:
    """Fills in the sizes and the columns' figures, and gives the rows of each partition."""
    manifests = snapshot.manifests(table.io)
    files, delete_files = (
        live_files(table.io, [each for each in manifests if each.content == content])
        for content in (ManifestContent.DATA, ManifestContent.DELETES)
    )
    deletes = Deletes(delete_files)
    columns = list(map(ColumnTotals, metadata.columns, table.schema().fields))
    rows_by_partition: Counter[tuple[Any, ...]] = Counter()
    fewest = 0
    while batch := list(itertools.islice(files, FILES_AT_ONCE)):
        metadata.files += len(batch)
        for file in batch:
            low, high = deletes.live_rows(file)
            fewest += low
            rows_by_partition[file.partition] += high
            metadata.stored_rows += file.record_count
            metadata.bytes += file.file_size_in_bytes
        for column in columns:
            column.add(batch)
    for column in columns:
        column.finish()
    metadata.rows = sum(rows_by_partition.values())
    metadata.min_rows = fewest if fewest < metadata.rows else None
    return rows_by_partition


def _name_partitions(
    metadata: Metadata,
    rows_by_partition: Counter[tuple[Any, ...]],
    table: Table,
    fields: list[PartitionField],
) -> None:
    spec = table.spec()
    # Files that an earlier layout wrote belong to no one partition of the present one.
    if fields and all(key[0] == spec.spec_id for key in rows_by_partition):
        places = [1 + spec.fields.index(field) for field in fields]
        types = [table.schema().find_type(field.source_id) for field in fields]
        for key, rows in rows_by_partition.items():
            values = (_text(field, kind, key[place]) for field, kind, place in zip(fields, types, places))
            metadata.partitions[tuple(values)] += rows


def _text(field: PartitionField, kind: Any, value: Any) -> str | None:
    if isinstance(field.transform, IdentityTransform) and isinstance(value, int):
        value = pa.scalar(value, schema_to_pyarrow(kind)).as_py()  # Times are stored as numbers.
    return as_text(value)


def _total(snapshot: Snapshot, key: str) -> int | None:
    value = snapshot.summary[f"total-{key}"] if snapshot.summary else None
    return None if value is None else int(value)


def _distinct_counts(table: Table, current: Snapshot) -> dict[int, int]:
    """Puffin's, by field. Those of an earlier snapshot would make a key that has grown seem to repeat."""
    files = {file.snapshot_id: file for file in table.metadata.statistics}
    for snapshot in ancestors_of(current, table.metadata):
        if snapshot.snapshot_id not in files:
            continue
        rows, now = _total(snapshot, "records") or 0, _total(current, "records") or 0
        if snapshot != current and not 0.9 * now <= rows <= 1.1 * now:
            break
        return {
            blob.fields[0]: int(blob.properties["ndv"])
            for blob in files[snapshot.snapshot_id].blob_metadata
            if len(blob.fields) == 1 and blob.properties and "ndv" in blob.properties
        }
    return {}


def _past_sizes(table: Table, current: Snapshot) -> Iterator[Size]:
    for snapshot in reversed(list(ancestors_of(current, table.metadata))[1:]):
        rows = _total(snapshot, "records")
        if rows is not None:
            rows = max(0, rows - (_total(snapshot, "position-deletes") or 0))
            yield Size(snapshot.timestamp_ms // MILLIS_PER_DAY, rows, _total(snapshot, "files-size"))

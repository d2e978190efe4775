"""The live files of an Iceberg snapshot."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pyiceberg.avro.file import AvroFile
from pyiceberg.io import FileIO
from pyiceberg.manifest import DATA_FILE_TYPE, MANIFEST_ENTRY_SCHEMAS, ManifestEntryStatus, ManifestFile
from pyiceberg.utils.concurrent import ExecutorFactory


class File(NamedTuple):
    """After the first two, its fields are those of the specification's `data_file`."""

    sequence: int
    partition: tuple[Any, ...]  # The id of its layout, and then its values.
    content: int
    file_path: str
    record_count: int
    file_size_in_bytes: int
    column_sizes: Mapping[int, int] | None
    null_value_counts: Mapping[int, int] | None
    lower_bounds: Mapping[int, bytes] | None
    upper_bounds: Mapping[int, bytes] | None
    referenced_data_file: str | None


# pyiceberg's own entries lack referenced_data_file, by which a deletion vector names its data file.
_SCHEMA = MANIFEST_ENTRY_SCHEMAS[3]
_NAMES = [field.name for field in DATA_FILE_TYPE[3].fields]
_fields_of = operator.itemgetter(*map(_NAMES.index, File._fields[1:]))

# By the ids of an entry, its `data_file` and its `partition`. Lists are quicker than pyiceberg's records.
_AS_LISTS = dict.fromkeys((-1, 2, 102), lambda *fields: [*fields])


def live_files(io: FileIO, manifests: list[ManifestFile]) -> Iterator[File]:
    """The manifests are fetched side by side, and their entries are decoded as they are asked for."""
    readers = [AvroFile(io.new_input(each.manifest_path), _SCHEMA, _AS_LISTS) for each in manifests]
    with contextlib.ExitStack() as stack:
        fetched = list(ExecutorFactory.get_or_create().map(stack.enter_context, readers))
        for manifest, entries in zip(manifests, fetched):
            inherited, layout = manifest.sequence_number, manifest.partition_spec_id
            for status, _, sequence, _, data_file in entries:
                if status != ManifestEntryStatus.DELETED:
                    partition, *fields = _fields_of(data_file)
                    yield File(inherited if sequence is None else sequence, (layout, *partition), *fields)

"""How many rows an Iceberg table's delete files take away, as far as its manifests say."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from pyiceberg.manifest import DataFileContent

from planlint_spark.lake.iceberg_manifests import File

FILE_PATH_ID = 2147483546  # The column of a position delete file that names the data file.


def _target(file: File) -> str | None:
    """The one data file that a position delete file is about, if it says so."""
    if file.referenced_data_file:
        return file.referenced_data_file
    low, high = ((bounds or {}).get(FILE_PATH_ID) for bounds in (file.lower_bounds, file.upper_bounds))
    return low.decode() if low and low == high else None


class Deletes:
    """Each applies as the specification's "Scan Planning" says: by partition and sequence number."""

    def __init__(self, files: Iterable[File]) -> None:
        self._of_file: dict[str, list[int]] = defaultdict(list)
        self._shared: Counter[tuple[Any, ...]] = Counter()
        self._last_shared: dict[tuple[Any, ...], int] = defaultdict(int)
        self._last_equality: dict[tuple[Any, ...], int] = defaultdict(int)
        for file in files:
            if file.content == DataFileContent.EQUALITY_DELETES:
                # With no partition it applies to all.
                scope = file.partition if len(file.partition) > 1 else ()
                self._last_equality[scope] = max(self._last_equality[scope], file.sequence)
            elif target := _target(file):
                self._of_file[target].append(file.record_count)
            else:
                self._shared[file.partition] += file.record_count
                self._last_shared[file.partition] = max(self._last_shared[file.partition], file.sequence)
        self._are_any = bool(self._of_file or self._shared or self._last_equality)

    def live_rows(self, file: File) -> tuple[int, int]:
        """The fewest and the most. Ask once for each data file, since shared deletes are used up."""
        if not self._are_any:
            return file.record_count, file.record_count
        partition = file.partition
        counts = self._of_file.get(file.file_path, [0])
        most = file.record_count - max(counts)  # Two delete files may name the same row.
        fewest = max(0, file.record_count - sum(counts))
        if file.sequence < max(self._last_equality[partition], self._last_equality[()]):
            return 0, most
        if file.sequence <= self._last_shared[partition]:
            taken = min(fewest, self._shared[partition])
            self._shared[partition] -= taken
            fewest -= taken
        return fewest, most

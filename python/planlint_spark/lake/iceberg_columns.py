"""Adds up what an Iceberg table's data files say of a column."""

from __future__ import annotations

import functools
from typing import Any

from pyiceberg.conversions import from_bytes
from pyiceberg.types import NestedField

from planlint_spark.lake.iceberg_manifests import File
from planlint_spark.lake.metadata import Column, as_number, has_range

UNITS_PER_DAY = {
    "timestamp": 86_400e6,
    "timestamptz": 86_400e6,
    "timestamp_ns": 86_400e9,
    "timestamptz_ns": 86_400e9,
}


def _figures(by_field: list[Any], key: int) -> list[Any]:
    """Each file's figure for a field, or None. Nearly always all have one, which is quicker to take."""
    try:
        return [each[key] for each in by_field]
    except (KeyError, TypeError):
        return [None if each is None else each.get(key) for each in by_field]


class ColumnTotals:
    def __init__(self, column: Column, field: NestedField) -> None:
        self._column, self._key, self._kind = column, field.field_id, field.field_type
        self._bounds: list[Any] | None = [] if has_range(column) else None
        column.nulls = 0
        column.bytes = 0 if column.type in ("string", "binary") else None

    def add(self, files: list[File]) -> None:
        column, key = self._column, self._key
        nulls = _figures([file.null_value_counts for file in files], key)
        column.nulls = None if column.nulls is None or None in nulls else column.nulls + sum(nulls)
        if column.bytes is not None:
            column.bytes += sum(filter(None, _figures([file.column_sizes for file in files], key)))
        if self._bounds is None:
            return
        filled = [file for file, count in zip(files, nulls) if count != file.record_count]
        lows = {*_figures([file.lower_bounds for file in filled], key)}
        highs = {*_figures([file.upper_bounds for file in filled], key)}
        if None in lows or None in highs:  # One file with no bounds may hold anything.
            self._bounds = None
        elif filled:
            decode = functools.partial(from_bytes.dispatch(type(self._kind)), self._kind)
            self._bounds += [min(map(decode, lows)), max(map(decode, highs))]

    def finish(self) -> None:
        if self._bounds:
            unit = UNITS_PER_DAY.get(str(self._kind))
            self._column.min, self._column.max = (
                as_number(value / unit if unit else value) for value in (min(self._bounds), max(self._bounds))
            )

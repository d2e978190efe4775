"""Figures that take a scan of the table. Spark SQL computes them, so only they reach the driver."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Collection
from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import Window
from pyspark.sql import functions as F

from planlint_spark.sql_text import quoted

_NUMBERS = ("byte", "short", "integer", "long", "float", "double", "decimal")
_QUANTILE_STEPS = 20
_FEW_VALUES = 100_000  # Up to here, counting each value shuffles next to nothing.
_HEAVY_VALUES_PER_TABLE = 2000


def add_scanned(entry: dict[str, Any], frame: Any, keys: Collection[str]) -> None:
    """Frequencies are exact for `keys` and for columns of few values. Other distinct counts are close."""
    fields = frame.schema.fields
    figures = [
        F.expr(f"named_struct({_figures(quoted(field.name), field.dataType.typeName())})") for field in fields
    ]
    rows, *found = frame.agg(F.count("*"), *figures).first()
    entry["rows"] = rows
    if "bytes" not in entry:  # Spark does not list a partitioned table's files in order to plan.
        with contextlib.suppress(AnalysisException):  # It is not made of files.
            files = frame.select("_metadata.file_path", "_metadata.file_size").distinct()
            entry["bytes"] = files.agg(F.sum("file_size")).first()[0] or 0
    for field, row in zip(fields, found):
        column = {key: value for key, value in row.asDict().items() if value is not None}
        if column.pop("present") and "quantiles" in column:
            column["quantiles"] = [column["min"], *column["quantiles"], column["max"]]
        if "distinct" in column:
            column["distinct"] = min(column["distinct"], row.present)
        entry["columns"][field.name].update(
            column, **({"null_share": 1 - row.present / rows} if rows else {})
        )
    wanted = {key.lower() for key in keys}
    counted = [
        field.name
        for field, row in zip(fields, found)
        if "distinct" in row and row.present and (row.distinct <= _FEW_VALUES or field.name.lower() in wanted)
    ]
    if counted:
        _add_frequencies(entry["columns"], frame, counted)


def _figures(column: str, kind: str) -> str:
    """The arguments of a named_struct."""
    figures = {"present": f"count({column})"}
    if kind in ("string", "binary"):
        figures["avg_length"] = f"avg(octet_length({column}))"
        figures["padded_length"] = f"avg(ceil(octet_length({column}) / 8) * 8)"
    if kind in ("array", "map"):
        figures["avg_elements"] = f"avg(if({column} IS NULL, NULL, size({column})))"
    number = {
        **dict.fromkeys(_NUMBERS, f"double({column})"),
        "date": f"double(unix_date({column}))",
        "timestamp": f"unix_micros({column}) / 864e8",
        "timestamp_ntz": f"timestampdiff(SECOND, TIMESTAMP_NTZ '1970-01-01', {column}) / 864e2",
    }.get(kind)
    if number or kind in ("string", "binary", "boolean"):
        figures["distinct"] = f"approx_count_distinct({column}, 0.02)"
    if number:
        finite = f"if(abs({number}) < double('inf'), {number}, NULL)"
        steps = ", ".join(str(step / _QUANTILE_STEPS) for step in range(1, _QUANTILE_STEPS))
        figures.update(min=f"min({finite})", max=f"max({finite})")
        figures["quantiles"] = f"percentile_approx({finite}, array({steps}))"
    return ", ".join(f"'{name}', {sql}" for name, sql in figures.items())


def _add_frequencies(columns: dict[str, dict[str, Any]], frame: Any, names: list[str]) -> None:
    """Values are known only by the hash that the binary also takes of a plan's literals."""
    hashes = [F.expr(f"if({quoted(n)} IS NULL, NULL, xxhash64(string({quoted(n)})))") for n in names]
    values = frame.select(F.posexplode(F.array(*hashes)).alias("column", "hash")).where("hash IS NOT NULL")
    counts = values.groupBy("column", "hash").agg(F.count("*").alias("rows")).persist()
    totals = counts.groupBy("column").agg(F.count("*"), F.max("rows"), F.sum(F.pow("rows", 2)))
    for index, distinct, most, squares in totals.collect():
        columns[names[index]].update(distinct=distinct, max_degree=most, degree_norm=math.sqrt(squares))
    rank = F.row_number().over(Window.partitionBy("column").orderBy(F.desc("rows"), "hash"))
    ranked = counts.where("rows > 1").withColumn("rank", rank)
    for row in ranked.where(F.col("rank") <= min(200, _HEAVY_VALUES_PER_TABLE // len(names))).collect():
        columns[names[row["column"]]].setdefault("heavy", {})[f"{row['hash'] % 2**64:016x}"] = row["rows"]
    counts.unpersist()

"""What Spark knows of a table without reading it."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from pyspark.errors import AnalysisException

from planlint_spark.capture.explain import explain
from planlint_spark.sql_text import quoted
from planlint_spark.tables.sources import is_path, without_credentials

_UNKNOWN_SIZE = "8.0 EiB"
_RANGED_TYPES = ("tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "date")


def tables_in(spark: Any, database: str) -> Iterator[str]:
    for row in spark.sql(f"SHOW TABLES IN {database}").collect():
        if not row.isTemporary:
            yield f"{database}.{row.tableName}"


def from_catalog(spark: Any, name: str, frame: Any) -> dict[str, Any]:
    """An entry of the statistics file. Sizes may be text such as "4.0 GiB", which the binary reads."""
    columns = {field.name: {"type": _sql_type(field.dataType)} for field in frame.schema.fields}
    entry: dict[str, Any] = {**_planner_sizes(frame), "columns": columns}
    if is_path(name):
        files = frame.inputFiles()
        folders = re.findall(r"/([^/=]+)=[^/]*(?=/)", files[0]) if files else []
        return {**entry, "partitioned_by": [folder for folder in folders if folder in columns]}

    rows = [(row[0], row[1]) for row in spark.sql(f"DESCRIBE TABLE EXTENDED {name}").collect()]
    entry["partitioned_by"] = [column for column in _partitioning(rows) if column in columns]
    details = dict(rows[len(columns) :])
    if details.get("Location"):
        entry["path"] = without_credentials(details["Location"])
    if figures := re.match(r"(\d+) bytes(?:, (\d+) rows)?", details.get("Statistics", "")):
        entry["bytes"] = int(figures[1])
        if figures[2]:
            entry["rows"] = int(figures[2])
            for column, known in columns.items():
                known.update(_analysed(spark, name, column, known["type"], entry["rows"]))
    return entry


def _sql_type(kind: Any) -> str:
    """Unlike simpleString(), it quotes the members of a struct where SQL needs that."""
    name = kind.typeName()
    if name == "struct":
        names = [n if re.fullmatch(r"[A-Za-z_]\w*", n, re.ASCII) else quoted(n) for n in kind.names]
        return f"struct<{','.join(f'{n}:{_sql_type(f.dataType)}' for n, f in zip(names, kind.fields))}>"
    if name == "array":
        return f"array<{_sql_type(kind.elementType)}>"
    if name == "map":
        return f"map<{_sql_type(kind.keyType)},{_sql_type(kind.valueType)}>"
    return _sql_type(kind.sqlType()) if hasattr(kind, "sqlType") else str(kind.simpleString())


def _planner_sizes(frame: Any) -> dict[str, Any]:
    """From the listing of files, or from a table format's own metadata. A view's figures are only guesses."""
    logical = explain(frame, "cost").partition("== Physical Plan ==")[0]
    figures = re.findall(r"Statistics\(sizeInBytes=([^,)]+)(?:, rowCount=([^,)]+))?", logical)
    if len(figures) != 1 or figures[0][0] == _UNKNOWN_SIZE:
        return {}
    size, rows = figures[0]
    return {"bytes": size, "rows": float(rows)} if rows else {"bytes": size}


def _partitioning(rows: list[tuple[str, str]]) -> list[str]:
    labels = [label for label, _ in rows]
    if "# Partition Information" not in labels:
        return []
    section = takewhile(bool, labels[labels.index("# Partition Information") :])
    return [label for label in section if not label.startswith("# ")]


def _analysed(spark: Any, table: str, column: str, kind: str, rows: int) -> dict[str, Any]:
    """What ANALYZE TABLE ... FOR COLUMNS left."""
    found = {}
    with contextlib.suppress(AnalysisException):  # Not every catalog describes columns.
        described = spark.sql(f"DESCRIBE TABLE EXTENDED {table} {quoted(column)}").collect()
        found = {row[0]: row[1] for row in described if row[1] not in (None, "NULL")}
    figures: dict[str, Any] = {}
    if "distinct_count" in found:
        figures["distinct"] = min(int(found["distinct_count"]), rows)
    if "num_nulls" in found and rows:
        figures["null_share"] = min(int(found["num_nulls"]) / rows, 1)
    if "avg_col_len" in found and kind in ("string", "binary"):
        figures["avg_length"] = int(found["avg_col_len"])
    if kind.partition("(")[0] in _RANGED_TYPES:
        figures.update({key: found[key] for key in ("min", "max") if found.get(key, "")[-1:].isdigit()})
    return figures

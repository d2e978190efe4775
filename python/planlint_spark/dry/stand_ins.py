"""Empty tables that Spark's planner takes for production's."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from planlint_spark.dry.notices import Notices
from planlint_spark.patches import OWN_USE
from planlint_spark.sql_text import name_parts, quoted
from planlint_spark.tables.sources import is_path
from planlint_spark.tables.statistics_file import Tables

_UNKNOWN_BYTES = 2**63 - 1  # Spark's own figure for a size that it does not know.
_BYTES_PER_VALUE = 4  # On disk, where the statistics give rows alone.
_MOST_ROWS_PER_BYTE = 8  # Denser figures are mostly a test table's bytes beside production's rows.
_numbers = itertools.count(1)


@dataclass
class StandIn:
    """Each has a database of its own, so it keeps its last name and is never taken for a real table."""

    database: str
    table: str
    name: str  # As the statistics file or the job has it; empty for a path.
    path: str

    @property
    def sql(self) -> str:
        return quoted(self.database, self.table)


def _key(name: str) -> tuple[str, ...]:
    """A path's folders, or a name's parts without Spark's defaults."""
    if is_path(name):
        return ("/", *filter(None, re.sub(r"^\w+:|^\./", "", name).split("/")))
    return tuple(part for part in name_parts(name.lower()) if part not in ("spark_catalog", "default"))


class StandIns:
    def __init__(self, statistics: Tables, folder: Path, notices: Notices) -> None:
        self.database = ""  # The job's current one.
        self._statistics = statistics
        self._folder = folder
        self._notices = notices
        self._by_last_name: dict[str, list[str]] = defaultdict(list)
        self._by_path: dict[tuple[str, ...], str] = {}
        self._declared: dict[tuple[str, ...], Any] = {}  # Schemas of what the job itself creates.
        self._made: dict[tuple[str, ...], StandIn] = {}
        for name, entry in statistics.items():
            path = name if is_path(name) else entry.get("path")
            if path:
                self._by_path[_key(path)] = name
            self._by_last_name[(_key(name) or ("",))[-1]].append(name)

    def declare(self, name: str, schema: Any) -> None:
        """The job would have created this table or path. If the statistics lack it, its size is unknown."""
        key = self._job_key(name)
        self._declared[key] = schema
        self._made.pop(key, None)

    def reserve(self, spark: Any, name: str) -> StandIn:
        """A private name for a view that the job creates."""
        key = self._job_key(name)
        self._made[key] = self._new_database(spark, name, name, "")
        return self._made[key]

    def find(self, spark: Any, name: str, schema: Any = None) -> StandIn | None:
        """`name` is a table or a path. None if nothing gives its columns."""
        key = self._job_key(name)
        made = self._made.get(key)
        with OWN_USE.raised():
            # The database is gone if the job has restarted Spark.
            if made and schema is None and spark.catalog.databaseExists(made.database):
                return made
            entry_name = self._entry_for(key)
            entry = self._statistics.get(entry_name or "", {})
            columns = _columns(spark, schema, entry, self._declared.get(key))
            if not columns:
                return None
            shown = entry_name or name
            if "bytes" in entry and entry.get("rows", 0) > entry["bytes"] * _MOST_ROWS_PER_BYTE:
                self._notices.note(
                    f"the statistics file gives {shown} {entry['rows']:,.0f} rows in {entry['bytes']:,.0f} "
                    "bytes, and Spark picks joins by the bytes. Correct `bytes`, or leave it out"
                )
            path = shown if is_path(shown) else entry.get("path") or (name if is_path(name) else "")
            made = self._new_database(spark, shown, "" if is_path(shown) else shown, path)
            self._create(spark, made, columns, entry)
        self._made[key if schema is None else (*key, made.database)] = made
        return made

    def is_stand_in(self, name: str) -> bool:
        return any(made.sql == name for made in self._made.values())

    def rename(self, plan: str) -> str:
        by_database = {made.database: made for made in self._made.values()}

        def location(match: re.Match[str]) -> str:
            made = by_database.get(match[1])
            return "[" + (made.path or made.name if made else "") + "]"

        def name(match: re.Match[str]) -> str:
            return by_database[match[1]].name if match[1] in by_database else match[0]

        plan = re.sub(r"\[file:[^\]\n]*/(planlint_\d+)/\w+\]", location, plan)
        return re.sub(r"(?:`?spark_catalog`?\.)?`?(planlint_\d+)`?\.`?\w+`?", name, plan)

    def drop_all(self, spark: Any) -> None:
        with OWN_USE.raised():
            for made in self._made.values():
                spark.sql(f"DROP DATABASE IF EXISTS {made.database} CASCADE")

    def _job_key(self, name: str) -> tuple[str, ...]:
        is_bare = not is_path(name) and len(name_parts(name)) == 1
        return _key(f"{self.database}.{name}" if is_bare and self.database else name)

    def _entry_for(self, key: tuple[str, ...]) -> str | None:
        """None also where several fit equally well."""
        if key[0] == "/":
            for length in range(len(key), 1, -1):  # A partition or a glob counts as its table.
                if key[:length] in self._by_path:
                    return self._by_path[key[:length]]
            folders = [part for part in key if not re.search(r"[=*{]", part)]
            key = (folders[-1].lower().partition(".")[0],)
        shared = {}
        for name in self._by_last_name.get(key[-1], []):
            other = _key(name)[-1:] if is_path(name) else _key(name)
            if all(a == b for a, b in zip(reversed(key), reversed(other))):
                shared[name] = (min(len(key), len(other)), -len(other))
        best = [name for name in shared if shared[name] == max(shared.values())]
        return best[0] if len(best) == 1 else None

    def _new_database(self, spark: Any, label: str, name: str, path: str) -> StandIn:
        made = StandIn(
            f"planlint_{next(_numbers)}", re.sub(r"\W", "_", _key(label)[-1], flags=re.ASCII), name, path
        )
        with OWN_USE.raised():
            spark.sql(f"CREATE DATABASE {made.database} LOCATION '{(self._folder / made.database).as_uri()}'")
        return made

    @staticmethod
    def _create(spark: Any, made: StandIn, columns: dict[str, str], entry: dict[str, Any]) -> None:
        partitions = [quoted(name) for name in entry.get("partitioned_by", []) if name in columns]
        fields = ", ".join(f"{quoted(name)} {kind}" for name, kind in columns.items())
        layout = f"PARTITIONED BY ({', '.join(partitions)})" if partitions else ""
        spark.sql(f"CREATE TABLE {made.sql} ({fields}) USING parquet {layout}")
        rows = entry.get("rows")
        size = entry.get("bytes", _UNKNOWN_BYTES if rows is None else rows * len(columns) * _BYTES_PER_VALUE)
        state = spark._jsparkSession.sessionState()
        figures = _catalog_statistics(spark._jvm, min(int(size), _UNKNOWN_BYTES), rows)
        state.catalog().alterTableStats(state.sqlParser().parseTableIdentifier(made.sql), figures)


def _columns(spark: Any, schema: Any, entry: dict[str, Any], declared: Any) -> dict[str, str]:
    """Names and SQL types: from the reader's schema, else the statistics, else the job's own definition."""
    typed = {name: column["type"] for name, column in entry.get("columns", {}).items() if column.get("type")}
    if schema is not None:
        partitions = {name: typed[name] for name in entry.get("partitioned_by", []) if name in typed}
        return {**partitions, **_fields(spark, schema)}
    return {**(_fields(spark, declared) if declared is not None else {}), **typed}


def _fields(spark: Any, schema: Any) -> dict[str, str]:
    types = spark._jvm.org.apache.spark.sql.types
    struct = (
        types.StructType.fromDDL(schema)
        if isinstance(schema, str)
        else types.DataType.fromJson(schema.json())
    )
    return {field.name(): field.dataType().sql().replace("VOID", "STRING") for field in struct.fields()}


def _catalog_statistics(jvm: Any, size: int, rows: float | None) -> Any:
    """Py4J cannot hand over a Scala BigInt, so Janino, Spark's own compiler, builds them in the JVM."""
    count = "null" if rows is None else f'scala.math.BigInt.apply("{int(rows)}")'
    evaluator = jvm.org.codehaus.janino.ExpressionEvaluator()
    evaluator.cook(
        "scala.Option.apply(new org.apache.spark.sql.catalyst.catalog.CatalogStatistics("
        f'scala.math.BigInt.apply("{size}"), scala.Option.apply({count}), '
        "scala.collection.immutable.Map$.MODULE$.empty()))"
    )
    return evaluator.evaluate(None)

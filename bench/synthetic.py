"""Plans and statistics of any size, in the form in which Spark 3.5 prints them."""

from __future__ import annotations

import json

HEADING = "== Physical Plan ==\n"


def scan(table: int) -> str:
    key = f"key#{2 * table}L"
    return (
        f"FileScan parquet spark_catalog.shop.table_{table}[{key},value#{2 * table + 1}] Batched: true, "
        f"DataFilters: [isnotnull({key})], Format: Parquet, "
        f"Location: InMemoryFileIndex(1 paths)[s3a://lake/shop/table_{table}], PartitionFilters: [], "
        "PushedFilters: [IsNotNull(key)], ReadSchema: struct<key:bigint,value:string>"
    )


def union(scans: int) -> str:
    """A wide plan, with two operators for each scan."""
    lines = ["Union"]
    for table in range(scans):
        branch, rail = ("+-", "  ") if table == scans - 1 else (":-", ": ")
        lines += [f"{branch} Filter (key#{2 * table}L > {table})", f"{rail} +- {scan(table)}"]
    return HEADING + "\n".join(lines) + "\n"


def join_chain(joins: int) -> str:
    """A deep plan. Its text grows with the square of its depth."""
    above, below = [], []
    for depth in range(joins):
        table, rails = joins - depth, ":  " * depth
        join = f"BroadcastHashJoin [key#0L], [key#{2 * table}L], Inner, BuildRight, false"
        above.append(f"{rails[3:]}:- {join}" if depth else join)
        mode = f"HashedRelationBroadcastMode(List(input[0, bigint, false]),false), [plan_id={table}]"
        below.append(f"{rails}+- BroadcastExchange {mode}\n{rails}   +- {scan(table)}")
    return HEADING + "\n".join([*above, f"{':  ' * (joins - 1)}:- {scan(0)}", *reversed(below)]) + "\n"


def long_isin(values: int) -> str:
    return f"{HEADING}Filter key#0L INSET {', '.join(map(str, range(values)))}\n+- {scan(0)}\n"


def product(left: int) -> str:
    """A plan with one finding."""
    return f"{HEADING}CartesianProduct\n:- {scan(left)}\n+- {scan(left + 1)}\n"


def statistics(tables: int) -> str:
    columns = {"key": {"type": "bigint", "distinct": 1e6}, "value": {"type": "string", "avg_length": 20}}
    table = {"rows": 1e6, "bytes": 3e7, "columns": columns}
    return json.dumps({"tables": {f"shop.table_{i}": table for i in range(tables)}}, indent=1)


def with_history(stats: str) -> str:
    history = {"2025-04-01": {"rows": 8e5}, "2025-05-01": {"rows": 9e5}}
    dated = {"source": "delta", "as_of": "2025-06-01", "history": history}
    return json.dumps(
        {"tables": {name: table | dated for name, table in json.loads(stats)["tables"].items()}}
    )


def namesakes(tables: int) -> str:
    """A database for each tenant, with the same table in each."""
    entries = {f"tenant_{i}.orders": {"rows": 1e6, "path": f"s3://lake/{i}/orders"} for i in range(tables)}
    return json.dumps({"tables": entries})


def wide_table(columns: int) -> str:
    return json.dumps({"tables": {"wide": {"columns": {f"c{i}": {"distinct": 9} for i in range(columns)}}}})

"""Runs the size queries on the generated data, and notes what Catalyst expected of them."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from .cases import read_cases
from .schema import TABLES
from .spark import open_session, printed_plan, save_plan

Operator = Any  # a SparkPlan, through Py4J
BROADCAST = "BroadcastExchange"
JOINS = {
    "BroadcastHashJoin": "broadcast_hash",
    "BroadcastNestedLoopJoin": "nested_loop",
    "CartesianProduct": "cartesian",
    "ShuffledHashJoin": "shuffled_hash",
    "SortMergeJoin": "sort_merge",
}
SETTINGS = {
    "spark.buffer.pageSize": "1m",  # a hashed relation grows a page at a time
    "spark.sql.adaptive.enabled": "false",  # the plan that is printed is the plan that runs
    "spark.sql.autoBroadcastJoinThreshold": "1m",  # these tables are small: leave some joins to shuffle
    "spark.sql.shuffle.partitions": "2",
}


def operators(plan: Operator) -> Iterator[Operator]:
    """In the order of the printed tree. A reused exchange is a leaf."""
    yield plan
    for group in (plan.subqueries(), plan.children()):
        below = group.iterator()
        while below.hasNext():
            yield from operators(below.next())


def joins_and_broadcasts(spark: SparkSession, sql: str) -> tuple[list[Operator], list[Operator]]:
    plan = spark.sql(sql)._jdf.queryExecution().executedPlan()
    named = [(operator.nodeName(), operator) for operator in operators(plan)]
    return [op for name, op in named if name in JOINS], [op for name, op in named if name == BROADCAST]


def measure_broadcast(exchange: Operator) -> dict[str, int]:
    exchange.executeBroadcast()
    metric = exchange.metrics().apply
    return {"rows": metric("numOutputRows").value(), "bytes": metric("dataSize").value()}


def measure(spark: SparkSession, sql: str) -> dict[str, Any]:
    joins, broadcasts = joins_and_broadcasts(spark, sql)
    return {
        # Each join is counted by itself, since metrics add up over the runs of the joins above it.
        "joins": [{"kind": JOINS[join.nodeName()], "rows": join.execute().count()} for join in joins],
        "broadcasts": [measure_broadcast(exchange) for exchange in broadcasts],
    }


def catalyst_statistics(spark: SparkSession, operator: Operator, cost_based: bool) -> Any:
    """Asks after planning, so that the cost optimizer cannot change the plan."""
    logical = next(link.get() for link in (op.logicalLink() for op in operators(operator)) if link.nonEmpty())
    spark.conf.set("spark.sql.cbo.enabled", cost_based)
    logical.invalidateStatsCache()
    statistics = logical.stats()
    spark.conf.unset("spark.sql.cbo.enabled")
    return statistics


def add_catalyst(spark: SparkSession, sql: str, truth: dict[str, Any], rows_key: str) -> None:
    joins, broadcasts = joins_and_broadcasts(spark, sql)
    for join, figures in zip(joins, truth["joins"]):
        rows = catalyst_statistics(spark, join, cost_based=True).rowCount()
        figures[rows_key] = int(str(rows.get())) if rows.nonEmpty() else None
    for exchange, figures in zip(broadcasts, truth["broadcasts"]):
        for key, cost_based in (("catalyst_bytes", False), ("catalyst_cbo_bytes", True)):
            figures.setdefault(key, int(str(catalyst_statistics(spark, exchange, cost_based).sizeInBytes())))


def analyze_columns(spark: SparkSession, histograms: bool) -> None:
    spark.conf.set("spark.sql.statistics.histogram.enabled", histograms)
    for name, table in TABLES.items():
        # ANALYZE takes neither nested types nor a dot in a name.
        columns = [f"`{c.name}`" for c in table.columns if "<" not in c.type and "." not in c.name]
        spark.sql(f"ANALYZE TABLE {name} COMPUTE STATISTICS FOR COLUMNS {', '.join(columns)}")


def write_size_plans(tables: Path, out: Path) -> dict[str, Any]:
    """Saves each query's plans, and returns its true sizes."""
    spark = open_session(tables, production=False, settings=SETTINGS)
    cases, truth = read_cases("sizes.sql"), {}
    for case in cases:
        for mode in ("simple", "formatted"):
            save_plan(out / f"{case.name}.{mode}.txt", printed_plan(spark.sql(case.query), mode), tables)
        truth[case.name] = measure(spark, case.query)
        print(case.name, truth[case.name], flush=True)
    for rows_key, histograms in (("catalyst_cbo_rows", False), ("catalyst_histogram_rows", True)):
        analyze_columns(spark, histograms)
        for case in cases:
            add_catalyst(spark, case.query, truth[case.name], rows_key)
    spark.stop()
    return truth

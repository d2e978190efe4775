"""Plans the verdict cases at production scale.

The planner lists files and never opens them, so sparse files of production's sizes make it choose
production's joins, also after it has pruned partitions.
"""

from __future__ import annotations

import datetime
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

from .cases import Case, read_cases
from .frames import FRAME_CASES
from .schema import BUCKETS, TABLES, bucket_file
from .spark import open_session, printed_plan, save_plan

CASES = read_cases("dangerous.sql") + read_cases("harmless.sql") + FRAME_CASES

# The first version that can plan the case, or that has the operator which its label is about.
NEEDS_VERSION = {
    "correlated-running-count": "3.4",
    "grouped-pandas-crossed": "3.0",
    "lateral-inequality": "3.2",
    "lateral-totals": "3.2",
    "merge-hint-on-cities": "3.0",
    "not-in-airport-zones": "3.1",  # before the null-aware hash join, it is a dangerous nested loop
    "pandas-aggregate-crossed": "3.0",
    "pandas-udf-on-cities-crossed": "3.0",
    "pandas-udf-scores-broadcast": "3.0",
    "stream-with-cities": "3.0",
    "stream-with-history-range": "3.0",
    "stream-with-riders-broadcast": "3.0",
    "two-streams-by-key": "3.0",
}

# These are also saved below CREATE TABLE AS, where Spark prints only their logical plans.
ALSO_CREATED = {
    "constant-key",
    "correlated-total",
    "exists-under-or",
    "keyed-exists-under-or",
    "lateral-inequality",
    "latest-per-city-broadcast",
    "latest-per-rider-broadcast",
    "models-with-keys",
    "models-without-key",
    "not-in-pair",
    "not-in-payments",
    "one-rider-broadcast",
    "same-day",
    "set-operations",
    "union-broadcast",
}


def write_sparse_tables(folder: Path) -> None:
    year = [datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in range(365)]
    for name, table in TABLES.items():
        files = ["part-0"]
        if table.partitioned_by:
            files = [f"{table.partitioned_by}={day}/part-0" for day in year]
        if table.bucketed_by:
            files = [bucket_file(bucket) for bucket in range(BUCKETS)]
        for file in files:
            path = folder / name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as sparse:
                sparse.truncate(table.size // len(files))


def explained(spark: SparkSession, statement: str, mode: str) -> str:
    """The plan of a write, which spark.sql would run."""
    return str(spark.sql(f"EXPLAIN {mode.replace('simple', '')} {statement}").collect()[0][0])


def plans_of(spark: SparkSession, case: Case) -> dict[str, str]:
    """The case's plan in each format, by the ending of its file's name."""
    modes = ["simple", "extended"] + (["formatted", "cost"] if spark.version >= "3" else [])
    if isinstance(case.query, str) and case.query.startswith(("INSERT", "CREATE")):
        return {f"{mode}.txt": explained(spark, case.query, mode) for mode in modes}
    frame = spark.sql(case.query) if isinstance(case.query, str) else case.query(spark)
    plans = {f"{mode}.txt": printed_plan(frame, mode) for mode in modes}
    for mode in modes if case.name in ALSO_CREATED else []:
        plans[f"create.{mode}.txt"] = explained(
            spark, f"CREATE TABLE result USING parquet AS {case.query}", mode
        )
    # toJSON takes no stream, drops a literal's values, and in 2.4 drops the plan behind a cache.
    hides_cache = spark.version < "3" and "InMemoryRelation" in plans["simple.txt"]
    if not (frame.isStreaming or "large-literal" in case.label or hides_cache):
        plans["tree.json"] = frame._jdf.queryExecution().executedPlan().toJSON()
    spark.catalog.clearCache()
    return plans


def write_verdict_plans(out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tables = Path(scratch)
        write_sparse_tables(tables)
        spark = open_session(tables, production=True, settings={})
        spark.sql(
            "CREATE TABLE report (id bigint, label string, day date) USING parquet PARTITIONED BY (day)"
        )
        version = spark.version[:3]
        for case in CASES:
            if version >= NEEDS_VERSION.get(case.name, ""):
                for ending, text in plans_of(spark, case).items():
                    save_plan(out / f"spark-{version}" / f"{case.name}.{ending}", text, tables)
        spark.stop()

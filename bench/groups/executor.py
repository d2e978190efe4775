"""The join executor, beside count(*) in DuckDB and in a warm local Spark. Needs `duckdb` on the PATH."""

from __future__ import annotations

import argparse
import json
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Command, Row

# A shop with skewed keys: `skewed(n)` favours the low numbers below n.
MAKE_TABLES = """
SET threads = 1; SELECT setseed(0.7);
CREATE MACRO skewed(n) AS floor(n * pow(random(), 3))::BIGINT;
CREATE MACRO some_day() AS DATE '2020-01-01' + floor(1826 * random())::INT;
CREATE TABLE regions AS SELECT range::INT region_id FROM range(50);
CREATE TABLE promotions AS
  SELECT d start_day, d + (n % 30)::INT end_day FROM (SELECT range n, some_day() d FROM range(400));
CREATE TABLE customers AS
  SELECT range customer_id, skewed(50)::INT region_id, some_day() signup_day FROM range(200000);
CREATE TABLE orders AS
  SELECT range order_id, skewed(200000) customer_id, skewed(50)::INT region_id, some_day() order_day
  FROM range(2000000);
CREATE TABLE order_items AS SELECT floor(2000000 * random())::BIGINT order_id FROM range(4000000) ORDER BY 1;
"""
TABLES = ("regions", "promotions", "customers", "orders", "order_items")

# name: (the table joined to orders, its columns, those of orders, the condition)
JOINS = {
    "by date range": ("promotions", "start_day end_day", "order_day", "(({2} >= {0}) AND ({2} <= {1}))"),
    "by region": ("customers", "region_id", "region_id", "({0} = {1})"),
    "by key, small": ("regions", "region_id", "region_id", "({0} = {1})"),
    "by key": ("customers", "customer_id", "customer_id", "({0} = {1})"),
    "by key, large": ("order_items", "order_id", "order_id", "({0} = {1})"),
    "by inequality": ("customers", "signup_day", "order_day", "({0} <= {1})"),
}
DUCKDB_PATIENCE = 60

# The first round writes the plans and warms the JVM up.
TIME_SPARK = """
import json, os, sys, time
from pyspark.sql import SparkSession
data, queries = sys.argv[1], json.load(open("queries.json"))
settings = {"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "4", "spark.driver.memory": "4g"}
spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
for table in os.listdir(data):
    spark.read.parquet(os.path.join(data, table)).createOrReplaceTempView(table)
def seconds(sql):
    start = time.perf_counter()
    spark.sql(sql).count()
    return time.perf_counter() - start
for name, sql in queries.items():
    execution = spark.sql(sql)._jdf.queryExecution()
    with open(name + ".txt", "w") as plan:
        plan.write(spark._jvm.PythonSQLUtils.explainString(execution, "formatted"))
    seconds(sql)
json.dump({name: min(seconds(sql), seconds(sql)) for name, sql in queries.items()}, open("spark.json", "w"))
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, help="a shop's tables, a Parquet folder each; made if not given")
    parser.add_argument("--queries", type=Path, help='for Spark, on --data: {"NAME": {"sql": "SELECT ..."}}')
    parser.add_argument(
        "--workload",
        type=Path,
        help="a folder with data/TABLE/*.parquet, sql/NAME.sql and plans/NAME.txt, as of TPC-DS",
    )


def make_tables(folder: Path) -> Path:
    for table in TABLES:
        (folder / table).mkdir(parents=True)
    copies = "".join(f"COPY {table} TO '{table}/part-0.parquet';" for table in TABLES)
    subprocess.run(["duckdb", "-c", MAKE_TABLES + copies], cwd=folder, check=True, capture_output=True)
    return folder


def sql_of(name: str, source: str = "{}") -> str:
    table, columns, own, condition = JOINS[name]
    on = condition.format(*(f"t.{column}" for column in columns.split()), f"o.{own}")
    return f"FROM {source.format('orders')} o JOIN {source.format(table)} t ON {on}"


def plan_of(name: str) -> str:
    table, columns, own, condition = JOINS[name]
    ids = [f"{column}#{n}" for n, column in enumerate([*columns.split(), own], 1)]
    return (
        f"== Physical Plan ==\nCartesianProduct {condition.format(*ids)}\n"
        f":- FileScan parquet shop.orders[{ids[-1]}]\n"
        f"+- FileScan parquet shop.{table}[{','.join(ids[:-1])}]\n"
    )


def beside_duckdb(bench: Bench, data: Path, name: str) -> Row:
    table = JOINS[name][0]
    case = f"orders x {table} {name}"
    ours: Command = [
        bench.planlint,
        "verify",
        bench.write("plan.txt", plan_of(name)),
        "--data",
        data,
        "--format=json",
    ]
    sql = "SELECT count(*) " + sql_of(name, f"'{data}/{{}}/*.parquet'")
    theirs: Command = ["duckdb", "-noheader", "-csv", "-c", sql]
    try:
        expected = int(
            subprocess.run(theirs, capture_output=True, check=True, timeout=DUCKDB_PATIENCE).stdout
        )
    except subprocess.TimeoutExpired:
        (seconds,) = bench.seconds(ours)
        return Row(case, seconds, bench.peak_mib(ours), "DuckDB, stopped", DUCKDB_PATIENCE)
    counted = json.loads(subprocess.run(ours, capture_output=True).stdout)["plans"][0]["joins"][0]["rows"][
        "measured"
    ]
    if counted != expected:
        raise SystemExit(f"{case}: {counted} rows, but DuckDB has {expected}")
    return bench.compare(case, ours, "DuckDB", theirs)


def beside_spark(bench: Bench, data: Path) -> Row:
    queries = {name: "SELECT 1 " + sql_of(name) for name in JOINS if name.startswith(("by key", "by date"))}
    if bench.options.queries:
        queries = {
            name: query["sql"] for name, query in json.loads(bench.options.queries.read_text()).items()
        }
    bench.write("queries.json", json.dumps(queries))
    subprocess.run(
        [bench.options.spark_python, "-c", TIME_SPARK, data],
        cwd=bench.folder,
        check=True,
        capture_output=True,
    )
    theirs = json.loads((bench.folder / "spark.json").read_text()).values()
    commands: list[Command] = [[bench.planlint, "verify", f"{name}.txt", "--data", data] for name in queries]
    peak = max(map(bench.peak_mib, commands))
    ours = statistics.geometric_mean(bench.seconds(*commands))
    return Row(
        f"{len(queries)} queries, geometric mean",
        ours,
        peak,
        "warm Spark",
        statistics.geometric_mean(theirs),
    )


def whole_queries(bench: Bench, folder: Path) -> Iterator[Row]:
    """DuckDB runs each whole query on views of the same files. Gives the five worst, and the mean of all."""
    views = (
        f"CREATE VIEW {table.name} AS FROM '{table}/*.parquet';" for table in (folder / "data").iterdir()
    )
    subprocess.run(["duckdb", "views.db", "-c", "".join(views)], cwd=bench.folder, check=True)
    rows = [
        bench.compare(
            plan.stem,
            [bench.planlint, "verify", plan, "--data", folder / "data", "--format=json"],
            "DuckDB",
            ["duckdb", "-readonly", "-csv", "views.db", "-f", folder / f"sql/{plan.stem}.sql"],
            max_ratio=5,
        )
        for plan in (folder / "plans").glob("*.txt")
    ]
    yield from sorted(rows, key=lambda row: -row.ratio)[:5]
    ours = statistics.geometric_mean(row.seconds for row in rows)
    theirs = statistics.geometric_mean(row.peer_seconds for row in rows)
    peak = max(row.peak_mib or 0 for row in rows)
    yield Row(f"{len(rows)} queries, geometric mean", ours, peak, "DuckDB", theirs, max_ratio=0.5)


def measure(bench: Bench) -> Iterator[Row]:
    if not shutil.which("duckdb") or not bench.planlint.with_name("planlint-data").exists():
        print("left out: it needs duckdb and planlint-data")
        return
    if bench.options.workload:
        yield from whole_queries(bench, bench.options.workload.resolve())
        return
    data = bench.options.data.resolve() if bench.options.data else make_tables(bench.folder / "data")
    for name in JOINS:
        yield beside_duckdb(bench, data, name)
    if bench.options.spark_python:
        yield beside_spark(bench, data)

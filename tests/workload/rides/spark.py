"""A Spark session over the tables, and the plans that it prints. Runs on Spark 2.4 to 4.1."""

from __future__ import annotations

import contextlib
import io
import os
import re
import sys
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from .schema import DATABASE, TABLES, create_statement


def open_session(tables: Path, production: bool, settings: dict[str, str]) -> SparkSession:
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master("local[2]")
    for key, value in {
        "spark.driver.memory": "4g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.crossJoin.enabled": "true",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.sources.parallelPartitionDiscovery.threshold": "1000",
        "spark.sql.warehouse.dir": str(tables),
        **settings,
    }.items():
        builder = builder.config(key, value)
    spark = builder.getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    spark.sql(f"CREATE DATABASE {DATABASE} LOCATION '{tables}'")
    spark.catalog.setCurrentDatabase(DATABASE)
    for name, table in TABLES.items():
        file_format = table.production_format if production else "parquet"
        spark.sql(create_statement(name, file_format, str(tables / name)))
        if table.partitioned_by:
            spark.catalog.recoverPartitions(name)
        spark.sql(f"ANALYZE TABLE {name} COMPUTE STATISTICS NOSCAN")
    return spark


def printed_plan(frame: DataFrame, mode: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if mode in ("simple", "extended"):  # all that Spark 2.4 has
            frame.explain(extended=mode == "extended")
        else:
            frame.explain(mode=mode)
    return printed.getvalue()


def save_plan(path: Path, text: str, tables: Path) -> None:
    """Writes the plan as though the tables were in a bucket."""
    for scheme in ("file://", "file:", ""):
        text = text.replace(f"{scheme}{tables}", f"gs://warehouse/{DATABASE}")
    text = re.sub(r"file:/[\w/]*\.\.\.", "gs://...", text)  # a list of paths, cut short
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")

"""The command line: python -m planlint_spark."""

from __future__ import annotations

import argparse
import importlib.util
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from planlint_spark.errors import PlanlintError, say


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, found {text!r}")
    return key.strip(), value


def _keyed_table(text: str) -> tuple[str, list[str]]:
    name, colon, key = text.rpartition(":")
    return (name, key.split(",")) if colon and "/" not in key else (text, [])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m planlint_spark", description="Collects what `planlint` judges."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.add_argument(
            "--conf", type=_setting, action="append", default=[], metavar="KEY=VALUE", help="a Spark setting"
        )
        return added

    run = command("run", "Run a job in local mode, and capture each query for `planlint check`.")
    run.add_argument("job", type=Path, metavar="JOB", help="a .py or .sql file; its own arguments follow --")
    run.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the captures go")
    run.add_argument("--stats", type=Path, metavar="FILE", help="plan at these sizes; read and write no data")
    run.add_argument(
        "--result-rows",
        type=int,
        default=1,
        metavar="N",
        help="with --stats, the rows of each result (default: 1)",
    )

    stats = command("stats", "Write the statistics and schemas of tables that this Spark can read.")
    stats.add_argument("tables", nargs="*", metavar="TABLE", help="a name in the catalog, or a path with a /")
    stats.add_argument("--database", action="append", default=[], help="take all of its tables")
    stats.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="JSON or YAML; it is merged into"
    )
    stats.add_argument("--scan", action="store_true", help="read the data, for row counts and column figures")
    stats.add_argument(
        "--key", action="append", default=[], metavar="COLUMN", help="with --scan, measure its skew"
    )
    stats.add_argument(
        "--allow-shrink", action="store_true", help="accept a size under half of what the file has"
    )

    sample = command("sample", "Write a sample for `planlint verify`, drawn by a hash of the join keys.")
    sample.add_argument(
        "tables",
        nargs="+",
        type=_keyed_table,
        metavar="TABLE[:KEY,...]",
        help="with no key, it is copied whole",
    )
    sample.add_argument("--out", required=True, metavar="DIR", help="gets a folder of Parquet for each table")
    sample.add_argument(
        "--fraction", type=float, default=0.01, help="the share of keys to keep (default: 0.01)"
    )

    for reader in (stats, sample):
        reader.add_argument(
            "--format", default="parquet", help="of the tables that are paths (default: parquet)"
        )
    return parser


def _users_spark(conf: dict[str, str]) -> Any:
    from pyspark.sql import SparkSession

    return SparkSession.builder.config(map=conf).getOrCreate()


def _collect(options: argparse.Namespace) -> None:
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    from planlint_spark.tables.catalog import tables_in
    from planlint_spark.tables.collect import write_statistics
    from planlint_spark.tables.sample import write_sample

    if not options.tables and not options.database:
        raise PlanlintError("name a table, a path or a --database")
    spark = _users_spark(dict(options.conf))
    try:
        if options.command == "sample":
            write_sample(
                spark, dict(options.tables), options.out, options.fraction, file_format=options.format
            )
        else:
            tables = options.tables + [
                name for database in options.database for name in tables_in(spark, database)
            ]
            write_statistics(
                spark,
                tables,
                options.output,
                scan=options.scan,
                keys=options.key,
                file_format=options.format,
                allow_shrink=options.allow_shrink,
            )
    except PySparkException as error:
        raise PlanlintError(str(error).partition("\n")[0]) from error
    except Py4JJavaError as error:
        cause = error.java_exception
        while cause.getCause() is not None:
            cause = cause.getCause()
        reason = cause.toString().partition("\n")[0]
        raise PlanlintError(f"{reason} (paths were read with --format {options.format})") from error


def main(words: Sequence[str]) -> int:
    end = words.index("--") if "--" in words else len(words)
    options = _parser().parse_args(words[:end])
    try:
        if not importlib.util.find_spec("pyspark"):
            raise PlanlintError(f"PySpark is not installed for {sys.executable}: use the job's own Python")
        if options.command != "run":
            _collect(options)
            return 0
        from planlint_spark.run import run_job

        return run_job(
            options.job, options.out, options.stats, dict(options.conf), words[end + 1 :], options.result_rows
        )
    except (PlanlintError, OSError) as error:
        say(f"error: {error}")
        return 2


if __name__ == "__main__":
    # As under spark-submit. Otherwise the order of a set, and so a job's plans, would differ between runs.
    if "PYTHONHASHSEED" not in os.environ and os.name == "posix":
        os.execve(
            sys.executable,
            [sys.executable, "-m", __package__, *sys.argv[1:]],
            {**os.environ, "PYTHONHASHSEED": "0"},
        )
    sys.exit(main(sys.argv[1:]))

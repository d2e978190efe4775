"""The `sample` command: Parquet for `planlint verify`, in which rows keep their partners."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pyspark.sql import functions as F

from planlint_spark.errors import PlanlintError, say
from planlint_spark.sql_text import quoted
from planlint_spark.tables.sources import last_name, open_table

_BUCKETS = 10**9


def write_sample(
    spark: Any,
    tables: Mapping[str, Sequence[str]],
    out: str,
    fraction: float,
    *,
    file_format: str = "parquet",
) -> None:
    """`tables` gives each table's join key. One with no key is copied whole. Nothing is overwritten."""
    if not 0 < fraction <= 1:
        raise PlanlintError("the fraction must be above 0 and at most 1")
    folders = [last_name(name) for name in tables]
    if clash := next((folder for folder in folders if folders.count(folder) > 1), None):
        raise PlanlintError(f"two tables are called {clash}; sample them into different folders")
    # A misspelt name should fail before anything is written.
    samples = [_sampled(open_table(spark, name, file_format), key, fraction) for name, key in tables.items()]
    for folder, sample in zip(folders, samples):
        sample.write.parquet(f"{out.rstrip('/')}/{folder}")
        say(f"wrote {folder}")


def _sampled(frame: Any, key: Sequence[str], fraction: float) -> Any:
    """Keys are hashed as text, so that an int meets its bigint. Rows with a null key are drawn at random."""
    if not key:
        return frame
    parts = [F.col(quoted(column)).cast("string") for column in key]
    by_key = F.pmod(F.xxhash64(*parts), F.lit(_BUCKETS)) / _BUCKETS
    sample = frame.where(F.when(F.concat(*parts).isNull(), F.rand(0)).otherwise(by_key) < fraction)
    # `verify` scales joins on this key differently, and finds the mark in Parquet's footer.
    marked = [name.lower() for name in key]
    return sample.select(
        *(
            F.col(quoted(name)).alias(name, metadata={"planlint_sample_key": 1})
            if name.lower() in marked
            else F.col(quoted(name))
            for name in sample.columns
        )
    )

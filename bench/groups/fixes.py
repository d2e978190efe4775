"""What the fixes gain on Spark: each rewritten example beside the job as it was. Needs --spark-python."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator

from harness import ROOT, Bench, Row

PAIRS = ("nested-loop-join/range", "missed-broadcast/threshold", "broadcast-wrong-side/hint")

# The first round warms the JVM up. Adaptive execution is on, as by default.
TIMER = """
import json, sys, time
from pyspark.sql import SparkSession
builder = SparkSession.builder.master("local[*]").config("spark.driver.memory", "4g")
spark = builder.config("spark.ui.enabled", "false").getOrCreate()
day = "date_add(DATE '2020-01-01', pmod(hash(id), 1826))"
for name, columns, rows in (
    ("orders", f"id order_id, int(id % 50) region_id, {day} order_day", 2_000_000),
    ("promotions", f"id promo_id, {day} start_day, date_add({day}, int(id % 30)) end_day", 1000),
    ("customers", "concat('user', id, '@example.com') email, int(id % 50) region_id", 2_000_000),
    ("regions", "int(id) region_id, concat('region ', id) region_name", 50),
):
    spark.sql(f"CREATE TABLE {name} USING parquet AS SELECT {columns} FROM range({rows})")
def seconds(job):
    session = spark.newSession()
    *_, query = (session.sql(text) for text in open(job).read().split(";") if text.strip())
    start = time.perf_counter()
    query.write.format("noop").mode("overwrite").save()
    return time.perf_counter() - start
rounds = [[seconds(job) for job in sys.argv[1:]] for _ in range(3)]
print(json.dumps([min(times) for times in zip(*rounds)]))
"""


def measure(bench: Bench) -> Iterator[Row]:
    if not bench.options.spark_python:
        return
    jobs = [ROOT / f"examples/{pair}.{kind}.sql" for pair in PAIRS for kind in ("good", "bad")]
    command = [bench.options.spark_python, "-c", TIMER, *jobs]
    done = subprocess.run(command, cwd=bench.folder, check=True, capture_output=True)
    seconds = json.loads(done.stdout.splitlines()[-1])
    for pair, good, bad in zip(PAIRS, seconds[::2], seconds[1::2]):
        yield Row(f"{pair}, rewritten", good, None, "as it was", bad, 1)

"""logged_job.py OUT: runs queries whose sizes are known by construction, and keeps what the run leaves.

That is a rolling event log in OUT/logs, the REST API's answer, and the output of DESCRIBE and EXPLAIN COST.
"""

import contextlib
import sys
import threading
import time
import urllib.request
from pathlib import Path

from pyspark.sql import SparkSession

# orders: 20,000 rows in 10 partitions. customers: 500 rows. a: 1,000 rows in 4 files. b: 100 in 5.
KEY_JOIN = "select count(*) from orders o join customers c on o.cust = c.cust"
BEST = "(select max(a) from a join b on a = b)"
QUERIES = {
    "key-join": KEY_JOIN,
    "pruned": "select max(note) from orders where day = 3",
    "pruned-by-join": "select count(*) from orders o join customers c on o.day = c.day where c.name = 'n7'",
    "reuse": f"{KEY_JOIN} join customers d on o.order_id = d.cust",
    "subquery": f"select count(*), {BEST} from orders where cust > {BEST} and order_id > {BEST}",
    "product": "select /*+ shuffle_replicate_nl(a) */ max(a + b) from a cross join b",
    "two-products": "select /*+ shuffle_replicate_nl(x, z) */ max(a + y.b + z.b) "
    "from a x cross join b y cross join (select b from b where b < 7) z",
    "sorted": "select * from a join b on a = b order by a",
    "full-outer": "select /*+ broadcast(b) */ count(a), count(b) from a full join b on a + 90 < b",
    "limit": "select * from orders o join customers c on o.cust = c.cust limit 3",
    "loose-limit": "select * from a join b on a = b limit 5000",
    "no-match": "select count(*) from a join b on a + 5000 < b",
    "cache": "select count(*) from cached x join (select distinct name from cached) y on x.name = y.name",
    "write": "create table pairs using parquet as select * from a join b on a < b",
    "failed": "select max(if(order_id = 19990, raise_error('boom'), 1)) "
    "from orders join customers using (cust)",
    "too-large": "select /*+ broadcast(r) */ max(h) from orders "
    "join (select id, sha2(cast(id as string), 512) h from range(100000)) r on order_id = id",
}


def start(out):
    (out / "logs").mkdir(parents=True)
    settings = {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(out / "logs"),
        "spark.eventLog.rolling.enabled": "true",
        "spark.eventLog.compress": "true",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.maxResultSize": "5m",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.files.maxPartitionBytes": "4m",
        "spark.sql.statistics.histogram.enabled": "true",
        "spark.sql.statistics.histogram.numBins": "4",
        "spark.sql.warehouse.dir": str(out / "warehouse"),
        "spark.ui.showConsoleProgress": "false",
        "spark.shop.login": "hunter2",
    }
    return SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()


def make_tables(spark, out):
    orders = spark.range(20000).selectExpr(
        "id order_id", "id % 500 cust", "int(id % 10) day", "string(id) note"
    )
    orders.coalesce(1).write.partitionBy("day").saveAsTable("orders")
    customers = (
        "id cust",
        "concat('n', id) name",
        "int(id % 10) day",
        "if(id < 100, null, date'2024-03-01') since",
    )
    spark.range(500).selectExpr(*customers).write.saveAsTable("customers")
    for name, rows, files in (("a", 1000, 4), ("b", 100, 5)):
        spark.range(rows, numPartitions=files).toDF(name).write.parquet(str(out / name))
        spark.read.parquet(str(out / name)).createOrReplaceTempView(name)
    spark.sql("select name from orders join customers using (cust) where note > ''").cache().createTempView(
        "cached"
    )


def run(spark, name, query, fails=False):
    spark.sparkContext.setJobDescription(name)
    with contextlib.suppress(Exception) if fails else contextlib.nullcontext():
        spark.sql(query).collect()


def cancel_next_job(context):
    while not context.statusTracker().getJobIdsForGroup("killed"):
        time.sleep(0.1)
    context.cancelJobGroup("killed")


def run_queries(spark, out):
    for name, query in QUERIES.items():
        run(spark, name, query, fails=name in ("failed", "too-large"))
    spark.sparkContext.setJobGroup("killed", "killed")
    threading.Thread(target=cancel_next_job, args=[spark.sparkContext], daemon=True).start()
    run(spark, "killed", "select max(hash(note, id)) from orders cross join range(100000000000)", fails=True)
    spark.sparkContext.setLocalProperty("spark.jobGroup.id", None)
    run(spark, "misspelt", "select nothing from a", fails=True)
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    for name in ("reuse", "subquery", "pruned-by-join"):
        run(spark, f"static-{name}", QUERIES[name])

    spark.sparkContext.setJobDescription(None)
    stream = spark.readStream.schema("a long").option("maxFilesPerTrigger", 1).parquet(str(out / "a"))
    writer = stream.join(spark.table("customers"), stream.a == spark.table("customers").cust).writeStream
    writer.queryName("arrivals").format("noop").trigger(availableNow=True).start().awaitTermination()
    spark.createDataFrame([(f"{i:0100}",) for i in range(30000)], "s string").selectExpr("max(s)").collect()


def describe(spark, out):
    spark.sql("analyze table customers compute statistics for all columns")
    spark.sql("analyze table orders compute statistics")
    with open(out / "describe.txt", "w") as file, contextlib.redirect_stdout(file):
        for what in ("customers", "customers cust", "customers name", "customers since", "orders"):
            spark.sql(f"describe extended {what}").show(100, truncate=False)
    spark.conf.set("spark.sql.cbo.enabled", "true")
    with open(out / "cost.txt", "w") as file, contextlib.redirect_stdout(file):
        spark.sql(f"{KEY_JOIN} where o.day = 3").explain("cost")


def main(out):
    spark = start(out)
    make_tables(spark, out)
    run_queries(spark, out)
    context = spark.sparkContext
    context._jsc.sc().listenerBus().waitUntilEmpty()
    time.sleep(0.5)  # The status store sums metrics on a thread of its own.
    port = context.uiWebUrl.rsplit(":", 1)[1]
    url = f"http://127.0.0.1:{port}/api/v1/applications/{context.applicationId}/sql?length=1000"
    (out / "rest.json").write_bytes(
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read()
    )
    describe(spark, out)
    spark.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

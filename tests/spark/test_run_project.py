"""Many jobs in one run: sizes flow from one to the next, and nothing else does."""

import json
import os
import subprocess

import pytest
from projects import Project

STATS = """
tables:
  shop.orders:
    rows: 2e9
    columns: {order_id: {type: bigint, distinct: 2e9}, customer_id: {type: bigint, distinct: 1e8}}
  shop.customers:
    rows: 1e8
    columns:
      customer_id: {type: bigint, distinct: 1e8}
      email: {type: string, avg_length: 24}
      home_id: {type: int, distinct: 50}
  shop.regions: {rows: 50, columns: {home_id: {type: int, distinct: 50}}}
  shop.depots: {rows: 40, columns: {city: {type: string}, size: {type: int}}}
  silver.corrected: {rows: 3e8}
  events: {rows: 5e9, columns: {kind: {type: int, distinct: 20}}}
"""
START = "from pyspark.sql import SparkSession, functions as F; spark = SparkSession.builder.getOrCreate()\n"
BROADCAST = "SELECT /*+ BROADCAST(b) */ * FROM shop.orders JOIN {} b USING (customer_id);\n"

LEAVES_STATE = """\
import os, sys, threading, time, helper
helper.SEEN = os.environ["LEFT"] = "yes"
spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
spark.sparkContext.setSystemProperty("spark.left", "yes")
spark.udf.register("left_behind", lambda n: n)
spark.range(3).createOrReplaceTempView("local_view")
spark.range(3).cache().createOrReplaceGlobalTempView("global_view")
spark.sparkContext.addFile("jobs/helper.py")
spark.table("shop.regions").collect()
spark.sql("USE silver")
threading.Thread(target=time.sleep, args=[600], daemon=True).start()
os.chdir("/")
"""
FINDS_NONE = """\
import os, threading, helper
from pyspark import SparkFiles
assert not hasattr(helper, "SEEN") and "LEFT" not in os.environ and os.path.isdir("jobs")
assert spark.conf.get("spark.sql.autoBroadcastJoinThreshold") != "-1" and not spark.conf.get("spark.left", "")
assert not spark.catalog.functionExists("left_behind") and not spark.catalog.dropTempView("local_view")
assert not spark.catalog.dropGlobalTempView("global_view") and not spark.range(3).storageLevel.useMemory
assert not os.path.exists(SparkFiles.get("helper.py"))
assert not any(getattr(thread, "_args", None) == [600] for thread in threading.enumerate())
spark.table("events").limit(1).collect()
"""

# Each comes before what it needs.
FILES = {
    "stats.yaml": STATS,
    "planlint.yaml": """
        stats: stats.yaml
        jobs:
          - jobs
          - {path: jobs/3_bronze.py, args: [shop.customers]}
        """,
    "jobs/1_gold.sql": BROADCAST.format("silver.buyers")
    + "SELECT * FROM shop.customers JOIN silver.homes USING (home_id);\n"
    + BROADCAST.format("silver.corrected")
    + BROADCAST.format("silver.merged")
    + "SELECT /*+ BROADCAST(p) */ * FROM shop.orders JOIN silver.places p ON order_id < n;\n",
    "jobs/2_silver.sql": """\
        INSERT INTO silver.buyers SELECT id, lower(email) FROM parquet.`s3://lake/bronze/customers`;
        CREATE TABLE silver.homes AS SELECT home_id, count(*) n FROM shop.customers GROUP BY home_id;
        CREATE TABLE silver.corrected AS SELECT * FROM shop.customers LIMIT 10;
        CREATE TABLE IF NOT EXISTS silver.merged (customer_id bigint, email string);
        MERGE INTO silver.merged t USING shop.customers s ON t.customer_id = s.customer_id
        WHEN NOT MATCHED THEN INSERT *;
        CREATE TABLE silver.places AS SELECT city, count(*) n FROM shop.depots GROUP BY city;
        """,
    "jobs/3_bronze.py": START
    + "import sys; spark.table(sys.argv[1]).withColumnRenamed('customer_id', 'id')"
    + ".write.parquet('s3a://lake/bronze/customers/')",
    "jobs/4_tables.sql": "CREATE TABLE silver.buyers (customer_id bigint, email string)",
    "jobs/5_leaves_state.py": START + LEAVES_STATE,
    "jobs/6_finds_none.py": START + FINDS_NONE,
    "jobs/7_rewrites.py": START
    + """\
orders, customers = spark.table("shop.orders"), spark.table("shop.customers")
for rows in (customers.limit(10), customers):
    rows.write.mode("overwrite").saveAsTable("tmp")
    orders.join(F.broadcast(spark.table("tmp")), "customer_id").write.save("/out")
spark.read.parquet("/raw/events").distinct().write.parquet("/kinds/events")
spark.read.parquet("/kinds/events").crossJoin(spark.table("shop.regions").hint("broadcast")).collect()
for day in range(3):
    pairs = orders.where(F.col("order_id") % 7 != day).crossJoin(customers)
    pairs.count()
pairs.write.save("/pairs")
spark.stop()
""",
    "jobs/helper.py": "LIMIT = 1",
}


def places(report):
    return sorted((finding["file"], finding["line"], finding["rule"]) for finding in report["findings"])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    made = Project(tmp_path_factory.mktemp("run"), FILES)
    made.first = made.run("--out=../captures")
    return made


def test_sizes_flow_in_the_order_of_dependencies_and_no_other_state_does(project):
    assert places(project.first) == [
        ("jobs/1_gold.sql", 1, "oversized-broadcast"),
        ("jobs/1_gold.sql", 3, "oversized-broadcast"),
        ("jobs/1_gold.sql", 4, "oversized-broadcast"),
        ("jobs/7_rewrites.py", 5, "oversized-broadcast"),
        ("jobs/7_rewrites.py", 9, "cartesian-product"),
    ], project.errors
    assert project.first["summary"]["jobs"] == 7
    rows = [finding["evidence"] for finding in project.first["findings"][:3]]
    assert "100 million rows" in str(rows[0]) and "300 million rows" in str(rows[1])
    assert "jobs only add to silver.buyers and silver.merged" in str(project.first["notes"])


def test_spark_broadcasts_a_small_written_table_by_itself(project):
    (plan,) = (plan for plan in project.first["plans"] if plan["name"].endswith("1_gold.sql:2"))
    assert [join["kind"] for join in plan["joins"]] == ["broadcast_hash"]


def test_a_written_table_of_unknown_size_keeps_its_ceiling(project):
    (capture,) = (
        file for file in (project.path / "../captures").glob("*gold*") if "places" in file.read_text()
    )
    written = json.loads(capture.read_text())["written_tables"]["tables"]["silver.places"]
    assert (written.get("rows"), written["max_rows"]) == (None, 40)


def test_a_problem_that_recurs_is_one_finding(project):
    assert project.first["findings"][-1]["executions"] == 4


def test_kept_captures_get_the_same_verdict(project):
    assert places(project.run("../captures", command="check")) == places(project.first)


def test_one_job_gets_the_tables_of_the_others_from_the_cache(project):
    report = project.run("jobs/1_gold.sql")
    assert places(report) == places(project.first)[:3]
    assert (report["summary"]["jobs"], report["summary"]["unchanged_jobs"]) == (1, 1)


def test_a_forecast_grows_what_one_job_writes_and_another_reads(project):
    rule = "{id: huge, message: huge, match: {operator: Scan, table: buyers, min_rows: 1e9}}"
    project.write({"huge.yaml": FILES["planlint.yaml"] + f"custom_rules: [{rule}]"})
    jobs = {
        job["name"]: job["findings"] for job in project.run("--config=huge.yaml", command="forecast")["jobs"]
    }
    first = jobs["jobs/1_gold.sql"][0]
    assert (first["rule"], first["factor"]) == ("huge", pytest.approx(10, rel=0.03))
    assert [table["name"] for table in first["tables"]] == ["shop.customers"]


def test_a_changed_entry_runs_the_jobs_downstream_of_it_and_no_other(project):
    assert project.run()["summary"]["unchanged_jobs"] == 7
    project.write({"stats.yaml": STATS + "  unread: {rows: 1}"})
    assert project.run()["summary"]["unchanged_jobs"] == 7

    project.write({"stats.yaml": STATS + "  s3://lake/bronze/customers: {rows: 1000}"})
    report = project.run()
    assert places(report) == places(project.first)[1:]
    assert report["summary"]["unchanged_jobs"] == 5


def test_all_that_a_job_lacks_is_told_at_once(tmp_path):
    frames = """\
payments = spark.table("shop.payments").where(F.col("amount") > 0).withColumnRenamed("id", "payment_id")
stores = spark.read.parquet("s3://lake/stores").dropDuplicates(["store_id"])
paid = payments.join(spark.table("shop.orders"), "order_id").select("payment_id", payments.paid_at)
paid.write.saveAsTable("paid")
stores.groupBy(stores["city"]).count().write.save("/cities")
spark.table("shop.customers").select("email", F.upper("phone")).write.save("/phones")
"""
    script = """\
        WITH late AS (SELECT r.order_id, r.reason FROM shop.returns r WHERE r.days > 30)
        SELECT reason, o.channel FROM late JOIN shop.orders o ON o.order_id = late.order_id;
        SELECT colour FROM shop.items JOIN shop.brands b ON b.id = 1;
        """
    crash = "def ratio(n):\n    return 1 / n\nratio(0)\n"
    files = {"stats.yaml": STATS, "a.py": START + frames, "b.sql": script, "c.py": crash}
    project = Project(tmp_path, files)
    report = project.run("a.py", "b.sql", "c.py", "--stats=stats.yaml")
    assert places(report) == [("a.py", 2, "unjudged"), ("b.sql", 1, "unjudged"), ("c.py", 2, "unjudged")]
    entries = [" ".join(finding.get("rewrite", "").split()) for finding in report["findings"]]
    assert entries[0].endswith(
        '"s3://lake/stores": rows: ... columns: store_id: {type: ...} city: {type: ...} '
        "shop.customers: # add to its entry columns: phone: {type: ...} "
        "shop.payments: rows: ... columns: amount: {type: ...} id: {type: ...} order_id: {type: ...} "
        "paid_at: {type: ...}"
    )
    assert "shop.orders: # add to its entry columns: channel: {type: ...} shop.returns" in entries[1]
    assert "columns: days: {type: ...} order_id: {type: ...} reason: {type: ...}" in entries[1]
    assert entries[1].endswith("# in shop.brands or shop.items: colour")
    assert 'c.py", line 2, in ratio' in project.errors and "planlint_spark" not in project.errors


def test_a_team_gives_its_stored_settings_and_accepts_its_findings(tmp_path):
    job = """\
import json, queries
settings = json.loads("".join(spark.sparkContext.textFile("s3a://lake/conf/daily.json").collect()))
queries.pairs(spark.table(settings["source"])).write.save("/pairs")
"""
    listed = "stats: stats.yaml\njobs: [{path: daily.py, args: [a]}, {path: daily.py, args: [b]}]"
    files = {
        "stats.yaml": STATS,
        "planlint.yaml": listed,
        "daily.py": START + job,
        "conf/daily.json": '{"source":\n"shop.orders"}',
        "queries.py": "def pairs(rows):\n    return rows.crossJoin(rows)",
    }
    project = Project(tmp_path, files)
    report = project.run()
    (failure,) = report["findings"]
    assert failure["executions"] == 2 and "--files" in failure["fix"]
    assert project.errors.count("Traceback") == 1 and len(report["notes"]) == len(set(report["notes"]))

    def accepted():
        subprocess.run(
            [os.environ["PLANLINT"], "baseline"], cwd=project.path, env=project.environment, check=True
        )
        entries = json.loads((project.path / "planlint-baseline.json").read_text())["accepted"]
        return [(entry["file"], entry["rule"]) for entry in entries]

    project.write({"planlint.yaml": "stats: stats.yaml\njobs: [{path: daily.py, files: [conf/daily.json]}]"})
    assert accepted() == [("queries.py", "cartesian-product")]
    project.write({"queries.py": "def pairs(rows):\n    return rows"})
    assert accepted() == []

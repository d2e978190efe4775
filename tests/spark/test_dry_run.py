import json
import textwrap

import pyspark
import pytest

from planlint_spark.binary import call_binary

QUERIES = {
    "missing-on": "SELECT * FROM orders JOIN customers",
    "date-range": "SELECT * FROM orders JOIN promotions ON order_day BETWEEN start_day AND end_day",
    "above-average": "SELECT o.* FROM orders o JOIN (SELECT avg(amount) mean FROM orders) ON amount > mean",
    "fact-to-large-dimension": "SELECT * FROM orders LEFT JOIN customers USING (customer_id)",
    "broadcast-grown-dimension": """SELECT /*+ BROADCAST(customers) */ *
                                    FROM orders JOIN customers USING (customer_id)""",
    "star": """SELECT region_name, year, sum(amount) FROM orders
               JOIN regions USING (region_id) JOIN calendar ON order_day = day GROUP BY ALL""",
}


def kinds_of(report):
    return [[join["kind"] for join in plan["joins"]] for plan in report["plans"]]


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def statistics(tmp_path):
    def write(text):
        (tmp_path / "stats.yaml").write_text(textwrap.dedent(text))
        return tmp_path / "stats.yaml"

    return write


@pytest.mark.parametrize("name", QUERIES)
def test_a_job_with_no_data_gets_productions_joins(capture, shop_stats, name):
    saved = shop_stats.with_name(f"{name}.simple.txt")
    expected = json.loads(call_binary("check", saved, "--stats", shop_stats, "--format=json").stdout)
    report = capture(QUERIES[name], shop_stats, ".sql").report()
    assert kinds_of(report) == kinds_of(expected)
    assert [f["rule"] for f in report["findings"]] == [f["rule"] for f in expected["findings"]]


def test_tables_are_found_by_name_and_by_path(capture, statistics):
    stats = statistics("""
        tables:
          main.sales.facts:
            {rows: 1e9, bytes: 9 GiB, partitioned_by: [day], columns: {k: {type: int}, day: {type: date}}}
          lake/dim: {rows: 10, bytes: 1 KiB, columns: {k: {type: int}, a: {type: string}}}
          other: {rows: 1e8, path: /lake/v2/big, columns: {k: {type: int}}}
    """)
    job = capture(
        """
        facts = spark.read.table("main.sales.facts").where("day = '2024-01-01'")
        dim = spark.read.format("delta").option("path", "lake/dim").load()
        assert dim.columns == ["k", "a"]
        facts.join(dim, "k").write.save("a")
        facts.join(spark.read.csv("/lake/v2/big/day=1/*.csv", header=True), "k").write.save("b")
        spark.sql("SELECT * FROM sales.facts, parquet.`lake/dim` d WHERE facts.k = d.k").write.save("c")
        shadowing = "WITH facts AS (SELECT k FROM facts) SELECT * FROM facts JOIN {dim} USING (k)"
        spark.sql(shadowing, dim=dim).write.save("d")
        facts.join(spark.read.schema("k int").json("/not/listed"), "k").write.save("e")
        """,
        stats,
    )
    report = job.report()
    assert kinds_of(report) == [
        ["broadcast_hash"],
        ["sort_merge"],
        ["broadcast_hash"],
        ["broadcast_hash"],
        ["sort_merge"],
    ]
    assert all("estimate" in plan["joins"][0]["rows"] for plan in report["plans"][:4])
    assert "listed" in report["notes"][0]


def test_no_write_reaches_its_target(capture, spark, shop_stats, tmp_path):
    real = tmp_path / "real"
    spark.range(5).write.parquet(str(real / "files"))
    spark.range(5).write.option("path", str(real / "table")).saveAsTable("kept")
    (real / "note.txt").write_text("kept")
    before = files_in(real)
    job = capture(
        f"""
        import os, pathlib, shutil
        orders, real = spark.table("orders"), {str(real)!r}
        for kind in ("parquet", "csv", "json", "orc"):
            getattr(orders.write.mode("overwrite"), kind)(real + "/files")
        orders.write.save(real + "/new", mode="overwrite")
        orders.write.mode("overwrite").saveAsTable("kept")
        orders.write.insertInto("kept", overwrite=True)
        orders.writeTo("kept").createOrReplace()
        orders.writeTo("kept").append()
        orders.write.jdbc(f"jdbc:derby:{{real}}/db;create=true", "t")
        spark.sparkContext.setCheckpointDir(real + "/checkpoints")
        orders.checkpoint().rdd.saveAsTextFile(real + "/text")
        spark.sparkContext.parallelize([1]).saveAsPickleFile(real + "/pickled")
        spark.range(1).foreach(lambda row: open(real + "/foreach", "w"))
        stream = spark.readStream.table("events").writeStream.option("checkpointLocation", real + "/state")
        stream.start(real + "/stream").awaitTermination()
        for statement in f'''
            INSERT OVERWRITE kept SELECT 1 FROM orders
            INSERT INTO kept VALUES (1)
            WITH a AS (SELECT 2 FROM orders) INSERT INTO TABLE kept SELECT * FROM a
            FROM orders INSERT INTO kept SELECT 3 INSERT OVERWRITE DIRECTORY '{{real}}/files' SELECT 4
            /* a comment */ insert overwrite directory '{{real}}/files' using parquet select 5 from orders
            CREATE TABLE made USING parquet LOCATION '{{real}}/made' AS SELECT * FROM orders
            CREATE TABLE declared (id long) USING parquet LOCATION '{{real}}/declared'
            CREATE DATABASE fresh LOCATION '{{real}}/fresh'
            MERGE INTO orders t USING events s ON t.order_id = s.event_id WHEN MATCHED THEN DELETE
            UPDATE orders SET amount = 0 WHERE order_id IN (SELECT event_id FROM events)
            DELETE FROM orders WHERE order_id = 1
            ALTER TABLE kept RENAME TO gone
            TRUNCATE TABLE kept
            DROP TABLE kept PURGE
        '''.strip().splitlines():
            spark.sql(statement)
        orders.toPandas().to_csv(real + "/note.txt")
        pathlib.Path(real, "note.txt").write_text("lost")
        os.makedirs(real + "/folder/below")
        os.replace(real + "/note.txt", real + "/moved.txt")
        assert open(real + "/moved.txt").read() == "lost"
        os.remove(real + "/note.txt")
        shutil.rmtree(real)
        assert spark.table("made").columns == spark.read.load(real + "/new").columns == orders.columns
        """,
        shop_stats,
    )
    assert job.code == 0
    assert files_in(real) == before
    assert spark.table("kept").count() == 5
    assert [database.name for database in spark.catalog.listDatabases()] == ["default"]
    assert [kinds for kinds in kinds_of(job.report()) if kinds] == [["sort_merge"]] * 3  # A MERGE has two.
    spark.sql("DROP TABLE kept")


@pytest.mark.parametrize(
    "line",
    [
        "spark.read.parquet(real).count()",
        "spark.sql(f'SELECT * FROM parquet.`{real}`').count()",
        "spark.table('unlisted').count()",
        "spark.read.format('jdbc').options(url='jdbc:derby:memory:none', query='TABLE absent').load()",
    ],
)
def test_what_cannot_be_redirected_is_refused_even_if_the_job_carries_on(
    capture, spark, shop_stats, tmp_path, line
):
    real = tmp_path / "real"
    real.mkdir()
    (real / "_SUCCESS").write_text("kept")
    before = files_in(real)
    job = capture(
        f"""
        import contextlib, os
        real = {str(real)!r}
        spark.range(1).show()
        with contextlib.suppress(Exception):
            {line}
        """,
        shop_stats,
    )
    assert job.code == 2
    assert files_in(real) == before


def test_errors_that_the_job_goes_past_are_gaps(capture, shop_stats):
    job = capture(
        """
        import contextlib, threading
        from concurrent.futures import ThreadPoolExecutor
        orders = spark.table("orders")
        assert not hasattr(orders, "phone")
        with contextlib.suppress(Exception):
            spark.conf.get("spark.not.set")
        with contextlib.suppress(Exception):
            orders.select("phone").count()
        with contextlib.suppress(Exception):
            orders.select(orders.fax).count()
        with contextlib.suppress(Exception):
            spark.sql("SELECT 'a private word' + array(1)")
        with contextlib.suppress(Exception):
            raise PermissionError(13, "Permission denied")
        with ThreadPoolExecutor() as pool:
            pool.submit(lambda: {}["a private word"])
        spark.sql("LIST JAR")
        """,
        shop_stats,
    )
    failed = job.gaps("query_failed")
    assert list(failed) == [job.line_of(text) for text in ('select("phone")', "fax", "array(1)", "submit")]
    assert "`phone`" in failed[job.line_of('select("phone")')] and "private" not in str(failed)
    assert list(job.gaps("not_run")) == [job.line_of("raise"), job.line_of("LIST JAR")]


def test_a_placeholder_does_not_empty_a_join(capture, shop_stats):
    job = capture(
        """
        orders, customers = spark.table("orders"), spark.table("customers")
        orders.crossJoin(customers).limit(0).write.save("columns alone")
        total = customers.count()
        orders.crossJoin(customers.limit(total // 10)).write.save("a")
        orders.join(customers.where(F.lit(total) > 5), "customer_id", "left").write.save("b")
        orders.join(customers.limit(total * 10), "customer_id").write.save("c")
        """,
        shop_stats,
    )
    assert kinds_of(job.report()) == [[], [], ["cartesian"], ["sort_merge"], ["sort_merge"]]
    assert not job.gaps("join_dropped")


def test_no_real_source_is_read(capture, spark, statistics, tmp_path):
    spark.range(5).write.parquet(str(tmp_path / "numbers"))
    (tmp_path / "lines.txt").write_text("a line")
    job = capture(
        f"""
        assert spark.read.parquet("{tmp_path}/numbers").approxQuantile("id", [0.5], 0) == []
        assert spark.read.text("{tmp_path}/lines.txt").collect() == []
        assert spark.sparkContext.textFile("{tmp_path}/lines.txt").collect() == []
        """,
        statistics("tables: {numbers: {rows: 5, columns: {id: {type: bigint}}}}"),
        result_rows=0,
    )
    assert job.code == 0


def test_the_jobs_own_settings_stay_and_its_catalogs_go(capture, shop_stats):
    job = capture(
        """
        spark.conf.set("spark.sql.catalog.lake", "org.example.Missing")
        assert spark.conf.get("spark.report.table") == "regions"
        spark.sql("SELECT * FROM lake.shop.${spark.report.table}").show()
        """,
        shop_stats,
        conf={"spark.report.table": "regions"},
    )
    assert job.code == 0
    assert "shop.regions" in job.text


def test_it_says_where_the_flow_depends_on_data(capture, shop_stats):
    job = capture(
        """
        orders = spark.table("orders")
        orders.count()
        assert [row.n for row in spark.createDataFrame([(4,), (2,)], "n int").collect()] == [4, 2]
        latest = orders.agg(F.max("order_day")).first()[0]
        if not orders.isEmpty():
            orders.where(orders.order_day < latest).crossJoin(spark.table("customers")).write.save("a")
        from pyspark.sql import Observation
        seen = Observation()
        orders.observe(seen, F.count("*").alias("rows")).write.save("b")
        assert seen.get["rows"] == 1
        spark.range(10**9).crossJoin(spark.range(10**9)).count()
        """,
        shop_stats,
    )
    assert list(job.gaps("branch_not_taken")) == [
        job.line_of("latest ="),
        job.line_of("isEmpty"),
        job.line_of("seen.get"),
    ]
    assert len(job.findings("cartesian-product")) == 2


def test_a_job_that_asks_for_connect_gets_a_classic_session(capture, shop_stats):
    job = capture('\nSparkSession.builder.remote("local").getOrCreate().table("orders").show()', shop_stats)
    assert job.code == 0


@pytest.mark.skipif(pyspark.__version__ < "4", reason="mergeInto came with Spark 4")
def test_merge_into_is_planned_as_a_join(capture, shop_stats):
    job = capture(
        """
        merge = spark.table("events").mergeInto("shop.orders", F.expr("orders.order_id < events.event_id"))
        merge.whenMatched().delete().merge()
        """,
        shop_stats,
    )
    assert job.code == 0
    assert job.findings("nested-loop-join")


def test_a_refusal_is_recorded_with_no_traceback(capture, statistics, capsys):
    job = capture('\nspark.table("orders").show()', statistics("tables: {orders: {rows: 2e9}}"))
    said = capsys.readouterr().err
    assert job.code == 2 and "Traceback" not in said
    assert "does not give the columns of orders" in job.gaps("job_failed")[2]


def test_a_batch_function_is_called_and_statements_keep_their_subqueries(capture, shop_stats):
    job = capture(
        """
        def upsert(batch, number):
            batch.join(F.broadcast(spark.table("customers")), "customer_id").write.save("a")

        spark.readStream.table("events").writeStream.foreachBatch(upsert).start().awaitTermination()
        spark.sql("UPDATE orders SET amount = (SELECT max(price + ip) FROM products, events)")
        spark.sql("INSERT INTO IDENTIFIER(:t) SELECT * FROM orders, customers", {"t": "pairs"})
        assert len(spark.table("pairs").columns) == 12
        spark.sql("CALL lake.system.rewrite_data_files('shop.orders')")
        spark.sql("ALTER TABLE orders WRITE ORDERED BY order_day")
        """,
        shop_stats,
    )
    assert job.code == 0
    assert {(finding["rule"], finding["line"]) for finding in job.findings()} >= {
        ("oversized-broadcast", job.line_of("F.broadcast")),
        ("cartesian-product", job.line_of("IDENTIFIER")),
    }
    assert job.line_of("UPDATE") in [finding["line"] for finding in job.findings()]


def test_the_catalog_answers_from_the_statistics_and_the_jobs_own_statements(capture, shop_stats):
    job = capture(
        """
        spark.sql("USE shop")
        spark.sql("CREATE TABLE notes (text string) PARTITIONED BY (day date) STORED AS orc")
        spark.sql("CREATE TABLE outside USING delta LOCATION 's3://lake/regions'")
        spark.sql("CREATE VIEW named (name) AS SELECT region_name FROM outside")
        spark.sql("CACHE TABLE kept AS SELECT * FROM named, shop.notes")
        assert spark.table("kept").columns == ["name", "text", "day"]
        columns = ["day", "year", "month"]
        assert [column.name for column in spark.catalog.listColumns("calendar")] == columns
        assert [row[0] for row in spark.sql("DESCRIBE calendar").collect()] == columns
        assert [row[0] for row in spark.sql("SHOW COLUMNS IN calendar").toLocalIterator()] == columns
        assert spark.catalog.tableExists("notes") and not spark.catalog.tableExists("absent")
        """,
        shop_stats,
    )
    assert job.code == 0
    assert list(job.gaps("branch_not_taken")) == [job.line_of("absent")]

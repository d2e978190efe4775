import pickle
import random
import re
import shutil
import subprocess
import uuid

import pytest


def table_of(size):
    return f"{{key: str(key).rjust(95, '.') for key in range({size // 100})}}"


def variable_in(finding):
    name, kind, line = re.match(r"(\S+): (\w+) of .*?, set at \S+:(\d+)", finding["evidence"][0]).groups()
    return name, kind, int(line)


@pytest.mark.parametrize("size", [300_000, 7_000_000])
def test_a_closure_is_reported_with_its_variable_line_and_size(capture, size):
    job = capture(f"""
        SMALL = [1, 2, 3]
        LOOKUP = {table_of(size)}

        @F.udf("string")
        def describe(key):
            return LOOKUP[key + SMALL[0]]

        assert spark.range(3).select(describe("id")).first()[0].endswith(".1")
    """)
    (finding,) = job.findings()
    assert job.code == 0
    assert (finding["rule"], finding["severity"]) == ("udf-closure", "warning")
    assert (finding["file"], finding["line"]) == (job.job.name, job.line_of("@F.udf"))
    assert variable_in(finding) == ("LOOKUP", "dict", job.line_of("LOOKUP ="))
    assert finding["size"] == pytest.approx(len(pickle.dumps(eval(table_of(size)))), rel=0.1)
    assert finding["size"] == pytest.approx(size, rel=0.1)
    assert "broadcast(LOOKUP)" in finding["rewrite"]


@pytest.mark.parametrize("size", [300_000, 7_000_000])
def test_the_same_data_behind_a_broadcast_is_not_reported(capture, size):
    job = capture(f"""
        shared = spark.sparkContext.broadcast({table_of(size)})
        describe = F.udf(lambda key: shared.value[key])
        assert spark.range(3).select(describe("id")).first()[0].endswith(".0")
    """)
    assert (job.code, job.findings()) == (0, [])


def test_each_kind_of_function_is_measured(capture, shop_stats):
    job = capture(
        """
        import pandas
        orders = spark.table("shop.orders")
        FOR_PANDAS, FOR_MAP, FOR_GROUPS, FOR_UDTF = (bytes([n]) * 200_000 for n in range(4))
        FOR_SQL, FOR_RDD, FOR_EACH = (bytes([n]) * 200_000 for n in range(3))

        @F.pandas_udf("long")
        def vectorised(values: pandas.Series) -> pandas.Series:
            return values + len(FOR_PANDAS)

        def batches(frames):
            yield from (frame[: len(FOR_MAP)] for frame in frames)

        @F.udtf(returnType="n int")
        class Rows:
            def eval(self):
                yield (len(FOR_UDTF),)

        orders.select(vectorised("order_id")).show()
        orders.mapInPandas(batches, orders.schema).show()
        orders.groupBy("status").applyInPandas(lambda group: group[: len(FOR_GROUPS)], orders.schema).show()
        Rows().show()
        spark.udf.register("registered", lambda key: len(FOR_SQL))
        spark.sql("SELECT registered(order_id) FROM shop.orders").show()
        orders.rdd.map(lambda row: len(FOR_RDD)).filter(bool).count()
        orders.foreachPartition(lambda rows: len(FOR_EACH))
        """,
        shop_stats,
    )
    found = {variable_in(finding)[0] for finding in job.findings("udf-closure")}
    assert found == {"FOR_PANDAS", "FOR_MAP", "FOR_GROUPS", "FOR_UDTF", "FOR_SQL", "FOR_RDD", "FOR_EACH"}


def test_data_is_named_however_the_function_holds_it(capture, shop_stats):
    job = capture(
        """
        import array, functools

        def data():
            return bytes(200_000)

        def with_default(key, default=data()):
            return len(default)

        def with_partial(table, key):
            return len(table)

        def factory():
            enclosed = data()
            return lambda key: len(enclosed)

        class Scorer:
            def __init__(self):
                self.name = "scorer"
                self.model = array.array("b", data())

            def score(self, key):
                return len(self.name)

        def helper():
            return len(INDIRECT)

        INDIRECT = data()
        bound = {1: data()}
        partial = functools.partial(with_partial, data())
        functions = [with_default, partial, factory(), Scorer().score, lambda key: helper(), bound.get]
        spark.range(1).select(*(F.udf(function)("id") for function in functions)).show()
        """,
        shop_stats,
    )
    findings = {variable_in(finding): finding for finding in job.findings()}
    assert set(findings) == {
        ("default", "bytes", job.line_of("def with_default")),
        ("table", "bytes", job.line_of("partial = ")),
        ("enclosed", "bytes", job.line_of("enclosed = ")),
        ("self.model", "array", job.line_of("self.model = ")),
        ("INDIRECT", "bytes", job.line_of("INDIRECT = ")),
        ("bound", "dict", job.line_of("bound = ")),
    }
    assert "once per executor" in findings["self.model", "array", job.line_of("self.model = ")]["fix"]


def test_the_globals_of_an_imported_function_do_not_travel(capture, shop_stats, tmp_path):
    (tmp_path / "lookups.py").write_text("TABLE = bytes(200_000)\ndef size(key): return len(TABLE)\n")
    job = capture("\nimport lookups\nspark.range(1).select(F.udf(lookups.size)('id')).show()", shop_stats)
    assert (job.code, job.findings()) == (0, [])


@pytest.mark.parametrize("result_rows", [0, 1])
def test_collected_data_is_reported_however_small(capture, shop_stats, result_rows):
    job = capture(
        """
        regions, orders = spark.table("shop.regions"), spark.table("shop.orders")
        direct = {row.region_id: row.region_name for row in regions.collect()}
        filled = {}
        for row in regions.toLocalIterator():
            filled[row.region_id] = 1
        frame = regions.toPandas()
        zipped = dict(zip(frame.region_id, frame.continent))

        def load():
            return set(regions.select("region_id").collect())

        def make(passed):
            return lambda key: key in passed

        ids = [row.region_id for row in regions.collect()]
        functions = [lambda k: direct[k], lambda k: filled[k], lambda k: zipped[k], make(load())]
        orders.where(orders.region_id.isin(ids)).select(*(F.udf(f)("region_id") for f in functions)).show()
        """,
        shop_stats,
        result_rows=result_rows,
    )
    findings = {variable_in(finding)[0]: finding for finding in job.findings("udf-closure")}
    assert set(findings) == {"direct", "filled", "zipped", "passed", "ids"}
    assert findings["zipped"]["evidence"][0].endswith(f":{job.line_of('toPandas')}")
    assert findings["ids"]["line"] == job.line_of(".isin(")
    assert all("join" in finding["fix"] for finding in findings.values())


def test_what_only_looks_collected_is_not_reported(capture, shop_stats):
    job = capture(
        """
        regions, orders = spark.table("shop.regions"), spark.table("shop.orders")
        rows = regions.collect()
        total = regions.agg(F.count("*")).collect()[0][0]
        shared = spark.sparkContext.broadcast({row.region_id: 1 for row in rows})
        for row in rows:
            print(row)
        fixed = [row for row in (1, 2)]
        rows = {"a": 1}
        use = F.udf(lambda key: (total, shared.value, fixed, rows))
        orders.where(orders.region_id.isin(fixed)).select(use("region_id")).show()
        """,
        shop_stats,
    )
    assert (job.code, job.findings()) == (0, [])


def test_a_jvm_udf_is_measured_by_its_serialized_size(capture, spark, shop_stats, tmp_path):
    (tmp_path / "Heavy.java").write_text("""
        public class Heavy implements org.apache.spark.sql.api.java.UDF1<Long, Integer> {
          final byte[] table = new byte[400000];
          public Integer call(Long key) { return table.length; }
        }""")
    jars = spark._jvm.System.getProperty("java.class.path")
    subprocess.run([shutil.which("javac"), "-proc:none", "-cp", jars, "Heavy.java"], cwd=tmp_path, check=True)
    jar = shutil.make_archive(f"heavy{random.getrandbits(32)}", "zip", tmp_path, "Heavy.class")
    jar = shutil.move(jar, jar.replace(".zip", ".jar"))
    job = capture(
        f"""
        spark.sql("ADD JAR {jar}")
        spark.udf.registerJavaFunction("heavy", "Heavy", "int")
        spark.sql("SELECT heavy(order_id) FROM orders").show()
    """,
        shop_stats,
    )
    (finding,) = job.findings()
    assert finding["line"] == job.line_of("registerJavaFunction")
    assert finding["size"] == pytest.approx(400_000, rel=0.1)


def test_a_closure_is_unpickled_for_each_task_and_a_broadcast_is_not(spark):
    """The rule's message rests on this."""

    class Stamp:
        def __reduce__(self):
            return uuid.uuid4, ()

    def stamps(function):
        return len(set(spark.sparkContext.parallelize(range(12), 12).map(function).collect()))

    small, large = (Stamp(), bytes(300_000)), (Stamp(), bytes(7_000_000))
    shared = spark.sparkContext.broadcast(Stamp())
    assert stamps(lambda _: small[0]) == stamps(lambda _: large[0]) == 12
    assert stamps(lambda _: shared.value) < 12

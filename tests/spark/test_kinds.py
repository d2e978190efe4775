"""Jobs in the shapes that teams write. A comment `expect: RULE` demands that finding at that line."""

# ruff: noqa: E501 (a comment must stay on the line that it speaks of)

import json
import re
import sys
import textwrap

import pyspark
import pytest
from projects import Project

STATS = """
tables:
  shop.orders:
    rows: 2e9
    path: s3://lake/orders
    columns:
      order_id: {type: bigint, distinct: 2e9}
      customer_id: {type: bigint, distinct: 1e8}
      order_day: {type: date}
      amount: {type: double}
  shop.customers:
    rows: 1e8
    columns:
      customer_id: {type: bigint, distinct: 1e8}
      email: {type: string, distinct: 1e8, avg_length: 24}
      signup_date: {type: string}
  shop.regions:
    rows: 50
    columns: {region_id: {type: int, distinct: 50}, name: {type: string}}
"""
SESSION = "from pyspark.sql import SparkSession, functions as F; spark = SparkSession.builder.getOrCreate()"
PRODUCT = 'spark.table("shop.orders").crossJoin(spark.table("shop.customers")).count()'


def write(folder, files):
    """Gives the findings that their comments demand."""
    expected = set()
    for name, text in {**files, "stats.yaml": STATS}.items():
        text = textwrap.dedent(text).lstrip("\n").replace("SESSION", SESSION)
        text = text.replace("PRODUCT", PRODUCT + "  # expect: cartesian-product")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        for number, line in enumerate(text.split("\n"), 1):
            expected |= {(name, number, rule) for rule in re.findall(r"expect: ([\w-]+)", line)}
    return expected


def places(findings):
    return {(finding["file"], finding["line"], finding["rule"]) for finding in findings}


def run_command(tmp_path, files, *words):
    """In a new process, within the boundary."""
    project = Project(tmp_path, {})
    expected = write(project.path, files)
    report = project.run("--stats=stats.yaml", *words)
    assert places(report["findings"]) == expected
    return report


@pytest.fixture
def run(capture, tmp_path):
    """Runs the first file, or `start`, on the tests' own session."""

    def run(files, start=None, gaps=(), code=0, **options):
        expected = write(tmp_path, files)
        job = capture(tmp_path / (start or next(iter(files))), tmp_path / "stats.yaml", **options)
        left_out = [
            what
            for kind in ("job_failed", "query_failed", "not_run", "bad_input")
            for what in job.gaps(kind).values()
        ]
        assert len(left_out) == len(gaps) and all(map(re.search, gaps, left_out)), left_out
        assert job.code == code
        if code == 0:
            assert places(job.findings()) == expected
        return job

    modules = set(sys.modules)
    yield run
    for name in set(sys.modules) - modules:
        if str(tmp_path) in str(
            vars(sys.modules[name]).get("__path__") or vars(sys.modules[name]).get("__file__")
        ):
            del sys.modules[name]


def notebook(*cells):
    sources = [
        textwrap.dedent(cell)
        .strip("\n")
        .replace("PRODUCT", PRODUCT.replace('"', "'") + "  # expect: cartesian-product")
        for cell in cells
    ]
    cells = [{"cell_type": "code", "source": source.splitlines(keepends=True)} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)


def test_each_kind_starts_with_no_session_and_finds_what_the_others_write(tmp_path):
    files = {
        "conf/job.json": '{"table": "shop.orders"}',
        "jobs/a_gold.py": """
            from pyspark import pipelines as dp
            from pyspark.sql import SparkSession, functions as F
            spark = SparkSession.active()

            @dp.materialized_view
            def gold():
                return spark.table("shop.orders").join(F.broadcast(spark.table("people")), "customer_id")  # expect: oversized-broadcast
        """,
        "jobs/b_silver.py": """
            import dlt
            from pyspark.sql.functions import col
            known = col("email").isNotNull()

            @dlt.view
            def people():
                return spark.table("shop.customers").where(known)
        """,
        "jobs/c_script.py": """
            import json, os
            SESSION
            spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", "true")
            if os.path.exists("job.json"):
                spark.table(json.load(open("job.json"))["table"]).toPandas()  # expect: driver-collect
        """,
    }
    run_command(tmp_path, files, "jobs", "--files=conf/job.json")


def test_a_script_imports_from_its_package_and_from_src(run):
    run(
        {
            "etl/daily.py": "from .steps import pair\nfrom shared import session\npair(session.spark)",
            "etl/steps.py": "def pair(spark):\n    PRODUCT",
            "src/shared/session.py": "SESSION",
        }
    )


def test_a_job_goes_on_without_servers_charts_and_variables(run):
    run(
        {
            "job.py": """
                import configparser, json, os
                import boto3, findspark, matplotlib.pyplot as plt
                from botocore.exceptions import ClientError
                from tenacity import retry
                try:
                    import absent_and_optional
                except ImportError:
                    absent_and_optional = None
                assert absent_and_optional is None
                SESSION
                findspark.init()
                settings = configparser.ConfigParser()
                settings.read("absent.cfg")
                os.environ["KEY"] = settings["aws"]["key"] + settings.get("aws", "secret")
                secret = json.loads(boto3.client("secretsmanager").get_secret_value(SecretId="a")["SecretString"])
                page = boto3.client("s3").list_objects_v2(Bucket=os.environ["PLANLINT_TEST_UNSET"])
                while page.get("NextToken"):
                    pass
                try:
                    int("x")
                except ClientError:
                    raise
                except ValueError:
                    figure, (left, right) = plt.subplots(1, 2)
                spark.table("shop.regions").toPandas().plot.bar(ax=left).set_title(f"{page['n']:.1f}")
                rows = [{"key": item["Key"], "size": int(item["Size"])} for item in page["Contents"]]
                assert spark.createDataFrame(rows).dtypes == [("key", "string"), ("size", "bigint")]
                os.environ["PYSPARK_PYTHON"] = "C:/Python/python.exe"
                assert "C:" not in os.getenv("PYSPARK_PYTHON")
                reader = spark.read.option("password", secret["password"]).format("jdbc")
                remote = reader.option("query", 'SELECT "email" FROM shop.customers').load()
                keyspace = spark.read.format("org.apache.spark.sql.cassandra").load(keyspace="shop", table="orders")

                @retry(stop=3)
                def pair():
                    remote.crossJoin(keyspace).write.format("kafka").save()  # expect: cartesian-product

                pair()
            """
        }
    )


def test_what_may_hide_a_query_is_a_gap(run):
    run(
        {
            "job.py": """
                import mlflow, company_library, never_called
                SESSION
                company_library.run_all()
                mlflow.evaluate(data=spark.table("shop.orders"))
                spark._jvm.com.example.Loader.load()
                PRODUCT
            """
        },
        gaps=["company_library.run_all.*not installed", "mlflow.evaluate", "com.example.Loader.load.*jar"],
    )


def test_an_error_that_is_swallowed_is_a_gap_if_it_skips_a_query(run):
    job = run(
        {
            "job.py": """
                SESSION
                def main():
                    int(spark.table("shop.regions").first().name)
                    spark.table("shop.orders").write.parquet("out")

                def guarded(error):
                    try:
                        raise error
                        spark.table("shop.orders").count()
                    except KeyError:
                        pass
                    except Exception:
                        raise

                guarded(KeyError())
                try:
                    day = dbutils.widgets.get("day")
                    print(day)
                except:
                    pass
                try:
                    main()
                except Exception as error:
                    print(error)
            """
        },
        gaps=["ValueError"],
    )
    assert list(job.gaps("not_run")) == [job.line_of("    main()")]


def test_a_live_run_refuses_a_pipeline(capture):
    job = capture("CREATE MATERIALIZED VIEW v AS SELECT 1", suffix=".sql")
    assert job.code == 2 and "--live" in job.gaps("bad_input")[1]


def test_a_job_goes_past_its_checks_of_the_data_and_no_others(run):
    job = {
        "job.py": """
            import sys
            from checks import require_none
            SESSION
            orders = spark.table("shop.orders")
            require_none(orders.where("amount < 0"))
            assert orders.count() > 1000
            if not sys.argv[1:]:
                sys.exit(3)
            PRODUCT
        """,
        "checks.py": "def require_none(rows):\n    bad = rows.count()\n    if bad > 0:\n        raise ValueError",
    }
    run(job, arguments=["go"], failing_checks=[4, 6])
    run(job, code=3, failing_checks=[4, 6])


def test_results_have_the_shape_that_jobs_expect(run):
    run(
        {
            "job.py": """
                import datetime
                SESSION
                customers = spark.table("shop.customers")
                datetime.date.fromisoformat(customers.agg(F.max("signup_date")).first()[0])
                low, high = customers.approxQuantile("customer_id", [0.25, 0.75], 0.01)
                (name,) = spark.table("shop.regions").select("name").rdd.flatMap(lambda row: row).collect()
                lines = spark.sparkContext.textFile("s3://lake/log.txt")
                header = lines.first()
                pairs = lines.filter(lambda line: line != header).map(lambda line: line.split(",")).map(lambda parts: (parts[0], float(parts[3])))
                assert pairs.reduceByKey(max).toDF(["key", "most"]).dtypes == [("key", "string"), ("most", "double")]
                total = customers.count()
                assert not customers.rdd.isEmpty()
                some = customers.sample(1000 / total).repartition(total // 1000).where(F.lit(total) > 5)
                some.crossJoin(spark.table("shop.orders")).count()  # expect: cartesian-product
            """
        }
    )


def test_collecting_the_rdd_of_a_frame_is_collecting_the_frame(run):
    run(
        {
            "job.py": """
                SESSION
                orders = spark.table("shop.orders")
                orders.rdd.collect()  # expect: driver-collect
                orders.select("order_id").rdd.flatMap(lambda row: row).collect()  # expect: driver-collect
                orders.select("amount").rdd.filter(lambda row: row.amount < 0).collect()
                orders.select("customer_id").rdd.count()
                spark.table("shop.regions").rdd.collect()
                list(orders.select("order_day", "amount").toLocalIterator())
            """
        }
    )


def test_the_error_of_a_batch_function_is_the_jobs_own(run):
    job = """
        SESSION
        def upsert(rows, number):
            return absent_name
        spark.readStream.table("shop.orders").writeStream.foreachBatch(upsert).start()
    """
    assert list(run({"job.py": job}, gaps=["NameError.*absent_name"], code=1).gaps("job_failed")) == [3]


def test_a_module_finds_the_notebooks_names_through_ipython(run):
    helper = """
        import IPython
        from IPython import get_ipython
        from IPython.display import HTML

        def source():
            names = get_ipython().user_ns
            assert "dbutils" in names and names.get("absent") is None and HTML("")
            name = IPython.get_ipython().user_ns.get("dbutils").widgets.get("source")
            return names["spark"].table(names["database"] + name)
    """
    cells = """
        # Databricks notebook source
        from widgets_helper import source
        database = "shop."
        source().crossJoin(source()).count()  # expect: cartesian-product
    """
    run({"report.py": cells, "widgets_helper.py": helper}, params={"source": "orders"})


def test_a_fitted_model_adds_its_columns(run):
    job = run(
        {
            "job.py": """
                from pyspark.ml import Pipeline, PipelineModel, classification, evaluation, feature, tuning
                from pyspark.ml.recommendation import ALS
                SESSION
                rows = spark.table("shop.customers").withColumn("label", F.col("customer_id") % 2)
                forest = classification.RandomForestClassifier()
                stages = [
                    feature.StringIndexer(inputCol="email", outputCol="index"),
                    feature.OneHotEncoder(inputCols=["index"], outputCols=["hot"]),
                    feature.VectorAssembler(inputCols=["hot", "customer_id"], outputCol="features"),
                    forest,
                ]
                grid = tuning.ParamGridBuilder().addGrid(forest.maxDepth, [2, 3]).build()
                judge = evaluation.BinaryClassificationEvaluator()
                tuner = tuning.CrossValidator(estimator=Pipeline(stages=stages), estimatorParamMaps=grid, evaluator=judge)
                model = tuner.fit(rows).bestModel
                print(model.stages[-1].featureImportances[0], judge.evaluate(model.transform(rows)))
                model.write().overwrite().save("s3://models/a")
                PipelineModel.load("s3://models/a").transform(rows).select("prediction")
                scored = model.transform(rows.drop("label")).select("probability", "prediction")
                scored.crossJoin(spark.table("shop.orders")).write.save("a")  # expect: cartesian-product
                als = ALS(userCol="customer_id", itemCol="order_id", ratingCol="amount").fit(spark.table("shop.orders"))
                als.recommendForAllUsers(3).select("customer_id", "recommendations.order_id")
            """
        }
    )
    assert '"action":"fit"' in job.text


def test_a_databricks_notebook(run):
    run(
        {
            "reports/daily.py": """
                # Databricks notebook source
                # MAGIC %md
                # MAGIC # Orders

                # COMMAND ----------

                # MAGIC %run /Workspace/Repos/team/project/common $database="shop"

                # COMMAND ----------

                %pip install humanize
                dbutils.fs.rm("/tmp/x", True), dbutils.secrets.get("a", "b")
                display(spark.table("shop.orders").join(F.broadcast(customers), "customer_id"))  # expect: oversized-broadcast
                assert dbutils.notebook.run("./child", 60, {"name": "orders"}) == "done"

                # COMMAND ----------

                # DBTITLE 1,Pairs
                # MAGIC %sql
                # MAGIC USE CATALOG main;
                # MAGIC CREATE OR REPLACE TABLE pairs CLUSTER BY (email) AS SELECT email
                # MAGIC FROM ${database}.orders
                # MAGIC CROSS JOIN IDENTIFIER(:database || '.customers') -- expect: cartesian-product

                # COMMAND ----------

                # MAGIC %scala
                # MAGIC spark.table("a")

                # COMMAND ----------

                dbutils.notebook.exit("early")
                raise ValueError
            """,
            "reports/child.sql": """
                -- Databricks notebook source
                CREATE WIDGET TEXT name DEFAULT "absent";
                SELECT * FROM shop.$name a
                CROSS JOIN read_files('s3://lake/orders', format => 'csv') b -- expect: cartesian-product

                -- COMMAND ----------

                -- MAGIC %python
                -- MAGIC dbutils.notebook.exit("done")
            """,
            "common.py": """
                # Databricks notebook source
                from pyspark.sql import functions as F
                dbutils.widgets.text("database", "sandbox")
                customers = spark.table(dbutils.widgets.get("database") + ".customers")
            """,
        },
        gaps=["a cell in Scala"],
    )


def test_a_jupyter_notebook(run):
    cells = notebook(
        "%load_ext autoreload\n!echo it's \\\n  here\nfiles = !ls\nrest = (7\n% 4)\nassert rest == 3\nspark?",
        "%%time\nif rest:\n    %time PRODUCT",
        "%%sql\nSELECT *\nFROM shop.orders a CROSS JOIN shop.orders b -- expect: cartesian-product",
        "%%bash\nspark-submit other.py",
        "%%cypher\nMATCH (n)",
        "%run ./absent",
    )
    run({"explore.ipynb": cells}, gaps=["starts another job", "%%cypher", "./absent"])


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.sql", "-- ${in_a_comment}\nSELECT 1\nFROM ${source}", 3, "--param source=VALUE"),
        ("a.py", "# Databricks notebook source\ndbutils.widgets.get('day')", 2, "--param day=VALUE"),
        (
            "a.py",
            "from awsglue.utils import *\ngetResolvedOptions([], ['JOB_NAME', 'day'])",
            2,
            "-- --day VALUE",
        ),
        ("a.ipynb", '{\n"cells": [}', 2, "not valid JSON"),
        ("a.ipynb", '{"worksheets": []}', 1, "format 4"),
    ],
)
def test_bad_input_is_named_at_its_line(run, name, text, line, cause):
    assert list(run({name: text}, gaps=[cause], code=2).gaps("bad_input")) == [line]


def test_a_hive_script(run):
    run(
        {
            "export.hql": """
                ADD JAR hdfs:///libraries/text.jar;
                CREATE TEMPORARY FUNCTION tidy AS 'org.example.Tidy';
                CREATE TEMPORARY FUNCTION parts AS 'org.example.PartsUDTF';
                CREATE FUNCTION shop.longest AS 'org.example.LongestUDAF' USING JAR 'hdfs:///a.jar';
                SET hive.exec.dynamic.partition.mode=nonstrict;
                SET hivevar:people=${database}.customers;
                CREATE EXTERNAL TABLE IF NOT EXISTS pairs (a string) ROW FORMAT DELIMITED STORED AS TEXTFILE;
                MSCK REPAIR TABLE pairs;
                INSERT OVERWRITE TABLE pairs
                SELECT longest(tidy(part)) FROM ${hivevar:database}.orders o
                JOIN ${people} c ON o.customer_id > c.customer_id -- expect: cartesian-product
                LATERAL VIEW parts(email) p AS part WHERE order_day <= '{{ ds }}';
            """
        },
        params={"database": "shop", "ds": "2030-01-01"},
    )


def test_a_window_in_sql_is_found_at_its_own_line(run):
    script = """
        SELECT order_id,
          rank() OVER (PARTITION BY customer_id ORDER BY amount) AS own_rank,
          1 + row_number() OVER (ORDER BY amount) AS place -- expect: single-partition
        FROM shop.orders
    """
    run({"a.sql": script})


def test_an_error_in_sql_is_at_its_own_line(run):
    script = "SELECT 1;\n\n-- The second.\nSELECT name,\n  absent(name)\nFROM shop.regions"
    assert list(run({"a.sql": script}, gaps=["UNRESOLVED_ROUTINE"], code=1).gaps("job_failed")) == [5]


def test_a_statement_with_a_query_is_not_passed_over(run):
    run({"a.sql": "CREATE FANCY TABLE t AS SELECT 1"}, gaps=["PARSE_SYNTAX_ERROR"], code=1)


def test_the_sql_of_databricks(run):
    job = run(
        {
            "a.sql": """
                CREATE TABLE latest (
                  id bigint GENERATED ALWAYS AS IDENTITY, at struct<a:int, b:date>, CONSTRAINT k PRIMARY KEY (id)
                ) CLUSTER BY (id);
                ALTER TABLE latest ADD COLUMNS (note string);
                SELECT at.b, note FROM latest;
                CREATE TABLE copy DEEP CLONE shop.regions;
                SELECT max(version) FROM (DESCRIBE HISTORY copy);
                SELECT snapshot_id FROM lake.shop.orders.snapshots;
                CREATE OR REPLACE TEMP VIEW places AS
                SELECT c.* EXCEPT (email), email:address.lines[0]::int AS line, upper(email)::string
                FROM shop.customers c
                QUALIFY row_number() OVER (PARTITION BY customer_id ORDER BY signup_date) = 1;
                SELECT line, o._rescued_data, o._metadata.file_name FROM places
                CROSS JOIN read_files('s3://lake/orders/2024/01/*.json') o -- expect: cartesian-product
            """
        }
    )
    assert "WindowExec" in job.text


def test_the_python_of_databricks(run):
    run(
        {
            "job.py": """
                from delta.tables import *
                from pyspark.sql import functions as F
                print(spark.conf.get("spark.databricks.clusterUsageTags.clusterId"))
                for file in dbutils.fs.ls("s3://lake/orders"):
                    spark.readStream.load(file.path).writeStream.table("bronze")
                changes = spark.read.option("readChangeFeed", "true").table("shop.customers").where("_change_type = 'insert'")
                DeltaTable.createIfNotExists(spark).tableName("log").addColumn("id", "bigint", comment="a").execute()
                DeltaTable.forName(spark, "log").update("id > 1", {"id": F.lit(1)})
                target = DeltaTable.forPath(spark, "s3://lake/orders")
                assert target.history(1).select("version").columns
                merge = target.alias("t").merge(source=changes.alias("s"), condition="t.customer_id > s.customer_id")
                merge.whenMatchedUpdate(set={"amount": "0"}).whenMatchedDelete(F.col("t.amount") < 0).execute()  # expect: cartesian-product, expect: nested-loop-join, expect: oversized-broadcast
            """
        }
    )


def test_a_folder_that_the_statistics_describe_is_there(run):
    run(
        {
            "job.py": """
                import glob, os, subprocess
                SESSION
                subprocess.run(["hdfs", "dfs", "-rm", "/tmp/a"], check=True)
                os.system("spark-submit other.py")
                spark.sparkContext.addFile("s3://lake/absent.txt")
                print([*glob.glob("settings/*.yaml"), *filter(os.path.exists, ["settings"])] and 1 / 0)
                if os.path.exists("data/orders"):
                    for name in os.listdir("data/orders"):
                        for other in glob.glob("data/customers/*.csv"):
                            orders = spark.read.csv(os.path.join("data/orders", name))
                            orders.crossJoin(spark.read.csv(other)).count()  # expect: cartesian-product
            """
        },
        gaps=["starts another job"],
    )


def test_a_glue_script(run):
    run(
        {
            "job.py": """
                import sys
                from awsglue import DynamicFrame
                from awsglue.context import GlueContext
                from awsglue.job import Job
                from awsglue.transforms import *
                from awsglue.utils import getResolvedOptions
                from pyspark.sql import functions as F
                from awsgluedq.transforms import EvaluateDataQuality

                options = getResolvedOptions(sys.argv, ["JOB_NAME", "data-base"])
                glue = GlueContext(sc)
                Job(glue).init(options["JOB_NAME"], options)
                glue.get_logger().info("started")
                orders = glue.create_dynamic_frame.from_options("s3", {"paths": ["s3://lake/orders/"]}, format="csv")
                people = glue.create_dynamic_frame.from_catalog(database=options["data_base"], table_name="customers")
                mappings = [("order_id", "long", "order.id", "long"), ("customer_id", "long", "customer_id", "int")]
                orders = ApplyMapping.apply(frame=orders, mappings=mappings).unnest()
                people = Map.apply(people, lambda record: {**record, "length": len(record["email"])})
                joined = Join.apply(orders, DropFields.apply(people, ["signup_date"]), "customer_id", "customer_id")
                assert joined.toDF().columns == ["order.id", "customer_id", ".customer_id", "email", "length"]
                checked = EvaluateDataQuality().process_rows(frame=joined, ruleset="Rules = []")
                pairs = checked.select("originalData").toDF().crossJoin(spark.table("shop.orders").select("amount"))  # expect: cartesian-product
                sink = glue.getSink(connection_type="s3", path="s3://lake/out")
                sink.setCatalogInfo(catalogDatabase="shop", catalogTableName="pairs")
                sink.writeFrame(Filter.apply(DynamicFrame.fromDF(pairs, glue, "pairs"), lambda record: True))
                nested = DynamicFrame.fromDF(people.toDF().select(F.split("email", "@").alias("parts")), glue)
                assert list(Relationalize.apply(nested, name="root").keys()) == ["root", "root_parts"]
                Unbox.apply(people, "email", "json").count()
            """
        },
        arguments=["--data-base", "shop"],
        gaps=["DynamicFrame.unbox.*does not cover"],
    )


def test_a_dlt_pipeline_in_any_order(run):
    run(
        {
            "pipeline.py": """
                import dlt
                from pyspark.sql import functions as F

                @dlt.table(name="pairs", partition_cols=["order_day"])
                @dlt.expect_or_drop("known", "email IS NOT NULL")
                def anything():
                    people = spark.sql("WITH p AS (SELECT email FROM STREAM(LIVE.people)) SELECT * FROM p")
                    return dlt.read_stream("arrivals").crossJoin(people)  # expect: cartesian-product

                @dlt.table
                def broken():
                    return dlt.read("people").select("phone")

                dlt.create_streaming_table("people")
                dlt.apply_changes(target="people", source="changes", keys=["customer_id"], sequence_by=F.col("email"))

                @dlt.view
                def changes():
                    return spark.readStream.table(spark.conf.get("source"))

                @dlt.view()
                def arrivals():
                    return spark.readStream.format("cloudFiles").load("s3://lake/orders")
            """
        },
        params={"source": "shop.customers"},
        gaps=["phone"],
    )


def test_a_pipeline_with_a_spec_in_python_and_sql(run):
    pytest.importorskip("yaml")
    run(
        {
            "etl/spark-pipeline.yml": """
                name: etl
                libraries: [{glob: {include: steps/**}}]
                configuration: {lake: "s3://lake"}
            """,
            "etl/steps/a.sql": """
                CREATE MATERIALIZED VIEW pairs (CONSTRAINT known EXPECT (cast(email AS int) > 0))
                COMMENT 'as wide as it gets' AS SELECT email, __END_AT
                FROM history CROSS JOIN LIVE.arrivals; -- expect: cartesian-product
                CREATE OR REFRESH STREAMING TABLE history;
                APPLY CHANGES INTO LIVE.history FROM STREAM(people) KEYS (customer_id) SEQUENCE BY signup_date
                COLUMNS * EXCEPT (signup_date) STORED AS SCD TYPE 2;
                CREATE STREAMING TABLE arrivals;
                CREATE FLOW first AS INSERT INTO arrivals BY NAME SELECT * FROM STREAM read_files('${lake}/orders');
            """,
            "etl/steps/b.py": """
                from pyspark import pipelines as dp

                @dp.temporary_view
                def people():
                    return spark.read.table("shop.customers")
            """,
        },
        start="etl",
    )


@pytest.mark.skipif(pyspark.__version__ >= "4", reason="dbt is slow, and the same on each Spark")
def test_a_dbt_project(tmp_path):
    pytest.importorskip("dbt.adapters.spark")
    report = run_command(
        tmp_path,
        {
            "shop/dbt_project.yml": "name: shop\nprofile: absent\nmodels: {shop: {+materialized: table, +catalog: main}}",
            "shop/models/sources.yml": """
                sources: [{name: shop, catalog: main, tables: [{name: orders}, {name: customers}]}]
                models: [{name: buyers, columns: [{name: email, data_tests: [unique]}]}]
            """,
            "shop/seeds/tiers.csv": "tier,least\ngold,100\n",
            "shop/models/known.sql": """
                {{ config(materialized='ephemeral') }}
                SELECT {% for column in adapter.get_columns_in_relation(source('shop', 'customers')) %}
                  {{ column.name }},{% endfor %} 1 AS one
                FROM {{ source('shop', 'customers') }}
            """,
            "shop/models/buyers.sql": "SELECT customer_id, email, tier FROM {{ ref('known') }}, {{ ref('tiers') }}",
            "shop/models/scored.py": """
                def model(dbt, session):
                    emails = dbt.ref("buyers").select("email")
                    return emails.crossJoin(dbt.source("shop", "orders"))  # expect: cartesian-product
            """,
            "shop/models/places.sql": "SELECT * FROM {{ target.catalog }}.shop.regions",
            "shop/models/enriched.sql": """
                {{ config(
                    materialized='incremental', unique_key='order_id'
                ) }}
                SELECT o.order_id, b.email
                FROM {{ source('shop', var('facts')) }} o
                JOIN {{ ref('known') }} b USING (customer_id)
                {% if is_incremental() %}
                JOIN {{ this }} t ON t.order_id < o.order_id -- expect: cartesian-product
                {% endif %}
            """,
        },
        "shop",
        "--param=facts=orders",
    )
    assert any(plan["name"].startswith("MERGE") for plan in report["plans"])

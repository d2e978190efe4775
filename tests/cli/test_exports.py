"""What catalogs export, and the dates and history that `stats` records."""

import json
import random
from pathlib import Path

import pytest

LAKE = Path(__file__).resolve().parents[2] / "fixtures/lake"
EXPORTS = {
    "hive-create.sql": "ddl",
    "hive-formatted.txt": "describe",
    "glue.json": "metastore",
    "unity.json": "unity",
    "dbt-catalog.json": "dbt",
    "information-schema.csv": "information_schema",
}
TYPES = {"id": "bigint", "note": "string", "day": "date"}


def stats(work, *words):
    done = work.run("stats", *words, "-o", "out.json")
    assert done.returncode == 0, done.stderr
    return json.loads(work.read("out.json"))["tables"]


def types_of(table):
    return {name: column.get("type") for name, column in table["columns"].items()}


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("shop", "\x1b[1;32mshop\x1b[0m"),
    ],
)
def test_each_export_gives_the_same_table(work, export, saved):
    columns = [LAKE / "information-schema-columns.csv"] if export.endswith(".csv") else []
    [(name, table)] = stats(work, work.write("export", saved((LAKE / export).read_text())), *columns).items()
    assert name.removeprefix("main.") == "shop.orders"
    assert (table["rows"], table["bytes"]) == (2e9, 50 * 2**30)
    assert (table["source"], table["as_of"]) == (EXPORTS[export], "2025-01-31")
    assert [each[:6] for each in types_of(table).values()] in (
        list(TYPES.values()),
        ["bigint", "varcha", "date"],
    )
    assert table.get("partitioned_by") == (None if "dbt" in export else ["day"])
    assert "secret" not in work.read("out.json")


def test_beeline_frames_hives_output(work):
    def framed(name):
        lines = (LAKE / name).read_text().splitlines()[2:-1]
        return "\n".join(
            "| " + " | ".join(cell.strip() for cell in line.split("\t")) + " |" for line in lines
        )

    text = framed("hive-formatted.txt")
    tables = stats(
        work, work.write("both.txt", text + "\n" + text.replace("orders_v2", "old").replace("20000", "3"))
    )
    assert {name: table["rows"] for name, table in tables.items()} == {"shop.orders_v2": 2e9, "shop.old": 3e5}
    assert (tables["shop.old"]["format"], tables["shop.old"]["buckets"]) == ("orc", 8)
    nulls = framed("hive-formatted.txt").replace("|  |  |  |", "|  | NULL | NULL |")
    assert "NULL" in nulls
    assert list(types_of(stats(work, work.write("nulls.txt", nulls))["shop.orders_v2"])) == list(TYPES)
    assert stats(work, work.write("ddl.txt", framed("hive-create.sql")))["orders"]["rows"] == 2e9


@pytest.mark.parametrize("name", ["detail.txt", "detail-vertical.txt", "detail.csv", "detail.json"])
def test_describe_detail_is_read_as_spark_gives_it(work, name):
    table = stats(work, LAKE / name)["delta_tables.d_rewritten"]
    assert table["bytes"] == json.loads((LAKE / "detail.json").read_text())["sizeInBytes"]
    assert (table["format"], table["partitioned_by"]) == ("delta", ["day"])


def test_show_create_table_is_read_as_spark_gives_it(work):
    tables = stats(work, LAKE / "show-create.sql")
    assert types_of(tables["ice.iceberg.i_nested"])["point"] == "struct<x:bigint,y:string>"
    assert types_of(tables["ice.iceberg.i_evolved"])["the buyer"] == "bigint"
    assert tables["ice.iceberg.i_evolved"]["partitioned_by"] == ["days(at)"]
    assert tables["parquet_tables.p_days"]["format"] == "parquet"


@pytest.mark.parametrize("name", ["hive-2.3-formatted.txt", "hive-2.3-create.txt"])
def test_sparks_tables_are_read_as_hive_prints_them(work, name):
    tables = stats(work, LAKE / name)
    assert [table.get("rows") for table in tables.values()] == [None, 30, 20]
    assert tables["shop.hive_parquet"]["partitioned_by"] == ["day"]
    assert types_of(tables["shop.spark_csv"]) == {"id": "bigint", "t": "string"}
    assert tables["shop.spark_csv"]["columns"]["id"]["distinct"] == 30


def test_other_dialects_types_become_sparks(work):
    ddl = """create or replace table "Shop"."t" (
      a NUMBER(12, 2) not null, b character varying(9), c double precision default 0 check (c < 5),
      d int8[], e row(x integer, "y z" array(varchar)), f geometry, key text, /* gone, */
      g STRUCT<a: INT COMMENT 'x, y', b: MAP<STRING, DECIMAL(3, 1)>>, primary key (a), unique (b)
    ) with (partitioned_by = ARRAY['b', 'key'])"""
    table = stats(work, work.write("t.sql", ddl))["Shop.t"]
    assert list(types_of(table).values()) == [
        *("decimal(12,2)", "string", "double", "array<bigint>", "struct<x:int,`y z`:array<string>>"),
        *(None, "string", "struct<a:int,b:map<string,decimal(3,1)>>"),
    ]
    assert table["partitioned_by"] == ["b", "key"]


def test_a_notebooks_statements_need_no_semicolons(work):
    cells = [
        "USE shop",
        "CREATE TABLE a (id INT) USING orc CLUSTERED BY (id) INTO 4 BUCKETS LOCATION 's3://lake/a'\n"
        "INSERT INTO a SELECT * FROM b JOIN c USING (id)\nALTER TABLE b SET LOCATION 's3://lake/b'",
        "CREATE OR REFRESH STREAMING LIVE TABLE s (p STRUCT<x: INT, -- it's left\n y: DATE>) AS SELECT 1",
        "CREATE TABLE delta.`/lake/people` (id INT)",
    ]
    tables = stats(work, work.write("t.sql", "-- notebook\n" + "\n\n-- COMMAND ----------\n\n".join(cells)))
    assert [tables["shop.a"][key] for key in ("format", "buckets", "path")] == ["orc", 4, "s3://lake/a"]
    assert types_of(tables["shop.s"]) == {"p": "struct<x:int,y:date>"}
    assert types_of(tables["/lake/people"]) == {"id": "int"}


def test_a_scripts_variables_stand_for_any_database_and_place(work):
    ddl = """use ${DB}; create external table a (id int) location '${LOCATION}/a';
    create table ${hiveconf:db}.b (id int); create table {{ params.catalog }}.shop.c (id int);
    create table `${env}_shop`.d (id int); create table shop.e_${day} (id int);"""
    tables = stats(work, work.write("t.sql", ddl))
    assert tables.keys() == {"a", "b", "shop.c", "d", "shop.e_${day}"}
    assert "path" not in tables["a"]


def test_dumps_of_snowflake_and_postgresql_lose_no_table(work):
    ddl = r"""create or replace TABLE A cluster by LINEAR(D)(D DATE);
    CREATE TABLE b (x text DEFAULT '\'::text, y text DEFAULT array_to_string(ARRAY[]::text[], ''));"""
    tables = stats(work, work.write("t.sql", ddl))
    assert [types_of(each) for each in tables.values()] == [{"D": "date"}, {"x": "string", "y": "string"}]


def test_a_listing_of_partitions_is_added_up_and_counted_once(work):
    listing = "table_name,partition_id,total_rows\nt,20250101,1000\nt,20250102,5.0\n"
    assert stats(work, work.write("parts.csv", listing * 2))["t"]["rows"] == 1005


def test_a_notebooks_tables_are_read_as_exported(work):
    detail = "name\tlocation\tpartitionColumns\tnumFiles\tsizeInBytes\nt\t/t\tList(day, hour)\t3\t500\n"
    assert stats(work, work.write("detail.tsv", detail))["t"]["partitioned_by"] == ["day", "hour"]
    described = "id,int,\n# Detailed Table Information,,\nTable,u,\nComment,date,\nLocation,/u,\n"
    assert stats(work, work.write("described.csv", described))["u"]["path"] == "/u"


def test_sparks_schema_replaces_the_placeholder_in_glue(work):
    schema = json.dumps({"type": "struct", "fields": [{"name": "id", "type": "long"}]})
    parts = {"spark.sql.sources.schema.part.0": schema[:9], "spark.sql.sources.schema.part.1": schema[9:]}
    storage = {"Columns": [{"Name": "col", "Type": "array<string>"}]}
    table = {"Name": "t", "StorageDescriptor": storage, "Parameters": {**parts, "numRows": "-1"}}
    found = stats(work, work.write("t.json", json.dumps({"Table": table})))["t"]
    assert (types_of(found), "rows" in found) == ({"id": "bigint"}, False)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("SELECT 1;\nCREATE TABLE t (\n a int,", "in:2"),
        ("table_name;row_count\na;5\nb;1,5 Mio\n", "in:3"),
        ("table_name;row_count\na;12.345\n", "'12.345' is not a count"),
        ("|format|name|location|numFiles|sizeInBytes|\n|delta|spark_cat...|s3://a|1|5|", "truncate=False"),
        ('{"Table": {"Name": "t", "StorageDescriptor": {', "cut off"),
    ],
)
def test_a_damaged_export_is_refused_with_its_cause(work, text, complaint):
    done = work.run("stats", work.write("in", text), "-o", "out.json")
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr


def test_any_cut_of_an_export_is_read_or_refused(work):
    chance = random.Random(1)
    for name in [*EXPORTS, "show-create.sql", "detail.txt", "detail.csv"] * 4:
        text = (LAKE / name).read_text()
        start, end = sorted(chance.randrange(len(text)) for _ in range(2))
        done = work.run(
            "stats", work.write("cut", text[:start] + text[end:]), "-o", "out.yaml", "--allow-shrink"
        )
        assert done.returncode in (0, 2)
        assert "out.yaml" not in done.stderr


def record(work, day, rows):
    return stats(work, work.write("day.yaml", f"tables: {{t: {{rows: {rows}}}}}"), "--as-of", day)["t"]


def test_a_size_that_changes_goes_into_the_history(work):
    record(work, "2025-01-01", 100)
    assert record(work, "2025-02-01", 100) == {"rows": 100, "as_of": "2025-01-01"}
    table = record(work, "2025-03-01", 300)
    assert table == {"rows": 300, "as_of": "2025-03-01", "history": {"2025-01-01": {"rows": 100}}}


def test_an_older_size_is_only_history_unless_it_is_of_test_data(work):
    record(work, "2025-03-01", 30_000)
    record(work, "2025-02-01", 5)
    table = record(work, "2025-01-01", 1000)
    assert (table["rows"], table["history"]) == (30_000, {"2025-01-01": {"rows": 1000}})


def test_a_catalogs_old_figure_does_not_replace_a_count(work):
    work.write(
        "out.json",
        json.dumps({"tables": {"shop.orders": {"rows": 3e9, "source": "delta", "as_of": "2025-06-01"}}}),
    )
    table = stats(work, LAKE / "glue.json")["shop.orders"]
    assert (table["rows"], table["source"], list(table["history"])) == (3e9, "delta", ["2025-01-31"])


def test_a_long_history_is_thinned(work):
    days = [
        f"{year}-{month:02}-{day:02}"
        for year in (2023, 2024, 2025)
        for month in range(1, 13)
        for day in range(1, 29)
    ]
    history = {day: {"rows": 1000 + number} for number, day in enumerate(days)}
    work.write(
        "long.json", json.dumps({"tables": {"t": {"rows": 3000, "as_of": "2025-12-29", "history": history}}})
    )
    kept = stats(work, "long.json")["t"]["history"]
    assert 30 < len(kept) <= 42
    assert stats(work, "long.json")["t"]["history"] == kept


def test_an_event_log_dates_its_sizes(work):
    tables = stats(work, LAKE.parent / "logs/shop/eventlog.zstd", "--as-of", "1999-01-01")
    assert {(table["source"], table["as_of"][:2]) for table in tables.values()} == {("log", "20")}

import datetime
import json
import shutil
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from pyiceberg.catalog import load_catalog

JANUARY_1 = (datetime.date(2025, 1, 1) - datetime.date(1970, 1, 1)).days
BOUNDED = {"d_uncounted": (1000, None), "i_equalities": (500, 1500), "i_shared_deletes": (1028, 1500)}


@pytest.fixture(scope="module")
def tables(shared_house):
    """Read with every data file, delete file and deletion vector gone."""
    for kind in ("delta", "iceberg"):
        for file in (shared_house.path / "lake" / kind).rglob("*"):
            if file.suffix in (".parquet", ".bin", ".puffin") and "_delta_log" not in file.parts:
                file.unlink()
    return shared_house.stats("lake")


def test_rows_are_sparks_count_or_a_bound_on_it(shared_house, tables):
    assert tables.keys() == shared_house.counts.keys()
    for name, count in shared_house.counts.items():
        found = (tables[name].get("min_rows"), tables[name].get("rows"))
        assert found == BOUNDED.get(name, (None, count)), name
        assert (found[0] or 0) <= count <= (found[1] or count)


def test_the_statements_that_merge_on_read_come_from_the_properties(tables):
    found = [tables[name].get("merge_on_read") for name in ("d_vectors", "i_positions", "i_analysed")]
    assert found == [["merge", "update", "delete"], ["delete"], None]


@pytest.mark.parametrize("name", ["d_vectors", "i_analysed", "p_days"])
def test_columns_have_their_types_nulls_and_ranges(tables, name):
    columns = tables[name]["columns"]
    assert [each["type"] for each in columns.values()] == [
        *("bigint", "int", "string", "decimal(9,2)", "timestamp", "date")
    ]
    assert columns["buyer"]["null_share"] == pytest.approx(0.1, abs=0.001)
    assert (columns["buyer"]["min"], columns["buyer"]["max"]) == (1, 49)
    assert (columns["day"]["min"], columns["day"]["max"]) == (JANUARY_1, JANUARY_1 + 2)


@pytest.mark.parametrize("name", ["d_nested", "i_nested", "p_nested"])
def test_nested_types_are_spelt_as_spark_does(tables, name):
    assert [each["type"] for each in tables[name]["columns"].values()] == [
        *("bigint", "array<bigint>", "map<string,double>", "struct<x:bigint,y:string>"),
        *("boolean", "binary", "float", "timestamp_ntz"),
    ]


@pytest.mark.parametrize("name", ["d_mapped", "i_evolved"])
def test_a_renamed_column_keeps_its_figures(tables, name):
    assert "note" not in tables[name]["columns"]
    assert tables[name]["columns"]["the buyer"]["max"] == 49


def test_partitions_give_their_spread_and_exact_frequencies(tables):
    table = tables["p_days"]
    assert (table["partitioned_by"], table["partitions"]) == (["day"], 3)
    assert table["partition_rows"] == [150, 150, 150, 150, 1200]
    day = table["columns"]["day"]
    assert (day["distinct"], day["max_degree"], day["heavy"].partition(":")[2]) == (3, 1200, "1200")
    assert tables["d_rewritten"]["partition_rows"][-1] == 1291
    assert tables["i_rewritten"]["partition_rows"][-1] == 891
    assert tables["i_evolved"]["partitioned_by"] == ["days(at)", "bucket(2, id)"]


@pytest.mark.parametrize(("name", "rows"), [("p_days", 1200), ("d_rewritten", 1291), ("i_rewritten", 891)])
def test_a_plans_literal_finds_the_large_partition(shared_house, tables, name, rows):
    done = shared_house.run("lookup", name, "--stats", "stats.json", "--where", "(day#1 = 2025-01-03)")
    assert json.loads(done.stdout)["tables"][name]["rows"] == rows


def test_puffin_gives_distinct_counts(tables):
    assert [each["distinct"] for each in tables["i_analysed"]["columns"].values()] == [
        1000,
        45,
        7,
        1000,
        1000,
        3,
    ]


def test_the_file_holds_no_string_and_no_identifier(house):
    cards = [4111_1111_1111_0000 + 37 * i for i in range(200)]
    owners = ["ann@example.com", "bob@example.com"] * 100
    rows = pa.table({"card": cards, "owner": owners, "holder": owners, "account": [987654321] * 200})
    write_deltalake(house.path / "cards", rows, partition_by=["owner", "account"])
    columns = house.stats("cards")["cards"]["columns"]
    assert "example" not in house.text()
    assert "987654321" not in house.text()
    assert columns["card"]["min"] % 10**10 == columns["card"]["max"] % 10**10 == 0


def test_an_unchanged_table_gives_an_unchanged_file(shared_house, tables):
    before = shared_house.text()
    for file in (shared_house.path / "lake/parquet").rglob("*.parquet"):
        file.touch()
    shared_house.stats("lake", "--as-of", "2040-01-01")
    assert shared_house.text() == before
    assert {tables[name]["source"] for name in ("d_empty", "i_empty", "p_days")} == {
        "delta",
        "iceberg",
        "parquet",
    }


def test_metadata_keeps_what_a_scan_found(house):
    def append(start, end):
        ids = range(start, end)
        rows = {"id": ids, "kind": [min(i % 10, 3) for i in ids], "text": ["x" * 50] * len(ids)}
        write_deltalake(house.path / "data/t", pa.table(rows), mode="append")

    append(0, 10_000)
    scanned = house.stats("--data", "data")["t"]["columns"]
    assert house.stats("data/t")["t"]["columns"] == scanned

    append(10_000, 20_000)
    columns = house.stats("data/t")["t"]["columns"]
    assert (columns["id"]["distinct"], columns["kind"]["distinct"]) == (20_000, 4)
    assert max(int(pair.partition(":")[2]) for pair in columns["kind"]["heavy"].split()) == 14_000
    assert columns["text"]["avg_length"] == 50
    quantiles = columns["id"]["quantiles"]
    assert quantiles[len(quantiles) * 3 // 4] == pytest.approx(15_000, rel=0.02)


def test_data_is_read_without_the_rows_that_were_deleted(house):
    shutil.rmtree(house.path / "lake/iceberg/i_equalities")
    house.stats("--data", "lake/delta")
    tables = house.stats("--data", "lake/iceberg")
    assert {name: table["rows"] for name, table in tables.items()}.items() <= house.counts.items()
    assert len(tables) == 15
    assert tables["d_mapped"]["columns"]["the buyer"]["distinct"] == 45

    # A count is better than the bound that the metadata gives.
    assert "min_rows" not in house.stats("lake/iceberg/i_shared_deletes")["i_shared_deletes"]


def test_verify_joins_the_present_rows(house):
    shutil.copytree(house.path / "lake/iceberg/i_vectors", house.path / "lake/delta/i_vectors")
    scan = "FileScan parquet {}[id#{}L] ReadSchema: struct<id:bigint>"
    left, right = scan.format("d_vectors", 1), scan.format("i_vectors", 2)
    plan = f"== Physical Plan ==\nCartesianProduct\n:- {left}\n+- {right}\n"
    (house.path / "plan.txt").write_text(plan)
    report = json.loads(house.run("verify", "plan.txt", "--data", "lake/delta", "--format", "json").stdout)
    assert report["plans"][0]["joins"][0]["rows"]["measured"] == 685 * 1028


def test_tables_are_named_as_jobs_name_them(house):
    for path in (
        "shop.db/orders/part-0",
        "bronze/users/2025/01/part-0",
        "silver/users/data",
        "flat/a",
        "flat/b",
    ):
        file = house.path / f"named/{path}.parquet"
        file.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"id": [1]}), file)
    (house.path / "named/raw/day=1").mkdir(parents=True)
    (house.path / "named/raw/day=1/part-0.csv").write_text("id\n1\n")
    assert house.stats("named").keys() == {"shop.orders", "bronze.users", "silver.users", "a", "b"}
    assert "crm.people" in house.stats("lake/delta/d_vectors/_delta_log", "--table", "crm.people")


def test_only_the_tables_that_jobs_name_are_read(house):
    (house.path / "jobs").mkdir()
    (house.path / "jobs/a.sql").write_text("SELECT * FROM shop.D_MAPPED")
    (house.path / "jobs/b.py").write_text('spark.read.load(f"{root}/p_days/")')
    assert house.stats("lake", "--read-by", "jobs").keys() == {"d_mapped", "p_days"}


def test_a_damaged_table_is_named_and_costs_no_other(house):
    (house.path / "lake/delta/d_nested/_delta_log/00000000000000000000.json").write_text("{")
    done = house.run("stats", "lake/delta/d_nested", "lake/delta/d_empty", "-o", "stats.json")
    assert (done.returncode, (house.path / "stats.json").exists()) == (2, False)

    done = house.run("stats", "lake/delta", "-o", "stats.json")
    assert (done.returncode, len(house.tables())) == (2, 5)
    assert "lake/delta/d_nested" in done.stderr


def test_a_missing_library_is_named_with_how_to_install_it(house):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", house.path / "bare"], check=True)
    done = house.run("stats", "lake", "-o", "stats.json", PLANLINT_PYTHON=house.path / "bare/bin/python")
    assert done.returncode == 2
    assert "-m pip install 'pyarrow'" in done.stderr


def test_an_iceberg_table_of_many_files_adds_up_all_of_them(house):
    catalog = load_catalog("test", type="in-memory")
    catalog.create_namespace("shop")
    ids = range(-300, 301)
    rows = pa.table(
        {"id": ids, "half": [i if i % 2 else None for i in ids], "late": ids, "part": [i // 2 for i in ids]}
    )
    table = catalog.create_table("shop.t", rows.schema, location=str(house.path / "t"))
    table.update_spec().add_identity("part").commit()
    table.transaction().set_properties({"write.metadata.metrics.column.late": "none"}).commit_transaction()
    table.append(rows[:2])
    table.transaction().remove_properties("write.metadata.metrics.column.late").commit_transaction()
    table.append(rows[2:])
    found = house.stats("t")["t"]
    assert (found["rows"], found["partitions"]) == (601, 301)
    assert found["columns"]["id"] == {"type": "bigint", "null_share": 0, "min": -300, "max": 300}
    assert found["columns"]["half"] == {"type": "bigint", "null_share": 0.500832, "min": -300, "max": 300}
    assert found["columns"]["late"] == {"type": "bigint"}

"""What a statistics file may hold, what is believed of it, and updates that run at once."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

CARDS = sorted(random.Random(1).sample(range(4 * 10**15, 5 * 10**15), 5000))


def broadcast_size(work, entry, name="shop.customers"):
    """The rows of a broadcast of customers, or None if they are not known."""
    work.write("given.json", json.dumps({"tables": {"orders": {"rows": 2e9}, name: entry}}))
    report = work.report("check", work.plan("broadcast-grown-dimension"), "--stats", "given.json")
    return report["plans"][0]["broadcasts"][0]["rows"].get("estimate")


def columns_in(work, name):
    return json.loads(work.read(name))["tables"]["people"]["columns"]


def test_data_leaves_no_identifier_in_the_file(work):
    if not work.binary.with_name("planlint-data").exists():
        pytest.skip("planlint-data is not built")
    rows = [
        f"{card},{4111111111110000 + i},{987654321},{i % 1000 if i else 7654321}"
        for i, card in enumerate(CARDS)
    ]
    work.write("data/people.csv", "\n".join(["card,serial,account,pay", *rows]))
    assert work.run("stats", "--data", "data", "-o", "out.json").returncode == 0
    held = set(re.findall(r"\d{7,}", "\n".join(rows)))
    columns = columns_in(work, "out.json")
    for column in columns.values():
        assert not held & {
            f"{number:.0f}" for number in [column["min"], column["max"], *column.get("quantiles", [])]
        }
    assert columns["card"]["min"] <= CARDS[0] and CARDS[-1] <= columns["card"]["max"] <= 5 * 10**15
    assert "heavy" not in columns["pay"]  # Five rows share each value.
    assert re.fullmatch(r"[0-9a-f]{6}:\d+", columns["account"]["heavy"])


def test_a_description_leaves_no_identifier_in_the_file(work):
    bins = [
        f"bin_{i}\tlower_bound: {CARDS[i * 99]}, upper_bound: {CARDS[i * 99 + 99]}, distinct_count: 99"
        for i in range(50)
    ]
    figures = [
        "col_name\tcard",
        "data_type\tbigint",
        f"min\t{CARDS[0]}",
        f"max\t{CARDS[-1]}",
        "distinct_count\t5000",
    ]
    work.run(
        "stats", work.write("card.txt", "\n".join(figures + bins)), "--table", "people", "-o", "out.json"
    )
    card = columns_in(work, "out.json")["card"]
    assert len(card["quantiles"]) == 51 and all(
        number % 10**10 == 0 for number in [card["min"], card["max"], *card["quantiles"]]
    )


def test_a_statistics_file_is_copied_as_it_is_unless_it_is_to_be_coarsened(work):
    card = {"min": CARDS[0], "max": CARDS[-1], "heavy": {"0123456789abcdef": 20}}
    work.write("old.json", json.dumps({"tables": {"people": {"rows": 5000, "columns": {"card": card}}}}))
    work.run("stats", "old.json", "-o", "copy.json")
    assert columns_in(work, "copy.json")["card"] == {**card, "heavy": "0123456789abcdef:20"}
    work.run("stats", "--coarsen", "old.json", "-o", "old.json")
    assert columns_in(work, "old.json")["card"] == {
        "min": 4e15,
        "max": 5e15,
        "heavy": "012345:20",
    }


@pytest.mark.parametrize(
    "entry",
    [
        {"rows": 0, "bytes": "4GiB"},
        {"rows": 40, "bytes": "4GiB"},
        {"bytes": 0},
        {"rows": 40, "bytes": 2000, "columns": {"customer_id": {"distinct": 1e8}}},
        {"rows": 40, "columns": {"region_id": {"heavy": {"0123450000000000": 1e8}}}},
        {"rows": 1e8, "columns": {"customer_id": {"null_share": 1, "distinct": 1e8}}},
        {"rows": 40, "path": "s3a://lake/config/customers"},
    ],
)
def test_figures_that_cannot_be_true_do_not_make_a_table_small(work, entry):
    size = broadcast_size(work, entry)
    assert size is None or size > 1e7


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("customers", {"rows": 0, "bytes": 900}),
        ("customers", {"rows": 40, "bytes": "4GiB", "columns": {"photo": {"avg_length": 1e8}}}),
        ("customers", {"rows": 40, "columns": {"customer_id": {"distinct": 42}}}),
        ("customers", {"rows": 40, "path": "s3://lake/warehouse/shop.db/customers/"}),
        ("customers", {"rows": 40, "path": "s3://production/shop.db/customers"}),
        ("shop.customers", {"rows": 40, "path": "s3://lake/shop/customers"}),
        ("shop.customers", {"rows": 40, "path": "gs://production/tables/7f3a"}),
    ],
)
def test_figures_that_can_be_true_are_believed(work, name, entry):
    assert broadcast_size(work, entry, name) <= 40


def test_a_stale_count_of_a_catalog_is_not_stored(work):
    work.write(
        "describe.txt", "# Detailed Table Information\nTable\tt\nStatistics\t4294967296 bytes, 0 rows\n"
    )
    assert "t has 4.0 GiB in 0 rows" in work.run("stats", "describe.txt", "-o", "out.json").stdout
    entry = json.loads(work.read("out.json"))["tables"]["t"]
    assert (entry["bytes"], "rows" in entry) == (2**32, False)


def test_a_table_that_has_moved_keeps_its_entry(work):
    for folder in ("old", "new"):
        work.write(
            "in.json", json.dumps({"tables": {"shop.t": {"rows": 5, "path": f"s3://lake/{folder}/t"}}})
        )
        work.run("stats", "in.json", "-o", "out.json")
    assert json.loads(work.read("out.json"))["tables"] == {"shop.t": {"rows": 5, "path": "s3://lake/new/t"}}


def test_updates_that_run_at_once_keep_each_others_entries(shop):
    def update(number):
        source = shop.write(f"in/{number}.yaml", f"tables: {{t{number}: {{rows: 1e9}}}}")
        plan = shop.plan("missing-on", f"plans/{number}.txt")
        return [
            shop.run(*words).returncode for words in (["stats", source, "-o", "out.json"], ["baseline", plan])
        ]

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(update, range(40))) == [[0, 0]] * 40
    assert len(json.loads(shop.read("out.json"))["tables"]) == 40
    assert len(json.loads(shop.read("planlint-baseline.json"))["accepted"]) == 40


def test_lookup_prints_the_entry_that_a_scan_would_match(work):
    day = {"type": "date", "distinct": 100, "min": 19000, "max": 19099}
    entry = {"rows": 1000, "bytes": 5000, "path": "s3://lake/v2", "columns": {"day": day}}
    work.write("given.json", json.dumps({"tables": {"shop.orders": entry, "other": {"rows": 1}}}))

    def lookup(*words):
        return json.loads(work.run("lookup", *words, "--stats", "given.json").stdout)["tables"]

    for name in ("orders", "`spark_catalog`.`shop`.`Orders`", "s3a://lake/v2/day=2022-01-08"):
        assert lookup(name) == {"shop.orders": entry}
    assert lookup("test.orders") == {}
    narrowed = lookup("orders", "--where", "(isnotnull(day#1) AND (day#1 < 2022-01-18))")["shop.orders"]
    assert (narrowed["rows"], narrowed["bytes"]) == (100, 500)


@pytest.mark.parametrize(
    ("key", "path", "fits"),
    [
        ("movies.dat", "./movies.dat", True),
        ("critics.csv", "s3://lake/in/critics.csv", True),
        ("critics.csv", "s3://lake/in/ratings.csv", False),
        ("dbgen/part.tbl", "file:///data/dbgen/part.tbl*", True),
        ("dbgen/part.tbl*", "/data/dbgen/part.tbl*", True),
        ("dbgen/partsupp.tbl", "/data/dbgen/part*", False),
    ],
)
def test_a_file_is_found_by_its_name(work, key, path, fits):
    work.write("given.json", json.dumps({"tables": {key: {"rows": 5}}}))
    assert (key in json.loads(work.run("lookup", path, "--stats", "given.json").stdout)["tables"]) == fits


def test_a_description_gives_the_format_and_the_buckets(work):
    rows = [
        "# Detailed Table Information",
        "Table\tt",
        "Provider\tPARQUET",
        "Num Buckets\t8",
        "Bucket Columns\t[`a`, `b c`]",
    ]
    work.run("stats", work.write("describe.txt", "\n".join(rows)), "-o", "out.yaml")
    found = json.loads(work.run("lookup", "t", "--stats", "out.yaml").stdout)["tables"]
    assert [found["t"][key] for key in ("format", "bucketed_by", "buckets")] == ["parquet", ["a", "b c"], 8]

"""`verify` against SQLite, on tables large enough for it to work in parallel and to change its methods."""

import json
import random
import sqlite3
import subprocess

import pytest
from conftest import BINARY
from test_verify import pytestmark, tree  # noqa: F401

COLUMNS = {
    "sales": ["id", "cust", "item", "day", "far"],
    "refunds": ["id", "cust", "item", "day", "far"],
    "customers": ["cust", "town", "name"],
    "towns": ["town", "land"],
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    chance = random.Random(7)

    def below(limit):
        return None if chance.random() < 0.04 else chance.randrange(limit)

    sales = [(n, below(5000), below(300), below(100), below(10**15)) for n in range(560_000)]
    rows = {
        "sales": sales,
        "refunds": [sale for sale in sales if chance.random() < 0.3],
        "customers": [(n, below(60), f"name {below(900)}") for n in range(100, 5100)],
        "towns": [(n, below(4)) for n in range(50)],
    }
    folder, database = tmp_path_factory.mktemp("shop"), sqlite3.connect(":memory:")
    for table, columns in COLUMNS.items():
        lines = (
            ",".join("" if cell is None else str(cell) for cell in row) for row in [columns, *rows[table]]
        )
        (folder / f"{table}.csv").write_text("\n".join(lines))
        database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows[table])
        database.execute(f"CREATE INDEX of_{table} ON {table} ({columns[0]})")
    return folder, database


def scan(table, first_id, condition=""):
    columns = COLUMNS[table]
    types = ",".join(f"{name}:{'string' if name == 'name' else 'bigint'}" for name in columns)
    output = ",".join(f"{name}#{n}" for n, name in enumerate(columns, first_id))
    line = f"FileScan csv shop.{table}[{output}] Batched: false, ReadSchema: struct<{types}>"
    return tree(f"Filter {condition}", line) if condition else line


def join(keys, kind, left, right):
    return tree(f"SortMergeJoin {keys}, {kind}", left, right)


SALES, REFUNDS, CUSTOMERS, TOWNS = (
    scan("sales", 1),
    scan("refunds", 11),
    scan("customers", 21),
    scan("towns", 31),
)
FEW_SALES = scan("sales", 1, "((((day#4 < 9) AND (item#3 < 200)) AND (cust#2 > 7)) AND (id#1 > 5))")
FEW = "(SELECT * FROM sales WHERE day < 9 AND item < 200 AND cust > 7 AND id > 5) s"
MOST_SALES = scan("sales", 1, "(((day#4 > 1) AND (item#3 > 1)) AND (cust#2 > 1))")
OTHER_SALES = scan("sales", 41)
NEXT_DAY = "(day#44 > (day#4 - 1))"
WITH_CUSTOMERS = join("[cust#2], [cust#21]", "Inner", SALES, CUSTOMERS)
BY_NAME = tree(
    "HashAggregate(keys=[name#23, day#4], functions=[], output=[name#23, day#4])",
    tree("Project [name#23, day#4]", WITH_CUSTOMERS),
)
SHUFFLED = tree("Exchange hashpartitioning(id#11, 200), ENSURE_REQUIREMENTS, [plan_id=7]", REFUNDS)
REUSED = (
    "ReusedExchange [id#51, cust#52, item#53, day#54, far#55], "
    "Exchange hashpartitioning(id#11, 200), ENSURE_REQUIREMENTS, [plan_id=7]"
)

CASES = {
    "a snowflake": (
        join("[town#22], [town#31]", "Inner, (land#32 > 0)", WITH_CUSTOMERS, TOWNS),
        "sales JOIN customers USING (cust) JOIN towns USING (town) WHERE land > 0",
    ),
    "a snowflake whose last table is read": (
        join(
            "[land#32], [town#61]",
            "Inner, (land#62 < day#4)",
            join("[town#22], [town#31]", "Inner", WITH_CUSTOMERS, TOWNS),
            scan("towns", 61),
        ),
        "sales JOIN customers USING (cust) JOIN towns t USING (town) "
        "JOIN towns u ON u.town = t.land WHERE u.land < day",
    ),
    "a key too wide for one integer": (
        join(
            "[id#1, far#5, cust#2, item#3, day#4], [id#11, far#15, cust#12, item#13, day#14]",
            "Inner",
            SALES,
            REFUNDS,
        ),
        "sales JOIN refunds USING (id, far, cust, item, day)",
    ),
    "few rows to many": (
        join("[id#1], [id#11]", "Inner", FEW_SALES, REFUNDS),
        f"{FEW} JOIN refunds USING (id)",
    ),
    "rows that only seem few": (
        join("[id#1], [id#11]", "Inner", MOST_SALES, REFUNDS),
        "sales s JOIN refunds USING (id) WHERE s.day > 1 AND s.item > 1 AND s.cust > 1",
    ),
    "few rows in an outer join": (
        join("[item#3], [id#41]", f"LeftOuter, {NEXT_DAY}", FEW_SALES, OTHER_SALES),
        f"{FEW} LEFT JOIN sales o ON o.id = s.item AND o.day >= s.day",
    ),
    "few rows in an anti join": (
        join("[cust#2], [id#41]", f"LeftAnti, {NEXT_DAY}", FEW_SALES, OTHER_SALES),
        f"{FEW} WHERE NOT EXISTS (SELECT 1 FROM sales o WHERE o.id = s.cust AND o.day >= s.day)",
    ),
    "the pairs of a range, joined again": (
        join(
            "[cust#12], [cust#21]",
            "Inner",
            join("[town#31], [item#13]", "Inner, (day#14 < land#32)", TOWNS, REFUNDS),
            CUSTOMERS,
        ),
        "refunds JOIN towns ON towns.town = item AND day < land JOIN customers USING (cust)",
    ),
    "groups of fetched texts": (
        join("[day#4], [town#31]", "Inner", BY_NAME, TOWNS),
        "(SELECT DISTINCT name, day FROM sales JOIN customers USING (cust)) JOIN towns ON town = day",
    ),
    "a reused exchange": (
        join("[id#11], [cust#52]", "Inner, (day#14 < day#54)", SHUFFLED, REUSED),
        "refunds b JOIN refunds a ON a.id = b.cust AND a.day < b.day",
    ),
}


@pytest.mark.parametrize("memory", ["4GiB", "220MiB"], ids=["room to keep rows", "no room"])
def test_the_top_join_has_the_rows_that_sqlite_counts(shop, tmp_path, memory):
    folder, database = shop
    for name, (plan, _) in CASES.items():
        (tmp_path / f"{name}.txt").write_text(f"== Physical Plan ==\n{plan}\n")
    command = [BINARY, "verify", ".", "--data", folder, "--memory", memory, "--format=json"]
    report = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)
    counted = {
        plan["file"].removeprefix("./").removesuffix(".txt"): plan["joins"][0]["rows"].get("measured")
        for plan in report["plans"]
    }
    expected = {
        name: database.execute(f"SELECT count(*) FROM {sql}").fetchone()[0]
        for name, (_, sql) in CASES.items()
    }
    assert counted == expected and all(expected.values())


def test_rows_that_go_in_cycles_are_merged_before_their_pairs_are_tested(work):
    work.write("data/towns.csv", "town,land\n" + "".join(f"{n},1\n" for n in range(100)))
    work.write(
        "data/sales.csv", "id,cust,item,day,far\n" + "".join(f"{n % 5000},,,,\n" for n in range(60_000))
    )
    work.write(
        "plan.txt", "== Physical Plan ==\n" + tree("CartesianProduct ((id#1 + town#31) < 3)", SALES, TOWNS)
    )
    done = work.run("verify", "plan.txt", "--data", "data", "--max-pairs", "2e6", "--format=json")
    assert json.loads(done.stdout)["plans"][0]["joins"][0]["rows"]["measured"] == 12 * 6

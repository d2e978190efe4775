"""A UDF may bear the name of any function that planlint knows, with any arguments."""

import random
import re
from pathlib import Path

import pytest
from conftest import BINARY

ROOT = Path(__file__).resolve().parents[2]
SCAN = (
    "FileScan parquet shop.orders[order_id#0L,order_day#3,status#4,amount#5] "
    "ReadSchema: struct<order_id:bigint,order_day:date,status:string,amount:double>"
)
COLUMNS = ["order_day#3", "status#4", "amount#5", "order_id#0L", "a#3.b"]
CONSTANTS = ["1", "0", "-5", "1e308", "start", "yyyy-MM", "None", "null", "2024-01-01", "INTERVAL '0' DAY"]
ARGUMENTS = [*COLUMNS, *CONSTANTS, "Some()", "Some(1)", "(order_id#0L % 0)", "f()"]


def known_names(*layers):
    """Each word in a string of these layers."""
    sources = (path for layer in layers for path in (ROOT / "src" / layer).rglob("*.cpp"))
    texts = (text for path in sources for text in re.findall(r'"([\w ]+)"', path.read_text()))
    return sorted({word for text in texts for word in text.split() if word[0].isalpha()})


def random_plan(dice, names):
    def call(depth=0):
        parts = (call(1) if not depth and dice.random() < 0.3 else dice.choice(ARGUMENTS) for _ in range(3))
        return f"{dice.choice(names)}({', '.join(list(parts)[: dice.randrange(4)])})"

    operator = dice.choice(
        [
            f"Filter ({call()} {dice.choice(['=', '<', '>='])} {dice.choice(ARGUMENTS)})",
            f"Filter {call()}",
            f"Project [{call()} AS k#9]",
            f"HashAggregate(keys=[{call()} AS k#9], functions=[{call()}])",
            f"Generate explode({call()}), [order_id#0L], false, [k#9]",
            f"Window [{call()} windowspecdefinition({call()}, {call()} ASC NULLS FIRST, {call()}) AS k#9]",
        ]
    )
    join = dice.choice(
        [
            f"SortMergeJoin [k#9, {call()}], [{call().replace('#', '#1')}, order_day#13], Inner, {call()}",
            f"CartesianProduct (({call()} < order_day#13) AND ({call()} > order_day#13))",
            "SortMergeJoin [k#9], [order_day#13], Inner",
            f"CartesianProduct ({call()} OR (k#9 = status#14))",
        ]
    )
    return f"== Physical Plan ==\n{join}\n:- {operator}\n:  +- {SCAN}\n+- {SCAN.replace('#', '#1')}\n"


def test_every_plan_is_judged_and_its_estimate_lies_within_its_bounds(work):
    dice, names, count = random.Random(1), known_names("estimate", "rules", "plan"), 10_000
    plans = work.write("plans.txt", "\n".join(random_plan(dice, names) for _ in range(count)))
    ranges = "order_day: {distinct: 900, min: 2020-01-01, max: 2024-12-31}, amount: {min: 0, max: 9}"
    stats = work.write(
        "stats.yaml", f"tables: {{orders: {{rows: 1e9, columns: {{{ranges}, status: {{distinct: 4}}}}}}}}"
    )
    report = work.report("check", plans, "--stats", stats)
    assert len(report["plans"]) == count
    for plan in report["plans"]:
        rows = plan["joins"][0]["rows"]
        assert rows["lower"] <= rows.get("estimate", rows["lower"]) <= rows.get("upper", float("inf")), plan


@pytest.mark.skipif(not BINARY.with_name("planlint-data").exists(), reason="needs Arrow")
def test_every_join_is_counted_or_named_as_not_measured(work):
    dice, names, count = random.Random(1), known_names("execute/expr", "execute/operators"), 5000
    plans = work.write("plans.txt", "\n".join(random_plan(dice, names) for _ in range(count)))
    work.write("data/orders.csv", "order_id,order_day,status,amount\n1,2024-01-01,a,0.5\n2,,,\n")
    joins = [plan["joins"][0] for plan in work.report("verify", plans, "--data", "data")["plans"]]
    assert len(joins) == count
    assert all(("skipped" in join) != bool({"measured", "assumed"} & set(join["rows"])) for join in joins)

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures/rules"
RULES = re.findall(r'PLANLINT_RULE\("([a-z-]+)"', (ROOT / "src/rules/registry.inc").read_text())
HEADINGS = ["What it finds", "Why it matters", "Bad", "Good", "When to ignore it"]


def findings_of(work, path, rule, *words):
    report = work.report("check", str(path), *words)
    assert report["exit"] in (0, 1)
    return [finding for finding in report["findings"] if finding["rule"] == rule]


def test_each_page_has_a_rule_and_each_rule_a_page():
    assert sorted(RULES) == sorted(page.stem for page in (ROOT / "rules").glob("*.md"))


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_has_the_fixed_headings_and_both_kinds_of_fixture(rule):
    assert re.findall(r"^## (.*)", (ROOT / f"rules/{rule}.md").read_text(), re.MULTILINE) == HEADINGS
    assert {path.name.split("-")[0] for path in (FIXTURES / rule).iterdir()} == {"fires", "silent"}


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("*/*")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_fixture(work, path):
    stats = ["--stats", FIXTURES / "post.yaml"] if "spark_catalog.post." in path.read_text() else []
    findings = findings_of(work, path, path.parent.name, *stats)
    assert bool(findings) == path.name.startswith("fires")
    assert all(finding["message"] and finding["cause"] and finding["fix"] for finding in findings)


@pytest.mark.parametrize(
    ("flags", "rule"),
    [
        ([], "join-explosion"),
        (["--rule=join-explosion=warning"], "coarse-join-key"),
        (["--rule=join-explosion=off"], "coarse-join-key"),
    ],
)
def test_a_coarse_key_that_explodes_is_one_finding(work, flags, rule):
    plan = (FIXTURES / "coarse-join-key/fires-coarse-key-range.txt").read_text()
    work.write("plan.txt", plan.replace("INTERVAL '01' SECOND", "INTERVAL '300' DAY"))
    findings = work.report("check", "plan.txt", "--stats", FIXTURES / "post.yaml", *flags)["findings"]
    assert [each["rule"] for each in findings if "join" in each["rule"]] == [rule]


@pytest.mark.parametrize(
    ("name", "line", "cause", "rewrite"),
    [
        (
            "cartesian-product/fires-limit-above-sorted-product",
            3,
            "ON is missing",
            "orders.customer_id = customers.customer_id",
        ),
        (
            "cartesian-product/fires-replicate-hint",
            2,
            "SHUFFLE_REPLICATE_NL",
            "FROM orders\nJOIN customers\n  ON orders.customer_id =",
        ),
        ("cartesian-product/fires-or-of-keys", 3, "a.email = b.email OR a.phone = b.phone", "IS NOT TRUE"),
        ("nested-loop-join/fires-date-range", 3, "range condition", "unix_date(start_day)"),
        ("nested-loop-join/fires-not-in-two-columns", 3, "NOT IN", "NOT EXISTS"),
        ("nested-loop-join/fires-like-join", 4, "pattern", "LIKE concat('%', products.title, '%')"),
        ("oversized-broadcast/fires-not-in-one-column", 5, "NOT IN", "NOT EXISTS"),
        ("broadcast-wrong-side/fires-broadcast-fact", 3, "hint", "BROADCAST(regions)"),
    ],
)
def test_the_cause_and_the_fix_fit_the_query(work, name, line, cause, rewrite):
    [finding] = findings_of(work, FIXTURES / f"{name}.txt", name.split("/")[0])
    assert finding["line"] == line
    assert cause in finding["cause"]
    assert rewrite in finding["rewrite"]


@pytest.mark.parametrize(
    ("condition", "cause", "rewrite"),
    [
        (
            "((levenshtein(email#7, email#80) < 2) AND (customer_id#6L < customer_id#79L))",
            "fuzzy match",
            "ON left(a.email, 4) = left(b.email, 4)",
        ),
        (
            "((((email#7 = email#80) OR (email#80 = *)) AND (phone#8 >= phone#81))"
            " AND (phone#8 <= email#80))",
            "OR of keys",
            "ON a.email = b.email\n AND a.phone >= b.phone",
        ),
        ("email#7 IN (email#80,phone#81)", "OR of keys", "ON a.email = b.phone"),
    ],
)
def test_the_part_that_hides_the_key_is_the_cause(work, condition, cause, rewrite):
    plan = (FIXTURES / "cartesian-product/fires-or-of-keys.txt").read_text()
    plan = work.write("q.txt", re.sub("CartesianProduct .*", f"CartesianProduct {condition}", plan))
    [finding] = findings_of(work, plan, "cartesian-product")
    assert cause in finding["cause"]
    assert rewrite in finding["rewrite"]


def test_a_message_gives_the_numbers_and_the_cost(work):
    [finding] = findings_of(work, FIXTURES / "nested-loop-join/fires-date-range.txt", "nested-loop-join")
    assert (
        finding["message"]
        == "orders (2.0 billion rows) x promotions (200,000 rows) is 4e14 comparisons, about 560 core-hours"
    )


@pytest.mark.parametrize(
    ("left", "right", "condition", "severity"),
    [
        (10**12, 1, "", None),
        (10**12, 100, "", "warning"),
        (10**12, 101, "", "error"),
        (9_999, 10_000, "", None),
        (10_000, 10_000, "", "warning"),
        (10**5, 10**5, "", "error"),
        (10**12, 100, "(id#0L < id#1L)", None),
        (10**12, 1_000, "(id#0L < id#1L)", "error"),
        (10**9, 1_000, "(id#0L < id#1L)", None),
        (10**9, 1_001, "(id#0L < id#1L)", "error"),
    ],
)
def test_a_product_is_graded_by_its_size(work, left, right, condition, severity):
    plan = work.write(
        "q.txt",
        f"CartesianProduct {condition}\n:- Range (0, {left}, step=1)\n+- Range (0, {right}, step=1)\n",
    )
    assert [finding["severity"] for finding in findings_of(work, plan, "cartesian-product")] == (
        [severity] if severity else []
    )


def test_a_product_of_unknown_size_shows_what_would_settle_it(work):
    [finding] = findings_of(work, work.plan("missing-on"), "cartesian-product")
    assert finding["severity"] == "error"
    assert "spark_catalog.shop.orders: {rows: ...}" in finding["rewrite"]
    assert "tables: [orders, customers]" in finding["rewrite"]


@pytest.mark.parametrize(
    ("settings", "severity", "place"),
    [
        (["spark.driver.memory=16g"], "error", "driver's heap"),
        (["spark.driver.memory=32768"], "warning", "driver's heap"),
        (["spark.executor.memory=16g"], "error", "each executor's"),
        (["spark.driver.maxResultSize=2GB"], "error", "limit on results"),
        (["spark.driver.maxResultSize=4GB"], "warning", "limit on results"),
        (["spark.driver.maxResultSize=10GB"], None, ""),
        (["spark.executor.instances=50"], "warning", "across the cluster"),
        (["spark.driver.memory=64g", "spark.executor.memory=128g", "spark.driver.maxResultSize=0"], None, ""),
    ],
)
def test_broadcasts_are_held_to_each_known_limit(shop, settings, severity, place):
    words = [word for setting in settings for word in ("--conf", setting)]
    findings = findings_of(shop, shop.plan("broadcast-grown-dimension"), "broadcast-memory", *words)
    assert [(each["severity"], place in each["message"]) for each in findings] == (
        [(severity, True)] if severity else []
    )


def test_a_threshold_of_minus_one_is_named_as_the_cause(work):
    defaults = work.write(
        "spark-defaults.conf", "\ufeff# cluster\r\nspark.sql.autoBroadcastJoinThreshold   -1\r\n"
    )
    plan = FIXTURES / "missed-broadcast/fires-broadcast-turned-off.txt"
    [finding] = findings_of(work, plan, "missed-broadcast", "--spark-defaults", defaults)
    assert finding["cause"].startswith("spark.sql.autoBroadcastJoinThreshold is -1")


@pytest.mark.parametrize(
    ("expression", "severity"),
    [
        ("id#0L INSET " + ", ".join(map(str, range(500_000))), "error"),
        ("array_contains([" + ",".join(map(str, range(10_000))) + "], id#0L)", "warning"),
        ("(CASE " + "WHEN (id#0L = 1) THEN a " * 10_000 + "END = a)", "warning"),
        ("Contains(" + "x" * 200_000 + ", cast(id#0L as string))", "warning"),
        ("id#0L INSET " + ", ".join(map(str, range(9_999))), None),
    ],
    ids=["list", "array", "case", "string", "short list"],
)
def test_each_kind_of_literal_is_measured(work, expression, severity):
    plan = work.write("q.txt", f"Filter {expression}\n+- Range (0, 10, step=1)\n")
    assert [finding["severity"] for finding in findings_of(work, plan, "large-literal")] == (
        [severity] if severity else []
    )


def test_an_executor_rebuilds_a_broadcast_with_its_own_page_size(work):
    plan = work.write(
        "q.txt",
        "BroadcastHashJoin [a#1], [b#2], Inner, BuildRight, false\n:- Range (0, 10, step=1)\n"
        "+- FileScan parquet shop.regions[b#2] ReadSchema: struct<b:string>\n",
    )
    words = [
        "--stats",
        "stats.json",
        "--conf",
        "spark.driver.memory=8g",
        "--conf",
        "spark.executor.memory=450m",
    ]
    assert work.report("check", plan, *words)["plans"][0]["broadcasts"][0]["bytes"]["estimate"] > 64 << 20
    assert findings_of(work, plan, "broadcast-memory", *words) == []
    assert findings_of(work, plan, "broadcast-memory", *words, "--conf", "spark.buffer.pageSize=64m") != []


def test_a_run_that_succeeded_is_not_told_that_it_cannot(work):
    limits = ["--conf", "spark.sql.maxBroadcastTableSize=1m", "--conf", "spark.executor.memory=301m"]
    reported = work.run("check", ROOT / "fixtures/logs/shop/eventlog.zstd", *limits).stdout.split("\n\n")
    doomed = [finding for finding in reported if re.search("will fail|does not fit in each", finding)]
    assert doomed
    assert all("(failed)" in finding for finding in doomed)
    assert any("oversized-broadcast" in finding and finding not in doomed for finding in reported)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("spark.sql.autoBroadcastJoinThreshold=2g", "spark.sql.autoBroadcastJoinThreshold is 2"),
        (
            "spark.sql.adaptive.autoBroadcastJoinThreshold=2g",
            "spark.sql.adaptive.autoBroadcastJoinThreshold is 2",
        ),
        ("spark.sql.autoBroadcastJoinThreshold=-1", "automatic broadcasts are off"),
        ("spark.sql.adaptive.autoBroadcastJoinThreshold=-1", "a BROADCAST hint"),
    ],
)
def test_the_two_broadcast_thresholds_are_told_apart(shop, setting, cause):
    [finding] = findings_of(
        shop, shop.plan("broadcast-grown-dimension"), "oversized-broadcast", "--conf", setting
    )
    assert finding["cause"].startswith(cause)


def test_rows_that_were_guessed_from_bytes_are_not_called_stale(work):
    stats = work.write("s.yaml", "tables: {orders: {rows: 2e9}, regions: {bytes: 1600}}")
    plan = FIXTURES / "stale-statistics/fires-table-has-grown.txt"
    [finding] = findings_of(work, plan, "stale-statistics", "--stats", stats)
    assert finding["cause"] == "the statistics give only bytes, and planlint guessed 32 bytes a row"

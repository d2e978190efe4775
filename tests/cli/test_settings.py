import json
import re

import pytest

PRODUCT = (1, ["cartesian-product"])
CLEAN = (0, [])
OFF = "rules: {cartesian-product: off}\n"


def uncommented(starter):
    return re.sub(r"(?m)^# (?=[a-z_]+:|  )", "", starter)


def test_each_file_takes_the_nearest_settings(shop):
    shop.settings(OFF, "team/planlint.yaml")
    plans = [shop.plan("missing-on", name) for name in ["team/deep/q.txt", "other/q.txt"]]
    for inputs in (plans, ["."]):
        assert [finding["file"] for finding in shop.report("check", *inputs)["findings"]] == ["other/q.txt"]
    assert shop.verdict("check", "q.txt", cwd="team/deep") == CLEAN
    assert shop.verdict("check", plans[0], "--no-config") == PRODUCT
    assert shop.verdict("check", plans[1], "--config", "team/planlint.yaml") == CLEAN
    assert shop.run("settings", plans[0]).stdout.startswith("config: team/planlint.yaml\nstats: stats.json\n")


def test_paths_start_at_the_settings_file(work):
    work.write("planlint.yaml", "stats: stats.json\npaths: [plans]\nexclude: ['*.old.txt', plans/**/drafts]")
    work.plan("star", "plans/a/q.txt")
    for name in ["plans/a/q.old.txt", "plans/drafts/q.txt", "plans/a/b/drafts/q.txt", "elsewhere/q.txt"]:
        work.plan("missing-on", name)
    report = work.report("check", cwd="elsewhere")
    assert (report["exit"], len(report["plans"]), report["notes"]) == (0, 1, [])


def test_overrides_apply_by_path_and_flags_win(shop):
    shop.settings(
        OFF + "overrides:\n"
        "  - {paths: [daily], rules: {cartesian-product: on}}\n"
        "  - {paths: [daily/soft-*], fail_on: never}\n"
    )
    plans = [shop.plan("missing-on", name) for name in ["q.txt", "daily/q.txt", "daily/soft-q.txt"]]
    assert [shop.verdict("check", plan) for plan in plans] == [CLEAN, PRODUCT, (0, ["cartesian-product"])]
    assert shop.verdict("check", plans[0], "--rule", "cartesian-product=on") == PRODUCT
    assert shop.verdict("check", plans[2], "--fail-on", "error") == PRODUCT


def test_thresholds(shop):
    plan = shop.plan("star")
    shop.settings("rules: {oversized-broadcast: {warning_bytes: 2 KiB}}")
    assert shop.verdict("check", plan) == (0, ["oversized-broadcast"])
    assert shop.verdict("check", plan, "--rule", "oversized-broadcast.error_bytes=4k")[0] == 1


def test_spark_settings_come_from_the_file_then_the_flags(shop):
    def short_of_memory(*flags):
        return "broadcast-memory" in shop.verdict("check", shop.plan("broadcast-grown-dimension"), *flags)[1]

    shop.write("small.conf", "# the cluster\nspark.driver.memory  512m\n")
    assert not short_of_memory()
    assert short_of_memory("--spark-defaults", "small.conf")
    shop.settings("spark_defaults: small.conf")
    assert short_of_memory()
    shop.settings("spark_defaults: small.conf\nspark: {spark.driver.memory: 900g}")
    assert not short_of_memory()
    assert short_of_memory("--conf", "spark.driver.memory=512m")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("waviers: []", "did you mean 'waivers'?"),
        ("fail_on: warn1ng", "did you mean 'warning'?"),
        ("rules: {cartesian_product: off}", "did you mean 'cartesian-product'?"),
        ("rules: {oversized-broadcast: {eror_bytes: 1g}}", "did you mean 'error_bytes'?"),
        ("spark: {driver.memory: 8g}", "not a Spark setting"),
        ("waivers: [{rule: cartesian-product, tables: [orders]}]", "no 'reason'"),
        ("waivers: [{rule: cartesian-product, reason: r}]", "needs 'tables' or 'plan'"),
        ("waivers: [{rule: cartesian-product, reason: r, plan: q, max_size: 2b}]", "must be a number"),
        ("joins: [{tables: [a, b], kind: broadcast_hsh}]", "did you mean 'broadcast_hash'?"),
        ("custom_rules: [{id: a, message: m, match: {operator: '('}}]", "not a valid RE2 pattern"),
        ("custom_rules: [{id: a, message: m, match: {}}]", "every operator"),
        ("custom_rules: [{id: large-literal, message: m, match: {table: a}}]", "already a rule"),
        ("version: 2", "upgrade planlint"),
    ],
)
def test_a_slip_in_the_settings_is_placed_and_explained(shop, text, message):
    shop.settings(text)
    done = shop.run("check", shop.plan("star"))
    assert done.returncode == 2
    assert "planlint.yaml:2" in done.stderr and message in done.stderr


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_settings_saved_on_windows_or_an_old_mac(work, encoding, end):
    lines = ["# Ours", "stats: stats.json", "rules:", "  cartesian-product: Off", ""]
    work.write("planlint.yaml", end.join(lines).encode(encoding))
    assert work.verdict("check", work.plan("missing-on")) == CLEAN


def test_init_writes_a_file_whose_every_example_works(work):
    assert work.run("init").returncode == 0
    assert work.run("check", work.plan("star", "plans/q.txt")).returncode == 0
    starter = work.read("planlint.yaml")
    assert work.run("init").returncode == 2
    work.write("planlint.yaml", uncommented(starter))
    work.write("planlint-stats.yaml", work.read("stats.json"))
    work.write("conf/spark-defaults.conf", "")
    assert work.run("baseline", "plans").returncode == 0  # With no path it would run the example's jobs.
    assert work.verdict("check") == CLEAN


def test_the_schemas_agree_with_the_readers(work):
    jsonschema = pytest.importorskip("jsonschema")
    yaml = pytest.importorskip("yaml")
    settings, statistics = (
        json.loads((work.root / f"schemas/{name}.schema.json").read_text())
        for name in ["settings", "statistics"]
    )
    work.run("init")
    jsonschema.validate(yaml.safe_load(uncommented(work.read("planlint.yaml"))), settings)
    jsonschema.validate(json.loads(work.read("stats.json")), statistics)
    plan = work.plan("star")

    def keys_read(flag, text):
        """The reader lists its keys when it meets one that is like none of them."""
        work.write("probe.yaml", text.replace("?", "zzzzzzzzzzzzzzzzzzzzzzzz: 1"))
        choices = work.run("check", plan, flag, "probe.yaml").stderr.split("the choices are ")[1]
        return set(re.split(", | and ", choices.strip()))

    for schema, flag, places in [
        (
            settings,
            "--config",
            {
                "": "{?}",
                "override": "overrides: {?}",
                "job": "jobs: {?}",
                "waiver": "waivers: {?}",
                "join": "joins: {?}",
                "custom_rule": "custom_rules: {?}",
                "match": "custom_rules: {id: a, message: m, match: {?}}",
            },
        ),
        (
            statistics,
            "--stats",
            {"": "{?}", "table": "tables: {t: {?}}", "column": "tables: {t: {columns: {c: {?}}}}"},
        ),
    ]:
        for name, text in places.items():
            assert set((schema["definitions"][name] if name else schema)["properties"]) == keys_read(
                flag, text
            )
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"tables": {"orders": {"rows": "many"}}}, statistics)


def test_a_pinned_join_must_keep_its_kind(shop):
    plans = [shop.plan("star"), shop.plan("fact-to-large-dimension")]
    pins = "joins:\n  - {tables: [shop.orders, REGIONS], kind: %s}\n  - {tables: customers, kind: %s}\n"
    shop.settings(pins % ("broadcast_hash", "[shuffled_hash, sort_merge]"))
    assert shop.verdict("check", *plans) == CLEAN
    shop.settings(pins % ("sort_merge", "broadcast-hash"))
    findings = shop.report("check", *plans)["findings"]
    assert [(f["rule"], f["severity"], f["line"]) for f in findings] == [
        ("join-strategy", "error", 9),
        ("join-strategy", "error", 3),
    ]


def test_a_pin_tells_databases_apart(shop):
    shop.settings("joins: [{tables: [archive.regions], kind: sort_merge}]")
    assert shop.verdict("check", shop.plan("star")) == CLEAN


def test_a_pin_that_names_no_join_is_reported(shop):
    shop.plan("star")
    shop.settings("joins: [{tables: [orders, regoins], kind: broadcast_hash}]")
    assert "regoins" in shop.report("check", ".")["notes"][0]


@pytest.mark.parametrize("query", ["star.simple.txt", "star.formatted.txt", "star.tree.json"])
def test_the_example_rule_finds_an_unpruned_scan_in_each_format(work, query):
    work.run("init")
    work.write(
        "planlint.yaml", "custom_rules:" + uncommented(work.read("planlint.yaml")).split("custom_rules:")[1]
    )

    small = "regions: {rows: 50}, calendar: {rows: 1826}"

    def messages(orders):
        work.write("s.yaml", f"tables: {{orders: {orders}, {small}}}")
        return [f["message"] for f in work.report("check", work.plan(query), "--stats", "s.yaml")["findings"]]

    assert messages("{rows: 2e9, partitioned_by: [status]}") == [
        "orders is partitioned, but all 2.0 billion rows of it are scanned"
    ]
    assert messages("{rows: 2e9}") == messages("{rows: 2e6, partitioned_by: [status]}") == []
    if query == "star.simple.txt":
        work.write("s.yaml", f"tables: {{orders: {{rows: 2e12, partitioned_by: [status]}}, {small}}}")
        work.write(
            "q.txt",
            work.text_of(query).replace("PartitionFilters: []", "PartitionFilters: [(status#4 = paid)]", 1),
        )
        assert work.verdict("check", "q.txt", "--stats", "s.yaml") == CLEAN


@pytest.mark.parametrize(
    ("match", "lines"),
    [
        ("{operator: Join$}", [7, 9]),
        ("{operator: Join$, table: calendar}", [7]),
        ("{operator: Aggregate, arguments: partial_}", [5]),
        ("{operator: Aggregate, not_arguments: partial_}", [3]),
        ("{operator: Scan, min_bytes: 1GiB}", [11]),
        ("{operator: Filter, condition: '(?i)region_id', min_rows: 1000}", [10]),
    ],
)
def test_what_a_custom_rule_can_match(shop, match, lines):
    shop.settings(f"custom_rules: [{{id: ours, message: found, severity: error, match: {match}}}]")
    report = shop.report("check", shop.plan("star"))
    assert (report["exit"], [finding["line"] for finding in report["findings"]]) == (1, lines)
    assert shop.verdict("check", "star.txt", "--rule", "ours=off") == CLEAN

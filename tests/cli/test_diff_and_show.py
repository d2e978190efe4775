import re

import pytest

CLEAN = (0, [])


def shuffled(text):
    """The star query with its join of regions turned into a sort-merge join."""
    text = text.replace(
        "BroadcastHashJoin [region_id#2], [region_id#126], Inner, BuildRight, false",
        "SortMergeJoin [region_id#2], [region_id#126], Inner",
    )
    return re.sub(r"BroadcastExchange .*782\]", "Exchange hashpartitioning(region_id#126, 200)", text)


@pytest.mark.parametrize("flags", [[], ["--no-config"]])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("star", "star"),
        ("star", "star.formatted.txt"),
        ("star.tree.json", "star"),
        ("missing-on", "missing-on"),
        ("date-range.tree.json", "date-range"),
    ],
)
def test_the_same_query_is_no_worse_with_other_ids_or_in_another_format(shop, old, new, flags):
    assert (
        shop.verdict("diff", shop.plan(old, "old"), shop.plan(new, "new", renumbered=True), *flags) == CLEAN
    )


def test_a_join_that_loses_its_keys(shop):
    old, new = shop.plan("fact-to-large-dimension"), shop.plan("missing-on")
    assert shop.verdict("diff", old, new) == (1, ["cartesian-product", "plan-regression"])
    assert "was a sort-merge join, and is now a Cartesian product" in shop.run("diff", old, new).stdout
    assert shop.verdict("diff", new, old) == CLEAN


def test_a_broadcast_join_that_now_shuffles(shop):
    old, new = shop.plan("star.formatted.txt"), shop.write("new.txt", shuffled(shop.text_of("star")))
    report = shop.report("diff", old, new)
    assert report["exit"] == 1
    assert [f["line"] for f in report["findings"] if f["rule"] == "plan-regression"] == [9]
    shop.settings(
        "rules: {missed-broadcast: off}\nwaivers: [{rule: plan-regression, tables: regions, reason: Meant.}]"
    )
    assert shop.verdict("diff", old, new) == CLEAN


def test_a_broadcast_that_grew(shop):
    plan = shop.plan("broadcast-grown-dimension")
    shop.write("old.json", shop.read("stats.json"))
    for table in ["customers", "products"]:
        shop.grow(table, 3)
    assert shop.verdict("diff", plan, plan) == CLEAN
    assert shop.verdict("diff", plan, plan, "--old-stats", "old.json") == (1, ["plan-regression"])


def test_folders_are_matched_by_name(shop):
    shop.plan("date-range.tree.json", "old/a/promo.json")
    shop.plan("date-range", "new/a/promo.txt")
    shop.plan("missing-on", "old/gone.txt")
    shop.plan("above-average", "new/harmless.txt")
    assert shop.run("diff", "old", "new").returncode == 0
    assert shop.run("diff", "old/a", "new/a/promo.txt").returncode == 0
    shop.plan("missing-on", "new/added.txt")
    assert [f["file"] for f in shop.report("diff", "old", "new")["findings"] if f["fails"]] == [
        "new/added.txt"
    ]


def test_an_old_side_that_cannot_be_read_is_exit_2(shop):
    assert shop.run("diff", "absent.txt", shop.plan("star")).returncode == 2


def test_show_gives_sizes_with_their_source(shop):
    done = shop.run("show", shop.plan("date-range"))
    assert done.returncode == 0
    assert re.search(r"2\.0 billion .* statistics .*Scan.* orders", done.stdout)
    assert re.search(r"BroadcastNestedLoopJoin.*<- nested-loop-join", done.stdout)


@pytest.mark.parametrize(("margin", "fires"), [(0.9, False), (1.1, True)])
def test_a_rule_fires_where_show_says_it_will(shop, margin, fires):
    plan = shop.plan("star")
    shown = re.search(r"calendar .*: at ([\d,.]+) times its size.*\[(.*)\]", shop.run("show", plan).stdout)
    shop.grow("calendar", float(shown[1].replace(",", "")) * margin)
    assert (shown[2] in shop.verdict("check", plan)[1]) == fires


def test_show_grows_tables_that_share_a_last_name_apart(work):
    scans = [f"FileScan parquet {name}[a#{i}]" for i, name in enumerate(["shop.orders", "old.shop.orders"])]
    work.write("plan.txt", "== Physical Plan ==\nCartesianProduct\n:- {}\n+- {}\n".format(*scans))
    shown = []
    for other in ["old.shop.orders", "old.shop.others"]:
        work.write("plan.txt", work.read("plan.txt").replace("old.shop.orders", other))
        work.write("stats.yaml", f"tables: {{shop.orders: {{rows: 2000}}, {other}: {{rows: 3000}}}}")
        shown.append(
            re.findall(r"at (\S+) times", work.run("show", "plan.txt", "--stats", "stats.yaml").stdout)
        )
    assert shown[0] == shown[1] and len(shown[0]) == 2

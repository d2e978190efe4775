"""planlint on what a real run leaves, against sizes that are known by construction."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
PLANLINT = os.environ.get("PLANLINT", HERE.parents[1] / "build/bin/planlint")

# The rows of each join and of each broadcast, in the order of the tree.
SIZES = {
    "key-join": ([20000], [500]),
    "pruned-by-join": ([2000], [1]),
    "reuse": ([500, 20000], [500]),
    "subquery": ([100], [100]),
    "product": ([100000], []),
    "sorted": ([100], [100]),
    "full-outer": ([45 + 991 + 91], [100]),
    "limit": ([None], [500]),
    "loose-limit": ([100], [100]),
    "no-match": ([0], [100]),
    "failed": ([None], [500]),
    "static-pruned-by-join": ([2000], [1]),
    "static-reuse": ([500, 20000], [500]),
    "static-subquery": ([100], [100]),
}


def planlint(*words):
    return subprocess.run([PLANLINT, *words], capture_output=True, text=True)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    with open(out / "driver.log", "w") as log:
        subprocess.run([sys.executable, HERE / "logged_job.py", out], cwd=out, stderr=log, check=True)
    return out


@pytest.fixture(scope="module", params=["logs", "rest.json"])
def report(run, request):
    done = planlint("check", run / request.param, "--format", "json")
    assert done.returncode == 1, done.stderr
    assert "hunter2" not in done.stdout
    return json.loads(done.stdout)


def measured(plan):
    sizes = ([item["rows"] for item in plan[key]] for key in ("joins", "broadcasts"))
    return tuple([None if size.get("partial") else size.get("measured") for size in each] for each in sizes)


def plans_of(report, name):
    return [
        plan
        for plan in report["plans"]
        if name == plan["name"].partition(": ")[2].replace(",", " ").split()[0]
    ]


@pytest.mark.parametrize("name", SIZES)
def test_joins_and_broadcasts_carry_their_true_rows(report, name):
    assert measured(plans_of(report, name)[-1]) == SIZES[name]


def test_a_write_is_measured_once(report):
    assert [measured(plan) for plan in plans_of(report, "write") if plan["joins"]] == [([4950], [100])]


def test_the_killed_query_is_judged(report):
    (killed,) = plans_of(report, "killed")
    assert killed["name"].endswith("(failed)")
    assert any(f["rule"] == "cartesian-product" and f["line"] == killed["line"] for f in report["findings"])


def test_the_failed_broadcast_is_reported(run):
    findings = json.loads(planlint("check", run / "logs", "--format", "json").stdout)["findings"]
    assert any(
        f["rule"] == "oversized-broadcast" and "does not fit in the driver" in f["message"] for f in findings
    )


def test_the_driver_log_shows_the_large_task(run):
    findings = json.loads(planlint("check", run / "driver.log", "--format", "json").stdout)["findings"]
    assert [finding["rule"] for finding in findings] == ["large-task"]


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        ("logs", {"default.orders": 20000, "default.customers": 500, "a": 1000, "b": 100}),
        ("rest.json", {"default.orders": 20000, "default.customers": 500, "a": 1000, "b": 100}),
        ("describe.txt", {"default.orders": 20000, "default.customers": 500}),
        ("cost.txt", {"default.customers": 500}),
    ],
)
def test_statistics_hold_whole_tables(run, tmp_path, source, rows):
    assert planlint("stats", run / source, "--output", tmp_path / "stats.json").returncode == 0
    tables = json.loads((tmp_path / "stats.json").read_text())["tables"]
    assert {name: table["rows"] for name, table in tables.items()} == rows

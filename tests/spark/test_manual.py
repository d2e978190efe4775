import re
import sys
from pathlib import Path

import pytest

from planlint_spark.binary import call_binary

ROOT = Path(__file__).resolve().parents[2]


def test_a_plan_that_is_saved_as_the_manual_says_is_judged(spark, tmp_path, monkeypatch):
    [example] = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / "docs/plans.md").read_text())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plans").mkdir()
    exec(example, {"df": spark.range(10**9).crossJoin(spark.range(10**9))})
    assert "error[cartesian-product]" in call_binary("check", "plans", "--fail-on=never").stdout


def test_the_manuals_test_passes_a_broadcast_and_fails_a_shuffle(spark, monkeypatch):
    [example] = re.findall(
        r"(?ms)^```python\n(from planlint_spark.*?)^```", (ROOT / "docs/capture.md").read_text()
    )
    monkeypatch.chdir(ROOT / "examples")

    def run_with(hint):
        names = {
            "daily_report": lambda spark: spark.table("shop.orders").join(
                spark.table("shop.regions").hint(hint), "region_id"
            )
        }
        exec(example, names)
        names["test_daily_report"](spark)

    run_with("broadcast")
    with pytest.raises(AssertionError, match="broadcast_hash"):
        run_with("merge")


def test_the_readme_shows_a_job_and_what_planlint_prints_of_it(monkeypatch):
    [job, session] = re.findall(r"(?ms)^```(?:python|console)\n(.*?)^```", (ROOT / "README.md").read_text())
    command, shown = session.split("\n", 1)
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("PLANLINT_PYTHON", sys.executable)
    assert (ROOT / "examples/daily.py").read_text().endswith(job)
    assert call_binary(*command.split()[2:], "--no-cache").stdout.startswith(shown)

"""Files that a release wrote or accepted. They are never edited, and report.json is what it said of them."""

import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).resolve().parents[2] / "fixtures/stored").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def stored(work, request):
    shutil.copytree(request.param, work.path, dirs_exist_ok=True)
    return work


def test_the_settings_and_the_baseline_accept_what_they_did(stored):
    report = stored.report("check")
    assert (report["exit"], report["findings"]) == (0, [])
    assert [report["summary"][key] for key in ("plans", "waived", "baselined")] == [4, 1, 5]


@pytest.mark.parametrize("statistics", ["stats.yaml", "stats.json"])
def test_plans_and_captures_give_the_findings_that_they_did(stored, statistics):
    def essence(report):
        return {
            (each["rule"], each["file"], each["line"], each["fingerprint"]): each["size"]
            for each in report["findings"]
        }

    now = stored.report("check", "--no-baseline", "--stats", statistics)
    assert essence(now) == pytest.approx(essence(json.loads(stored.read("report.json"))), rel=0.05)


def with_heavy_values_as_a_map(entry):
    if "heavy" in entry:
        pairs = [pair.split(":") for pair in entry["heavy"].split()]
        entry["heavy"] = {start.ljust(16, "0"): float(rows) for start, rows in pairs}
    return entry


def test_an_update_keeps_every_figure_and_comment(stored):
    tables, comments = json.loads(stored.read("stats.json"))["tables"], stored.read("stats.yaml").count("#")
    stored.run("stats", stored.write("more.yaml", "tables: {more: {rows: 1}}"), "-o", "stats.yaml")
    stored.run("stats", "stats.yaml", "-o", "copy.json")
    copy = json.loads(stored.read("copy.json"), object_hook=with_heavy_values_as_a_map)
    assert copy["tables"] == {**tables, "more": {"rows": 1}}
    assert stored.read("stats.yaml").count("#") == comments

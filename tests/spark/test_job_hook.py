"""The pre-commit hook for jobs, called as pre-commit calls it."""

import os
import subprocess
import sys
from pathlib import Path

HOOK = Path(__file__).resolve().parents[2] / "integrations/pre-commit-jobs"
QUERY = "-- Orders with their region.\nSELECT * FROM shop.orders JOIN shop.regions USING (region_id);\n"


def run_hook(folder):
    (folder / "jobs").mkdir()
    (folder / "jobs/daily.sql").write_text(QUERY)
    environment = {**os.environ, "PLANLINT_PYTHON": sys.executable}
    words = [HOOK, "--fail-on", "warning", "jobs/daily.sql"]
    return subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)


def test_a_job_is_planned_by_the_settings_and_blamed_at_its_own_line(tmp_path, shop_stats):
    (tmp_path / "planlint.yaml").write_text(
        f"stats: {shop_stats}\nspark: {{spark.sql.autoBroadcastJoinThreshold: -1}}\n"
    )
    done = run_hook(tmp_path)
    assert done.returncode == 1, done.stderr
    assert "warning[missed-broadcast]" in done.stdout and "--> jobs/daily.sql:2" in done.stdout
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["daily.sql", "jobs", "planlint.yaml"]


def test_no_job_runs_without_statistics(tmp_path):
    done = run_hook(tmp_path)
    assert done.returncode == 2 and "would run for real" in done.stderr

"""Which jobs `planlint run` starts and how, and what it makes of their writes. No Spark runs here."""

import json
import os
import shutil
import subprocess
import sys

import pytest

# In place of Python with PySpark: it prints each job's description, as planlint_spark.loop would read it.
LOOP = """\
#!/bin/sh
[ "$1" = -c ] && echo /spark || cat "$PLANLINT_SCRATCH/job.json"; echo
"""


@pytest.fixture
def started(work):
    if sys.platform != "linux":
        pytest.skip("the boundary is tested on Linux")
    (work.path / work.write("python", LOOP)).chmod(0o755)

    def run(*words):
        environment = {**os.environ, "PLANLINT_PYTHON": str(work.path / "python")}
        done = work.run("run", "--capture-only", "--out=out", *words, env=environment)
        jobs = [json.loads(line) for line in done.stdout.splitlines()]
        return [{**job, "path": os.path.relpath(job["path"], work.path)} for job in jobs]

    return run


def test_a_folder_gives_its_jobs_by_name_and_a_project_as_one(work, started):
    jobs = ["j/a.py", "j/b.HQL", "j/deep/c.ipynb"]
    others = "__init__.py test_a.py lib.jar notes.md .hidden/d.py old/e.sql env/pyvenv.cfg env/f.py dbt/m.sql"
    for name in [*jobs, "j/dbt/dbt_project.yml", *(f"j/{name}" for name in others.split())]:
        work.write(name, "")
    (work.path / "j/deep/loop").symlink_to("..")
    work.settings("exclude: [old]")
    assert [job["path"] for job in started("j", "j/a.py")] == ["j/a.py", "j/b.HQL", "j/dbt", "j/deep/c.ipynb"]


def test_a_job_is_started_as_its_entry_says_with_the_flags_on_top(work, started):
    for name in ("j/a.py", "j/b.sql", "etl/daily.py"):
        work.write(name, "")
    work.settings(
        "jobs:\n"
        "  - {path: j, params: {env: prod, day: 2025-01-31}}\n"
        "  - {path: j/a.py, args: [--day, 2025-01-31, 007]}\n"
        "  - {path: j/a.py, args: [--all], conf: {spark.a: 1}}\n"
        "  - {module: etl.daily, files: [x.json]}\n"
    )
    first, second, script, module = started()
    assert (first["arguments"], second["arguments"]) == (["--day", "2025-01-31", "007"], ["--all"])
    assert (second["conf"], script["params"]) == ({"spark.a": "1"}, {"env": "prod", "day": "2025-01-31"})
    assert (module["path"], module["files"]) == ("etl/daily.py", [str(work.path / "x.json")])
    assert {"j.a.py.end.json", "j.a.py+2.end.json"} < set(os.listdir(work.path / "out"))

    (script,) = started("j/b.sql", "-d", "env=a=b", "--hivevar", "x=", "--", "-v")
    assert (script["params"], script["arguments"]) == ({"env": "a=b", "day": "2025-01-31", "x": ""}, ["-v"])


@pytest.mark.parametrize(
    ("settings", "words", "says"),
    [
        ("", [], "no job was given"),
        ("jobs: [{args: [a]}]", [], "either a `path` or a `module`"),
        ("jobs: [{path: a.py, args: --day 1}]", [], "an item for each word"),
        ("jobs: [{path: a.py, parms: {}}]", [], "did you mean 'params'"),
        ("jobs: [gone.py]", [], "no such file"),
        ("", ["."], "holds no .py"),
        ("", ["stats.json"], "`planlint check` judges saved plans"),
        ("", ["a.py", "--param", "day"], "expected KEY=VALUE"),
    ],
)
def test_what_cannot_be_run_is_named(work, settings, words, says):
    work.settings(settings)
    done = work.run("run", *words)
    assert done.returncode == 2 and says in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the boundary is tested on Linux")
@pytest.mark.parametrize(("own_spark", "used"), [("/spark", "own"), ("", "other")])
def test_the_hook_uses_a_virtual_environment_that_is_not_active(work, own_spark, used):
    python = '#!/bin/sh\n[ "$1" = -c ] && echo {} || echo started {}\n'
    (work.path / work.write(".venv/bin/python3", python.format(own_spark, "own"))).chmod(0o755)
    (work.path / work.write("other/python3", python.format("/spark", "other"))).chmod(0o755)
    work.write(".venv/pyvenv.cfg", "")
    shutil.copy(work.binary, work.path / ".venv/bin")
    words = [
        work.root / "integrations/pre-commit-jobs",
        "--capture-only",
        "--out=out",
        work.write("a.py", ""),
    ]
    environment = {"PATH": f"{work.path}/other:/usr/bin:/bin"}
    done = subprocess.run(words, cwd=work.path, env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == f"started {used}", done.stderr


def rows_of(count):
    plan = ["== Physical Plan ==", f"*(1) Range (0, {count}, step=1, splits=2)"]
    capture = {"planlint_capture": 1, "action": "", "origin": {"file": "a", "line": 1}, "plan": plan}
    return json.dumps({**capture, "closures_measured": True})


def write(table, kind, count=None, **more):
    columns = [{"name": "id", "type": "bigint"}]
    return {"write": table, "kind": kind, "columns": columns, "capture": count and rows_of(count), **more}


@pytest.mark.parametrize(
    ("events", "table", "rows"),
    [
        ([write("a.t", "replacement", 9), write("a.t", "replacement", 5)], "a.t", 5),
        ([write("a.t", "replacement", 9), write("main.A.T", "addition", 5)], "a.t", 14),
        ([write("a.t", "replacement", 9), write("a.t", "merge", 5)], "main.a.t", 9),
        ([write("a.t", "replacement", 9), write("a.t", "addition")], "a.t", None),
        ([write("a.t", "definition")], "a.t", None),
        (
            [write("s3://b/t/day=1", "replacement", 9), write("s3://b/t/day=2", "replacement", 5)],
            "s3a://b/t",
            14,
        ),
        ([write("a.t", "replacement", 9, path="s3://b/u")], "s3://b/u/", 9),
        # The statistics file counts, unless its entry is the source's.
        ([write("shop.orders", "replacement", 9)], "shop.orders", 1000),
        ([write("/lake/orders", "addition", 9)], "/lake/orders", 1000),
        ([{"read": "/bronze/orders"}, write("/silver/orders", "addition", 9)], "/silver/orders", 9),
        ([{"read": "/bronze/orders"}, write("/silver/orders", "addition", 9)], "/bronze/orders", 1000),
        # No other table passes for a written one.
        *(([write("a.t", "replacement", 9)], other, "missing") for other in ("t", "b.t", "/raw/t")),
        *(([write("/a/t", "replacement", 9)], other, "missing") for other in ("t", "a.t", "/b/a/t")),
    ],
)
def test_what_writes_make_of_a_table(work, events, table, rows):
    work.write("statistics.json", '{"tables": {"shop.orders": {"rows": 1000}}}')
    lines = "\n".join(map(json.dumps, [*events, {"read": table}]))
    answer = json.loads(work.run("lookup", "--serve=.", input=lines).stdout.splitlines()[-1])
    assert next((entry.get("rows") for entry in answer["tables"].values()), "missing") == rows

"""The `run` command: an unchanged job, in local mode, leaving a capture for each query."""

from __future__ import annotations

import contextlib
import os
import re
import runpy
import sys
import tempfile
import traceback
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pyspark.sql import SparkSession

from planlint_spark.actions import interceptor
from planlint_spark.capture.capture import Capture
from planlint_spark.closures.measure import Closure
from planlint_spark.dry.dry_run import DryRun
from planlint_spark.dry.guards import ProcessGuard
from planlint_spark.errors import PlanlintError, say
from planlint_spark.local_session import keep_local
from planlint_spark.patches import OWN_USE, Patches
from planlint_spark.source import Site, read_lines, running_statement, shown_path
from planlint_spark.sql_text import Statement, statements
from planlint_spark.tables.statistics_file import read_statistics


class CaptureFolder:
    """Writes each capture at once, so that a job that dies leaves the earlier ones."""

    def __init__(self, folder: Path, prefix: str) -> None:
        self.written = 0
        self._folder = folder
        self._prefix = prefix
        self._queries: set[str] = set()
        self._closures: set[Closure] = set()
        folder.mkdir(parents=True, exist_ok=True)
        for stale in folder.iterdir():
            if re.fullmatch(re.escape(prefix) + r"\.\d+\.json", stale.name):
                stale.unlink()

    def add(self, capture: Capture) -> None:
        """A query or closure that the job uses again is written once."""
        closures = [closure for closure in capture.closures if closure not in self._closures]
        query = repr((capture.plan, capture.operators, capture.settings))
        if not closures and (not capture.plan or query in self._queries):
            return
        self._queries.add(query)
        self._closures.update(closures)
        self.written += 1
        path = self._folder / f"{self._prefix}.{self.written:03}.json"
        with OWN_USE.raised():
            draft = path.with_suffix(".part")
            draft.write_bytes(replace(capture, closures=closures).to_text().encode())
            draft.replace(path)


@contextlib.contextmanager
def recording(folder: CaptureFolder) -> Iterator[None]:
    """Captures each query that runs meanwhile, and at the end the functions in none: those of RDDs."""
    hooks = interceptor()
    hooks.observer.closures.clear()
    hooks.failures.clear()
    hooks.sinks.append(folder.add)
    try:
        yield
    finally:
        hooks.sinks.remove(folder.add)
        if closures := list(hooks.observer.closures):
            folder.add(Capture("functions", closures[0].site, closures=closures))


@contextlib.contextmanager
def dry_run(statistics: str | os.PathLike[str], result_rows: int) -> Iterator[tuple[DryRun, Path]]:
    """Gives the dry run and its scratch folder."""
    hooks = interceptor()
    tables = read_statistics(statistics)
    with tempfile.TemporaryDirectory(prefix="planlint-") as folder, Patches() as patches:
        scratch = Path(folder).resolve()
        hooks.dry_run = dry = DryRun(tables, scratch, hooks.observer, result_rows)
        patches.callback(dry.close)
        patches.callback(setattr, hooks, "dry_run", None)
        dry.install(patches)
        yield dry, scratch


def run_job(
    job: Path,
    out: Path,
    statistics: Path | None = None,
    conf: Mapping[str, str] | None = None,
    arguments: Sequence[str] = (),
    result_rows: int = 1,
) -> int:
    """Returns the exit code: the job's own if it fails, and 2 if planlint could not do its part."""
    if not job.is_file() or job.suffix.lower() not in (".py", ".sql"):
        raise PlanlintError(f"{job}: expected a .py or .sql file")
    name = shown_path(str(job))
    with Patches() as patches:
        dry, scratch = patches.enter_context(dry_run(statistics, result_rows)) if statistics else (None, None)
        folder = CaptureFolder(out.resolve(), job.name if os.path.isabs(name) else name.replace("/", "."))
        keep_local(patches, conf or {}, scratch)
        patches.callback(os.chdir, os.getcwd())
        if dry and scratch:
            ProcessGuard(scratch, dry.notices).install(patches)
        with recording(folder):
            code = _exit_code_of(job, arguments)
    problems = interceptor().failures + (dry.notices.refusals if dry else [])
    if not folder.written and not code:
        problems.append(f"{name} ran no Spark query, so there is nothing to check")
    for problem in dict.fromkeys(problems):
        say(f"error: {problem}")
    say(f"{folder.written} {'capture' if folder.written == 1 else 'captures'} of {name} in {out}")
    return 2 if problems else code


def _exit_code_of(job: Path, arguments: Sequence[str]) -> int:
    try:
        if job.suffix.lower() == ".sql":
            return _run_sql(job)
        _run_python(job, arguments)
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except PlanlintError as error:  # No fault of the job, so a traceback would only bury the cause.
        interceptor().failures.append(str(error))
        return 2
    except Exception as error:
        _print_traceback(error)
        return 1
    return 0


def _run_python(job: Path, arguments: Sequence[str]) -> None:
    argv, path = sys.argv, sys.path[:]
    sys.argv = [str(job), *arguments]
    sys.path.insert(0, str(job.resolve().parent))
    try:
        runpy.run_path(os.path.abspath(job), run_name="__main__")
    finally:
        sys.argv, sys.path[:] = argv, path


def _run_sql(job: Path) -> int:
    """A query is planned and not run, since nothing would read its rows."""
    file, hooks = os.path.abspath(job), interceptor()
    script = "".join(read_lines(file))
    hooks.observer.sql_files.add(file)
    spark = SparkSession.builder.getOrCreate()
    for line, text in statements(script):
        running_statement.append(Site(file, line))
        try:
            frame = spark.sql(text)
            if Statement(text).is_query:
                hooks.record(frame, "SELECT")
        except PlanlintError:
            raise
        except Exception as error:
            print(f"{running_statement[-1]}: {error}", file=sys.stderr)
            return 1
        finally:
            running_statement.pop()
    return 0


def _print_traceback(error: Exception) -> None:
    """As Python would print it, had it run the job by itself."""
    report = traceback.TracebackException.from_exception(error)
    package = os.path.dirname(__file__) + os.sep
    report.stack[:] = [
        f for f in report.stack if not f.filename.startswith(package) and "runpy" not in f.filename
    ]
    print("".join(report.format()), end="", file=sys.stderr)

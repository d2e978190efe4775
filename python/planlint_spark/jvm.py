"""The link to planlint.jar, which captures and dry-runs the queries of a classic session."""

from __future__ import annotations

import ast
import contextlib
import functools
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Callable

from py4j.java_gateway import JavaMember
from py4j.protocol import Py4JJavaError
from pyspark import SparkContext

from planlint_spark.binary import find_binary
from planlint_spark.closures.bindings import source_file
from planlint_spark.errors import PlanlintError, Refusal
from planlint_spark.patches import OWN_USE, Call, Patches, patched_method
from planlint_spark.source import (
    Site,
    calling_site,
    frame_site,
    frames,
    is_jobs,
    job_files,
    read_lines,
    shown_path,
)

_WRAPPERS = ("wrapper", "wrapped", "deco")  # PySpark's decorators.
_ACTIONS = {"collect", "count", "first", "head", "take", "tail", "toPandas", "toArrow", "isEmpty"}

# What a job may do with JVM handles: log, set Hadoop options, and look at plans.
HARMLESS_METHODS = """getLogger getRootLogger getName setLevel toLevel trace debug info warn error fatal
                       toString hadoopConfiguration set setInt setLong setBoolean get sc conf
                       applicationId version queryExecution logical analyzed optimizedPlan executedPlan
                       stats sizeInBytes treeString"""


class Jvm:
    """Before each call of the job's, it tells the JVM the line that makes it."""

    def __init__(self) -> None:
        self.refusals: list[str] = []  # Kept, since the job may catch the exception and carry on.
        self._waiting: list[Callable[[Any], None]] = []
        self._thread = threading.local()
        self._files: set[str] = set()
        self._modules = 0

    def install(self, patches: Patches) -> None:
        patches.handle_all([JavaMember], "__call__", self._call)
        patches.handle_all([sys.modules[SparkContext.__module__]], "launch_gateway", self._launch)

    def call(self, name: str, *arguments: Any) -> Any:
        """Calls a static method of the jar, such as "Job.capture". With no JVM it does nothing."""
        return _member(SparkContext._gateway, name)(*arguments) if _has_jvm() else None

    @contextlib.contextmanager
    def job(self, scratch: Path, start: Callable[[Any], Any]) -> Iterator[list[Any]]:
        """Hands a `planlint.Job` to `start` once there is a JVM. The list then holds it."""
        jobs = []

        def begin(gateway: Any) -> None:
            jobs.append(_member(gateway, "Job")(str(scratch)))
            start(jobs[0])

        if _has_jvm():
            begin(SparkContext._gateway)
        self._waiting.append(begin)
        try:
            yield jobs
        finally:
            self._waiting.remove(begin)
            with OWN_USE.raised():
                for job in jobs:
                    job.close()

    def forget_sources(self) -> None:
        with OWN_USE.raised():
            self.call("source.JobSource.forget")
        self._files.clear()
        self._modules = 0
        self._thread = threading.local()

    def _launch(self, call: Call) -> Any:
        gateway = call.proceed()
        if not _serves_connect():
            for begin in self._waiting:
                begin(gateway)
        return gateway

    def _call(self, call: Call) -> Any:
        if OWN_USE.up or not _has_jvm():
            return call.proceed()
        place = calling_site(), _called()
        if place != getattr(self._thread, "place", None):
            self._thread.place = place
            with OWN_USE.raised(), contextlib.suppress(PlanlintError):  # Whatever needs the jar will say so.
                self._announce(*place)
        try:
            return call.proceed()
        except Py4JJavaError as error:
            with OWN_USE.raised():
                if error.java_exception.getClass().getName() != "planlint.source.Gaps$Refusal":
                    raise
                refusal = Refusal(place[0], error.java_exception.getMessage())
            self.refusals.append(str(refusal))
            raise refusal from None

    def _announce(self, site: Site, called: str) -> None:
        files = {site.file}
        if self._modules != len(sys.modules):
            self._modules = len(sys.modules)
            files |= job_files()
        for file in sorted(files - self._files, key=site.file.__eq__):
            self.call("source.JobSource.add", shown_path(file), "".join(read_lines(file)))
            self._files.add(file)
        self.call(
            "source.Site.announce", shown_path(site.file), site.line, called, _uses_result(site, called)
        )


def _serves_connect() -> bool:
    """PySpark sets this before it starts a JVM as the server for `remote("local")`."""
    return "SPARK_LOCAL_REMOTE" in os.environ


def _has_jvm() -> bool:
    return SparkContext._gateway is not None and not _serves_connect()


@functools.cache
def _member(gateway: Any, name: str) -> Any:
    with OWN_USE.raised():
        if problem := _attach(gateway):
            raise PlanlintError(problem)
        return functools.reduce(getattr, name.split("."), gateway.jvm.planlint)


@functools.cache
def _attach(gateway: Any) -> str:
    """Gives the reason if it cannot."""
    jar = Path(find_binary()).resolve().parents[1] / "share/planlint/planlint.jar"
    if not jar.exists():
        return f"{jar} is missing: install a released package, or run scripts/setup on a machine with a JDK"
    java = gateway.jvm.java
    urls = gateway.new_array(java.net.URL, 1)
    urls[0] = java.net.URL(jar.as_uri())
    agent = java.net.URLClassLoader(urls).loadClass("planlint.Agent")
    try:
        method = agent.getMethod("instrumentation", gateway.new_array(java.lang.Class, 0))
        method.invoke(None, gateway.new_array(java.lang.Object, 0))
    except Py4JJavaError as error:
        return str(error.java_exception.getCause().getMessage())
    gateway.jvm.planlint.Job.trackLines()
    return ""


def _called() -> str:
    """The method of PySpark's that the job's line called. A statement of a .sql file calls none."""
    called = ""
    for frame in frames():
        if frame_site(frame, 0):
            if called == "sql" and not is_jobs(frame):
                return ""
            break
        method = patched_method(frame)
        module = getattr(method, "__module__", None) or frame.f_globals.get("__name__", "")
        name = getattr(method, "__name__", frame.f_code.co_name)
        if module.startswith("pyspark.") and name not in _WRAPPERS:
            called = name
    return called or "query"


def _uses_result(site: Site, called: str) -> bool:
    if called not in _ACTIONS:
        return True
    source = source_file(site.file)
    calls = list(source.calls_at(site.line, called))
    return not calls or not all(isinstance(source.parents[call], ast.Expr) for call in calls)


JVM = Jvm()

"""Fills a scratch folder with a capture of each query, in a classic session or under Spark Connect."""

from __future__ import annotations

import contextlib
import json
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyspark import RDD

from planlint_spark.connect.actions import Recorder
from planlint_spark.connect.capture import Capture, capture_frame
from planlint_spark.gaps import GAPS
from planlint_spark.jvm import JVM
from planlint_spark.observer import observer
from planlint_spark.patches import Call, Patches, is_connect, spark_classes


class Recording:
    def __init__(self, scratch: Path, jobs: list[Any]) -> None:
        self._folder = scratch / "captures"
        self._jobs = jobs
        self._queries: set[str] = set()
        self._closures: list[dict[str, Any]] = []
        self._adding = threading.Lock()

    def plan(self, frame: Any, action: str) -> None:
        """Records a query that nothing runs."""
        if is_connect(frame):
            self.add(capture_frame(frame, action))
        else:
            self._jobs[0].record(frame._jdf, action)

    def add(self, capture: Capture) -> None:
        """At once, so that a job that dies leaves its captures. What the job repeats is written once."""
        with self._adding:
            closures = [closure for closure in capture.closures if closure.to_json() not in self._closures]
            query = repr((capture.plan, capture.operators, capture.settings))
            if not closures and (not capture.plan or query in self._queries):
                return
            self._queries.add(query)
            self._closures += (closure.to_json() for closure in closures)
            self._folder.mkdir(exist_ok=True)
            path = self._folder / f"{len(list(self._folder.iterdir())) + 1:03}.json"
            draft = path.with_suffix(".part")
            draft.write_bytes(replace(capture, closures=closures).to_text().encode())
            draft.replace(path)

    def add_other_functions(self) -> None:
        """Those that are in no query, such as the functions of RDDs."""
        if closures := list(observer().closures):
            for path in self._folder.glob("*.json"):
                self._closures += json.loads(path.read_bytes())["closures"]
            self.add(Capture("functions", closures[0].site, closures=closures))


@contextlib.contextmanager
def recording(scratch: Path) -> Iterator[Recording]:
    observer().closures.clear()
    with Patches() as patches:
        patches.enter_context(GAPS.written_to(scratch / "gaps.jsonl"))
        captures = Recording(scratch, patches.enter_context(JVM.job(scratch, lambda job: job.record())))
        patches.callback(captures.add_other_functions)
        Recorder(captures.add).install(patches)
        _record_collected_rdds(patches, captures)
        yield captures


def _record_collected_rdds(patches: Patches, captures: Recording) -> None:
    """Collecting a DataFrame's RDD is collecting the DataFrame. So it is after a `map` or `flatMap` of a
    single column, which is how jobs unwrap its values. Of more columns, the function may keep any part."""

    def of_frame(call: Call) -> Any:
        rdd = call.proceed()
        rdd._planlint_frame = call.receiver
        return rdd

    def unwrap(call: Call) -> Any:
        rdd, frame = call.proceed(), getattr(call.receiver, "_planlint_frame", None)
        if frame is not None and len(frame.columns) == 1:
            rdd._planlint_frame = frame
        return rdd

    def collect(call: Call) -> Any:
        if hasattr(call.receiver, "_planlint_frame"):
            captures.plan(call.receiver._planlint_frame, "collect")
        return call.proceed()

    patches.handle_all(spark_classes("dataframe", "DataFrame")[:1], "rdd", of_frame)
    patches.handle_all([RDD], "map flatMap", unwrap)
    patches.handle_all([RDD], "collect", collect)


def capture_text(frame: Any, action: str) -> str:
    """The capture of one query, which is planned and not run."""
    if is_connect(frame):
        return capture_frame(frame, action).to_text()
    return str(JVM.call("Job.capture", frame._jdf, action))

"""Watches a job build its queries, and remembers what their plans will not show. It changes nothing."""

from __future__ import annotations

import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from pyspark.broadcast import Broadcast
from pyspark.serializers import CloudPickleSerializer

from planlint_spark.capture.redact import NUMBER
from planlint_spark.closures.measure import Closure, collected_list, measure_command
from planlint_spark.closures.provenance import is_given_collected_data
from planlint_spark.patches import Call, Patches, is_connect, spark_classes
from planlint_spark.source import Site, calling_site, read_lines, running_statement

_JOINS_AND_FILTERS = "join crossJoin lateralJoin intersect intersectAll subtract exceptAll filter where"
_TAKE_COLUMNS = "select withColumn withColumns"


@dataclass
class Mark:
    """Hangs on a node of a logical plan."""

    site: Site
    closures: list[Closure]


def digest(command: bytes) -> bytes:
    return hashlib.blake2b(command).digest()


def mark_tag(jvm: Any) -> Any:
    return jvm.org.apache.spark.sql.catalyst.trees.TreeNodeTag("planlint")


class Observer:
    def __init__(self) -> None:
        self.closures: dict[Closure, None] = {}  # All that were measured, in order.
        self.by_command: dict[bytes, list[Closure]] = {}
        self.registered: dict[str, Mark] = {}  # Functions, by their name in SQL.
        self.marks: list[Mark] = []
        self.rows_of_rdd: dict[int, int] = {}
        self.collected_numbers: set[str] = set()
        self.sql_files: set[str] = set()
        self._statements: dict[str, tuple[Site, bool]] = {}
        self._last_measured: list[Closure] = []
        self._listeners: list[list[Closure]] = []
        self._unplaced: list[Closure] = []  # Collected lists whose Column is in no DataFrame yet.

    def install(self, patches: Patches) -> None:
        frames = spark_classes("dataframe", "DataFrame")
        patches.handle_all([CloudPickleSerializer], "dumps", self._pickle)
        patches.handle(frames, f"{_JOINS_AND_FILTERS} {_TAKE_COLUMNS}", self._transform)
        patches.handle(spark_classes("session", "SparkSession"), "createDataFrame", self._create)
        patches.handle(
            spark_classes("udf", "UDFRegistration"), "register registerJavaFunction", self._register
        )
        patches.handle(spark_classes("udtf", "UDTFRegistration"), "register", self._register)

    @contextlib.contextmanager
    def pickling(self) -> Iterator[list[Closure]]:
        """Gathers the closures that PySpark pickles meanwhile."""
        self._listeners.append([])
        try:
            yield self._listeners[-1]
        finally:
            self._listeners.pop()

    def saw_isin(self, values: Any) -> bool:
        """Says whether the values were collected."""
        closure = collected_list(values)
        if closure:
            self.closures[closure] = None
            self._unplaced.append(closure)
        return closure is not None

    def saw_result(self, result: Any) -> Any:
        """Hands an action's result on, and remembers its numbers, to keep them out of later captures."""
        if hasattr(result, "itertuples"):  # pandas
            rows = list(result.itertuples(index=False))
        elif hasattr(result, "to_pydict"):  # Arrow
            rows = list(result.to_pydict().values())
        else:
            rows = result if isinstance(result, list) else [result]
        cells = chain.from_iterable(row if isinstance(row, (list, tuple)) else (row,) for row in rows)
        self.collected_numbers.update(NUMBER.findall(" ".join(map(str, cells))))
        return result

    def saw_sql(self, text: str, written_as: str) -> None:
        """`text` went to Spark. It has the same lines as what the job wrote."""
        site = calling_site()
        first_line = site.line if running_statement else _line_in_source(written_as, site)
        self._statements[text] = (Site(site.file, first_line or site.line), first_line is not None)

    def site_in_sql(self, text: str, line: int) -> Site | None:
        """`text` is a statement, or the part of one that a view keeps."""
        for statement in [text] if text in self._statements else reversed(self._statements):
            if (offset := statement.find(text)) >= 0:
                site, is_spelled_out = self._statements[statement]
                lines_down = statement.count("\n", 0, offset) + line - 1
                return Site(site.file, site.line + lines_down) if is_spelled_out else site
        return None

    def _pickle(self, call: Call) -> Any:
        """Every UDF, UDTF and RDD function passes here, in classic Spark and under Connect."""
        pickled = call.proceed()
        command, key = call.args[1], digest(pickled)
        # Above 1 MiB, PySpark broadcasts the command and sends the handle instead.
        if isinstance(command, Broadcast):
            self.by_command[key] = self._last_measured
            return pickled
        closures = self.by_command[key] = self._last_measured = measure_command(command)
        self.closures.update(dict.fromkeys(closures))
        for listener in self._listeners:
            listener += closures
        return pickled

    def _transform(self, call: Call) -> Any:
        frame = call.proceed()
        if call.name in _JOINS_AND_FILTERS.split() or self._unplaced:
            self._mark(frame, Mark(calling_site(), self._unplaced), call.name not in _TAKE_COLUMNS.split())
            self._unplaced = []
        return frame

    def _create(self, call: Call) -> Any:
        with self.pickling() as closures:
            frame = call.proceed()
        data = call.first_argument()
        if closures:  # It is made from an RDD.
            self._mark(frame, Mark(calling_site(), closures), below_projections=False)
        # The length of collected data says nothing of production's.
        if not is_connect(frame) and hasattr(data, "__len__") and not is_given_collected_data(call.name):
            leaf = frame._jdf.queryExecution().analyzed().collectLeaves().head()
            if leaf.nodeName() == "LogicalRDD":
                self.rows_of_rdd[leaf.rdd().id()] = len(data)
        return frame

    def _register(self, call: Call) -> Any:
        with self.pickling() as closures:
            result = call.proceed()
        self.registered[call.first_argument()] = Mark(calling_site(), closures)
        return result

    def _mark(self, frame: Any, mark: Mark, below_projections: bool) -> None:
        if is_connect(frame):
            frame._plan._planlint_mark = mark
            return
        node = frame._jdf.queryExecution().analyzed()
        while below_projections and node.nodeName() == "Project":  # A join by column names has one on top.
            node = node.child()
        node.setTagValue(mark_tag(frame.sparkSession._jvm), len(self.marks))
        self.marks.append(mark)


def _line_in_source(sql: str, call: Site) -> int | None:
    """Where a statement of several lines starts in the file that runs it. Parts of it may be filled in."""
    source = read_lines(call.file)
    lines = [(line.strip(), index) for index, line in enumerate(sql.split("\n"))]
    votes: dict[int, int] = {}
    for text, index in lines:
        for number, candidate in enumerate(source, 1):
            if text and text in candidate and 0 < number - index <= len(source) - len(lines) + 1:
                votes[number - index] = votes.get(number - index, 0) + len(text)
    return max(votes, key=lambda start: (votes[start], -abs(start - call.line)), default=None)

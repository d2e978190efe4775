"""Reads a query's lineage from the JVM."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from planlint_spark.capture.explain import column_ids
from planlint_spark.capture.lineage import Columns, Lineage, Step
from planlint_spark.capture.observer import Observer, digest, mark_tag
from planlint_spark.closures.measure import Closure
from planlint_spark.source import Site, calling_site

_JOINS = {"Join", "LateralJoin", "Intersect", "Except"}
_ALL_FIELDS = 2**31 - 1


def items(sequence: Any) -> list[Any]:
    """Of a Scala Seq."""
    return [sequence.apply(index) for index in range(sequence.size())]


def classic_lineage(frame: Any, observer: Observer) -> Lineage:
    return _Reader(frame, observer).lineage


class _Reader:
    def __init__(self, frame: Any, observer: Observer) -> None:
        self.lineage = Lineage(column_ids)
        self._observer = observer
        self._jvm = jvm = frame.sparkSession._jvm
        self._tag = mark_tag(jvm)
        self._identity = jvm.System.identityHashCode
        execution = frame._jdf.queryExecution()
        patterns = jvm.org.apache.spark.sql.catalyst.trees.TreePattern
        udfs = (patterns.PYTHON_UDF(), patterns.SCALA_UDF())
        self._udf_patterns = [pattern for pattern in udfs if execution.analyzed().containsPattern(pattern)]
        self._walk(execution.analyzed())
        if not frame.isStreaming:  # The optimizer refuses a stream that has not started.
            for leaf in items(execution.optimizedPlan().collectLeaves()):  # It has filtered the local rows.
                self._count_rows(leaf, leaf.nodeName())

    def _walk(self, root: Any) -> None:
        """Children first, and once for a subtree that the query uses twice."""
        columns: dict[int, Columns] = {}
        pending: list[tuple[Any, int, list[int] | None]] = [(root, self._identity(root), None)]
        while pending:
            node, key, inputs = pending.pop()
            if inputs is not None:
                columns[key] = self._visit(node, [columns[below] for below in inputs])
            elif key not in columns:
                below = [
                    (n, self._identity(n), None) for n in items(node.children()) + items(node.subqueries())
                ]
                pending += [(node, key, [entry[1] for entry in below]), *reversed(below)]

    def _visit(self, node: Any, inputs: list[Columns]) -> Columns:
        name = node.nodeName()
        own = column_ids(node.simpleString(_ALL_FIELDS))
        columns = own.union(*inputs)
        tag = node.getTagValue(self._tag)
        mark = self._observer.marks[tag.get()] if tag.isDefined() else None
        if mark:
            self.lineage.closures += mark.closures
        is_filter = name == "Filter"
        is_join = name in _JOINS or (len(inputs) > 1 and name in ("Filter", "Project", "Aggregate"))
        if is_join or is_filter:
            site = mark.site if mark else self._site_in_sql(node.condition() if is_filter else node)
            if site:
                self.lineage.steps.append(Step(site, is_join, is_filter, own, columns, inputs[-1]))
        self._count_rows(node, name)
        if self._has_udf(node):
            for udf in self._udfs(node):
                self._measure(udf)
        return columns

    def _site_in_sql(self, node: Any) -> Site | None:
        origin = node.origin()
        text, line = origin.sqlText(), origin.line()
        return (
            self._observer.site_in_sql(text.get(), line.get())
            if text.isDefined() and line.isDefined()
            else None
        )

    def _count_rows(self, node: Any, name: str) -> None:
        if name not in ("LocalRelation", "LogicalRDD"):
            return
        rows = (
            node.data().size() if name == "LocalRelation" else self._observer.rows_of_rdd.get(node.rdd().id())
        )
        if rows is None:
            self.lineage.all_local = False
        else:
            self.lineage.local_rows.append((column_ids(node.output().toString()), rows))

    def _has_udf(self, node: Any) -> bool:
        return any(node.containsPattern(pattern) for pattern in self._udf_patterns)

    def _udfs(self, node: Any) -> Iterator[Any]:
        pending = items(node.expressions())
        while pending:
            expression = pending.pop()
            if self._has_udf(expression):
                pending += items(expression.children())
                if expression.nodeName().startswith(("PythonUD", "ScalaUDF")):
                    yield expression

    def _measure(self, udf: Any) -> None:
        if udf.nodeName() == "ScalaUDF":
            name = udf.name()
            size = len(self._jvm.org.apache.spark.util.Utils.serialize(udf.function()))
            mark = self._observer.registered.get(name)
            self.lineage.closures.append(Closure("jvm", name, size, mark.site if mark else calling_site()))
            return
        command = udf.func().command()
        if not isinstance(command, (bytes, bytearray)):  # A Seq of bytes, since Spark 3.5.
            command = command.toArray(self._jvm.scala.reflect.ClassTag.Byte())
        closures = self._observer.by_command.get(digest(bytes(command)))
        self.lineage.closures += closures or []
        self.lineage.all_measured &= closures is not None

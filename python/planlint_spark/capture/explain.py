"""A DataFrame's plan as formatted text, cut into its operators."""

from __future__ import annotations

import contextlib
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from planlint_spark.errors import PlanlintError
from planlint_spark.patches import is_connect
from planlint_spark.session_settings import temporary_settings

_UNTRUNCATED = {
    "spark.sql.debug.maxToStringFields": str(2**31 - 1),
    "spark.sql.maxMetadataStringLength": str(2**31 - 1),
    "spark.sql.maxPlanStringLength": str(2**31 - 16),
}
_changing_settings = threading.RLock()
_TREE_LINE = re.compile(r"([ :|+-]*)\S.* \((\d+)\)(?:, Statistics\(.*\))?")
_HEADING = re.compile(r"^\((\d+)\) (?=[A-Z])", re.MULTILINE)


@dataclass
class Operator:
    number: int
    text: str  # Its block of details, from its name on.
    children: list[Operator] = field(default_factory=list)

    @property
    def is_join(self) -> bool:
        return bool(re.match(r"\w*(Join|CartesianProduct)", self.text))

    def detail(self, *labels: str) -> str:
        return "\n".join(line for line in self.text.splitlines() if line.startswith(labels))

    def subtree(self) -> Iterator[Operator]:
        pending = [self]
        while pending:
            operator = pending.pop()
            pending += operator.children
            yield operator


@contextlib.contextmanager
def untruncated(spark: Any) -> Iterator[None]:
    with _changing_settings, temporary_settings(spark, _UNTRUNCATED):
        yield


def explain(frame: Any, mode: str) -> str:
    if is_connect(frame):
        return str(frame._explain_string(mode=mode))
    return str(frame.sparkSession._jvm.PythonSQLUtils.explainString(frame._jdf.queryExecution(), mode))


def formatted_plan(frame: Any) -> str:
    text = explain(frame, "formatted")
    if not text.startswith("== Physical Plan =="):
        raise PlanlintError(f"Spark could not plan the query: {text.strip()}")
    return text.rstrip()


def operators(plan: str) -> list[Operator]:
    """In the order of their numbers, so children come first."""
    pieces = _HEADING.split(plan)
    found = {n: Operator(int(n), text.partition("\n\n")[0]) for n, text in zip(pieces[1::2], pieces[2::2])}
    path: list[tuple[int, Operator]] = []
    placed = set()
    for line in plan.splitlines():
        if (match := _TREE_LINE.fullmatch(line)) and match[2] in found and match[2] not in placed:
            placed.add(match[2])
            while path and path[-1][0] >= len(match[1]):
                path.pop()
            if path:
                path[-1][1].children.append(found[match[2]])
            path.append((len(match[1]), found[match[2]]))
    return list(found.values())


def column_ids(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"#(\d+)", text))


def column_names(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"(\w+)#\d", text))

"""Reads a query's lineage under Spark Connect, from the client's tree, which knows columns only by name."""

from __future__ import annotations

import re
from typing import Any

from planlint_spark.capture.explain import column_names
from planlint_spark.capture.lineage import Columns, Lineage, Step
from planlint_spark.capture.observer import Observer

_INPUTS = ("_child", "right", "other", "_right")


def connect_lineage(frame: Any, plan: str, observer: Observer) -> Lineage:
    lineage = Lineage(column_names, all_local=False)
    for name, mark in observer.registered.items():
        if f"{name}(" in plan:
            lineage.closures += mark.closures
    pending, seen = [frame._plan], set()
    while pending:
        node = pending.pop()
        if node is not None and id(node) not in seen:
            seen.add(id(node))
            pending += (vars(node).get(name) for name in _INPUTS)
            _visit(node, lineage)
    return lineage


def _visit(node: Any, lineage: Lineage) -> None:
    kind = type(node).__name__
    if kind == "LocalRelation" and node._table is not None:
        declared = re.findall(r'"name": ?"(\w+)"', node._schema or "")
        lineage.local_rows.append((Columns([*node._table.column_names, *declared]), node._table.num_rows))
    if mark := vars(node).get("_planlint_mark"):
        lineage.closures += mark.closures
        condition = Columns(re.findall(r"\w+", repr(vars(node).get("on", vars(node).get("filter")))))
        is_join = kind in ("Join", "LateralJoin", "SetOperation")
        lineage.steps.append(Step(mark.site, is_join, kind == "Filter", condition))

"""Ties a physical plan's operators to the steps of the job that asked for them.

The optimizer reorders and rebuilds joins, so no link survives. Columns do: an operator goes with the step
that mentions the same ones.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Callable

from planlint_spark.capture.explain import Operator
from planlint_spark.closures.measure import Closure
from planlint_spark.source import Site

Columns = frozenset[str]


@dataclass
class Step:
    """A join or filter as the author wrote it."""

    site: Site
    is_join: bool
    is_filter: bool  # One with a subquery is both.
    condition: Columns
    inputs: Columns = frozenset()
    right_input: Columns = frozenset()


@dataclass
class Lineage:
    """What is known of a query beyond its plan's text."""

    columns_in: Callable[[str], Columns]
    steps: list[Step] = field(default_factory=list)
    closures: list[Closure] = field(default_factory=list)
    local_rows: list[tuple[Columns, int]] = field(default_factory=list)
    all_measured: bool = True
    all_local: bool = True  # Whether each RDD in it came from a list in the driver.

    def sites(self, operators: list[Operator]) -> dict[int, Site]:
        columns = {operator.number: self.columns_in(operator.text) for operator in operators}
        # Pruned columns are only in the steps, and generated ones only in the plan.
        shared = Columns().union(*columns.values()) & Columns().union(
            *(s.inputs | s.condition for s in self.steps)
        )

        def below(operator: Operator) -> Columns:
            return Columns().union(*(columns[part.number] for part in operator.subtree()))

        def likeness(a: Columns, b: Columns) -> float:
            union = (a | b) & shared
            return len(a & b) / len(union) if union else 1.0

        found = {}
        for operator in operators:
            condition = self.columns_in(
                operator.detail("Left keys", "Right keys", "Join condition", "Condition")
            )
            if operator.is_join and operator.children:
                steps = [step for step in self.steps if step.is_join]
            else:
                steps = [step for step in self.steps if step.is_filter and step.condition & condition]
            if steps:
                inputs, right = (
                    below(operator),
                    below(operator.children[-1] if operator.children else operator),
                )
                scores = [
                    likeness(condition, step.condition)
                    + likeness(inputs, step.inputs)
                    + likeness(right, step.right_input)
                    for step in steps
                ]
                found[operator.number] = steps[scores.index(max(scores))].site
        return found

    def rows(self, operator: Operator) -> int | None:
        if not operator.text.startswith(("LocalTableScan", "Scan ExistingRDD")):
            return None
        output = self.columns_in(operator.detail("Output"))
        exact = [rows for columns, rows in self.local_rows if columns == output]
        wider = [rows for columns, rows in self.local_rows if columns >= output]
        may_be_another = not output and operator.text.startswith("Scan")  # Not each RDD is a local list.
        return None if may_be_another and not self.all_local else max(exact or wider, default=None)

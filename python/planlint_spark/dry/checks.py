"""Lets a job past its own checks of the data, such as `if duplicates.count() > 0: raise ...`.

Placeholders fail them as often as not, and the queries behind them would go unjudged.
"""

from __future__ import annotations

import ast
import builtins
from importlib.machinery import SourceFileLoader
from types import FrameType
from typing import Any
from unittest import mock

from planlint_spark.closures.bindings import SourceFile, last_name, source_file
from planlint_spark.closures.provenance import traced_to
from planlint_spark.gaps import GAPS
from planlint_spark.patches import Call, Patches
from planlint_spark.skipped import caught_names, tries_around
from planlint_spark.source import calling_site, is_job_file, is_spark_module

PASSED = "the condition of a check"
_PASS = "__planlint_pass__"
_ASK_THE_DATA = {
    *(
        "collect",
        "count",
        "first",
        "head",
        "take",
        "tail",
        "toPandas",
        "isEmpty",
        "approxQuantile",
        "evaluate",
    ),
    *("exists", "isdir", "isfile", "is_dir", "is_file", "tableExists", "ls", "listdir", "listStatus", "glob"),
}
_KNOWN_WITHOUT_DATA = {"columns", "schema", "dtypes"}


def pass_checks_of_data(patches: Patches) -> None:
    def passed() -> None:
        GAPS.add("branch_not_taken", PASSED)

    patches.enter_context(mock.patch.object(builtins, _PASS, passed, create=True))
    patches.handle_all([SourceFileLoader], "get_code", _code_of_module)


def is_given_data(method: str) -> bool:
    """Whether the first argument of the call of `method` that the job is making comes from a result."""
    site = calling_site()
    source = source_file(site.file)
    calls = source.calls_at(site.line, method)
    return any(traced_to(source, call.args[:1], _ASK_THE_DATA, _KNOWN_WITHOUT_DATA) for call in calls)


def catches(frame: FrameType, *errors: str) -> bool:
    """Whether the job has its own answer to the line's failing so."""
    return any(caught_names(each) & set(errors) for node in tries_around(frame) for each in node.handlers)


def compiled(tree: ast.Module, file: str) -> Any:
    """Of a file, or a part of one on its own lines. Outside a dry run it is left as it is."""
    if hasattr(builtins, _PASS):
        tree = ast.fix_missing_locations(_Passing(source_file(file)).visit(tree))
    return compile(tree, file, "exec", dont_inherit=True)


def _code_of_module(call: Call) -> Any:
    loader = call.receiver
    if not is_job_file(loader.path) or is_spark_module(loader.name):
        return call.proceed()
    return compiled(ast.parse(loader.get_data(loader.path), loader.path), loader.path)


class _Passing(ast.NodeTransformer):
    def __init__(self, source: SourceFile) -> None:
        self._lines = {getattr(node, "lineno", 0) for node in source.nodes if _stops_on_data(source, node)}

    def visit(self, node: ast.AST) -> Any:
        if not (_stops(node) and getattr(node, "lineno", 0) in self._lines):
            return self.generic_visit(node)
        passing: ast.expr = ast.Call(ast.Name(_PASS, ast.Load()), [], [])
        if isinstance(node, ast.Assert):
            passing = ast.BoolOp(ast.Or(), [node.test, passing])
        return ast.copy_location(ast.Expr(passing), node)


def _stops(node: ast.AST) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return last_name(node.value.func) in ("exit", "quit")
    return isinstance(node, (ast.Raise, ast.Assert))


def _stops_on_data(source: SourceFile, node: ast.AST) -> bool:
    if not _stops(node):
        return False
    check = node if isinstance(node, ast.Assert) else source.parents[node]
    return isinstance(check, (ast.Assert, ast.If)) and bool(
        traced_to(source, [check.test], _ASK_THE_DATA, _KNOWN_WITHOUT_DATA)
    )

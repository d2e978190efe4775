"""Runs a notebook's cells in order."""

from __future__ import annotations

import ast
import contextlib
import functools
import os
import re
import shlex
import sys
from collections import ChainMap, UserDict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Callable

from pyspark.sql import DataFrame, SQLContext, functions

from planlint_spark.dry.checks import compiled
from planlint_spark.dry.machine import pass_over_command
from planlint_spark.dry.unknown import Unknown
from planlint_spark.gaps import GAPS
from planlint_spark.kinds.notebook.cells import Cell, read_cells
from planlint_spark.kinds.notebook.dbutils import NotebookExit, make_dbutils
from planlint_spark.kinds.notebook.magics import LINE_MAGIC, as_python, in_its_language
from planlint_spark.kinds.python import Builtins
from planlint_spark.kinds.runtime import Runtime
from planlint_spark.source import Site, calling_site, code_lines, run_at
from planlint_spark.sql_text import on_lines

_DISPLAYED_ROWS = 10_000  # Databricks fetches no more.
_DEEPEST = 30  # Of notebooks that run each other.

Namespace = dict[str, Any]


class _MadeOnUse(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return self.data[name]()


class Kernel:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._running: list[tuple[str, Namespace]] = []
        self.dbutils = make_dbutils(runtime.params, self._run_apart)
        self.given: dict[str, Callable[[], Any]] = {
            "spark": lambda: runtime.spark,
            "sc": lambda: runtime.spark.sparkContext,
            "sqlContext": lambda: SQLContext(runtime.spark.sparkContext, runtime.spark),
            "sql": lambda: runtime.spark.sql,
            "table": lambda: runtime.spark.table,
            "udf": lambda: functions.udf,
            "display": lambda: self.display,
            "displayHTML": lambda: Unknown("displayHTML"),
            "get_ipython": lambda: self.shell,
            "getArgument": lambda: self.dbutils.widgets.getArgument,
            LINE_MAGIC: lambda: self._line_magic,
            **dict.fromkeys(("dbutils", "mssparkutils", "notebookutils"), lambda: self.dbutils),
        }

    def shell(self) -> Any:
        """IPython's. A module that a notebook imports finds `dbutils` and `spark` in its `user_ns`."""
        shell: Any = Unknown("get_ipython")
        shell.user_ns = ChainMap(self._running[-1][1] if self._running else {}, _MadeOnUse(self.given))
        return shell

    def display(self, rows: Any = None, *args: Any, **kwargs: Any) -> None:
        if isinstance(rows, DataFrame):
            self._runtime.captures.plan(rows if rows.isStreaming else rows.limit(_DISPLAYED_ROWS), "display")

    def run_notebook(self, file: str) -> Any:
        """In a namespace of its own. Gives what it exits with."""
        try:
            self._run_cells(file, {"__name__": "__main__", "__builtins__": Builtins(self.given)})
        except NotebookExit as stop:
            return stop.args[0]
        return None

    def _run_cells(self, file: str, namespace: Namespace) -> None:
        if len(self._running) > _DEEPEST:
            raise RecursionError("the notebooks run each other without end")
        cells = [in_its_language(cell) for cell in read_cells(file)]
        cells = [as_python(cell) if cell.language == "python" else cell for cell in cells]
        code_lines[file] = _as_one_script(cells)
        sys.path.append(str(Path(file).parent))
        self._running.append((file, namespace))
        try:
            for cell in cells:
                run_at(Site(file, cell.numbers[0]), functools.partial(self._run_cell, cell, file, namespace))
        finally:
            self._running.pop()

    def _run_cell(self, cell: Cell, file: str, namespace: Namespace) -> None:
        if cell.language == "python":
            exec(compiled(_parsed(cell, file), file), namespace)
        elif cell.language == "sql":
            namespace["_sqldf"] = self._runtime.run_sql(on_lines(cell.text, cell.numbers), file)
        elif cell.language == "run":
            self._include(cell.text)
        elif cell.language == "shell":
            pass_over_command(cell.text)
        elif cell.language != "text":
            GAPS.add("not_run", f"a cell in {cell.language}")

    def _line_magic(self, line: str) -> Any:
        name, _, rest = line.partition(" ")
        if name == "%sql":
            site = calling_site()
            return self._runtime.run_sql(on_lines(rest, [site.line]), site.file)
        if name == "%run":
            self._include(rest)
        elif name in ("%env", "%set_env") and (setting := re.match(r"\s*(\w+)[= ](.*)", rest)):
            os.environ[setting[1]] = setting[2]
        else:
            pass_over_command(line)
        return Unknown("the shell")

    def _include(self, command: str) -> None:
        """%run PATH $widget="value" ..."""
        words = [word for word in shlex.split(command, comments=True) if not word.startswith("-")]
        self._runtime.params.update(word[1:].partition("=")[::2] for word in words if word.startswith("$"))
        if file := self._find(words[0] if words else ""):
            with contextlib.suppress(NotebookExit):
                self._run_cells(file, self._running[-1][1])

    def _run_apart(self, path: str, arguments: Mapping[str, Any]) -> Any:
        """dbutils.notebook.run() gives the notebook widgets of its own."""
        params, before = self._runtime.params, dict(self._runtime.params)
        file = self._find(path)
        try:
            params.clear()
            params.update(self._runtime.job.params, **{key: str(value) for key, value in arguments.items()})
            return self.run_notebook(file) if file else Unknown("dbutils.notebook.run")
        finally:
            params.clear()
            params.update(before)

    def _find(self, path: str) -> str | None:
        """The end of a path in the workspace is a path in the repository, from some folder above."""
        here = Path(calling_site().file).parent
        parts = Path(path).parts
        places = [here / path] if not path.startswith("/") else []
        above = [folder for folder in (here, *here.parents) if folder.is_relative_to(Path.cwd())]
        places += [folder.joinpath(*parts[start:]) for start in range(1, len(parts)) for folder in above]
        for place in places:
            for suffix in ("", ".py", ".ipynb", ".sql"):
                if os.path.isfile(file := os.path.normpath(f"{place}{suffix}")):
                    return file
        GAPS.add("not_run", f"the notebook {path}, which is not among the files,")
        return None


def _parsed(cell: Cell, file: str) -> ast.Module:
    """With the file's own line numbers."""
    try:
        tree = ast.parse(cell.text, file)
    except SyntaxError as error:
        error.lineno = cell.numbers[min(error.lineno or 1, len(cell.numbers)) - 1]
        raise
    for node in ast.walk(tree):
        if place := vars(node) if hasattr(node, "lineno") else None:
            place.update({key: cell.numbers[place[key] - 1] for key in ("lineno", "end_lineno")})
            if place["lineno"] == place["end_lineno"]:
                place["end_col_offset"] = max(place["col_offset"], place["end_col_offset"])
    return tree


def _as_one_script(cells: list[Cell]) -> list[str]:
    """The code, on the lines that it has in the file. What is not Python stands in comments."""
    lines = [""] * max((cell.numbers[-1] for cell in cells), default=0)
    for cell in cells:
        for line, number in zip(cell.lines, cell.numbers):
            if cell.language != "text":
                lines[number - 1] += line if cell.language == "python" else f"# {line}"
    return [line + "\n" for line in lines]

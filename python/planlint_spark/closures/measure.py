"""Takes a pickled function apart, the way cloudpickle put it together."""

from __future__ import annotations

import ast
import contextlib
import dis
import functools
import inspect
import math
import sys
import types
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pyspark import cloudpickle

from planlint_spark.closures.bindings import source_file
from planlint_spark.closures.provenance import collected_at, passed_values
from planlint_spark.source import Site, calling_site, is_job_file, is_spark_module, job_frames

_SMALLEST_LISTED = 1024
_MOST_LISTED = 20
_SPARK_HANDLES = {"Broadcast", "Accumulator"}


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    bytes: int
    site: Site
    collected: Site | None = None

    def to_json(self) -> dict[str, Any]:
        json = {"name": self.name, "type": self.type, "bytes": self.bytes, "origin": self.site.to_json()}
        return {**json, "collected": self.collected.to_json()} if self.collected else json


@dataclass(frozen=True)
class Closure:
    kind: str  # "python", "jvm", or "isin" for a collected list.
    name: str
    bytes: int
    site: Site
    variables: tuple[Variable, ...] = ()

    def to_json(self) -> dict[str, Any]:
        # A pickle holds the paths of the source files. Whole KiB keep the figure the same in any checkout.
        size = math.ceil(self.bytes / 1024) * 1024
        json = {"kind": self.kind, "name": self.name, "bytes": size, "origin": self.site.to_json()}
        return {**json, "variables": [variable.to_json() for variable in self.variables]}


def measure_command(command: Any) -> list[Closure]:
    """The job's functions in what PySpark pickles for its workers."""
    closures = []
    for function in _job_callables(command[0] if isinstance(command, tuple) else command, set()):
        variables = [v for v in _Walk().callable(function) if v.collected or v.bytes >= _SMALLEST_LISTED]
        variables.sort(key=lambda variable: (-variable.bytes, variable.name))
        name, site = _identify(function)
        closures.append(
            Closure("python", name, _pickled_size(function), site, tuple(variables[:_MOST_LISTED]))
        )
    return closures


def collected_list(values: Any) -> Closure | None:
    """Describes the argument of the `isin` that the job is calling, if it was collected."""
    site = calling_site()
    source = source_file(site.file)
    for call in source.calls_at(site.line, "isin"):
        if collected := collected_at(source, call.args):
            argument = call.args[0].value if isinstance(call.args[0], ast.Starred) else call.args[0]
            name, line = "the list", site.line
            if isinstance(argument, ast.Name) and (bindings := source.bindings(argument.id, argument)):
                name, line = argument.id, bindings[0].node.lineno
            variable = Variable(
                name, type(values).__name__, _pickled_size(values), Site(site.file, line), collected
            )
            return Closure("isin", "isin", variable.bytes, site, (variable,))
    return None


def _pickled_size(value: Any) -> int:
    return len(cloudpickle.dumps(value))


def _cells(function: types.FunctionType) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # The cell is still empty.
            yield name, cell.cell_contents


def _job_callables(value: Any, seen: set[int]) -> Iterator[Any]:
    """RDD methods wrap the job's functions in layers of PySpark's own."""
    if id(value) in seen or not callable(value):
        return
    seen.add(id(value))
    if isinstance(value, types.FunctionType) and is_spark_module(value.__globals__.get("__name__")):
        for _, inner in _cells(value):
            yield from _job_callables(inner, seen)
    elif isinstance(value, types.FunctionType) or not is_spark_module(getattr(value, "__module__", None)):
        yield value


def _identify(function: Any) -> tuple[str, Site]:
    while isinstance(function, functools.partial):
        function = function.func
    name = getattr(function, "__name__", type(function).__name__)
    body = getattr(function, "eval", None) if isinstance(function, type) else function
    if not inspect.isroutine(body):
        body = type(body).__call__
    code = getattr(body, "__code__", None)
    known = code is not None and is_job_file(code.co_filename)
    return name, Site(code.co_filename, code.co_firstlineno) if code and known else calling_site()


def _is_imported_by_workers(definition: Any) -> bool:
    """Such a function or class is pickled by name, and none of its module's data travels."""
    found: Any = sys.modules.get(definition.__module__)
    by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    for part in definition.__qualname__.split("."):
        found = getattr(found, part, None)
    return found is definition and definition.__module__ not in by_value


def _global_names(code: types.CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _global_names(constant)


def _file_of_class(cls: type) -> str | None:
    """None for a library's class."""
    codes = (getattr(member, "__code__", None) for member in vars(cls).values())
    files = [code.co_filename for code in codes if code]
    files.append(getattr(sys.modules.get(cls.__module__), "__file__", None) or "<none>")
    return None if is_spark_module(cls.__module__) else next(filter(is_job_file, files), None)


@dataclass
class _Place:
    """Where the source names a value: `name` as seen from `node`, in the file of `site`."""

    name: str
    site: Site
    node: ast.AST | None = None


class _Walk:
    def __init__(self) -> None:
        self._seen: dict[int, Any] = {}

    def callable(self, value: Any) -> Iterator[Variable]:
        if isinstance(value, functools.partial):
            yield from self._partial(value)
        elif isinstance(value, types.FunctionType):
            if not _is_imported_by_workers(value):
                yield from self._function(value)
        elif isinstance(value, type):
            if not _is_imported_by_workers(value):
                yield from self._class(value)
        elif inspect.isroutine(value):
            yield from self._owner(getattr(value, "__self__", None))
            yield from self._value("", getattr(value, "__func__", None), _Place("", calling_site()))
        else:
            yield from self._owner(value)

    def _value(self, label: str, value: Any, place: _Place) -> Iterator[Variable]:
        is_handle = type(value).__name__ in _SPARK_HANDLES and is_spark_module(type(value).__module__)
        if id(value) in self._seen or value is None or is_handle or inspect.ismodule(value):
            return
        self._seen[id(value)] = value
        if inspect.isroutine(value) or isinstance(value, (type, functools.partial)):
            yield from self.callable(value)
        elif file := self._file_of_plain_object(value):
            for name, attribute in vars(value).items():
                yield from self._value(f"{label}.{name}", attribute, _Place("." + name, Site(file, 0)))
            yield from self._value("", type(value), place)
        else:
            yield _describe(label, value, place)

    @staticmethod
    def _file_of_plain_object(value: Any) -> str | None:
        """The file of its class, if that is the job's and the attributes are all that is pickled."""
        hooks = ("__getstate__", "__reduce__", "__reduce_ex__", "__getnewargs__", "__iter__")
        plain = all(getattr(type(value), hook, None) is getattr(object, hook, None) for hook in hooks)
        return _file_of_class(type(value)) if plain and hasattr(value, "__dict__") else None

    def _function(self, function: types.FunctionType) -> Iterator[Variable]:
        code = function.__code__
        site = Site(code.co_filename, code.co_firstlineno)
        inside = source_file(site.file).function_at(site.line)
        used = [(name, function.__globals__.get(name)) for name in dict.fromkeys(_global_names(code))]
        defaults = zip(reversed(code.co_varnames[: code.co_argcount]), reversed(function.__defaults__ or ()))
        for name, value in [*used, *_cells(function), *defaults, *(function.__kwdefaults__ or {}).items()]:
            yield from self._value(name, value, _Place(name, site, inside))
        for name, value in vars(function).items():
            yield from self._value(f"{function.__name__}.{name}", value, _Place("." + name, site))

    def _class(self, cls: type) -> Iterator[Variable]:
        site = Site(_file_of_class(cls) or calling_site().file, 0)
        for name, member in vars(cls).items():
            member = getattr(member, "__func__", member)
            if isinstance(member, types.FunctionType):
                yield from self._function(member)
            elif not name.startswith("_") or not (
                name.startswith(("__", "_abc")) or inspect.isdatadescriptor(member)
            ):
                yield from self._value(f"{cls.__name__}.{name}", member, _Place("." + name, site))
        for base in cls.__bases__:
            yield from self._value("", base, _Place("", site))

    def _partial(self, partial: functools.partial[Any]) -> Iterator[Variable]:
        _, site = _identify(partial)
        inside = source_file(site.file).function_at(site.line)
        names = [f"argument {number + 1}" for number in range(len(partial.args))]
        with contextlib.suppress(ValueError):  # A built-in function may have no signature.
            names = [*inspect.signature(partial.func).parameters, *names]
        for name, value in [*zip(names, partial.args), *partial.keywords.items()]:
            yield from self._value(name, value, _Place(name, site, inside))
        yield from self._value("", partial.func, _Place("", site))

    def _owner(self, value: Any) -> Iterator[Variable]:
        """The `self` of a method. That of `lookup.get` is better known by the job's name for it."""
        label, place = "self", _Place("", calling_site())
        if value is not None and not self._file_of_plain_object(value):
            for frame in job_frames():
                names = [
                    name for name, other in {**frame.f_globals, **frame.f_locals}.items() if other is value
                ]
                if names:
                    site = Site(frame.f_code.co_filename, frame.f_lineno)
                    inside = source_file(site.file).function_at(frame.f_code.co_firstlineno)
                    label, place = names[0], _Place(names[0], site, inside)
                    break
        yield from self._value(label, value, place)


def _describe(label: str, value: Any, place: _Place) -> Variable:
    source = source_file(place.site.file)
    running = (f.f_lineno for f in job_frames() if f.f_code.co_filename == source.file)
    bindings = source.bindings(place.name, place.node or source.tree, max(running, default=sys.maxsize))
    site = place.site if place.site.line else calling_site()
    if bindings:
        node = next((b.node for b in bindings if b.replaces), bindings[0].node)
        site = Site(source.file, node.lineno)
        passed = list(passed_values(source, node)) if isinstance(node, ast.arg) else []
        if len(passed) == 1:
            site = Site(passed[0][0].file, passed[0][1].lineno)
    # One collected number, or one row, does not grow with the table.
    grows = (
        hasattr(value, "__len__") and not isinstance(value, (str, bytes)) and type(value).__name__ != "Row"
    )
    collected = collected_at(source, bindings) if grows else None
    return Variable(label, type(value).__name__, _pickled_size(value), site, collected)

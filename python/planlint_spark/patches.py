"""Reversible interception of PySpark's methods, the same for classic Spark and Spark Connect."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import sys
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any, Callable


class Flag(threading.local):
    """Whether this thread is inside `with flag.raised()`."""

    up = False

    @contextlib.contextmanager
    def raised(self) -> Iterator[None]:
        before, self.up = self.up, True
        try:
            yield
        finally:
            self.up = before


OWN_USE = Flag()  # Up while planlint itself calls Spark, which no handler should see.


@dataclass
class Call:
    name: str
    original: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def receiver(self) -> Any:
        return self.args[0]

    def arguments(self) -> dict[str, Any]:
        """By parameter name, with defaults, and with `**options` spread among them."""
        bound = inspect.signature(self.original).bind(*self.args, **self.kwargs)
        bound.apply_defaults()
        return {**bound.arguments, **self.kwargs}

    def first_argument(self) -> Any:
        return list(self.arguments().values())[1]

    def proceed(self) -> Any:
        return self.original(*self.args, **self.kwargs)


Handler = Callable[[Call], Any]


class Patches(contextlib.ExitStack):
    """Handlers that stand in for methods until the stack is closed."""

    def __init__(self) -> None:
        super().__init__()
        self._handling = Flag()

    def handle(self, owners: Iterable[Any], names: str, handler: Handler) -> None:
        """Handles the job's calls, but not those that PySpark makes in order to serve one of them."""

        def outermost(call: Call) -> Any:
            if OWN_USE.up or self._handling.up:
                return call.proceed()
            with self._handling.raised():
                return handler(call)

        self.handle_all(owners, names, outermost)

    def handle_all(self, owners: Iterable[Any], names: str, handler: Handler) -> None:
        """`names` are methods or properties. Those that this version of Spark lacks are passed over."""
        for owner in owners:
            for name in names.split():
                original = inspect.getattr_static(owner, name, None)
                if original is None:
                    continue
                if name in vars(owner):
                    self.callback(setattr, owner, name, original)
                else:
                    self.callback(delattr, owner, name)
                setattr(owner, name, _intercepted(name, original, handler))


def callers() -> Iterator[FrameType]:
    """For a handler: the frames that led to its call, innermost first, without those of any handler."""
    frame: FrameType | None = sys._getframe()
    is_past_handler = False
    while frame:
        is_ours, outer = frame.f_globals is globals(), frame.f_back
        if not is_ours and outer and outer.f_globals is globals() and outer.f_code.co_name != "proceed":
            is_past_handler = True
        elif is_past_handler and not is_ours:
            yield frame
        frame = outer


def patched_method(frame: FrameType) -> Any:
    """The method that the frame stands in for, if it does. A handler may never call it."""
    is_patch = frame.f_globals is globals() and frame.f_code.co_name == "method"
    return frame.f_locals["original"] if is_patch else None


def _intercepted(name: str, original: Any, handler: Handler) -> Any:
    if isinstance(original, (property, functools.cached_property)):
        return property(lambda self: handler(Call(name, original.__get__, (self,), {})))

    @functools.wraps(original)
    def method(*args: Any, **kwargs: Any) -> Any:
        return handler(Call(name, original, args, kwargs))

    return method


_CONNECT = ("pyspark.sql.connect",)
_FLAVOURS = [("pyspark.sql.classic", "pyspark.sql"), _CONNECT]


def leave_out_connect() -> None:
    """For a process that has only classic sessions. Connect's client takes long to import."""
    _FLAVOURS.remove(_CONNECT)


@functools.cache
def spark_classes(module: str, name: str) -> list[Any]:
    """A class of `pyspark.sql`: the classic one, and Connect's if its dependencies are installed."""
    found = []
    for packages in _FLAVOURS:
        for package in packages:
            with contextlib.suppress(ImportError, AttributeError):
                found.append(getattr(importlib.import_module(f"{package}.{module}"), name))
                break
    return found


def is_connect(spark_object: Any) -> bool:
    return type(spark_object).__module__.startswith("pyspark.sql.connect")

"""The job's own files, and places in them."""

from __future__ import annotations

import codecs
import functools
import io
import linecache
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any, Callable, NamedTuple, TypeVar

_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_SPARK_PACKAGES = {"pyspark", "py4j", "planlint_spark"}
_PLACE_IN_SQL = re.compile(r"[ (]line (\d+),? pos \d+")
_Result = TypeVar("_Result")


class Site(NamedTuple):
    file: str
    line: int

    def to_json(self) -> dict[str, Any]:
        return {"file": shown_path(self.file), "line": self.line}

    def __str__(self) -> str:
        return f"{shown_path(self.file)}:{self.line}"


def shown_path(file: str) -> str:
    """Relative to the working folder where possible, which is what code hosts expect of a finding."""
    path = Path(os.path.abspath(file))
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def is_spark_module(name: str | None) -> bool:
    return (name or "").partition(".")[0] in _SPARK_PACKAGES


def is_standard_library(file: str) -> bool:
    inside = file.startswith(_STANDARD_LIBRARY) and _LIBRARY_FOLDERS.isdisjoint(Path(file).parts)
    return inside or file.startswith("<frozen")


@functools.cache
def is_job_file(file: str) -> bool:
    return _LIBRARY_FOLDERS.isdisjoint(Path(file).parts) and not is_standard_library(file) and file[0] != "<"


def frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def is_jobs(frame: FrameType) -> bool:
    return is_job_file(frame.f_code.co_filename) and not is_spark_module(frame.f_globals.get("__package__"))


def job_frames() -> Iterator[FrameType]:
    """The job's part of the stack, innermost first."""
    return filter(is_jobs, frames())


def job_files() -> set[str]:
    """The Python files of the job that are loaded."""
    files = {frame.f_code.co_filename for frame in job_frames()}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and is_job_file(file) and not is_spark_module(name):
            files.add(file)
    return {file for file in files if file.endswith(".py") or file in code_lines}


def read_text(file: str) -> str:
    """However an editor saved it."""
    data = Path(file).read_bytes()
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # As PowerShell's `>` writes.
    return io.StringIO(data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace"), newline=None).read()


# The lines of the files that are not plain Python, such as the code within a notebook's JSON.
code_lines: dict[str, list[str]] = {}


def read_lines(file: str) -> list[str]:
    return code_lines.get(file) or linecache.getlines(file)


def run_at(site: Site, function: Callable[[], _Result]) -> _Result:
    """Puts a place on the stack that is no line of Python, such as a statement of a .sql file."""
    return function()


def frame_site(frame: FrameType, line: int) -> Site | None:
    """None for a frame that is not the job's."""
    if frame.f_code is run_at.__code__:
        return Site(*frame.f_locals["site"])
    return Site(frame.f_code.co_filename, line) if is_jobs(frame) else None


def site_of(error: BaseException) -> Site | None:
    """The job's innermost line that the error came through. Within a statement of SQL, Spark says which."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if site := frame_site(frame, line):
            place = None if is_jobs(frame) else _PLACE_IN_SQL.search(str(error))
            return Site(site.file, site.line + int(place[1]) - 1) if place else site
    return None


def calling_site() -> Site:
    for frame in frames():
        if site := frame_site(frame, frame.f_lineno):
            return site
    # A job that is installed as a package, or typed at a prompt.
    frame = next(f for f in frames() if not is_spark_module(f.f_globals.get("__package__")))
    return Site(frame.f_code.co_filename, frame.f_lineno)

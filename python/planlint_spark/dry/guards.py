"""Closes the ways around PySpark's API by which a job could touch real data in a dry run.

They stop accidents, and are no sandbox: a native library that opens files by itself is not seen.
"""

from __future__ import annotations

import builtins
import functools
import hashlib
import io
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from py4j.java_gateway import JavaClass, JavaMember

from planlint_spark.dry.notices import Notices
from planlint_spark.patches import OWN_USE, Call, Patches
from planlint_spark.source import frames, is_spark_module, is_standard_library, job_frames

# What a job may do with JVM handles: log, set Hadoop options, and look at plans.
_HARMLESS_METHODS = """getLogger getRootLogger getName setLevel toLevel trace debug info warn error fatal
                       toString hadoopConfiguration set setInt setLong setBoolean get sc conf
                       applicationId version queryExecution logical analyzed optimizedPlan executedPlan
                       stats sizeInBytes treeString"""
_CHANGES_FILES = {"os.remove", "os.rename", "os.rmdir", "os.truncate", "os.link", "os.symlink", "os.mkdir"}
_STARTS_PROGRAM = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}
_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR


def guard_jvm(patches: Patches, notices: Notices) -> None:
    def guard(call: Call) -> Any:
        caller = sys._getframe(2).f_globals.get("__name__", "")  # Past this function and the patched method.
        name = call.receiver.name if isinstance(call.receiver, JavaMember) else call.receiver._fqn
        is_library_io = caller.startswith("pyspark.ml") and name.startswith(("save", "load"))
        if is_library_io or not (is_spark_module(caller) or name in _HARMLESS_METHODS.split()):
            notices.refuse(f"--stats cannot tell what the JVM call {name}() would read or write")
        return call.proceed()

    patches.handle_all([JavaMember, JavaClass], "__call__", guard)


class ProcessGuard:
    """Sends Python's writes to a scratch folder. Refuses other changes to files, programs and connections."""

    active: ProcessGuard | None = None

    def __init__(self, scratch: Path, notices: Notices) -> None:
        self._scratch = scratch
        self._notices = notices

    def install(self, patches: Patches) -> None:
        patches.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
        patches.callback(setattr, sys, "dont_write_bytecode", sys.dont_write_bytecode)
        patches.callback(setattr, ProcessGuard, "active", None)
        tempfile.tempdir, sys.dont_write_bytecode, ProcessGuard.active = str(self._scratch), True, self
        patches.handle([builtins, io], "open", self._open)
        patches.handle([os], "mkdir remove unlink rmdir", self._skip)
        patches.handle([shutil], "rmtree", self._skip)
        _listen_to_audit_events()

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if arguments[2] & _WRITING_FLAGS and self._is_real(arguments[0]) and _is_jobs_doing():
                self._notices.refuse(f"--stats does not let the job write to {arguments[0]}")
        elif event in _CHANGES_FILES:
            has_folder_handle = (
                isinstance(arguments[-1], int) and arguments[-1] >= 0 and event != "os.truncate"
            )
            if not has_folder_handle and any(map(self._is_real, arguments[:2])) and _is_jobs_doing():
                self._notices.refuse(f"--stats does not let the job call {event} on {arguments[0]}")
        elif event in _STARTS_PROGRAM and _is_jobs_doing():
            self._notices.refuse("--stats cannot tell what another program would read or write")
        elif event == "socket.connect" and _is_jobs_doing():
            self._notices.refuse("--stats does not let the job connect to another system")
        elif event == "sqlite3.connect" and arguments[0] != ":memory:" and self._is_real(arguments[0]):
            self._notices.refuse(f"--stats does not let the job open the database {arguments[0]}")

    def _is_real(self, path: Any) -> bool:
        if not isinstance(path, (str, bytes, os.PathLike)) or os.fsdecode(path) in (
            os.devnull,
            "/dev/stdout",
            "/dev/stderr",
        ):
            return False
        return not Path(os.path.realpath(os.fsdecode(path))).is_relative_to(self._scratch)

    def _open(self, call: Call) -> Any:
        arguments = call.arguments()
        file = arguments.pop("file")
        if not self._is_real(file) or not _is_jobs_doing():
            return call.proceed()
        copy = self._scratch / hashlib.sha256(os.fsencode(os.path.realpath(file))).hexdigest()
        if set(arguments["mode"]) & set("wax+"):
            self._notices.note(f"{os.fsdecode(file)} is not written")
        elif not copy.exists():
            return call.proceed()
        return call.original(copy, **arguments)

    def _skip(self, call: Call) -> Any:
        path = call.args[0] if call.args else call.kwargs.get("path")
        return (
            None
            if call.kwargs.get("dir_fd") is None and self._is_real(path) and _is_jobs_doing()
            else call.proceed()
        )


def _is_jobs_doing() -> bool:
    """Not what PySpark or planlint does for the job, nor what a library does as it is imported."""
    if OWN_USE.up:
        return False
    innermost_of_job = next(job_frames(), None)
    for frame in frames():
        module = frame.f_globals.get("__name__", "")
        if frame is innermost_of_job:
            return True
        is_import = frame.f_code.co_name == "<module>" and not is_standard_library(frame.f_code.co_filename)
        if module.partition(".")[0] in ("pyspark", "py4j") or (is_import and not is_spark_module(module)):
            return False
    return True


@functools.cache
def _listen_to_audit_events() -> None:
    """A hook cannot be removed, so there is one, which asks the guard of the moment."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if ProcessGuard.active:
            ProcessGuard.active.audit(event, arguments)

    sys.addaudithook(hook)

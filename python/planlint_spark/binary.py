"""Calls the `planlint` binary."""

from __future__ import annotations

import os
import shutil
import subprocess
import sysconfig

from planlint_spark.errors import PlanlintError


def find_binary() -> str:
    found = (
        shutil.which(os.environ["PLANLINT"])
        if os.environ.get("PLANLINT")
        else shutil.which("planlint", path=sysconfig.get_path("scripts")) or shutil.which("planlint")
    )
    if not found:
        raise PlanlintError("the planlint binary was not found: put it on PATH, or set PLANLINT to its path")
    return found


def call_binary(*arguments: str | os.PathLike[str]) -> subprocess.CompletedProcess[str]:
    """Raises unless it exits with 0, or with 1 for findings."""
    done = subprocess.run(
        [find_binary(), *arguments], capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode not in (0, 1):
        raise PlanlintError((done.stderr + done.stdout).strip())
    return done

"""How the tests run planlint on the workload's fixtures."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "fixtures/workload"
BINARY = Path(os.environ.get("PLANLINT", ROOT / "build/bin/planlint")).resolve()


def fixture(name: str) -> Any:
    return json.loads((FIXTURES / name).read_text(encoding="utf-8"))


def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([BINARY, *words], cwd=FIXTURES, capture_output=True, encoding="utf-8", check=False)


def report(*words: str | Path) -> tuple[int, Any]:
    """The exit code and the JSON report. Every fixture can be judged, so a refusal fails the test."""
    done = run(*words, "--format", "json")
    assert done.returncode in (0, 1), done.stderr
    return done.returncode, json.loads(done.stdout)

"""Measures commands, and lays the results out as rows of a Markdown table."""

from __future__ import annotations

import argparse
import json
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Union

ROOT = Path(__file__).resolve().parent.parent
HEADING = "| case | time | peak memory | beside | its time | ratio | target |\n|---|--:|--:|---|--:|--:|---|"
ROUNDS = 3

Command = Sequence[Union[str, Path]]


@dataclass(frozen=True)
class Row:
    """`ratio` is our time over the peer's, so less is better."""

    case: str
    seconds: float
    peak_mib: float | None
    peer: str
    peer_seconds: float
    max_ratio: float | None = None
    max_mib: float | None = None

    @property
    def ratio(self) -> float:
        return self.seconds / self.peer_seconds

    @property
    def missed(self) -> bool:
        slow = self.max_ratio is not None and self.ratio > self.max_ratio
        return slow or (self.max_mib is not None and (self.peak_mib or 0) > self.max_mib)

    def __str__(self) -> str:
        limits = [
            f"{limit:g}{unit}" for limit, unit in ((self.max_ratio, "x"), (self.max_mib, " MiB")) if limit
        ]
        target = f"{', '.join(limits)}: {'MISSED' if self.missed else 'met'}" if limits else ""
        memory = "" if self.peak_mib is None else f"{self.peak_mib:.0f} MiB"
        cells = self.case, _duration(self.seconds), memory, self.peer, _duration(self.peer_seconds)
        return f"| {' | '.join(cells)} | {self.ratio:.3g}x | {target} |"


@dataclass(frozen=True)
class Bench:
    """Commands run in `folder`, which is the group's own and is deleted afterwards."""

    planlint: Path
    folder: Path
    options: argparse.Namespace

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def compare(
        self,
        case: str,
        command: Command,
        peer: str,
        peer_command: Command,
        max_ratio: float | None = None,
        max_mib: float | None = None,
    ) -> Row:
        peak = self.peak_mib(command)
        self.peak_mib(peer_command)
        ours, theirs = self.seconds(command, peer_command)
        return Row(case, ours, peak, peer, theirs, max_ratio, max_mib)

    def peak_mib(self, command: Command) -> float:
        """Runs it once. Exit 1 means findings, or no match; a command that fails is not worth timing."""
        report = self.folder / ".peak"
        timed: Command = ["time", "--quiet", "--format=%M", f"--output={report}", *command]
        done = subprocess.run(timed, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if done.returncode not in (0, 1):
            raise SystemExit(f"{_quoted(command)} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
        return int(report.read_text()) / 1024

    def seconds(self, *commands: Command) -> list[float]:
        """The best wall time of each. They take turns, so that a busy moment does not hit one alone."""
        best = self._best_of(commands, runs=1)
        runs = max(1, min(100, int(0.3 / max(best))))
        for _ in range(ROUNDS - 1):
            best = [min(pair) for pair in zip(best, self._best_of(commands, runs))]
        return best

    def _best_of(self, commands: Sequence[Command], runs: int) -> list[float]:
        report = self.folder / ".times"
        # Through a pipe, since grep stops at its first match if it writes to /dev/null.
        flags = [
            "--shell=none",
            "--ignore-failure",
            "--output=pipe",
            f"--runs={runs}",
            f"--export-json={report}",
        ]
        subprocess.run(
            ["hyperfine", *flags, *map(_quoted, commands)], cwd=self.folder, check=True, capture_output=True
        )
        results = json.loads(report.read_text())["results"]
        return [each["user"] + each["system"] if self.options.cpu_time else each["min"] for each in results]


def size_of(path: Path) -> str:
    size = sum(file.stat().st_size for file in path.rglob("*")) if path.is_dir() else path.stat().st_size
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def _quoted(command: Command) -> str:
    return shlex.join(map(str, command))


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"

#!/usr/bin/env python3
"""forecast_error.py [PLANLINT]: how far `forecast` misses the date on made histories.

Each table's load varies from day to day, with a fifth as much at weekends. Its past gives the history, and
its future the true day on which it reaches a limit that lies one to six months ahead.
"""

from __future__ import annotations

import datetime
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

TODAY = datetime.date(2025, 6, 1)
TABLES = 200
LIMIT = 1e9
PLAN = "== Physical Plan ==\nFileScan parquet {}[id#1L] ReadSchema: struct<id:bigint>\n"
RULE = {"id": "limit", "message": "large", "match": {"operator": "FileScan", "min_rows": LIMIT}}


def linear(chance: random.Random) -> Callable[[float], float]:
    load = chance.uniform(0.002, 0.05)
    return lambda _: load


def exponential(chance: random.Random) -> Callable[[float], float]:
    rate = math.log(2) / chance.uniform(30, 300)
    return lambda size: size * rate


def made_table(
    chance: random.Random, load: Callable[[float], float], past: int
) -> tuple[dict[str, object], int]:
    ahead, sizes = chance.randint(30, 180), [1.0]
    first_weekday = chance.randrange(7)
    for day in range(first_weekday, first_weekday + past + ahead):
        weekday = 0.26 if day % 7 > 4 else 1.3
        sizes.append(sizes[-1] + load(sizes[-1]) * weekday * chance.lognormvariate(-0.045, 0.3))
    rows = [round(size * LIMIT / sizes[-1]) for size in sizes]
    history = {str(TODAY + datetime.timedelta(day - past)): {"rows": rows[day]} for day in range(past)}
    return {"rows": rows[past], "as_of": str(TODAY), "history": history}, ahead


def measure(planlint: str, shape: Callable[[random.Random], Callable[[float], float]], past: int) -> str:
    chance = random.Random(f"{shape.__name__} {past}")
    made = {f"t{number}": made_table(chance, shape(chance), past) for number in range(TABLES)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "plans").mkdir()
        for table in made:
            (folder / "plans" / table).write_text(PLAN.format(table))
        (folder / "daily.json").write_text(
            json.dumps({"tables": {key: entry for key, (entry, _) in made.items()}})
        )
        (folder / "planlint.yaml").write_text(json.dumps({"stats": "stats.json", "custom_rules": [RULE]}))
        for words in (
            ["stats", "daily.json", "-o", "stats.json"],
            ["forecast", "plans", f"--today={TODAY}", "-o", "f.json"],
        ):
            subprocess.run([planlint, *words], cwd=folder, check=True, capture_output=True)
        jobs = json.loads((folder / "f.json").read_text())["jobs"]
    misses, held = [], 0
    for job in jobs:
        ahead, finding = made[Path(job["name"]).name][1], job["findings"][0]
        misses.append(abs(finding["days"] / ahead - 1))
        held += finding["earliest"] <= str(TODAY + datetime.timedelta(ahead)) <= (finding["latest"] or "9")
    close = sum(miss <= 0.2 for miss in misses)
    figures = f"{statistics.median(misses):.1%} | {close / TABLES:.0%} | {held / TABLES:.0%}"
    return f"| {shape.__name__} | {past} days | {figures} |"


if __name__ == "__main__":
    binary = str(Path(sys.argv[1] if len(sys.argv) > 1 else "build/bin/planlint").resolve())
    print("| Growth | History | Median miss | Within 20% | In the range |\n|---|--:|--:|--:|--:|")
    for each in (linear, exponential):
        for days in (30, 60, 90, 180, 365):
            print(measure(binary, each, days))

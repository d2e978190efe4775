#!/usr/bin/env python3
"""Prints an input for the target `synopsis`: statistics of a small shop, then each table's synopsis unpacked.

A fuzzer cannot guess Zstandard's checksum, so the target packs them again. Needs planlint-data and zstd.
"""

from __future__ import annotations

import base64
import json
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

PLANLINT = Path(__file__).resolve().parents[1] / "build/bin/planlint"
DAYS = [date(2024, 1, 1) + timedelta(10 * n) for n in range(60)]
TABLES = {
    "calendar": ("day,year", [(day, day.year) for day in DAYS]),
    "regions": ("region_id,region_name", [(n, f"name{n % 3}") for n in range(40)]),
    "orders": (
        "region_id,order_day,status,amount",
        [(n % 40, DAYS[n // 5], "open" if n > 240 else "paid", n // 7) for n in range(300)],
    ),
}

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    for table, (header, rows) in TABLES.items():
        (folder / f"{table}.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    subprocess.run([PLANLINT, "stats", "--data", folder, "-o", folder / "out"], check=True, stdout=sys.stderr)
    statistics = json.loads((folder / "out").read_text())

synopses = statistics.pop("synopses")
unpacked = [
    subprocess.check_output(["zstd", "-d"], input=base64.b64decode(synopses[table]))
    for table in statistics["tables"]
]
sys.stdout.buffer.write(b"\n--\n".join([json.dumps(statistics).encode(), *unpacked]))

#!/usr/bin/env python3
"""Times planlint beside grep or a peer, and prints the ratios with peak memory.

Each module in bench/groups is a group. It has `measure(bench)`, which yields rows, and may have
`add_arguments(parser)`. Needs hyperfine and GNU time. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import importlib
import pkgutil
import shutil
import sys
import tempfile
from pathlib import Path

from harness import HEADING, ROOT, Bench


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules([str(ROOT / "bench/groups")])]
    groups = {name: importlib.import_module(f"groups.{name}") for name in names}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(names)}; all by default")
    parser.add_argument("--planlint", type=Path, default=ROOT / "build/bin/planlint", help="a release build")
    parser.add_argument("--cpu-time", action="store_true", help="instead of wall time, for a busy machine")
    for group in groups.values():
        if hasattr(group, "add_arguments"):
            group.add_arguments(parser)
    options = parser.parse_args()
    if unknown := set(options.groups) - set(names):
        parser.error(f"there is no group {min(unknown)}; the groups are {', '.join(names)}")
    for tool in ("hyperfine", "time", str(options.planlint)):
        if not shutil.which(tool):
            parser.error(f"{tool} is missing")

    missed = False
    for name in options.groups or names:
        print(f"\n## {name}\n\n{HEADING}", flush=True)
        with tempfile.TemporaryDirectory(prefix="planlint-bench-") as folder:
            for row in groups[name].measure(Bench(options.planlint.resolve(), Path(folder), options)):
                print(row, flush=True)
                missed |= row.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

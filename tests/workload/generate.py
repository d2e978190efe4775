"""Regenerates the rides workload in a folder, with the PySpark that is installed.

    generate.py FOLDER data        the tables in data/, and 5% of them in sample/ (numpy and pyarrow)
    generate.py FOLDER sizes       plans and true sizes in sizes/ (Spark 3.5, after data)
    generate.py FOLDER verdicts    plans at production scale in verdicts/ (once for each version of Spark)
    generate.py FOLDER fixtures    copies a selection to fixtures/workload (after 3.5 and 4.1)

Several steps may be named at once.
"""

from __future__ import annotations

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

from rides.linter import FIXTURES

LARGEST_FIXTURE = 200_000  # bytes
# toJSON is ten times as long as the text, so only the cases with the most unusual operators keep it.
KEPT_AS_JSON = (
    "cached-total-crossed",
    "cube-broadcast",
    "exists-under-or",
    "lambda-as-condition",
    "latest-per-city-broadcast",
    "month-spine-over-history",
    "odd-names-grid",
    "one-week-broadcast",
    "pandas-aggregate-crossed",
    "same-hour-of-day",
    "stacked-rules",
)


def write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


# Each step imports what it needs, since no one environment has to hold it all.
def data(folder: Path) -> None:
    from rides.data import write_data

    write_data(folder / "data", folder / "sample")


def sizes(folder: Path) -> None:
    from rides.sizes import write_size_plans

    write_json(folder / "sizes/truth.json", write_size_plans(folder / "data", folder / "sizes"))


def verdicts(folder: Path) -> None:
    from rides.schema import production_statistics
    from rides.verdicts import CASES, write_verdict_plans

    write_verdict_plans(folder / "verdicts")
    write_json(folder / "verdicts/expected.json", {case.name: case.expected() for case in CASES})
    write_json(folder / "verdicts/stats.json", production_statistics())


def fixtures(folder: Path) -> None:
    patterns = [
        "sizes/truth.json",
        "sizes/*.simple.txt",
        "verdicts/*.json",
        "verdicts/spark-3.5/*.simple.txt",
        "verdicts/spark-4.1/*.formatted.txt",
        *(f"verdicts/spark-4.1/{name}.tree.json" for name in KEPT_AS_JSON),
    ]
    for part in ("sizes", "verdicts"):
        shutil.rmtree(FIXTURES / part, ignore_errors=True)
    for pattern in patterns:
        for source in folder.glob(pattern):
            if source.stat().st_size > LARGEST_FIXTURE:
                continue
            target = FIXTURES / source.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)


def main() -> None:
    steps = {step.__name__: step for step in (data, sizes, verdicts, fixtures)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("steps", nargs="+", choices=steps)
    arguments = parser.parse_args()
    for step in arguments.steps:
        steps[step](arguments.folder.resolve())


if __name__ == "__main__":
    main()

"""python -m planlint_spark.lake REQUEST ANSWER: both are JSON files of src/lake/libraries.cpp."""

from __future__ import annotations

import gc
import json
import sys
from pathlib import Path
from typing import Any

from planlint_spark.lake.answers import Answer, failure


def answer(request: dict[str, Any]) -> list[Answer]:
    try:
        from planlint_spark.lake import gather

        return (
            gather.copy_rows(request["copy"], request["to"]) if "copy" in request else gather.gather(request)
        )
    except Exception as error:
        return [{**failure(request["place"], error), "asked": True}]


if __name__ == "__main__":
    gc.set_threshold(50_000)  # By default, looking for cycles among a manifest's objects adds a third.
    answers = answer(json.loads(Path(sys.argv[1]).read_bytes()))
    Path(sys.argv[2]).write_text(json.dumps(answers, default=str), encoding="utf-8")

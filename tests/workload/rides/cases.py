"""Reads the queries and their labels from the SQL files."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple


class Case(NamedTuple):
    name: str
    label: str  # "error RULE...", "warning RULE..." or "silent"
    query: Any  # SQL, or a function from a SparkSession to a DataFrame

    def expected(self) -> dict[str, Any]:
        level, *rules = self.label.split()
        return {"exit": int(level == "error"), "rules": rules}


def read_cases(file: str) -> list[Case]:
    text = Path(__file__).with_name(file).read_text(encoding="utf-8")
    found = re.findall(r"^-- ([a-z-]+):(.*)\n(?:--.*\n)*((?s:.*?));$", text, re.MULTILINE)
    return [Case(name, label.strip(), sql) for name, label, sql in found]

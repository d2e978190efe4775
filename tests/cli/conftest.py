import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHOP = ROOT / "fixtures/shop"
BINARY = Path(os.environ.get("PLANLINT", ROOT / "build/bin/planlint")).resolve()


class Workspace:
    """A scratch folder that holds the shop's statistics, and runs planlint in it."""

    root = ROOT
    binary = BINARY

    def __init__(self, path):
        self.path = path
        shutil.copy(SHOP / "stats.json", path)

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    @staticmethod
    def text_of(query):
        return (SHOP / (query if "." in query else f"{query}.simple.txt")).read_text()

    def plan(self, query, name=None, renumbered=False):
        text = self.text_of(query)
        if renumbered:
            text = re.sub(r"(#|plan_id=)(\d+)", lambda m: f"{m[1]}{int(m[2]) * 7 + 1000}", text)
        return self.write(name or f"{query}.txt", text)

    def settings(self, text="", name="planlint.yaml"):
        self.write(name, f"stats: {self.path / 'stats.json'}\n{text}")

    def grow(self, table, factor):
        stats = json.loads(self.read("stats.json"))
        entry = stats["tables"][f"shop.{table}"]
        for column in entry["columns"].values():
            if column["distinct"] == entry["rows"]:
                column["distinct"] *= factor
        entry["rows"] *= factor
        self.write("stats.json", json.dumps(stats))

    def run(self, *words, cwd=".", **options):
        return subprocess.run(
            [BINARY, *words],
            cwd=self.path / cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            **options,
        )

    def report(self, *words, **options):
        done = self.run(*words, "--format", "json", **options)
        return {**json.loads(done.stdout), "exit": done.returncode}

    def verdict(self, *words, **options):
        report = self.report(*words, **options)
        return report["exit"], sorted({finding["rule"] for finding in report["findings"]})


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def shop(work):
    """The same, with a settings file that names the statistics."""
    work.settings()
    return work

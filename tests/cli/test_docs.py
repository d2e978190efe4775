"""The manual's examples.

A page that uses `fixtures/` in a console block is run from top to bottom in one folder. `$ cat FILE`
makes that file, and so does a YAML block that starts with `# FILE`. In what a command prints, `...`
stands for any lines.
"""

import re
import shlex
import subprocess

import pytest
from conftest import BINARY, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, languages):
    return re.findall(rf"(?ms)^```({languages})\n(.*?)^```", page.read_text())


def pattern_of(shown):
    return "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + r"\n" for line in shown.splitlines())


def run_session(work, session):
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session):
        program, *words = shlex.split(command, comments=True)
        if program == "cat":
            work.write(words[0], shown)
            continue
        assert program == "planlint"
        if "--data" in words and not BINARY.with_name("planlint-data").exists():
            pytest.skip("needs Arrow")
        done = subprocess.run(
            [BINARY, *words], cwd=work.path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert re.fullmatch(pattern_of(shown), done.stdout), f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES[1:] if any(" fixtures/" in text for _, text in blocks(page, "console"))],
    ids=lambda page: page.name,
)
def test_the_page_shows_what_planlint_prints(work, page):
    (work.path / "fixtures").symlink_to(ROOT / "fixtures")
    for language, text in blocks(page, "console|yaml"):
        if language == "console":
            run_session(work, text)
        elif name := re.match(r"# (\S+\.yaml)\n", text):
            work.write(name[1], text)


def yaml_examples():
    """Those of statistics and settings. The others are for pre-commit and CI systems."""
    for page in [*PAGES, *sorted((ROOT / "rules").glob("*.md"))]:
        for number, (_, text) in enumerate(blocks(page, "yaml"), 1):
            if not re.search(r"(?m)^(repos|permissions|steps|planlint):|\A +- ", text):
                yield pytest.param(text, id=f"{page.name}-{number}")


@pytest.mark.parametrize("text", list(yaml_examples()))
def test_each_example_of_statistics_or_settings_opens(work, text):
    (work.path / "fixtures").symlink_to(ROOT / "fixtures")
    is_statistics = re.search(r"(?m)^tables:", text)
    work.write("stats.yaml", text if is_statistics else "tables: {}")
    work.write("planlint.yaml", "stats: stats.yaml" if is_statistics else text)
    done = work.run("settings")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_and_flag_exists(work, page):
    text = page.read_text()
    lines = re.findall(r"(?m)`planlint ([^`]+)`", text)
    for _, block in blocks(page, "sh|console"):
        lines += re.findall(r"(?m)(?:^|[$|] )planlint (.*)", block)
    for line in lines:
        command = line.split()[0]
        if command.startswith("-"):
            continue
        usage = work.run(command, "--help").stdout
        assert f"Usage: planlint {command}" in usage, line
        flags = re.findall(r"(?<= )--[a-z-]+", re.split(" -- | #", line)[0])
        assert set(flags) <= set(re.findall(r"--[a-z-]+", usage)), line

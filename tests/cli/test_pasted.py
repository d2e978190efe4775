"""A plan gives the same report however it was pasted."""

import html
import json
import re
from pathlib import Path

import pytest

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
PLANS = [
    "rules/oversized-broadcast/fires-broadcast-join-result.txt",
    "formats/product-in-subquery.4.1.formatted.txt",
    "shop/star.formatted.txt",
]


def each_line(pattern):
    return lambda text: "".join(
        pattern.format(line=line, number=number).rstrip(" ") + "\n"
        for number, line in enumerate(text.rstrip().split("\n"), 1)
    )


def without_heading(text):
    return text.split("\n", 1)[1]


LAYOUTS = {
    "beeline": lambda text: (
        f"+------+\n| plan |\n+------+\n| {text} |\n+------+\n1 row selected (0.1 seconds)\n"
    ),
    "table rows": lambda text: each_line("| {line:500} |")(text) + "+------+\n",
    "show": lambda text: f"+----+\n|plan|\n+----+\n|{text}|\n+----+\n",
    "spark-sql": lambda text: (
        f"spark-sql> EXPLAIN SELECT 1;\n{text}Time taken: 0.05 seconds, Fetched 1 row(s)\n"
    ),
    "csv": lambda text: 'plan\n"' + text + '"\n',
    "repr": lambda text: f"[Row(plan={text!r})]\n",
    "json log": lambda text: (
        json.dumps({"message": text}).replace("=", "\\u003d") + '\n{"message": "done"}\n'
    ),
    "notebook": lambda text: json.dumps(
        {"cells": [{"outputs": [{"text": text.splitlines(True)}]}]}, indent=1
    ),
    "notebook on one line": lambda text: json.dumps(
        {"cells": [{"outputs": [{"text": text.splitlines(True)}]}]}
    ),
    "html": lambda text: f"<pre><code>{html.escape(text.rstrip())}</code></pre>\n",
    "html breaks": lambda text: html.escape(text).replace("\n", "<br>").replace("  ", "&nbsp;&nbsp;"),
    "no-break spaces": lambda text: re.sub(
        r"(?m)^[ :]+", lambda found: found[0].replace(" ", "\u00a0"), text
    ),
    "jira": lambda text: "{code}" + text.rstrip() + "{code}\n",
    "java": each_line('  "{line}\\n" +'),
    "javadoc": lambda text: "/**\n" + each_line(" * {line}")(text) + " */\n",
    "python comment": lambda text: each_line("    # {line}")(text) + "done = True\n",
    "quotation": each_line("> > {line}"),
    "diff": each_line("+{line}"),
    "numbered": each_line("{number:4}  {line}"),
    "airflow": each_line("[2024-01-02, 10:00:{number:03} UTC] INFO - {line}"),
    "colour": each_line("\x1b[31m{line}\x1b[0m"),
    "log message": lambda text: f"24/01/02 10:00:00 INFO Job: plan: {text}24/01/02 10:00:01 INFO Job: done\n",
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "no heading": lambda text: f"Here is the plan:\n\n{without_heading(text)}\nAny idea?\n",
    "fence below the heading": lambda text: f"== Physical Plan ==\n```\n{without_heading(text)}```\n",
    "all but the heading indented": lambda text: (
        "== Physical Plan ==\n" + each_line("    {line}")(without_heading(text))
    ),
    "carriage returns": lambda text: text.replace("\n", "\r"),
    "masked ids": lambda text: re.sub(r"#\d+", "#x", text),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


def outcome(shop, content):
    report = shop.report("check", shop.write("pasted", content))
    joins = [(join["kind"], join["rows"]) for plan in report["plans"] for join in plan["joins"]]
    return report["exit"], joins, sorted(finding["message"] for finding in report["findings"])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("plan", PLANS)
def test_layout(shop, plan, layout):
    text = (FIXTURES / plan).read_text()
    clean = outcome(shop, text)
    assert clean[1]
    assert outcome(shop, LAYOUTS[layout](text)) == clean


def test_details_that_cannot_be_read_are_not_passed_over(shop):
    text = re.sub(r"(?m)^\(", "- (", (FIXTURES / PLANS[1]).read_text())
    assert outcome(shop, text)[0] == 2

"""Each command and report format, on one plan, on a large repository's plans and on ten times as many."""

from __future__ import annotations

from collections.abc import Iterator

import synthetic
from harness import Bench, Command, Row, size_of

FORMATS = ("terminal", "json", "sarif", "junit", "html", "markdown", "github", "gitlab")
USUAL = 1_000
GREP = ("grep", "-rc", "CartesianProduct")


def prepare(bench: Bench, size: int) -> dict[str, Command]:
    """Each plan has a finding and a table of its own, which is the most work for reports and baselines."""
    plans, stats, baseline = f"plans-{size}", f"stats-{size}.json", f"baseline-{size}.json"
    for number in range(size):
        bench.write(f"{plans}/{number}.txt", synthetic.product(number))
    bench.write(stats, synthetic.statistics(size + 1))
    bench.peak_mib([bench.planlint, "baseline", plans, "--stats", stats, "--output", baseline])
    bench.write(f"dated-{stats}", synthetic.with_history(synthetic.statistics(size + 1)))
    judged = (plans, "--stats", stats)
    return {
        **{f"check --format {name}": ["check", *judged, "--format", name] for name in FORMATS},
        "check --baseline": ["check", *judged, "--baseline", baseline],
        "baseline": ["baseline", *judged, "--output", f"new-{baseline}"],
        "show": ["show", *judged],
        "forecast": ["forecast", plans, "--stats", f"dated-{stats}", "--today", "2025-06-01"],
        "lookup": ["lookup", "shop.table_0", "--stats", stats],
        "diff": ["diff", plans, *judged],
        "stats": ["stats", stats, "--output", f"new-{stats}"],
    }


def measure(bench: Bench) -> Iterator[Row]:
    one, usual, large = (prepare(bench, size) for size in (1, USUAL, 10 * USUAL))
    for name, words in {**one, "rules": ["rules"], "explain": ["explain", "cartesian-product"]}.items():
        yield bench.compare(f"{name}, one plan", [bench.planlint, *words], "grep", [*GREP, "plans-1"])

    for name, words in large.items():
        case, command = f"{name}, 10,000 plans, findings and tables", [bench.planlint, *words]
        peak = bench.peak_mib(command)
        grep = [
            *GREP,
            *(word for word in words if str(word).startswith(("plans-", "stats-", "dated-", "baseline-"))),
        ]
        ours, searched, tenth = bench.seconds(command, grep, [bench.planlint, *usual[name]])
        yield Row(case, ours, peak, "grep", searched)
        yield Row(case, ours, peak, "a tenth", tenth, max_ratio=15)

    for case, make in (("tables of one name", synthetic.namesakes), ("columns", synthetic.wide_table)):
        many, few = (bench.write(f"update-{size}.json", make(size)) for size in (10 * USUAL, USUAL))
        update: Command = [bench.planlint, "stats"]
        yield bench.compare(
            f"stats, 10,000 {case}", [*update, many, "-o", many], "a tenth", [*update, few, "-o", few], 15
        )

    for suffix in ("json", "yaml"):
        stats = bench.folder / f"tables.{suffix}"
        bench.peak_mib([bench.planlint, "stats", f"stats-{10 * USUAL}.json", "--output", stats])
        case = f"one plan, 10,000 tables in {suffix.upper()}, {size_of(stats)}"
        yield bench.compare(
            case, [bench.planlint, "check", "plans-1", "--stats", stats], "grep", [*GREP, stats]
        )

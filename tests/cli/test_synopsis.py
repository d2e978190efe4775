"""What `stats` learns from data and from runs, and how a verdict shows its doubt."""

import base64
import json
import random
from collections import Counter

import pytest
from conftest import BINARY, Workspace
from trees import event_log, info, judged, scan, tree

needs_arrow = pytest.mark.skipif(not BINARY.with_name("planlint-data").exists(), reason="needs Arrow")

DAYS = scan("days", "d_day_sk#1:int", "d_year#2:int")
USERS = scan("users", "Id#3:int", "karma#4:int", "tier#5:string")
SALES = scan("sales", "sold_day_sk#6:int", "BuyerUserId#7:int", "ticket#8:int", "amount#9:int")
REVIEWS = scan("reviews", "user_id#10:int", "receipt#11:int")


def make_rows():
    """Sales lie in three of forty years. Karma, tier, sales and reviews all rise together."""
    rng = random.Random(1)
    activity = [int(rng.paretovariate(1.3)) for _ in range(2000)]
    users = [
        (n, min(a, 80) * 10 + rng.randrange(10), "gold" if a > 4 else "plain") for n, a in enumerate(activity)
    ]
    tickets = [(rng.randrange(2000, 2300), n) for n, a in enumerate(activity) for _ in range(min(a, 80))]
    return {
        "days": ("d_day_sk,d_year", [(n, 1980 + n // 100) for n in range(4000)]),
        "users": ("Id,karma,tier", users),
        "sales": (
            "sold_day_sk,BuyerUserId,ticket,amount",
            [
                (day, n, t, users[n][1] + rng.randrange(5))
                for t, (day, n) in enumerate(tickets)
                for _ in range(3)
            ],
        ),
        "reviews": (
            "user_id,receipt",
            [(n, t) for t, (day, n) in enumerate(tickets) if day < 2050 for _ in "ab"],
        ),
    }


ROWS = make_rows()
DAY_ROWS, USER_ROWS, SALE_ROWS, REVIEW_ROWS = (rows for _, rows in ROWS.values())


def where(condition, below):
    return tree(f"Filter {condition}", below)


def join(left_key, right_key, left, right, kind="Inner"):
    return tree(f"SortMergeJoin [{left_key}], [{right_key}], {kind}", left, right)


def write_tables(work, tables):
    for name, (header, rows) in tables.items():
        work.write(f"data/{name}.csv", "\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def with_synopses(work, tables):
    write_tables(work, tables)
    assert work.run("stats", "--data", "data", "--output", "s.json").returncode == 0
    return work


def estimate(work, plan, stats="s.json"):
    report = work.report("check", work.write("q.txt", plan + "\n"), "--stats", stats)
    return report["plans"][0]["joins"][0]["rows"]["estimate"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return with_synopses(Workspace(tmp_path_factory.mktemp("synopses")), ROWS)


def edited(made, edit):
    stats = json.loads(made.read("s.json"))
    edit(stats)
    return made.write("edited.json", json.dumps(stats, indent=1))


def reviews_of(user):
    return sum(1 for row in REVIEW_ROWS if row[0] == user)


ONE_YEAR = join("sold_day_sk#6", "d_day_sk#1", SALES, where("(d_year#2 = 2001)", DAYS))
GOLD = join("BuyerUserId#7", "Id#3", SALES, where("(tier#5 = gold)", USERS))
RANK = (
    "row_number() windowspecdefinition(BuyerUserId#7, amount#9 ASC NULLS FIRST, "
    "specifiedwindowframe(RowFrame, unboundedpreceding$(), currentrow$()))"
)
CASES = {
    "a year of a long calendar": (ONE_YEAR, lambda: sum(2100 <= row[0] < 2200 for row in SALE_ROWS)),
    "a year that is asked for twice": (
        ONE_YEAR.replace("(d_year#2 = 2001)", "((d_year#2 = 2001) AND d_year#2 IN (2001,2002))"),
        lambda: sum(2100 <= row[0] < 2200 for row in SALE_ROWS),
    ),
    "a filter that Spark copies to three keys": (
        join(
            "Id#3",
            "user_id#10",
            join(
                "BuyerUserId#7", "Id#3", where("(BuyerUserId#7 < 1000)", SALES), where("(Id#3 < 1000)", USERS)
            ),
            where("(user_id#10 < 1000)", REVIEWS),
        ),
        lambda: sum(reviews_of(row[1]) for row in SALE_ROWS if row[1] < 1000),
    ),
    "the busy part of a dimension": (GOLD, lambda: sum(USER_ROWS[row[1]][2] == "gold" for row in SALE_ROWS)),
    "filters that agree across a join": (
        join("BuyerUserId#7", "Id#3", where("(amount#9 >= 100)", SALES), where("(karma#4 >= 100)", USERS)),
        lambda: sum(row[3] >= 100 and USER_ROWS[row[1]][1] >= 100 for row in SALE_ROWS),
    ),
    "either of two columns": (
        join("BuyerUserId#7", "Id#3", SALES, where("((karma#4 < 15) OR NOT (tier#5 = plain))", USERS)),
        lambda: sum(USER_ROWS[row[1]][1] < 15 or USER_ROWS[row[1]][2] != "plain" for row in SALE_ROWS),
    ),
    "two facts without their dimension": (
        join("BuyerUserId#7", "user_id#10", where("(amount#9 < 50)", SALES), REVIEWS),
        lambda: sum(reviews_of(row[1]) for row in SALE_ROWS if row[3] < 50),
    ),
    "a filter that Spark copies to both keys": (
        join("BuyerUserId#7", "Id#3", where("(BuyerUserId#7 < 500)", SALES), where("(Id#3 < 500)", USERS)),
        lambda: sum(row[1] < 500 for row in SALE_ROWS),
    ),
    "the buyers of a year, whose items come together": (
        join("Id#3", "BuyerUserId#7", USERS, ONE_YEAR, "LeftSemi"),
        lambda: len({row[1] for row in SALE_ROWS if 2100 <= row[0] < 2200}),
    ),
    "one row for each key, of those that a window ranks": (
        join(
            "user_id#10",
            "BuyerUserId#7",
            REVIEWS,
            where(
                "(rn#20 = 1)",
                tree(f"Window [{RANK} AS rn#20], [BuyerUserId#7], [amount#9 ASC NULLS FIRST]", SALES),
            ),
        ),
        lambda: len(REVIEW_ROWS),
    ),
    "groups of columns that determine each other": (
        join(
            "BuyerUserId#7",
            "Id#3",
            tree("HashAggregate(keys=[ticket#8, sold_day_sk#6, BuyerUserId#7], functions=[])", SALES),
            USERS,
        ),
        lambda: len({row[:3] for row in SALE_ROWS}),
    ),
}


@needs_arrow
@pytest.mark.parametrize(("plan", "count"), CASES.values(), ids=CASES.keys())
def test_a_synopsis_sees_correlation(made, plan, count):
    assert estimate(made, plan) == pytest.approx(count(), rel=0.2)


def make_films():
    """Half of the films have no row, a third have no code, and a few have most of the votes."""
    rng = random.Random(3)
    fame = [min(300, int(rng.paretovariate(1.1))) for _ in range(600)]
    votes = [(n, 1950 + n // 10, n // 10 + 1) for n, count in enumerate(fame) for _ in range(count + 9)]
    return {
        "movies": ("id,code,length", [(n, f"c{n}" * (n % 3 > 0), 60 + fame[n]) for n in range(0, 600, 2)]),
        "votes": ("movie_id,yearID,vote_type_id,stars", [(*row, row[0] // 60) for row in votes]),
        "tags": ("movie_id,weight", [(n, rng.randrange(9)) for n in range(600) for _ in range(fame[n])]),
        "shows": ("film,seats", [(f"c{n}", 9) for n in range(0, 600, 2) if n % 3 for _ in range(fame[n])]),
        "cities": ("id", [(n,) for n in range(15)]),
        "stops": ("city_id,line", [(n, n % 2) for n in range(15) for _ in range(2000 // (n + 1) ** 2)]),
        "homes": ("city_id,rooms", [(n, k % 5) for n in range(15) for k in range(900 // (n + 1) ** 2)]),
        "visits": ("home_no,kind", [(rng.randrange(1000), rng.choice("aaaaaaaaab")) for _ in range(9000)]),
        "owners": ("home_no,age", [(n, 30) for n in range(1000)]),
    }


FILMS = make_films()
MOVIES = scan("movies", "id#1:int", "code#2:string", "length#3:int")
VOTES = scan("votes", "movie_id#4:int", "yearID#5:int", "vote_type_id#6:int", "stars#7:int")
TAGS = scan("tags", "movie_id#8:int")


def pairs(left, right, keep=lambda row: True):
    """Of a join on the first column of each."""
    others = Counter(row[0] for row in FILMS[right][1])
    return sum(others[row[0]] for row in FILMS[left][1] if keep(row))


FAMOUS = max(FILMS["movies"][1], key=lambda row: row[2])[0]
FILM_CASES = {
    "keys that the dimension lacks": (join("movie_id#4", "movie_id#8", VOTES, TAGS), pairs("votes", "tags")),
    "the same, and then the dimension": (
        join("movie_id#4", "id#1", join("movie_id#4", "movie_id#8", VOTES, TAGS), MOVIES),
        pairs("votes", "tags", lambda row: row[0] % 2 == 0),
    ),
    "the rows whose key it lacks": (
        join("movie_id#4", "id#1", VOTES, MOVIES, "LeftAnti"),
        sum(row[0] % 2 for row in FILMS["votes"][1]),
    ),
    "one key that both sides ask for": (
        join(
            "movie_id#4",
            "movie_id#8",
            where(f"(movie_id#4 = {FAMOUS})", VOTES),
            where(f"(movie_id#8 = {FAMOUS})", TAGS),
        ),
        pairs("votes", "tags", lambda row: row[0] == FAMOUS),
    ),
    "a unique column with nulls": (
        join("film#9", "code#2", scan("shows", "film#9:string"), where("(length#3 > 63)", MOVIES)),
        sum(length - 60 for _, code, length in FILMS["movies"][1] if code and length > 63),
    ),
    "a year that is named as a key": (
        join("movie_id#4", "id#1", where("((yearID#5 < 1956) AND (stars#7 = 0))", VOTES), MOVIES),
        pairs("votes", "movies", lambda row: row[0] < 60),
    ),
    "a type that is named as a key": (
        join("movie_id#4", "id#1", where("((vote_type_id#6 <= 6) AND (stars#7 = 0))", VOTES), MOVIES),
        pairs("votes", "movies", lambda row: row[0] < 60),
    ),
    "two facts that crowd on the same rows of one cell": (
        join("city_id#1", "city_id#2", scan("stops", "city_id#1:int"), scan("homes", "city_id#2:int")),
        pairs("stops", "homes"),
    ),
    "keys of which each row passes by itself": (
        join(
            "home_no#1",
            "home_no#2",
            scan("owners", "home_no#1:int"),
            where("(kind#3 = b)", scan("visits", "home_no#2:int", "kind#3:string")),
            "LeftSemi",
        ),
        len({home for home, kind in FILMS["visits"][1] if kind == "b"}),
    ),
}


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    return with_synopses(Workspace(tmp_path_factory.mktemp("films")), FILMS)


@needs_arrow
@pytest.mark.parametrize(("plan", "count"), FILM_CASES.values(), ids=FILM_CASES.keys())
def test_a_synopsis_follows_untidy_keys(films, plan, count):
    assert estimate(films, plan) == pytest.approx(count, rel=0.2)


@needs_arrow
def test_plain_statistics_go_by_the_ranges_of_both_keys(made):
    def keep_plain_figures(stats):
        del stats["synopses"]
        for table in stats["tables"].values():
            for name, column in table["columns"].items():
                table["columns"][name] = {key: column.get(key) for key in ("type", "distinct", "min", "max")}

    plain = edited(made, keep_plain_figures)
    assert estimate(made, ONE_YEAR, plain) == pytest.approx(len(SALE_ROWS) / 3, rel=0.2)
    assert estimate(made, GOLD, plain) != pytest.approx(estimate(made, GOLD), rel=0.1)


@needs_arrow
@pytest.mark.parametrize(("grown", "factor"), [(["sales"], 1000), (["users"], 1), (["sales", "users"], 1000)])
def test_a_synopsis_scales_with_edited_rows(made, grown, factor):
    def grow(stats):
        for name in grown:
            stats["tables"][name]["rows"] *= 1000
            for column in stats["tables"][name]["columns"].values():
                del column["max_degree"], column["degree_norm"]

    assert estimate(made, GOLD, edited(made, grow)) == pytest.approx(factor * estimate(made, GOLD), rel=0.01)


@needs_arrow
def test_a_figure_that_was_typed_later_outranks_the_synopsis(made):
    def retype(stats):
        stats["tables"]["users"]["columns"]["tier"] = {"type": "string", "distinct": 100}

    assert estimate(made, GOLD, edited(made, retype)) == pytest.approx(len(SALE_ROWS) / 100, rel=0.05)


@needs_arrow
def test_a_key_that_no_name_suggests_is_taken_from_a_plan(made):
    plan = join("ticket#8", "receipt#11", where("(amount#9 >= 0)", ONE_YEAR), REVIEWS)
    early = plan.replace("2001", "2000")
    assert (
        made.run("stats", made.write("p.txt", plan + "\n"), "--data", "data", "-o", "p.yaml").returncode == 0
    )
    count = 2 * sum(row[0] < 2050 for row in SALE_ROWS)
    assert estimate(made, early, "p.yaml") == pytest.approx(count, rel=0.2)
    assert estimate(made, early) != pytest.approx(count, rel=0.2)


@needs_arrow
def test_a_synopsis_survives_other_updates_and_is_the_same_each_time(made):
    made.write("typed.yaml", "tables: {regions: {rows: 5}}")
    for sources in (["--data", "data"], ["typed.yaml"]):
        assert made.run("stats", *sources, "--output", "again.json").returncode == 0
    assert json.loads(made.read("again.json"))["synopses"] == json.loads(made.read("s.json"))["synopses"]


@needs_arrow
@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_synopsis_is_named(made, seed):
    def damage(stats):
        packed = bytearray(base64.b64decode(stats["synopses"]["users"]))
        packed[random.Random(seed).randrange(20, len(packed))] ^= 0x55
        stats["synopses"]["users"] = base64.b64encode(packed).decode() if seed else "cut"

    done = made.run("check", made.write("q.txt", GOLD + "\n"), "--stats", edited(made, damage))
    line = next(n for n, text in enumerate(made.read("edited.json").splitlines(), 1) if '"users": "' in text)
    assert done.returncode == 2
    assert "this synopsis is damaged" in done.stdout + done.stderr
    assert f"edited.json:{line}" in done.stdout + done.stderr


@needs_arrow
def test_counts_are_the_same_when_they_do_not_fit_in_memory(work):
    rng = random.Random(2)
    rows = [(n, f"t{rng.randrange(50_000) if n % 3 else 7}") for n in range(100_000)]
    write_tables(work, {"long": ("id,text", rows)})
    for memory in ("4GiB", "16MiB"):
        assert work.run("stats", "--data", "data", "-o", f"{memory}.json", "--memory", memory).returncode == 0
    small, large = (
        json.loads(work.read(f"{m}.json"))["tables"]["long"]["columns"] for m in ("16MiB", "4GiB")
    )
    assert small == large
    assert small["text"]["distinct"] == len({text for _, text in rows})


ORDERS = scan("orders", "customer#1L:bigint", "day#2:date")
CUSTOMERS = scan("customers", "id#3L:bigint")


def logged_run(work, orders=1000, error=""):
    """A filter keeps 900 orders, where a tenth is assumed, and its join gives 450."""
    scans = (info(ORDERS, number_of_output_rows=1), info(CUSTOMERS, number_of_output_rows=2))
    kept = info("Filter (day#2 = 2025-01-31)", scans[0], number_of_output_rows=3)
    joined = info(
        "ShuffledHashJoin [customer#1L], [id#3L], Inner, BuildRight", kept, scans[1], number_of_output_rows=4
    )
    counts = {
        "Event": "org.apache.spark.sql.execution.ui.SparkListenerDriverAccumUpdates",
        "executionId": 0,
        "accumUpdates": [[1, orders], [2, 100], [3, orders * 9 // 10], [4, orders * 45 // 100]],
    }
    return work.write("log", event_log(("count", joined, error, counts)))


def tomorrow(test="(day#12 = 2025-02-01)"):
    """With other ids, the sides exchanged, and another kind of join."""
    orders = where(test, scan("orders", "customer#11L:bigint", "day#12:date"))
    return join("id#13L", "customer#11L", scan("customers", "id#13L:bigint"), orders)


def test_what_a_run_counted_is_the_next_days_estimate(work):
    assert "counted of 2 steps" in work.run("stats", logged_run(work), "--output", "s.json").stdout
    assert estimate(work, tomorrow()) == 450
    assert estimate(work, tomorrow("(day#12 > 2025-02-01)")) != 450
    work.write("s.json", work.read("s.json").replace('"rows": 1000', '"rows": 5000'))
    assert estimate(work, tomorrow()) == 5 * 450


@pytest.mark.parametrize("run", [{"orders": 100}, {"error": "it failed"}])
def test_a_run_on_test_data_or_one_that_failed_teaches_nothing(work, run):
    work.write("s.json", json.dumps({"tables": {"orders": {"rows": 1000}, "customers": {"rows": 100}}}))
    work.run("stats", logged_run(work, **run), "--output", "s.json")
    assert "steps" not in work.read("s.json")


@needs_arrow
@pytest.mark.parametrize("keeps_synopses", [True, False])
def test_long_codes_that_share_their_first_digits_keep_their_place_in_a_range(work, keeps_synopses):
    codes = [10000085000 + n % 400 if n % 2 else 51000000000 + 1000003 * n for n in range(4000)]
    rows = [(n % 50, code) for n, code in enumerate(codes)]
    with_synopses(work, {"coupons": ("shop,upc", rows), "shops": ("shop", [(n,) for n in range(50)])})
    stats = edited(work, lambda stats: keeps_synopses or stats.pop("synopses"))
    coupons = where("(upc#2 <= 10000085300)", scan("coupons", "shop#1:int", "upc#2:bigint"))
    counted = sum(code <= 10000085300 for code in codes)
    guess = estimate(work, join("shop#1", "shop#3", coupons, scan("shops", "shop#3:int")), stats)
    assert counted / 2 < guess < 2 * counted and "10000085" not in work.read("s.json")


def product(work, orders, status):
    """Of the filtered orders with 100,000 customers."""
    kept = where("(status#1 = open)", scan("orders", "status#1:string"))
    tables = {"orders": {"rows": orders, "columns": {"status": status}}, "customers": 1e5}
    findings = judged(work, "cartesian-product", tree("CartesianProduct", kept, CUSTOMERS), tables)
    return findings, work.run("check", "q.txt", "--stats", "sizes.json").stdout


def test_a_verdict_within_the_likely_error_names_what_would_settle_it(work):
    sizes = [10 ** (n / 2) for n in range(6, 24)]
    first = next(size for size in sizes if product(work, size, {})[0])
    _, text = product(work, first / 4, {})
    assert "q.txt:1: cartesian-product could be a warning within the estimate's likely error" in text
    assert "the statistics of the column orders.status would settle it" in text
    assert "this could be harmless within" in product(work, first, {})[1]
    for size in (first / 100, first * 1e6):
        assert "likely error" not in product(work, size, {})[1]

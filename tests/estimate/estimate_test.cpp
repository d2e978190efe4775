#include "estimate/estimate.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <random>

#include "base/text.h"
#include "plans.h"
#include "stats/statistics_file.h"

namespace planlint {
namespace {

const std::string kOrders =
    "FileScan parquet shop.orders[id#1L,user#2L,day#3,kind#4,tags#5] ReadSchema: "
    "struct<id:bigint,user:bigint,day:date,kind:string,tags:array<int>>";
const std::string kUsers =
    "FileScan parquet shop.users[user#11L,land#12] ReadSchema: struct<user:bigint,land:string>";
const std::string kVisits =
    "FileScan parquet shop.visits[user#31L,at#32,page#33] ReadSchema: "
    "struct<user:bigint,at:timestamp,page:string>";
const std::string kUnknown = "Scan ExistingRDD[x#21]";

const Statistics& shop() {
  static const Statistics statistics = read_statistics("stats", fmt::format(R"(
tables:
  orders:
    rows: 1e6
    columns:
      id: {{distinct: 1e6, max_degree: 1}}
      user: {{distinct: 5000, null_share: 0.2}}
      day: {{distinct: 1461, min: 2020-01-01, max: 2023-12-31}}
      kind: {{distinct: 11, padded_length: 8, heavy: {{"{:016x}": 9e5}}}}
      tags: {{avg_elements: 3}}
  visits:
    rows: 1e9
    columns: {{user: {{distinct: 1e6}}, at: {{distinct: 3e8}}, page: {{distinct: 1e6, padded_length: 800}}}}
  users:
    rows: 1e4
    columns: {{user: {{distinct: 1e4, max_degree: 1}}, land: {{distinct: 20, padded_length: 16}}}}
)",
                                                                            value_hash("done")));
  return statistics;
}

/// An operator above its inputs.
std::string over(const std::string& line, const std::string& first, const std::string& second = "") {
  if (second.empty()) return line + "\n+- " + replace_all(first, "\n", "\n   ");
  return line + "\n:- " + replace_all(first, "\n", "\n:  ") + "\n+- " + replace_all(second, "\n", "\n   ");
}

NodeSize size_of(const std::string& tree, const Statistics& statistics = shop()) {
  return estimate(plan_of(tree), statistics, {})[0];
}
double rows_of(const std::string& tree) { return size_of(tree).rows.estimate.value.value_or(-1); }
doctest::Approx about(double value) { return doctest::Approx(value).epsilon(0.02); }
std::string grouped(const std::string& keys, const std::string& input) {
  return over("HashAggregate(keys=[" + keys + "], functions=[])", input);
}

}  // namespace

TEST_CASE("filters use distinct counts, heavy values, nulls and ranges") {
  const auto rows = [](const std::string& condition) {
    return rows_of(over("Filter " + condition, kOrders));
  };
  CHECK(rows("(kind#4 = done)") == about(9e5));
  CHECK(rows("(kind#4 = lost)") == about(1e4));
  CHECK(rows("NOT (kind#4 = done)") == about(1e5));
  CHECK(rows("kind#4 IN (lost,late)") == about(2e4));
  CHECK(rows("isnotnull(user#2L)") == about(8e5));
  CHECK(rows("isnull(user#2L)") == about(2e5));
  CHECK(rows("((day#3 >= 2021-01-01) AND (day#3 < 2022-01-01))") == about(2.5e5));
  CHECK(rows("(year(day#3) = 2022)") == about(2.5e5));
  CHECK(size_of(over("Filter (id#1L = 7)", kOrders)).rows.estimate.upper == 1);
}

TEST_CASE("joins of each type") {
  const auto rows = [](const std::string& type) {
    return rows_of(over("SortMergeJoin [user#11L], [user#2L], " + type, kUsers, kOrders));
  };
  CHECK(rows("Inner") == about(8e5));
  CHECK(rows("LeftOuter") == about(805'000));
  CHECK(rows("RightOuter") == about(1e6));
  CHECK(rows("FullOuter") == about(1'005'000));
  CHECK(rows("LeftSemi") == about(5000));
  CHECK(rows("LeftAnti") == about(5000));
  CHECK(rows("ExistenceJoin(exists#30)") == 1e4);
  CHECK(rows_of(over("BroadcastHashJoin [user#11L], [user#2L], LeftAnti, BuildRight, true", kUsers,
                     kOrders)) <= 1);
  CHECK(size_of(over("SortMergeJoin [user#11L], [user#2L], Inner", kUsers, kOrders)).rows.estimate.upper ==
        1e6);
}

TEST_CASE("with row counts alone, a join on keys does not explode") {
  const Statistics rows_only = read_statistics("stats", "tables: {orders: {rows: 1e6}, users: {rows: 1e4}}");
  CHECK(size_of(over("SortMergeJoin [user#11L], [user#2L], Inner", kUsers, kOrders), rows_only)
            .rows.estimate.value == 1e6);
}

TEST_CASE("an outer join to a summary of unknown size has the rows of the side that it keeps") {
  const Statistics metadata = read_statistics("stats", "tables: {orders: {rows: 1e6}, users: {rows: 1e4}}");
  const auto rows = [&](const std::string& tree) { return size_of(tree, metadata).rows.estimate.value; };
  const std::string summary = grouped("user#2L", kOrders);
  CHECK(rows(over("SortMergeJoin [user#11L], [user#2L], LeftOuter", kUsers, summary)) == 1e4);
  CHECK(!size_of(over("SortMergeJoin [user#11L], [user#2L], LeftOuter", kUsers, summary), metadata)
             .doubts.guessed);
  CHECK(rows(over("SortMergeJoin [user#2L], [user#11L], RightOuter", summary, kUsers)) == 1e4);
  CHECK(!rows(over("SortMergeJoin [user#11L], [user#2L], FullOuter", kUsers, summary)));
  CHECK(!rows(
      over("SortMergeJoin [user#11L], [user#2L], LeftOuter", kUsers, grouped("user#2L, day#3", kOrders))));
}

TEST_CASE("distinct counts follow columns upward") {
  CHECK(rows_of(grouped("k#9", over("Project [upper(kind#4) AS k#9]", kOrders))) == 11);
  CHECK(rows_of(grouped("m#9", over("Project [trunc(day#3, MM) AS m#9]", kOrders))) ==
        doctest::Approx(48).epsilon(0.05));
  CHECK(rows_of(grouped("kind#4", over("Filter kind#4 IN (a,b,c)", kOrders))) == 3);
  CHECK(rows_of(grouped("land#12, kind#4",
                        over("SortMergeJoin [user#11L], [user#2L], Inner", kUsers, kOrders))) == about(220));
  CHECK(rows_of(grouped("c#8", over("Union", over("Project [a AS c#8]", kOrders),
                                    over("Project [b AS c#9]", kUsers)))) == 2);
  CHECK(rows_of(grouped("k#8, spark_grouping_id#9L",
                        over("Expand [[kind#4, 0], [null, 1]], [k#8, spark_grouping_id#9L]", kOrders))) ==
        about(12));
}

TEST_CASE("grouping sets add up") {
  const std::string sets = over("Expand [[kind#4, null, 1], [null, day#3, 2]], [k#7, d#8, gid#9]", kOrders);
  CHECK(rows_of(grouped("k#7, d#8, gid#9", sets)) == about(11 + 1461));
}

TEST_CASE("windows, generators, unions, samples and limits") {
  const std::string ranked = over(
      "Window [row_number() windowspecdefinition(user#2L, day#3 DESC NULLS LAST, "
      "specifiedwindowframe(RowFrame, unboundedpreceding$(), currentrow$())) AS rn#9], [user#2L]",
      kOrders);
  CHECK(rows_of(over("Filter (rn#9 = 1)", ranked)) == about(5000));
  CHECK(rows_of(over("Filter (rn#9 <= 3)", ranked)) == about(15'000));
  CHECK(rows_of(over("Generate explode(tags#5), [id#1L], false, [tag#9]", kOrders)) == 3e6);
  CHECK(rows_of(over("Generate explode([1,2]), [id#1L], false, [n#9]", kOrders)) == 2e6);
  CHECK(rows_of(over("Union", kOrders, kUsers)) == 1'010'000);
  CHECK(rows_of(over("Sample 0.0, 0.1, false, 7", kOrders)) == about(1e5));
  CHECK(rows_of(over("GlobalLimit 7, 2", kOrders)) == 5);
}

TEST_CASE("a computed key has the values that its function leaves") {
  const auto values = [](const std::string& key, const std::string& input = kVisits) {
    return rows_of(grouped("k#9", over("Project [" + key + " AS k#9]", input)));
  };
  const std::string seconds = "unix_timestamp(at#32, yyyy-MM-dd HH:mm:ss, Some(UTC), false)";
  CHECK(values("date_format(at#32, yyyy-MM, Some(UTC))") == about(120));
  CHECK(values("date_format(at#32, EEEE HH, Some(UTC))") == about(7 * 24));
  CHECK(values("date_format(cast(day#3 as timestamp), yyyyMM, Some(UTC))", kOrders) == about(48.5));
  CHECK(values("FLOOR((cast(" + seconds + " as double) / 86400.0))") == about(3653));
  CHECK(values("from_unixtime(" + seconds + ", yyyy-MM-dd, Some(UTC))") == about(3653));
  CHECK(values("FLOOR((cast(datediff(2024-01-01, day#3) as double) / 100.0))", kOrders) == about(15));
  CHECK(values("named_struct(start, (precisetimestampconversion(at#32, TimestampType, LongType) % "
               "604800000000))") == about(522));
  CHECK(values("FLOOR((rand(7) * 49.5))") == about(50));
  CHECK(values("to_date(at#32)") == about(3653));
  CHECK(values("extract(YEAR, at#32)") == about(11));
  CHECK(values("last_day(day#3)", kOrders) == about(48.5));
  CHECK(values("substr(cast(at#32 as string), 1, 7)") == about(120));
  CHECK(values("FLOOR((cast(datediff(current_date(Some(UTC)), day#3) as double) / 100.0))", kOrders) == 15);
  std::string deep = "page#33";
  for (int i = 0; i < 100; ++i) deep += ".part";  // Each level must be looked at once.
  CHECK(values(deep) == -1);
  CHECK(values("soundex(page#33)") < 1e4);
  CHECK(values("length(page#33)") < 100);
  CHECK(rows_of(over("SortMergeJoin [isnull(page#33)], [isnull(land#12)], Inner", kVisits, kUsers)) ==
        about(5e12));
}

TEST_CASE("filters on computed values, times and chance") {
  const auto rows = [](const std::string& condition, const std::string& input = kVisits) {
    return rows_of(over("Filter " + condition, input));
  };
  const double hour = 1e9 / 3653 / 24;
  CHECK(rows("((at#32 >= 2024-06-01 10:00:00) AND (at#32 < 2024-06-01 11:00:00))") == about(hour));
  CHECK(rows("((at#32 >= 1717236000000000) AND (at#32 < 1717239600000000))") == about(hour));
  CHECK(rows("(date_format(cast(day#3 as timestamp), yyyy-MM, Some(UTC)) = 2022-03)", kOrders) ==
        about(1e6 / 48));
  CHECK(rows("(year(day#3) <= 2021)", kOrders) == about(5e5));
  CHECK(rows("(year(day#3) < 2021)", kOrders) == about(2.5e5));
  CHECK(rows("(rand(3) < 0.01)") == about(1e7));
  CHECK(rows("(day#3 = Subquery subquery#7, [id=#8])", kOrders) == about(1e6 / 1461));
  CHECK(rows("(regexp_extract(page#33, ^/(.), 1) = a)") == about(1e6));
}

TEST_CASE("a filter on a window function keeps its share, ties included") {
  const auto rows = [](const std::string& function, const std::string& test) {
    const std::string window =
        "Window [" + function +
        " windowspecdefinition(day#3, kind#4 ASC NULLS FIRST, specifiedwindowframe(RowFrame, "
        "unboundedpreceding$(), currentrow$())) AS r#9]";
    return rows_of(over("Filter (r#9 " + test + ")", over(window, kOrders)));
  };
  CHECK(rows("row_number()", "= 1") == about(1461));
  CHECK(rows("dense_rank(kind#4)", "= 1") == about(1e6 / 11));
  CHECK(rows("ntile(20)", "<= 2") == about(1e5));
  CHECK(rows("percent_rank(kind#4)", "< 0.01") == about(1e4));
}

TEST_CASE("each spelling of a function gives the same estimate") {
  const auto groups = [](const std::string& key) {
    return rows_of(
        over("HashAggregate(keys=[k#9], functions=[])", over("Project [" + key + " AS k#9]", kOrders)));
  };
  CHECK(groups("(date_diff(day#3, 2020-01-01) div 100)") == groups("(datediff(day#3, 2020-01-01) div 100)"));
  CHECK(groups("(datediff(day#3, 2020-01-01) div 100)") < groups("day#3") / 50);
  CHECK(groups("day(day#3)") == groups("dayofmonth(day#3)"));
  CHECK(groups("LAST_DAY(day#3)") == groups("last_day(day#3)"));
}

TEST_CASE("another model can take the place of the one that goes by columns") {
  struct KeepsATenth : CardinalityModel {
    FilterEstimate filter(const Expr&, const Relation&) const override { return {.selectivity = 0.1}; }
    JoinEstimate join(const JoinSide&, const JoinSide& right, bool, const Expr*) const override {
      return {.key_values = right.rows, .key_selectivity = 0.01 / right.rows};
    }
  };
  const Plan plan = plan_of(
      "SortMergeJoin [a#1L], [b#2L], Inner\n:- Filter (a#1L = 7)\n:  +- Range (0, 5000, step=1)\n+- Range "
      "(0, 20, step=1)");
  const Estimates sizes = estimate(plan, {}, {}, KeepsATenth());
  CHECK(*sizes[1].rows.judged.value == about(500));
  CHECK(*sizes[0].rows.judged.value == about(5));
}

TEST_CASE("the rules get the keys of a shuffle") {
  const Plan plan = plan_of(over("Exchange hashpartitioning(kind#4, 200), REPARTITION_BY_COL", kOrders));
  const Statistics& statistics = shop();
  const KeyFacts keys = estimate(plan, statistics, {}).keys.at(0).inputs.at(0);
  CHECK(keys.distinct == statistics.find("orders", "")->column("kind")->distinct);
  CHECK(keys.columns.at(0).origin.column == "kind");
  CHECK_FALSE(keys.is_unique);
}

TEST_CASE("a folded sequence is presumed to be a long calendar") {
  const auto rows = [](const std::string& array) {
    return size_of(over("Generate explode(" + array + "), false, [n#9]", "Scan OneRowRelation[]"))
        .rows.estimate;
  };
  const std::string folded = "org.apache.spark.sql.catalyst.expressions.UnsafeArrayData@";
  const Figure days = rows(folded + "9064a93c");
  CHECK((days.value == 3653 && days.source == Source::Presumed && !days.upper));
}

TEST_CASE("the length of a sequence follows from its ends") {
  CHECK(rows_of(over(
            "Generate explode(sequence(day#3, date_add(day#3, 29), None, Some(UTC))), [id#1L], false, [d#9]",
            kOrders)) == 3e7);
  const std::string ends = over("HashAggregate(keys=[], functions=[min(day#3), max(day#3)])", kOrders);
  CHECK(rows_of(over("Generate explode(sequence(min(day)#7, max(day)#8, None, Some(UTC))), false, [d#9]",
                     ends)) == about(1461));
}

TEST_CASE("an alias that simple mode leaves undefined is the one result of its type") {
  const std::string counted =
      over("HashAggregate(keys=[user#31L], functions=[count(1), max(page#33)])", kVisits);
  CHECK(rows_of(over("Filter (n#9L > 100000)", counted)) ==
        rows_of(over("Filter (count(1)#9L > 100000)", counted)));
  CHECK(rows_of(over("Filter (n#9L > 100000)", counted)) < 1e9 / 100'000);
}

TEST_CASE("the columns of a key do not go together, and an open range reaches every later day") {
  const Statistics rates = read_statistics("stats", R"(
tables:
  rates: {rows: 1e5, columns: {land: {distinct: 100}, day: {distinct: 1000, min: 0, max: 999}}}
  terms: {rows: 10, columns: {start: {min: 0, max: 0}, end: {min: 99, max: 99, null_share: 0.5}}}
)");
  const auto rows = [&](const std::string& tree) { return *size_of(tree, rates).rows.estimate.value; };
  const std::string scan = "FileScan parquet rates[land#1,day#2] ReadSchema: struct<land:string,day:int>";
  const std::string terms = "FileScan parquet terms[start#3,end#4] ReadSchema: struct<start:int,end:int>";
  CHECK(rows(over("Filter ((land#1 = a) AND (day#2 = 5))", scan)) == about(1));
  for (const std::string test : {"(day#2 <= coalesce(end#4, 9999))", "(isnull(end#4) OR (day#2 <= end#4))"})
    CHECK(rows(over("CartesianProduct ((day#2 >= start#3) AND " + test + ")", scan, terms)) == about(5.5e5));
}

TEST_CASE("with no distinct counts, whole rows differ and a date keeps one of its days") {
  const Statistics wide =
      read_statistics("stats", "tables: {wide: {rows: 9e5, columns: {day: {min: 1, max: 90}}}}");
  const auto rows = [&](const std::string& tree) { return size_of(tree, wide).rows.estimate.value; };
  const std::string columns = "day#1, b#2, c#3, d#4, e#5, f#6, g#7, h#8, i#9";
  const std::string scan = "FileScan parquet wide[" + columns + "] ReadSchema: struct<day:date>";
  CHECK(rows(grouped(columns, scan)) == 9e5);
  CHECK_FALSE(rows(grouped("b#2, c#3", scan)));
  CHECK(*rows(over("Filter (day#1 = 1970-01-20)", scan)) == about(1e4));
}

TEST_CASE("a search for duplicates leaves out the pairs of a row with itself") {
  const std::string again = replace_all(kOrders, "#", "#10");
  const std::string join = "SortMergeJoin [user#2L, day#3], [user#102L, day#103], Inner";
  CHECK(rows_of(over(join, kOrders, again)) > 6e5);
  CHECK(rows_of(over(join + ", NOT (id#1L = id#101L)", kOrders, again)) == about(8e5 * 8e5 / 5000 / 1461));
}

TEST_CASE("widths follow columns into the bytes") {
  CHECK(size_of(kUsers).bytes.estimate.value == 1e4 * (8 + 2 * 8 + 16));
  CHECK(size_of(over("Project [land#12 AS a#8, land#12 AS b#9]", kUsers)).bytes.estimate.value ==
        1e4 * (8 + 2 * 8 + 32));
  const std::string as_json =
      "Project [invoke(StructsToJsonEvaluator(Map()).evaluate(struct(page, page#33))) AS j#9]";
  CHECK(size_of(over(as_json, kVisits)).bytes.estimate.value == 1e9 * (8 + 8 + 800));
}

TEST_CASE("unknown is a value, and what the plan proves stands without statistics") {
  CHECK(size_of(over("Filter (x#21 = 1)", kUnknown)).rows.estimate.source == Source::Unknown);
  CHECK(rows_of(over("MysteryOperator [x#21]", kOrders)) == -1);
  const Figure total = size_of(over("HashAggregate(keys=[], functions=[count(1)])", kUnknown)).rows.estimate;
  CHECK((total.value == 1 && total.lower == 1 && total.upper == 1 && total.source == Source::Plan));
  CHECK(size_of(over("CollectLimit 20", kUnknown)).rows.estimate.upper == 20);
  CHECK(size_of("LocalTableScan [x#1]").rows.estimate.source == Source::Presumed);
  CHECK(estimate(plan_of(replace_all(kUsers, "users", "staff")), shop(), {}).uncovered_tables ==
        std::vector<std::string>{"shop.staff"});
}

TEST_CASE("a measurement is judged by only if it was made at the scale of the statistics") {
  const auto judged = [](double scanned, double kept, const Statistics& statistics) {
    Plan plan = plan_of(over("Filter (kind#4 = lost)", kOrders));
    plan.nodes[0].measured.rows = kept;
    plan.nodes[1].measured.rows = scanned;
    return *estimate(plan, statistics, {})[0].rows.judged.value;
  };
  CHECK(judged(1e6, 7, shop()) == 7);
  CHECK(judged(100, 7, shop()) == about(1e4));
  CHECK(judged(1e5, 5e4, shop()) == 5e4);
  CHECK(judged(100, 7, {}) == 7);
}

TEST_CASE("the true rows of random joins lie within the bounds") {
  std::mt19937 random(11);
  for (int round = 0; round < 300; ++round) {
    Statistics statistics;
    std::map<unsigned, double> counts[2];  // Key 0 stands for null.
    for (const int side : {0, 1}) {
      const unsigned rows = random() % 40;
      const unsigned values = 1 + random() % 20;
      for (unsigned row = 0; row < rows; ++row) ++counts[side][random() % (1 + random() % values)];
      ColumnStatistics key{.name = "k", .distinct = 0, .max_degree = 0, .degree_norm = 0};
      for (const auto& [value, count] : counts[side]) {
        if (value == 0) continue;
        ++*key.distinct;
        key.max_degree = std::max(*key.max_degree, count);
        key.degree_norm = std::hypot(*key.degree_norm, count);
      }
      statistics.add({.name = side == 0 ? "db.l" : "db.r", .rows = rows, .columns = {key}});
    }
    double pairs = 0;
    double unmatched[2] = {0, 0};
    for (const int side : {0, 1}) {
      for (const auto& [value, count] : counts[side]) {
        const bool matches = value != 0 && counts[1 - side].contains(value);
        unmatched[side] += matches ? 0 : count;
        pairs += matches && side == 0 ? count * counts[1][value] : 0;
      }
    }
    const std::pair<std::string, double> truths[] = {{"Inner", pairs},
                                                     {"LeftOuter", pairs + unmatched[0]},
                                                     {"RightOuter", pairs + unmatched[1]},
                                                     {"FullOuter", pairs + unmatched[0] + unmatched[1]},
                                                     {"LeftAnti", unmatched[0]}};
    for (const auto& truth : truths) {
      const Figure rows = size_of(over("SortMergeJoin [k#1], [k#2], " + truth.first,
                                       "FileScan csv db.l[k#1] ReadSchema: struct<k:int>",
                                       "FileScan csv db.r[k#2] ReadSchema: struct<k:int>"),
                                  statistics)
                              .rows.estimate;
      INFO(truth.first, " in round ", round);
      REQUIRE((rows.lower <= truth.second && truth.second <= rows.upper.value()));
      REQUIRE((rows.lower <= rows.value && rows.value <= rows.upper));
    }
  }
}

}  // namespace planlint

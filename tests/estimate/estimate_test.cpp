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
const std::string kUnknown = "Scan ExistingRDD[x#21]";

const Statistics& shop() {
  static const Statistics statistics = read_statistics(Document("stats", fmt::format(R"(
tables:
  orders:
    rows: 1e6
    columns:
      id: {{distinct: 1e6, max_degree: 1}}
      user: {{distinct: 5000, null_share: 0.2}}
      day: {{distinct: 1461, min: 2020-01-01, max: 2023-12-31}}
      kind: {{distinct: 11, padded_length: 8, heavy: {{"{:016x}": 9e5}}}}
      tags: {{avg_elements: 3}}
  users:
    rows: 1e4
    columns: {{user: {{distinct: 1e4, max_degree: 1}}, land: {{distinct: 20, padded_length: 16}}}}
)",
                                                                                     value_hash("done"))));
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
  const Statistics rows_only =
      read_statistics(Document("stats", "tables: {orders: {rows: 1e6}, users: {rows: 1e4}}"));
  CHECK(size_of(over("SortMergeJoin [user#11L], [user#2L], Inner", kUsers, kOrders), rows_only)
            .rows.estimate.value == 1e6);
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

TEST_CASE("widths follow columns into the bytes") {
  CHECK(size_of(kUsers).bytes.estimate.value == 1e4 * (8 + 2 * 8 + 16));
  CHECK(size_of(over("Project [land#12 AS a#8, land#12 AS b#9]", kUsers)).bytes.estimate.value ==
        1e4 * (8 + 2 * 8 + 32));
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

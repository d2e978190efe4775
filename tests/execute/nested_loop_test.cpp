// Seeded random joins, against a plain nested loop.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <random>

#include "execute/columns/cast.h"
#include "execute/join/prober.h"
#include "read/operators/expression_parser.h"

namespace planlint {
namespace {

using Cell = std::optional<double>;
using Truth = std::optional<bool>;

// Close integers, integers far apart, doubles and strings, each of which is indexed in its own way.
constexpr int kColumns = 4;
constexpr ColumnId kBuildIds = 10;

struct Rowset {
  std::vector<std::array<Cell, kColumns>> rows;
  std::vector<double> weights;

  Batch batch(ColumnId first_id) const {
    const int64_t count = std::ssize(rows);
    const auto column = [&](int i, double factor) {
      return generate<arrow::DoubleType>(arrow::float64(), count, [&](int64_t row) {
        return rows[row][i] ? Cell(*rows[row][i] * factor) : Cell();
      });
    };
    const ArrayPtr texts = generate<arrow::StringType>(arrow::utf8(), count, [&](int64_t row) {
      return rows[row][3] ? std::optional(fmt::format("{:05}", *rows[row][3] + 5000)) : std::nullopt;
    });
    const Batch batch{
        count,
        {first_id, first_id + 1, first_id + 2, first_id + 3},
        {cast(column(0, 1), arrow::int32()), cast(column(1, 1e12), arrow::int64()), column(2, 1), texts}};
    return batch.weighted({weights.begin(), weights.end()});
  }
};

struct Condition {
  std::string text;
  std::function<Truth(const Cell*, const Cell*)> holds;
};

/// Spark's order: NaN is the greatest, and equal to itself.
int order_of(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) - std::isnan(b);
  return (a > b) - (a < b);
}

class RandomJoins {
 public:
  explicit RandomJoins(unsigned seed) : random_(seed) {}

  int below(int limit) { return static_cast<int>(random_() % limit); }

  Rowset rowset(int rows, int values) {
    Rowset made;
    const bool weighted = below(2) == 0;
    for (int row = 0; row < rows; ++row) {
      auto& cells = made.rows.emplace_back();
      for (Cell& cell : cells) cell = below(8) == 0 ? Cell() : Cell(below(values) - 2);
      if (below(6) == 0) cells[2] = below(2) == 0 ? std::nan("") : -0.0;
      made.weights.push_back(weighted ? 1 + below(3) : 1);
    }
    return made;
  }

  static Condition comparison(std::string sign, int column) {
    return {fmt::format("(p#{} {} b#{})", column, sign, kBuildIds + column),
            [=](const Cell* p, const Cell* b) -> Truth {
              if (!p[column] || !b[column]) return sign == "<=>" ? Truth(!p[column] && !b[column]) : Truth();
              const int order = order_of(*p[column], *b[column]);
              return order == 0 ? sign.find('=') != std::string::npos
                                : sign != "<=>" && sign[0] == (order < 0 ? '<' : '>');
            }};
  }

  static Condition both(const Condition& a, const Condition& b, bool either) {
    return {fmt::format("({} {} {})", a.text, either ? "OR" : "AND", b.text),
            [=](const Cell* p, const Cell* q) {
              const Truth x = a.holds(p, q), y = b.holds(p, q);
              return x == either || y == either ? Truth(either) : x && y ? Truth(!either) : Truth();
            }};
  }

  Condition condition(int depth) {
    if (depth > 0 && below(4) != 0) {
      const Condition first = condition(depth - 1), second = condition(depth - 1);
      return both(first, second, below(3) == 0);
    }
    const int column = below(kColumns);
    const Condition equal = comparison("=", column);
    switch (below(12)) {
      case 0:
        return {"NOT " + equal.text,
                [=](auto* p, auto* b) { return equal.holds(p, b) ? Truth(!*equal.holds(p, b)) : Truth(); }};
      case 1:
        return both(
            equal,
            {"isnull(" + equal.text + ")", [=](auto* p, auto* b) { return Truth(!equal.holds(p, b)); }},
            true);
      case 2: return {"(p#0 > 0)", [](auto* p, auto*) { return p[0] ? Truth(*p[0] > 0) : Truth(); }};
      case 3: return {"isnull(b#13)", [](auto*, auto* b) { return Truth(!b[3]); }};
      case 4:
        return {"((p#0 + b#10) < 3)",
                [](auto* p, auto* b) { return p[0] && b[0] ? Truth(*p[0] + *b[0] < 3) : Truth(); }};
      default: return comparison(std::array{"=", "=", "<=>", "<", "<=", ">", ">="}[below(7)], column);
    }
  }

 private:
  std::mt19937 random_;
};

/// How often each pair of a probe value and a build value, or `exists`, is in the result.
using Tally = std::map<std::pair<Cell, Cell>, double>;

Tally nested_loop(const Rowset& probe, const Rowset& build, const Condition& condition, ProbeMode mode,
                  bool wants_probe, bool wants_build) {
  Tally tally;
  for (size_t i = 0; i < probe.rows.size(); ++i) {
    const Cell own = wants_probe ? probe.rows[i][0] : Cell();
    bool matched = false;
    for (size_t j = 0; j < build.rows.size(); ++j) {
      if (condition.holds(probe.rows[i].data(), build.rows[j].data()) != true) continue;
      matched = true;
      if (mode <= ProbeMode::Outer)
        tally[{own, wants_build ? build.rows[j][0] : Cell()}] += probe.weights[i] * build.weights[j];
    }
    const bool alone =
        mode == ProbeMode::Existence || (mode != ProbeMode::Inner && matched == (mode == ProbeMode::Semi));
    if (alone) tally[{own, mode == ProbeMode::Existence ? Cell(matched) : Cell()}] += probe.weights[i];
  }
  return tally;
}

Tally executed(const Rowset& probe, const Rowset& build, const Condition& condition, ProbeMode mode,
               bool wants_probe, bool wants_build) {
  Arena arena;
  const Evaluator evaluator;
  const Expr expr = parse_expression(condition.text, arena);
  ProbeSpec spec{mode, conjuncts(expr), {}, kBuildIds, 1e9};
  if (wants_probe) spec.wanted.push_back(0);
  if (wants_build) spec.wanted.push_back(kBuildIds);
  const Batch probe_batch = probe.batch(0).select(columns_of({{expr, {.kind = ExprKind::Column, .id = 0}}}));
  const Batch build_batch =
      build.batch(kBuildIds).select(columns_of({{expr, {.kind = ExprKind::Column, .id = kBuildIds}}}));
  Tally tally;
  Prober(spec, build_batch, probe_batch.slice(0, 0), evaluator).join(probe_batch, [&](const Batch& batch) {
    const auto cells = [&](ColumnId id) {
      return as_doubles(batch.find(id) ? batch.find(id) : nulls(arrow::null(), batch.rows));
    };
    const auto left = cells(0), right = cells(kBuildIds);
    for (int64_t row = 0; row < batch.rows; ++row)
      tally[{(*left)[row], (*right)[row]}] += batch.weights ? batch.raw_weights()[row] : 1;
  });
  return tally;
}

TEST_CASE("every kind of join gives the rows of a nested loop") {
  using enum ProbeMode;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    RandomJoins random(seed);
    const int values = seed % 3 == 0 ? 3 : 9;
    const Rowset probe = random.rowset(random.below(40), values),
                 build = random.rowset(random.below(40), values);
    const Condition condition = random.condition(random.below(3));
    const ProbeMode mode = std::array{Inner, Inner, Outer, Semi, Anti, Unmatched, Existence}[random.below(7)];
    const bool wants_probe = random.below(2) == 0,
               wants_build = mode != Semi && mode != Anti && random.below(2) == 0;
    INFO("seed ", seed, ": ", condition.text);
    REQUIRE(executed(probe, build, condition, mode, wants_probe, wants_build) ==
            nested_loop(probe, build, condition, mode, wants_probe, wants_build));
  }
}

TEST_CASE("two inequalities with many matches are counted as by a nested loop") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    RandomJoins random(seed);
    const Rowset probe = random.rowset(700, 900), build = random.rowset(700, 900);
    const Condition condition =
        RandomJoins::both(RandomJoins::comparison(seed % 2 ? "<" : ">=", seed % 4),
                          RandomJoins::comparison(seed < 4 ? "<=" : ">", (seed + 1) % 4), false);
    CHECK(executed(probe, build, condition, ProbeMode::Inner, true, false) ==
          nested_loop(probe, build, condition, ProbeMode::Inner, true, false));
  }
}

}  // namespace
}  // namespace planlint

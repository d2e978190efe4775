#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "estimate/expressions.h"
#include "estimate/model/selectivity.h"
#include "stats/synopsis/key_names.h"

namespace planlint {
namespace {

// Where statistics are missing. The first two are System R's.
constexpr double kAssumedEquality = 0.1;
constexpr double kAssumedInequality = 1.0 / 3;
constexpr double kAssumedPositive = 0.9;  // `x > 0` mostly guards against a rare case.
constexpr double kAssumedPattern = 0.1;
constexpr double kAssumedNulls = 0.1;

/// Whoever asks for large groups expects some.
constexpr double kLeastExtraRows = 0.1;

constexpr double kGappy = 0.9;   ///< Distinct values for each whole number in their range.
constexpr double kRepeats = 10;  ///< Rows for each distinct value.

/// Exponential backoff: conditions that people write together tend to agree, so from the most selective on
/// each counts with this times the exponent of the one before.
constexpr double kBackoff = 0.7;

/// Up to Spark 3.1 a timestamp is printed in microseconds.
std::optional<double> number_beside(const Column& column, const Expr& value) {
  const bool in_micros =
      column.type.kind == TypeKind::Timestamp && value.is_literal() && parse_number(value.text);
  return times(literal_number(value), in_micros ? 1e-6 / kSecondsPerDay : 1);
}

bool is_identifier(std::string_view name) {
  const std::string text = lower(name);
  return is_one_of(std::string_view(text).substr(text.rfind('_') + 1), "id key sk uuid guid email");
}

/// A restriction that is still being gathered from the conjuncts of a condition.
struct ColumnTests : Restriction {
  double assume(double assumed) {
    guessed = is_partly_understood = true;
    return assumed;
  }

  /// Where a number of values lies somewhere from 1 to n, the geometric mean is off by the least factor.
  double equality(const Expr& value) {
    const std::optional<double> domain = column.distinct.domain;
    if (domain && column.distinct.is_excerpt) return assume(1 / std::sqrt(*domain));
    if (domain) return value.is_literal() ? fraction_equal(column, value.text) : 1 / *domain;
    const ValueRange& range = column.range;
    if (column.type.kind == TypeKind::Date && range.min && range.max)
      return assume(1 / (*range.extent() + 1));
    const double most_values = is_identifier(column.origin.column) ? column.origin.table_rows.value_or(1) : 1;
    return assume(std::min(kAssumedEquality, 1 / std::sqrt(std::max(1.0, most_values))));
  }

  /// A rounded value stands for all that round down to it, as in `year(day) = 2024`.
  void compare_rounded(double value, bool is_most, bool is_least, bool included) {
    if (is_least) low = std::max(low, {included ? value : value + column.range.step});
    if (!is_most) return;
    high = least(high, included ? value + column.range.step : value);
    high_included = false;
  }

  /// Whole numbers that repeat and leave gaps are counts or scores, of which most are small. With no
  /// histogram, a range may have as many as if their logarithms were spread evenly.
  double share_of_long_tail() const {
    const ValueRange& range = column.range;
    const std::optional<double> domain = column.distinct.domain;
    if (range.histogram != nullptr || !column.type.is_integral() || range.scale != 1 || !domain ||
        *domain > kGappy * *range.extent() || *domain * kRepeats > column.origin.table_rows ||
        is_named_as_key(column.origin.column))
      return 0;
    const auto stretched = [&](double value) {
      value = std::clamp(value, *range.min, *range.max);
      return std::copysign(std::log1p(std::abs(value)), value);
    };
    return (stretched(high.value_or(kHuge) + 0.5) - stretched(low.value_or(-kHuge) - 0.5)) /
           (stretched(kHuge) - stretched(-kHuge));
  }

  double range_selectivity() {
    if (!low && !high) return 1;
    const ValueRange& range = column.range;
    const std::optional<double> domain = column.distinct.domain;
    if (range.min && range.max) {
      const double within =
          std::max(share_of_long_tail(), (high ? fraction_below(column, *high, high_included) : 1) -
                                             (low ? fraction_below(column, *low, !low_included) : 0));
      // Tables grow past the day on which their statistics were taken, so no range is taken to be empty.
      return std::max(within, 1 / std::max(1.0, domain.value_or(1000)));
    }
    // Each group has a row. Half are assumed to have more than the mean of the rest, with a Pareto tail of
    // index 2.
    if (range.mean && low > std::max(1.0, *range.mean))
      return std::pow(std::max(kLeastExtraRows, *range.mean - 1) / (*low - 1), 2) / 2;
    if (low == 0 && !high) return assume(kAssumedPositive);
    if (!low || !high) return assume(kAssumedInequality);
    const bool is_date = column.type.kind == TypeKind::Date;
    // Whole values are assumed to lie side by side.
    if (domain && (is_date || column.type.is_integral()) && range.scale == 1)
      return std::clamp((*high - *low + 1) / *domain, 1 / *domain, 1.0);
    if (!(range.assumed_extent > 0)) return assume(kAssumedInequality * kAssumedInequality);
    return assume(std::clamp((*high - *low + (is_date ? 1 : 0)) / *range.assumed_extent,
                             1 / domain.value_or(1e6), 1.0));
  }
};

/// Estimates the conjuncts of one condition together.
class Conjunction {
 public:
  explicit Conjunction(const Relation& input) : input_(input) {}

  FilterEstimate estimate(const Expr& condition) {
    for (const Expr& conjunct : conjuncts(condition)) add(*(conjunct_ = &conjunct));
    std::vector<double> selectivities;  // Nulls and ranks are counted, and do not back off.
    for (const auto& [test, selectivity] : result_.others) selectivities.push_back(selectivity);
    for (ColumnTests& tests : columns_) {
      result_.selectivity *= 1 - tests.column.nulls.fraction;
      tests.selectivity *= tests.range_selectivity();
      selectivities.push_back(tests.selectivity);
    }
    result_.selectivity *= backed_off(std::move(selectivities), tests_whole_key());
    result_.selectivity *= result_.top_fraction.value_or(1);
    result_.restrictions.assign(columns_.begin(), columns_.end());
    return std::move(result_);
  }

 private:
  /// Columns with about as many combinations as their table has rows are its key, and so are independent.
  bool tests_whole_key() const {
    double combinations = 1;
    double rows = 0;
    for (const ColumnTests& each : columns_) {
      if (!each.values || !each.column.distinct.domain) continue;
      combinations *= *each.column.distinct.domain;
      rows = std::max(rows, each.column.origin.table_rows.value_or(0));
    }
    return combinations > rows / 2 && combinations < rows * 2;
  }

  ColumnTests& tests_of(const Expr& subject) {
    // A long condition speaks of one thing at a time, so only the latest columns are searched.
    const auto recent = columns_.end() - std::min<ptrdiff_t>(32, std::ssize(columns_));
    const auto found = std::find_if(
        recent, columns_.end(), [&](const ColumnTests& each) { return same_expr(*each.subject, subject); });
    return found != columns_.end()
               ? *found
               : columns_.emplace_back(ColumnTests{{&subject, column_of(subject, input_)}});
  }

  void add(const Expr& conjunct) {
    const Exprs args = conjunct.args;
    if (conjunct.is_column()) return add_flag(tests_of(conjunct));
    // A runtime filter only anticipates a join, which accounts for it.
    if (conjunct.has(kRuntimeFilter) || args.empty()) return;
    if (conjunct.has(kEquality | kInequality)) return add_comparison(conjunct);
    if (conjunct.is(Fn::IsNotNull) || conjunct.is(Fn::In)) {
      ColumnTests& tests = tests_of(args[0]);
      if (args.size() > 1 && args.back().kind != ExprKind::Subquery) add_list(tests, args.subspan(1));
      return;
    }
    add_other(other_selectivity(conjunct));
    result_.guessed = result_.guessed || conjunct.kind == ExprKind::Call;
  }

  void add_other(double selectivity) { result_.others.emplace_back(conjunct_, selectivity); }

  double other_selectivity(const Expr& test) const {
    const auto selectivity = [&](const Expr& part) { return estimate_filter(part, input_).selectivity; };
    if (test.is(Fn::Not))
      return std::max(1 - selectivity(test.args[0]), test.args[0].is(Fn::IsNull) ? 0 : kLeastSelectivity);
    if (test.is(Fn::Or)) {  // Its branches are assumed to be independent.
      double failing = 1;
      for (const Expr& branch : test.args) failing *= 1 - selectivity(branch);
      return 1 - failing;
    }
    if (test.is(Fn::IsNull)) {
      const Column column = column_of(test.args[0], input_);
      const ColumnStatistics* statistics = column.frequencies.statistics;
      const bool is_known = column.nulls.fraction > 0 || (statistics != nullptr && statistics->null_share);
      return is_known ? column.nulls.fraction : kAssumedNulls;
    }
    if (test.has(kPattern)) {  // Some value is taken to match.
      const std::optional<double> values = column_of(test.args[0], input_).distinct.domain;
      return std::clamp(1 / values.value_or(kHuge), kAssumedPattern, kAssumedSelectivity);
    }
    return test.is(Fn::ArrayContains) ? kAssumedPattern : kAssumedSelectivity;
  }

  static void add_flag(ColumnTests& tests) {
    const Expr truth{.kind = ExprKind::Literal, .text = "true"};
    tests.selectivity *= tests.column.true_fraction ? std::max(*tests.column.true_fraction, kLeastSelectivity)
                         : tests.column.distinct.domain ? tests.equality(truth)
                                                        : tests.assume(kAssumedSelectivity);
    tests.values = 1;
    tests.literals = {{truth.text}};
  }

  void add_list(ColumnTests& tests, Exprs values) {
    const bool is_set = values[0].kind == ExprKind::Set;
    if (is_set && values[0].id < 0) return add_other(kAssumedSelectivity);
    const double count = static_cast<double>(is_set ? values[0].id : std::ssize(values));
    // The values that a set prints stand for those that it leaves out. Those of a long one are not looked up.
    std::vector<Expr> known(values.begin(), values.end());
    if (is_set && count <= 1000 && !values[0].text.empty()) {
      known.clear();
      for (const std::string_view value : set_values(values[0]))
        known.push_back({.kind = ExprKind::Literal, .text = value});
    }
    double sum = 0;
    for (const Expr& value : known) sum += tests.equality(value) * count / static_cast<double>(known.size());
    // Of two lists for one column, the shorter is taken to be a part of the other.
    if (!tests.literals.empty() && count >= std::ssize(tests.literals)) return;
    const double share = std::min(tests.guessed ? kAssumedSelectivity : 1, sum);
    tests.selectivity = tests.literals.empty() ? tests.selectivity * share : share;
    if (std::ssize(known) != count || !std::ranges::all_of(known, &Expr::is_literal) ||
        std::ranges::any_of(values, &Expr::withheld))
      tests.is_partly_understood = true;
    tests.literals.clear();
    for (const Expr& value : known)
      tests.literals.push_back({value.text, number_beside(tests.column, value)});
    if (std::ranges::all_of(values, is_constant)) tests.values = least(tests.values, count);
  }

  void add_comparison(const Expr& comparison) {
    const Expr& left = comparison.args[0];
    const Expr& right = comparison.args[1];
    const bool is_equality = comparison.has(kEquality);
    const bool included = is_equality || comparison.is(Fn::LessOrEqual) || comparison.is(Fn::GreaterOrEqual);
    if (same_expr(left, right)) return add_other(included ? 1 : 0);
    // Spark puts this before an explode, whose mean number of elements allows for empty arrays already.
    if (comparison.is(Fn::Greater) && left.is(Fn::Size) && right.text == "0") return;
    const bool flipped = is_constant(left);
    const Expr& value = flipped ? left : right;
    if (!is_constant(value)) {  // The values of the column with fewer are assumed to be among the other's.
      const std::optional<double> domain =
          std::max(column_of(left, input_).distinct.domain, column_of(right, input_).distinct.domain);
      return add_other(!is_equality ? kAssumedSelectivity : domain ? 1 / *domain : kAssumedEquality);
    }
    ColumnTests& tests = tests_of(flipped ? right : left);
    const std::optional<double> number = number_beside(tests.column, value);
    const bool is_upper_bound = !is_equality && is_less(comparison) != flipped;
    if (tests.column.rows_per_rank && number && (is_equality || is_upper_bound)) {
      add_top_rows(*tests.column.rows_per_rank, is_equality ? 1 : included ? *number : *number - 1);
    } else if (number && tests.column.range.min && tests.column.range.step > 0) {
      tests.compare_rounded(*number, is_upper_bound || is_equality, !is_upper_bound, included);
    } else if (is_equality) {
      add_list(tests, {&value, 1});
    } else if (!number) {
      tests.selectivity *= tests.assume(kAssumedInequality);
    } else if (is_upper_bound) {
      tests.high = least(tests.high, number);
      tests.high_included = included;
    } else {
      tests.low = std::max(tests.low, number);
      tests.low_included = included;
    }
  }

  void add_top_rows(double rows_per_rank, double ranks) {
    if (rows_per_rank == 0 || !(input_.rows.value > 0)) return add_other(kAssumedSelectivity);
    result_.top_fraction =
        result_.top_fraction.value_or(1) * std::clamp(ranks * rows_per_rank / *input_.rows.value, 0.0, 1.0);
  }

  const Relation& input_;
  FilterEstimate result_;
  std::vector<ColumnTests> columns_;
  const Expr* conjunct_ = nullptr;  ///< The one that is being added.
};

}  // namespace

double backed_off(std::vector<double> selectivities, bool independent) {
  std::ranges::sort(selectivities);
  double result = 1, exponent = 1;
  for (const double each : selectivities) {
    result *= std::pow(std::clamp(each, 0.0, 1.0), exponent);
    exponent *= independent ? 1 : kBackoff;
  }
  return result;
}

FilterEstimate estimate_filter(const Expr& condition, const Relation& input) {
  return Conjunction(input).estimate(condition);
}

}  // namespace planlint

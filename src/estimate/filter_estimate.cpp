#include "estimate/filter_estimate.h"

#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "estimate/columns.h"
#include "estimate/distribution.h"

namespace planlint {
namespace {

constexpr double kAssumedEqualShare = 0.1;
constexpr double kAssumedRangeShare = 1.0 / 3;
constexpr double kAssumedPatternShare = 0.1;
constexpr double kAssumedNullShare = 0.1;

/// Conditions that people write together tend to agree, so each further one counts for less.
constexpr double kBackoff = 0.7;

constexpr Expr kTrue{.kind = ExprKind::Literal, .text = "true"};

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

/// All that the conjuncts of a condition say of one column or expression.
struct Restriction {
  const Expr* subject = nullptr;
  Column column;
  bool drops_nulls = false;
  bool guessed = false;
  double share = 1;              ///< Of the values that are not null, apart from the range.
  std::optional<double> values;  ///< How many an equality or IN leaves.
  std::optional<double> low;
  std::optional<double> high;
  bool low_included = true;
  bool high_included = true;

  double assume(double assumed) {
    guessed = true;
    return assumed;
  }

  double equal_share(const Expr& value) {
    if (&value == &kTrue && !column.domain) return assume(kAssumedShare);
    if (column.domain && column.is_excerpt) return assume(1 / std::sqrt(*column.domain));
    if (column.domain) return value.is_literal() ? *share_equal(column, value.text) : 1 / *column.domain;
    // A name like "customer_id" has somewhere between a few values and one a row.
    const double rows = is_identifier(column.origin) ? column.table_rows.value_or(1) : 1;
    return assume(std::min(kAssumedEqualShare, 1 / std::sqrt(std::max(1.0, rows))));
  }

  /// A rounded value stands for all that round down to it, as in `year(day) = 2024`.
  void compare_rounded(double value, bool is_most, bool is_least, bool included) {
    if (is_least) low = std::max(low, {included ? value : value + column.step});
    if (!is_most) return;
    high = least(high, included ? value + column.step : value);
    high_included = false;
  }

  double range_share() {
    if (!low && !high) return 1;
    if (column.min && column.max) {
      const double share_in_range = (high ? *share_below(column, *high, high_included) : 1) -
                                    (low ? *share_below(column, *low, !low_included) : 0);
      // Tables grow past the day on which their statistics were taken, so no range is taken to be empty.
      return std::max(share_in_range, 1 / std::max(1.0, column.domain.value_or(1000)));
    }
    if (column.mean && low > *column.mean) return std::pow(*column.mean / *low, 2) / 2;
    if (low && high && column.domain && (column.type.kind == TypeKind::Date || column.type.is_integral()) &&
        column.scale == 1) {
      return std::clamp((*high - *low + 1) / *column.domain, 1 / *column.domain, 1.0);
    }
    if (low && high && column.span > 0) {
      const double whole_day = column.type.kind == TypeKind::Date ? 1 : 0;
      return assume(
          std::clamp((*high - *low + whole_day) / *column.span, 1 / column.domain.value_or(1e6), 1.0));
    }
    return assume(low && high ? kAssumedRangeShare * kAssumedRangeShare : kAssumedRangeShare);
  }
};

/// Estimates the conjuncts of one condition together.
class Conjunction {
 public:
  Conjunction(const Expr& condition, const Relation& input) : input_(input) {
    for (const Expr& conjunct : conjuncts(condition)) add(conjunct);
    for (Restriction& restriction : restrictions_) {
      if (restriction.drops_nulls) exact_share_ *= 1 - restriction.column.null_share;
      restriction.share *= restriction.range_share();
      shares_.push_back(restriction.share);
    }
  }

  double share() {
    std::ranges::sort(shares_);
    const double backoff = names_one_row() ? 1 : kBackoff;
    double share = exact_share_;
    double weight = 1;
    for (const double each : shares_)
      share *= std::pow(std::clamp(each, 0.0, 1.0), std::exchange(weight, weight * backoff));
    return share;
  }

  void apply(Relation& relation) {
    // The top row of each group keeps every group, so it thins no column.
    const double kept = share();
    if (keeps_top_rows_ && relation.rows.value) *relation.rows.value *= exact_share_;
    relation.thin(keeps_top_rows_ && exact_share_ > 0 ? kept / exact_share_ : kept);
    if (keeps_top_rows_)
      std::ranges::for_each(relation.columns(), [](Column& column) { column.skew = nullptr; });
    relation.guessed = relation.guessed || assumed_;
    for (const Restriction& restriction : restrictions_) {
      if (restriction.guessed) relation.note_guess(restriction.column);
      const Expr& subject = without_wrappers(*restriction.subject);
      if (Column* column = subject.is_column() ? relation.find(subject.id) : nullptr)
        narrow(*column, restriction, relation);
    }
  }

 private:
  /// Columns with as many combinations as their table has rows are its key, and so do not go together.
  bool names_one_row() const {
    double combinations = 1;
    double rows = 0;
    for (const Restriction& each : restrictions_) {
      if (!each.values || !each.column.domain) continue;
      combinations *= *each.column.domain;
      rows = std::max(rows, each.column.table_rows.value_or(0));
    }
    return combinations > rows / 2 && combinations < rows * 2;
  }

  static void narrow(Column& column, const Restriction& restriction, Relation& relation) {
    if (restriction.drops_nulls) column.null_share = 0;
    if (restriction.values) {
      column.domain = least(column.domain, restriction.values);
      column.distinct = least(restriction.column.distinct, restriction.values);
      if (restriction.subject->is_column()) {
        column.max_distinct = least(column.max_distinct, restriction.values);
        relation.rows.upper = least(relation.rows.upper, times(restriction.values, column.max_degree));
      }
    } else if (restriction.share < 1 && column.domain) {
      column.domain = std::max(1.0, *column.domain * restriction.share);
      column.distinct = least(column.distinct, column.domain);
    }
    if (restriction.share < 1) column.skew = nullptr;
    if (restriction.low && restriction.high && restriction.subject->is_column())
      column.span = times(column.span, restriction.share);
    if (!column.min || !column.max || !restriction.subject->is_column()) return;
    column.min = std::clamp(restriction.low.value_or(*column.min), *column.min, *column.max);
    column.max = std::clamp(restriction.high.value_or(*column.max), *column.min, *column.max);
  }

  Restriction& restriction_of(const Expr& subject) {
    // A long condition speaks of one thing at a time, so only the latest restrictions are searched.
    const auto recent = restrictions_.end() - std::min<ptrdiff_t>(32, std::ssize(restrictions_));
    const auto found = std::find_if(recent, restrictions_.end(), [&](const Restriction& each) {
      return same_expr(*each.subject, subject);
    });
    Restriction& restriction =
        found != restrictions_.end()
            ? *found
            : restrictions_.emplace_back(Restriction{&subject, column_of(subject, input_)});
    restriction.drops_nulls = true;
    return restriction;
  }

  void add(const Expr& conjunct) {
    const std::string_view name = conjunct.kind == ExprKind::Call ? conjunct.text : "";
    const Exprs args = conjunct.args;
    // Spark's runtime filters only anticipate a join, which accounts for them.
    if (name == "dynamicpruningexpression" || name == "might_contain" ||
        (conjunct.is_literal() && conjunct.text == "true"))
      return;
    if (conjunct.is_column()) return add_list(restriction_of(conjunct), {&kTrue, 1});
    if (name.empty() || args.empty()) return shares_.push_back(args.empty() ? 1 : kAssumedShare);
    if (name == "isnotnull" || name == "gpuisnotnull") {
      restriction_of(args[0]);
    } else if (args.size() == 2 && is_one_of(name, "= <=> < <= > >=")) {
      add_comparison(name, args[0], args[1]);
    } else if (name == "in") {
      Restriction& restriction = restriction_of(args[0]);
      if (args.back().kind != ExprKind::Subquery) add_list(restriction, args.subspan(1));
    } else {
      shares_.push_back(other_share(name, args));
      assumed_ = true;
    }
  }

  double other_share(std::string_view name, Exprs args) const {
    if (name == "not")
      return std::max(1 - share_passing(args[0], input_), args[0].is_call("isnull") ? 0 : kLeastShare);
    if (name == "or") {
      double failing = 1;
      for (const Expr& arg : args) failing *= 1 - share_passing(arg, input_);
      return 1 - failing;
    }
    if (name == "isnull") {
      const Column column = column_of(args[0], input_);
      return column.null_share > 0 || (column.skew != nullptr && column.skew->null_share) ? column.null_share
                                                                                          : kAssumedNullShare;
    }
    return is_one_of(name, "like rlike StartsWith EndsWith Contains array_contains") ? kAssumedPatternShare
                                                                                     : kAssumedShare;
  }

  void add_list(Restriction& restriction, Exprs values) {
    if (values.empty()) return;
    const bool is_set = values[0].kind == ExprKind::Set;
    if (is_set && values[0].id < 0) return shares_.push_back(kAssumedShare);
    const double count = static_cast<double>(is_set ? values[0].id : std::ssize(values));
    double share = 0;
    if (is_set && count > 1000) {
      share = count * restriction.equal_share({});
    } else if (is_set) {
      const std::vector<std::string_view> printed = set_values(values[0]);
      for (const std::string_view value : printed)
        share += restriction.equal_share({.kind = ExprKind::Literal, .text = value}) * count /
                 static_cast<double>(printed.size());
    } else {
      for (const Expr& value : values) share += restriction.equal_share(value);
    }
    restriction.share *= std::min(restriction.guessed ? kAssumedShare : 1, share);
    if (std::ranges::all_of(values, is_constant)) restriction.values = least(restriction.values, count);
  }

  void add_comparison(std::string_view name, const Expr& left, const Expr& right) {
    const bool flipped = is_constant(left);
    const Expr& value = flipped ? left : right;
    const bool is_equality = name == "=" || name == "<=>";
    if (same_expr(left, right)) return shares_.push_back(contains(name, "=") ? 1 : 0);
    // Spark puts this before an explode, whose mean number of elements allows for empty arrays already.
    if (name == ">" && left.is_call("size") && right.text == "0") return;
    if (!is_constant(value)) {
      const std::optional<double> domain =
          std::max(column_of(left, input_).domain, column_of(right, input_).domain);
      return shares_.push_back(is_equality ? 1 / domain.value_or(1 / kAssumedEqualShare) : kAssumedShare);
    }
    Restriction& restriction = restriction_of(flipped ? right : left);
    const std::optional<double> number = number_beside(restriction.column, value);
    const bool is_upper_bound = name.starts_with('<') != flipped;
    if (restriction.column.ranked_groups && number && (is_equality || is_upper_bound)) {
      return add_top_rows(restriction.column,
                          is_equality ? 1 : *number - static_cast<double>(!name.ends_with('=')));
    }
    if (number && restriction.column.min && restriction.column.step > 0) {
      restriction.compare_rounded(*number, is_upper_bound || is_equality, !is_upper_bound || is_equality,
                                  name.ends_with('=') || is_equality);
    } else if (is_equality) {
      add_list(restriction, {&value, 1});
    } else if (!number) {
      restriction.share *= restriction.assume(kAssumedRangeShare);
    } else if (is_upper_bound) {
      restriction.high = least(restriction.high, number);
      restriction.high_included = name.ends_with('=');
    } else {
      restriction.low = std::max(restriction.low, number);
      restriction.low_included = name.ends_with('=');
    }
  }

  void add_top_rows(const Column& rank, double rows) {
    if (*rank.ranked_groups == 0 || !(input_.rows.value > 0)) return shares_.push_back(kAssumedShare);
    exact_share_ *= std::clamp(rows * *rank.ranked_groups / *input_.rows.value, 0.0, 1.0);
    keeps_top_rows_ = true;
  }

  const Relation& input_;
  std::vector<Restriction> restrictions_;
  std::vector<double> shares_;
  double exact_share_ = 1;  ///< Of conditions that are counted, not estimated: nulls and ranks.
  bool keeps_top_rows_ = false;
  bool assumed_ = false;
};

}  // namespace

double share_passing(const Expr& condition, const Relation& input) {
  return Conjunction(condition, input).share();
}

void apply_filter(const Expr& condition, Relation& relation) {
  const std::optional<double> before = relation.rows.value;

  Conjunction(condition, relation).apply(relation);
  if (!before) return;
  // Only a proof makes a relation empty.
  relation.rows.value = least(std::max(*relation.rows.value, std::min(1.0, *before)), relation.rows.upper);
}

}  // namespace planlint

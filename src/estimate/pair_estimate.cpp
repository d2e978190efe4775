#include "estimate/pair_estimate.h"

#include <cmath>

#include "base/text.h"
#include "estimate/columns.h"
#include "estimate/distribution.h"
#include "estimate/filter_estimate.h"
#include "estimate/transforms.h"

namespace planlint {
namespace {

class PairEstimator {
 public:
  PairEstimator(const Relation& left, const Relation& right, std::optional<double> key_values)
      : left_(left), right_(right), key_values_(key_values) {}

  double pair_share(const Expr& condition) const {
    double share = 1;
    std::optional<Comparison> open[2];
    for (const Expr& conjunct : conjuncts(condition)) {
      const bool on_left = left_.has_column_of(conjunct);
      const bool on_right = right_.has_column_of(conjunct);
      const std::optional<Comparison> compared = comparison(conjunct);
      if (on_left != on_right &&
          (!compared || conjunct.args[0].is_literal() || conjunct.args[1].is_literal())) {
        share *= share_passing(conjunct, on_left ? left_ : right_);
      } else if (compared && compared->sign != "=" && compared->sign != "<=>") {
        if (open[compared->left_is_less]) share *= kAssumedShare;
        open[compared->left_is_less] = compared;
      } else {
        share *= other_share(conjunct, compared);
      }
    }
    if (open[0] && open[1]) return share * range_share(*open[1], *open[0]);
    for (const std::optional<Comparison>& single : open) {
      if (single) share *= inequality_share(*single).value_or(kAssumedShare);
    }
    return share;
  }

 private:
  /// A comparison of one side's value with the other's, turned so that the left side's comes first.
  struct Comparison {
    Column left;
    Column right;
    std::string_view sign;
    bool left_is_less;
  };

  /// `end IS NULL OR day <= end` compares with an end whose nulls pass whatever the day.
  std::optional<Comparison> open_comparison(const Expr& either) const {
    const size_t test_at = either.args[0].is_call("isnull") ? 1 : 0;
    const Expr &test = either.args[test_at], &unset = either.args[1 - test_at];
    std::optional<Comparison> compared =
        unset.is_call("isnull") && unset.args.size() == 1 ? comparison(test) : std::nullopt;
    if (!compared || compared->sign == "=" || compared->sign == "<=>") return std::nullopt;
    const bool on_left = left_.has_column_of(unset);
    Column& end = on_left ? compared->left : compared->right;
    if (end.id != unset.args[0].id) return std::nullopt;
    end.filled_share = end.null_share;
    end.filler = on_left == compared->left_is_less ? -kHuge : kHuge;
    return compared;
  }

  std::optional<Comparison> comparison(const Expr& expr) const {
    if (expr.is_call("or") && expr.args.size() == 2) return open_comparison(expr);
    if (expr.kind != ExprKind::Call || expr.args.size() != 2 || !is_one_of(expr.text, "= <=> < <= > >="))
      return std::nullopt;
    const bool flipped = right_.has_column_of(expr.args[0]) || left_.has_column_of(expr.args[1]);
    return Comparison{column_of(expr.args[flipped ? 1 : 0], left_),
                      column_of(expr.args[flipped ? 0 : 1], right_), expr.text,
                      expr.text.starts_with('<') != flipped};
  }

  static std::optional<double> inequality_share(const Comparison& each) {
    const bool or_equal = each.sign.ends_with('=');
    const std::optional<double> below = share_below(each.left, each.right, each.left_is_less == or_equal);
    return below && !each.left_is_less ? 1 - *below : below;
  }

  /// Two inequalities that point opposite ways hold a value within a range. At least one holds for any pair.
  double range_share(const Comparison& less, const Comparison& greater) const {
    const std::optional<double> a = inequality_share(less);
    const std::optional<double> b = inequality_share(greater);
    // With no ranges to go by, ranges that start at the same value overlap, and others do not.
    const bool range_is_left =
        less.right.origin == greater.right.origin &&
        (less.left.origin != greater.left.origin || less.left.shift != greater.left.shift);
    const double ranges = (range_is_left ? left_ : right_).rows.value.value_or(1);
    const double starts = (range_is_left ? less.left : less.right).domain.value_or(ranges);
    const double tiled = 1 / std::max(1.0, key_values_ ? std::min(starts, ranges / *key_values_) : starts);
    const Column &one_end = range_is_left ? less.left : less.right,
                 &other_end = range_is_left ? greater.left : greater.right;
    if (const auto length = constant_distance(one_end, other_end); length && one_end.extent() > 0) {
      const double by_chance = std::min(1.0, std::abs(*length) / *one_end.extent());
      // The rows of one key tend to lie close together.
      return key_values_ ? std::cbrt(by_chance * std::pow(std::max(by_chance, tiled / 2), 2)) : by_chance;
    }
    return a && b && *a + *b > 1 ? std::max(*a + *b - 1, tiled / 2) : tiled;
  }

  double other_share(const Expr& conjunct, const std::optional<Comparison>& equality) const {
    const double one_partner = 1 / std::max(1.0, least(left_.rows.value, right_.rows.value).value_or(1));
    if (equality) {
      const std::optional<double> domain = std::max(equality->left.domain, equality->right.domain);
      return domain         ? share_matching(equality->left, equality->right, *domain)
             : !key_values_ ? one_partner
                            : kAssumedShare;
    }
    if (conjunct.is_call("or")) {
      double failing = 1;
      for (const Expr& arg : conjunct.args) failing *= 1 - pair_share(arg);
      return 1 - failing;
    }
    if (conjunct.is_call("not") && !conjunct.args.empty())
      return std::max(1 - pair_share(conjunct.args[0]), kLeastShare);
    if (conjunct.is_call("isnull")) return 0;
    // A pattern or a function as the whole condition is a lookup: a row finds about one partner.
    return !key_values_ ? one_partner : kAssumedShare;
  }

  const Relation& left_;
  const Relation& right_;
  std::optional<double> key_values_;
};

}  // namespace

double share_of_pairs(const Expr& condition, const Relation& left, const Relation& right,
                      std::optional<double> key_values) {
  return PairEstimator(left, right, key_values).pair_share(condition);
}

}  // namespace planlint

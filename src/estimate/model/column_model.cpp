#include <cmath>

#include "estimate/model/selectivity.h"

namespace planlint {
namespace {

/// Sides of a self-join whose rows differ by less than this fraction are assumed to have the same filters.
constexpr double kSameRows = 0.01;

bool is_self_join(const JoinSide& left, const JoinSide& right) {
  const Lineage& a = left.keys[0].origin;
  const Lineage& b = right.keys[0].origin;
  return !a.table.empty() && a.table == b.table && a.column == b.column;
}

/// As `a.id < b.id` does in a search for duplicates.
bool parts_a_row_from_itself(const Expr* condition) {
  return condition != nullptr && std::ranges::any_of(conjuncts(*condition), [](const Expr& part) {
           const Expr& test = part.is(Fn::Not) ? part.args[0] : part;
           const bool excludes_equal =
               part.is(Fn::Not) ? test.is(Fn::Equal) : test.is(Fn::Less) || test.is(Fn::Greater);
           return excludes_equal && test.args[0].is_column() && test.args[0].text == test.args[1].text;
         });
}

/// The values of the key with more that the join draws on. A calendar has far more days than the range that
/// its facts lie in, and whoever filters it asks for days in that range. A filter that keeps more days than
/// the range has cannot mean only those, so it gets half the benefit of the doubt.
double values_in_play(const JoinSide& left, const JoinSide& right) {
  const bool left_has_more = left.keys[0].distinct.domain > right.keys[0].distinct.domain;
  const JoinSide& more = left_has_more ? left : right;
  const Column &few = (left_has_more ? right : left).keys[0], &many = more.keys[0];
  const std::optional<double> kept = more.relation.distinct(many);
  const double all = *many.distinct.domain;
  if (!kept || !few.range.min || !few.range.max || !many.range.min || !many.range.max) return all;
  const double share =
      fraction_below(many, *few.range.max, true) - fraction_below(many, *few.range.min, false);
  const double in_range = std::max(*few.distinct.domain, all * share);
  return kept <= in_range ? in_range : std::min(all, std::max(in_range, std::sqrt(*kept * all)));
}

/// Assumes containment: each key of the side with fewer is among those of the other. Filters on other columns
/// are assumed to be independent of the keys, unless both sides have the same ones.
double key_values(const JoinSide& left, const JoinSide& right) {
  const bool self_join = is_self_join(left, right);
  if (!left.distinct.domain || !right.distinct.domain) {  // The smaller table's key is assumed to be unique.
    if (self_join) return std::max(left.rows, right.rows);
    return std::max({std::min(left.table_rows, right.table_rows), left.distinct.domain.value_or(1),
                     right.distinct.domain.value_or(1)});
  }
  if (self_join && std::abs(left.rows - right.rows) < kSameRows * left.rows)
    return std::max(left.distinct.count.value_or(1), right.distinct.count.value_or(1));
  if (left.keys.size() == 1) return values_in_play(left, right);
  return std::max(*left.distinct.domain, *right.distinct.domain);
}

/// Of two rows with no null key, where the distinct values of each key are known.
double key_selectivity(const JoinSide& left, const JoinSide& right, double values, const Expr* condition) {
  const bool single = left.keys.size() == 1;
  double independent = 1;
  for (size_t i = 0; i < left.keys.size(); ++i) {
    const Column& a = left.keys[i];
    const Column& b = right.keys[i];
    const double domain = single ? values : std::max({1.0, *a.distinct.domain, *b.distinct.domain});
    const double both_filled = a.nulls.filled_fraction * b.nulls.filled_fraction;
    const double neither_filled = (1 - a.nulls.filled_fraction) * (1 - b.nulls.filled_fraction);
    independent *= both_filled + neither_filled * fraction_matching(a, b, domain);
  }
  if (is_self_join(left, right) && parts_a_row_from_itself(condition)) {
    const double with_itself = single ? 1 / (left.table_rows * left.matchable + 1) : 0;
    return std::max(independent - with_itself, kLeastSelectivity * independent);
  }
  // Several keys agree at least as often as independent ones would, and so often that each row finds its own.
  return single ? independent : std::max(1 / values, independent);
}

LikelyError error_of(const FilterEstimate& filter) {
  LikelyError error;
  size_t conditions = filter.others.size();
  for (const Restriction& restriction : filter.restrictions) {
    if (restriction.selectivity == 1) continue;
    const ColumnStatistics* figures = restriction.column.frequencies.statistics;
    const bool has_shape = figures != nullptr && (figures->max_degree || !figures->quantiles.empty());
    const bool is_sure = has_shape && ++conditions == 1;
    if (!restriction.guessed)
      error.add(is_sure ? kErrorOfFigures : kErrorOfIndependence, LikelyError::Remedy::Synopsis,
                restriction.column.origin);
  }
  return error;
}

/// Only a whole table on the side of a unique key leaves nothing to assume.
LikelyError error_of(const JoinSide& left, const JoinSide& right, const Expr* condition) {
  LikelyError error;
  if (condition != nullptr) error.add(kErrorOfIndependence, LikelyError::Remedy::Run);
  if (left.keys.empty() || right.keys.empty()) return error;
  const auto is_whole_lookup = [](const JoinSide& side) {
    return side.has_unique_key && side.rows >= side.table_rows;
  };
  const JoinSide& larger = left.rows > right.rows ? left : right;
  const JoinSide& uncounted = left.distinct.domain ? right : left;
  if (is_whole_lookup(left) || is_whole_lookup(right)) {
    error.add(kErrorOfFigures, LikelyError::Remedy::Synopsis, larger.keys[0].origin);
  } else if (!uncounted.distinct.domain) {
    error.add(kErrorOfIndependence, LikelyError::Remedy::ColumnFigures, uncounted.keys[0].origin);
  } else {
    error.add(kErrorOfIndependence, LikelyError::Remedy::Synopsis, larger.keys[0].origin);
  }
  return error;
}

class ColumnModel : public CardinalityModel {
 public:
  FilterEstimate filter(const Expr& condition, const Relation& input) const override {
    FilterEstimate result = estimate_filter(condition, input);
    result.error = error_of(result);
    return result;
  }

  JoinEstimate join(const JoinSide& left, const JoinSide& right, bool on_keys,
                    const Expr* condition) const override {
    JoinEstimate result{.error = error_of(left, right, condition)};
    const bool printed = !left.keys.empty() && left.keys.size() == right.keys.size();
    if (on_keys) {
      result.key_values = std::max(1.0, printed ? key_values(left, right) : std::min(left.rows, right.rows));
      const bool counted = printed && left.distinct.domain && right.distinct.domain;
      result.key_selectivity =
          left.matchable * right.matchable *
          (counted ? key_selectivity(left, right, result.key_values, condition) : 1 / result.key_values);
    }
    if (condition != nullptr) {
      result.condition_selectivity =
          pair_selectivity(*condition, left.relation, right.relation,
                           on_keys ? std::optional(result.key_values) : std::nullopt);
    }
    return result;
  }
};

}  // namespace

const CardinalityModel& column_model() {
  static const ColumnModel kModel;
  return kModel;
}

}  // namespace planlint

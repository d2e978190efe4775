#include "estimate/operator_estimates.h"

namespace planlint {
namespace {

void narrow(Column& column, const Restriction& restriction, Relation& relation) {
  const bool is_bare = restriction.subject->is_column();  // A cast may give two values the same result.
  column.nulls.fraction = 0;
  if (restriction.values) {
    column.distinct.count = restriction.column.distinct.count;
    column.distinct.limit_to(restriction.values);
  } else if (restriction.selectivity < 1 && column.distinct.domain) {
    column.distinct.limit_to(std::max(1.0, *column.distinct.domain * restriction.selectivity));
  }
  if (restriction.values || restriction.selectivity < 0.5) column.distinct.is_chosen = true;
  if (restriction.selectivity < 1) column.frequencies = {};
  if (!is_bare) return;
  column.bounds.distinct = least(column.bounds.distinct, restriction.values);
  relation.rows.upper = least(relation.rows.upper, times(restriction.values, column.bounds.degree));
  ValueRange& range = column.range;
  if (restriction.low && restriction.high)
    range.assumed_extent = times(range.assumed_extent, restriction.selectivity);
  if (!range.min || !range.max) return;
  range.min = std::clamp(restriction.low.value_or(*range.min), *range.min, *range.max);
  range.max = std::clamp(restriction.high.value_or(*range.max), *range.min, *range.max);
}

/// Whoever leaves out some values of a column by name is assumed to leave out its hot one.
void drop_excluded_hot_values(const Expr& condition, Relation& relation) {
  for (const Expr& part : conjuncts(condition)) {
    if (!part.is(Fn::Not) || !(part.args[0].has(kEquality) || part.args[0].is(Fn::In))) continue;
    const Expr& subject = without_wrappers(part.args[0].args[0]);
    if (Column* column = subject.is_column() ? relation.find(subject.id) : nullptr) {
      column->frequencies = {};
      column->nulls.filled_fraction = 0;
    }
  }
}

}  // namespace

std::vector<Restriction> apply_filter(const Expr& condition, Relation& relation,
                                      const CardinalityModel& model) {
  const std::optional<double> before = relation.rows.value;
  FilterEstimate filter = model.filter(condition, relation);
  const double top_fraction = filter.top_fraction.value_or(1);
  relation.rows.value = times(before, top_fraction);
  relation.sample(top_fraction > 0 ? filter.selectivity / top_fraction : 0);
  if (filter.joint) relation.joint = std::move(*filter.joint);
  if (filter.top_fraction) {
    for (Column& column : relation.columns()) column.frequencies = {};
    relation.drop_places();
    relation.joint = {};
  }
  drop_excluded_hot_values(condition, relation);
  relation.doubts.error.add(filter.error);
  if (filter.guessed) relation.doubts.note_guess({});
  for (const Restriction& restriction : filter.restrictions) {
    if (restriction.guessed) relation.doubts.note_guess(restriction.column.origin);
    const Expr& subject = without_wrappers(*restriction.subject);
    if (Column* column = subject.is_column() ? relation.find(subject.id) : nullptr)
      narrow(*column, restriction, relation);
  }
  // Only a proof makes a relation empty.
  if (before)
    relation.rows.value = least(std::max(*relation.rows.value, std::min(1.0, *before)), relation.rows.upper);
  return std::move(filter.restrictions);
}

}  // namespace planlint

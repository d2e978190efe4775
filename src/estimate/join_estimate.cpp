#include <cmath>

#include "estimate/expressions.h"
#include "estimate/joint/regroup.h"
#include "estimate/operator_estimates.h"

namespace planlint {
namespace {

/// A column with so many distinct values for each row of its table is assumed to be unique.
constexpr double kUniqueFraction = 0.95;

/// What a join does to the columns of one side.
struct SideEffect {
  double matched_fraction;
  std::optional<double> max_copies;
  double padded_fraction;  ///< Of the output rows, those in which this side is null.
  bool keeps_unmatched;

  void apply(Relation& side, Exprs keys) const {
    if (!keeps_unmatched) drop_unmatched(side, keys);
    const std::optional<double> copies =
        max_copies ? std::optional(std::max(1.0, *max_copies)) : std::nullopt;
    for (Column& column : side.columns()) {
      column.distinct.count = side.distinct(column);
      column.bounds = {least(column.bounds.distinct, side.rows.upper), times(column.bounds.degree, copies),
                       times(column.bounds.degree_norm, copies)};
      if (padded_fraction == 0) continue;
      column.nulls.fraction = std::lerp(column.nulls.fraction, 1.0, padded_fraction);
      column.bounds.distinct = plus(column.bounds.distinct, 1);
    }
    if (copies != 1) side.unique_key.clear();
  }

  /// Whole keys find no partner, whereas the values of other columns, and of parts of a key, are lost by
  /// chance.
  void drop_unmatched(Relation& side, Exprs keys) const {
    side.sample(std::clamp(matched_fraction, 0.0, 1.0));
    for (const Expr& key : keys) {
      const Expr& bare = without_wrappers(key);
      Column* column = bare.is_column() ? side.find(bare.id) : nullptr;
      if (column == nullptr) continue;
      column->nulls.fraction = 0;
      DistinctValues& distinct = column->distinct;
      if (keys.size() == 1 && distinct.count && distinct.domain)
        distinct.count = std::clamp(*distinct.domain * matched_fraction, 1.0, std::max(1.0, *distinct.count));
    }
  }
};

/// The rows of each type of join, from the pairs that the model expects to match.
class JoinEstimator {
 public:
  JoinEstimator(const Node& node, const JoinMatch& match)
      : node_(node),
        join_(*node.as<Join>()),
        left_(match.left),
        right_(match.right),
        on_keys_(match.on_keys),
        pairs_(match.pairs) {}

  Figure rows() const {
    Figure figure = bounds();
    const Figure& left = left_.relation.rows;
    const Figure& right = right_.relation.rows;
    figure.source = std::min(left.source, right.source);
    if (left.value && right.value && !(keeps_left_rows_only() && right.source == Source::Ceiling)) {
      figure.value = std::max(expected_rows(), std::min({1.0, *left.value, *right.value}));
    } else if (left.value && keeps_left_rows_only()) {
      figure.value = *left.value * (gives_each_left_row() ? 1 : kAssumedSelectivity);
      figure.source = left.source;
    }
    if (const Relation* side = deciding_side()) {
      figure.value = side->rows.value;
      figure.source = side->rows.source;
    }
    if (figure.value)
      figure.value = std::max(figure.lower, *least(std::min(*figure.value, kHuge), figure.upper));
    return figure;
  }

  /// Where nothing is known of one side but that it is unique, an outer join gives each row of the other
  /// once.
  const Relation* deciding_side() const {
    for (const auto& [side, other] : {std::pair(Side::Left, Side::Right), {Side::Right, Side::Left}}) {
      if (of(side).relation.rows.source > Source::Ceiling &&
          of(other).relation.rows.source <= Source::Ceiling && keeps_unmatched(side) &&
          !keeps_unmatched(other) && max_partners(other) == 1)
        return &of(side).relation;
    }
    return nullptr;
  }

  SideEffect effect_on(Side side, const Figure& rows) const {
    const Side other = side == Side::Left ? Side::Right : Side::Left;
    const bool known = left_.relation.rows.value && right_.relation.rows.value && rows.value > 0;
    const double matched = known ? matched_fraction(side) : 1;
    if (side == Side::Left && keeps_left_rows_only())
      return {matched, 1, 0, join_.type != JoinType::LeftSemi};
    // An outer join can always give a null, and never gives only nulls.
    const double unmatched = known ? of(other).rows * (1 - matched_fraction(other)) / *rows.value : 0;
    const double padded = keeps_unmatched(other) ? std::clamp(unmatched, 1e-9, 0.999) : 0;
    return {matched, max_partners(other), padded, keeps_unmatched(side)};
  }

  bool gives_right_columns() const { return !keeps_left_rows_only() || join_.type == JoinType::LeftSingle; }

  /// An outer join keeps that of the side whose rows all stay.
  void set_joint(Relation& left, Relation& right) const {
    if (join_.type == JoinType::LeftSemi && pairs_.left_with_partner) left.joint = *pairs_.left_with_partner;
    if (keeps_left_rows_only() || keeps_unmatched(Side::Left)) right.drop_places();
    if (keeps_unmatched(Side::Right)) {
      left.drop_places();
      left.joint = right.joint;
    }
    if (join_.type != JoinType::Inner && join_.type != JoinType::Cross) return;
    right.shift_places(left.joint.scans());
    left.joint = pairs_.pairs;
    if (!left.joint.empty()) return;
    left.drop_places();
    right.drop_places();
  }

 private:
  const JoinSide& of(Side side) const { return side == Side::Left ? left_ : right_; }

  bool gives_each_left_row() const {
    return join_.type == JoinType::Existence || join_.type == JoinType::LeftSingle;
  }
  bool keeps_left_rows_only() const {
    return gives_each_left_row() || join_.type == JoinType::LeftSemi || join_.type == JoinType::LeftAnti;
  }
  bool keeps_unmatched(Side side) const {
    return join_.type == JoinType::FullOuter ||
           join_.type == (side == Side::Left ? JoinType::LeftOuter : JoinType::RightOuter);
  }

  double inner_rows() const {
    return left_.rows * right_.rows * pairs_.key_selectivity * pairs_.condition_selectivity;
  }

  /// The fraction of a side's rows that find a partner. A row's key must be among the other side's, and then
  /// each row with that key is assumed to meet the condition independently.
  double matched_fraction(Side side) const {
    const JoinSide& own = of(side);
    const JoinSide& other = side == Side::Left ? right_ : left_;
    const double other_keys =
        on_keys_ ? std::clamp(other.distinct.count.value_or(other.rows), 1e-9, pairs_.key_values) : 1;
    const double candidates = other.rows * other.matchable / other_keys;
    const double passing = pairs_.condition_selectivity;
    const double any_passes =
        passing >= 1 ? std::min(1.0, candidates) : -std::expm1(candidates * std::log1p(-passing));
    const double with_key = pairs_.with_partner[side == Side::Left ? 0 : 1].value_or(
        own.matchable * other_keys / pairs_.key_values);
    return std::min(with_key * any_passes, own.rows > 0 ? inner_rows() / own.rows : 0);
  }

  /// The most partners that a row of the other side can find on this one.
  std::optional<double> max_partners(Side side) const {
    return least(of(side).max_degree, of(side).relation.rows.upper);
  }

  double expected_rows() const {
    const double matched = matched_fraction(Side::Left);
    if (gives_each_left_row()) return left_.rows;
    if (join_.type == JoinType::LeftSemi) return left_.rows * matched;
    if (join_.type == JoinType::LeftAnti) {
      // One null makes NOT IN give nothing. A filter on the subquery is assumed to leave the nulls out.
      const bool meets_null =
          join_.null_aware && right_.rows >= right_.table_rows && right_.rows * (1 - right_.matchable) >= 1;
      return meets_null ? 0 : left_.rows * std::max(1 - matched, kLeastSelectivity);
    }
    return inner_rows() + (keeps_unmatched(Side::Left) ? left_.rows * (1 - matched) : 0) +
           (keeps_unmatched(Side::Right) ? right_.rows * (1 - matched_fraction(Side::Right)) : 0);
  }

  Figure bounds() const {
    const Figure& left = left_.relation.rows;
    const Figure& right = right_.relation.rows;
    if (keeps_left_rows_only()) return {.lower = gives_each_left_row() ? left.lower : 0, .upper = left.upper};
    Figure figure{.upper = least(times(left.upper, max_partners(Side::Right)),
                                 times(right.upper, max_partners(Side::Left)))};
    for (size_t i = 0; i < std::min(left_.keys.size(), right_.keys.size()); ++i) {  // Cauchy-Schwarz.
      if (const auto norms = times(left_.keys[i].bounds.degree_norm, right_.keys[i].bounds.degree_norm))
        figure.upper = least(figure.upper, std::ceil(*norms * (1 + 1e-9)));
    }
    if (left.upper == 0 || right.upper == 0) figure.upper = 0;
    if (join_.pairwise() && node_.condition == nullptr)
      figure.lower = std::min(kHuge, left.lower * right.lower);
    for (const Side side : {Side::Left, Side::Right}) {
      if (!keeps_unmatched(side)) continue;
      const Figure& own = of(side).relation.rows;
      const std::optional<double> partners = max_partners(side == Side::Left ? Side::Right : Side::Left);
      figure.lower = std::max(figure.lower, own.lower);
      figure.upper = plus(figure.upper, own.upper);
      if (partners && join_.type != JoinType::FullOuter)
        figure.upper = least(figure.upper, times(own.upper, std::max(1.0, *partners)));
    }
    if (figure.upper >= kHuge) figure.upper.reset();
    return figure;
  }

  const Node& node_;
  const Join& join_;
  const JoinSide& left_;
  const JoinSide& right_;
  bool on_keys_;
  const JoinEstimate& pairs_;
};

}  // namespace

// Several keys are assumed to be independent, up to the rows that they come from.
JoinSide::JoinSide(const Relation& relation, Exprs key_exprs)
    : relation(relation), rows(relation.rows.value.value_or(0)) {
  for (size_t place = 0; place < key_exprs.size(); place += starts_null_safe_key(key_exprs, place) ? 2 : 1) {
    Column& key = keys.emplace_back(column_of(key_exprs[place], relation));
    recount_values(key, relation);
    const std::optional<double> of_table = key.origin.table_rows;
    table_rows = std::max(table_rows, of_table.value_or(rows));
    distinct = {times(distinct.count, relation.distinct(key)), times(distinct.domain, key.distinct.domain)};
    matchable *= 1 - key.nulls.fraction;
    max_degree = least(max_degree, key.bounds.degree);
    has_unique_key = has_unique_key ||
                     (of_table > 1 && rows <= of_table && key.distinct.domain >= kUniqueFraction * *of_table);
  }
  if (relation.is_unique_on(keys)) max_degree = 1;
  if (keys.size() > 1 && distinct.domain)
    distinct.domain = std::min(*distinct.domain, std::max(table_rows, rows));
  if (distinct.count) distinct.count = std::min(*distinct.count, rows);
}

JoinMatch::JoinMatch(const Node& join, const Relation& left_rows, const Relation& right_rows,
                     const CardinalityModel& model)
    : left(left_rows, join.as<Join>()->left_keys),
      right(right_rows, join.as<Join>()->right_keys),
      on_keys(!left.keys.empty() || !join.as<Join>()->pairwise()),
      pairs(model.join(left, right, on_keys, join.condition)) {}

void apply_join(const Node& node, const JoinMatch& match, Relation& left, Relation& right) {
  const Join& join = *node.as<Join>();
  const JoinEstimator estimator(node, match);
  const Figure rows = estimator.rows();
  const SideEffect on_left = estimator.effect_on(Side::Left, rows);
  const SideEffect on_right = estimator.effect_on(Side::Right, rows);
  const Relation* deciding = estimator.deciding_side();
  const bool is_certain = deciding != nullptr && !deciding->doubts.guessed;
  estimator.set_joint(left, right);
  on_left.apply(left, join.left_keys);
  if (estimator.gives_right_columns()) {
    on_right.apply(right, join.right_keys);
    left.append(right.columns());
    left.inherit_doubts(right);
  } else {
    left.doubts.add(right.doubts);
  }
  left.doubts.error.add(match.pairs.error);
  if (is_certain)
    left.doubts = {
        .run_scale = left.doubts.run_scale, .from_bytes = left.doubts.from_bytes, .error = left.doubts.error};
  if (join.type == JoinType::RightOuter || join.type == JoinType::FullOuter) left.unique_key.clear();
  if (join.exists != nullptr)
    left.append({{Column{.id = join.exists->id,
                         .type = {TypeKind::Boolean},
                         .distinct = {2, 2},
                         .true_fraction = on_left.matched_fraction}}});
  left.rows = rows;
}

}  // namespace planlint

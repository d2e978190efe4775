#include <cmath>
#include <functional>

#include "estimate/model/selectivity.h"
#include "estimate/model/synopsis_filter.h"

namespace planlint {
namespace {

/// A key of each side that the join equates, and what the synopses say of that.
struct KeyMatch {
  KeyUse left;
  KeyUse right;
  Joint pairs;
  double selectivity;
};

using FindKeys = std::vector<KeyUse> (Joint::*)(std::span<const Place>) const;

std::vector<KeyUse> keys_of_synopses(const JoinSide& side, FindKeys find) {
  std::vector<Place> places;
  places.reserve(side.keys.size());
  for (const Column& key : side.keys) places.push_back(key.has_table_values() ? key.place : Place{});
  return (side.relation.joint.*find)(places);
}

/// Those of most columns come first, and then the most selective.
std::vector<KeyMatch> key_matches(const JoinSide& left, const JoinSide& right, FindKeys find) {
  const Joint &a = left.relation.joint, &b = right.relation.joint;
  const std::vector<KeyUse> others = keys_of_synopses(right, find);
  std::vector<KeyMatch> matches;
  for (const KeyUse& own : keys_of_synopses(left, find)) {
    for (const KeyUse& other : others) {
      if (own.positions != other.positions || !own.key->shares_cells_with(*other.key)) continue;
      std::optional<Joint> pairs = a.joined(own, b, other);
      if (!pairs) continue;
      const double selectivity = pairs->mass() / a.mass() / b.mass() / std::max(own.growth, other.growth);
      matches.push_back({own, other, std::move(*pairs), std::min(1.0, selectivity)});
    }
  }
  std::ranges::stable_sort(matches, {}, [](const KeyMatch& match) {
    return std::pair(-std::ssize(match.left.positions), match.selectivity);
  });
  return matches;
}

/// Of the keys that the first match leaves. Where that finds one row, the other columns of the two rows are
/// taken to repeat what it says.
double selectivity_of_rest(const JoinSide& left, const JoinSide& right, std::span<const KeyMatch> matches) {
  const KeyMatch& first = matches[0];
  const auto of_matched_row = [&](const JoinSide& side, size_t key) {
    return side.relation.joint.share_a_row(side.keys[key].place, side.keys[first.left.positions[0]].place);
  };
  const auto domain_in_pairs = [&](const Column& key, int scans_before) {
    const Place place{key.place.scan + scans_before, key.place.column};
    if (!key.place || !first.pairs.is_current(place)) return key.distinct.domain;
    return least(key.distinct.domain,
                 first.pairs.spread(place, left.rows * right.rows * first.selectivity).domain);
  };
  const bool finds_one_row = first.left.key->owned || first.right.key->owned;
  double selectivity = 1;
  for (size_t key = 0; key < left.keys.size(); ++key) {
    if (std::ranges::count(first.left.positions, key) > 0) continue;
    const Column &a = left.keys[key], &b = right.keys[key];
    const auto own = std::ranges::find(matches, std::vector{key},
                                       [](const KeyMatch& each) { return each.left.positions; });
    if (finds_one_row && of_matched_row(left, key) && of_matched_row(right, key)) {
      selectivity *= 1 - std::max(a.nulls.fraction, b.nulls.fraction);
    } else if (own != matches.end()) {
      selectivity *= own->selectivity;
    } else if (const std::optional<double> domain =
                   std::max(domain_in_pairs(a, 0), domain_in_pairs(b, left.relation.joint.scans()))) {
      selectivity *= fraction_matching(a, b, std::max(1.0, *domain));
    }
  }
  return selectivity;
}

/// The rows of one side whose key the other side has.
std::optional<Joint> rows_with_partner(const JoinSide& side, const KeyUse& own, const JoinSide& other_side,
                                       const KeyUse& other) {
  std::vector<double> present = other_side.relation.joint.spread(other, other_side.rows).present;
  for (size_t cell = 0; cell < present.size(); ++cell) {
    const double used = other.key->cells[cell].used;
    if (own.key == other.key && used > 0) present[cell] /= used;  // A table has its own keys.
    present[cell] = std::min(1.0, present[cell] * std::min(1.0, other.growth / own.growth));
  }
  return side.relation.joint.with_keys(own, std::move(present));
}

/// A join of a table's column with itself, bin by bin.
void refine_by_bins(const JoinSide& left, const JoinSide& right, JoinEstimate& result) {
  const Column &a = left.keys[0], &b = right.keys[0];
  const Joint &first = left.relation.joint, &second = right.relation.joint;
  if (!a.has_table_values() || !b.has_table_values() || !first.is_current(a.place) ||
      !(left.rows * right.rows > 0) || first.column_at(a.place) != second.column_at(b.place))
    return;
  const SynopsisColumn& column = *first.column_at(a.place);
  const ValueSpread own = first.spread(a.place, left.rows), other = second.spread(b.place, right.rows);
  const std::vector<double> all = column.histograms.rows_by_bin(first.cell_rows(a.place.scan));
  const auto pairs_of = [&](std::span<const double> x, std::span<const double> y) {
    double pairs = 0;
    for (size_t bin = ColumnBins::kOther; bin < all.size(); ++bin)
      pairs += x[bin] * y[bin] / column.bins.values[bin];
    return pairs;
  };
  std::optional<Joint> kept = first.filtered(formula_of(a.place, other.present));
  const std::optional<Joint> others = second.filtered(formula_of(b.place, own.present));
  if (!kept || !others || column.bins.size() == ColumnBins::kFirst) return;
  // The whole column's pairs tell how unevenly the values within a bin are used.
  const ColumnStatistics* figures = a.frequencies.statistics;
  const double skew = figures != nullptr && figures->degree_norm
                          ? std::pow(*figures->degree_norm, 2) / pairs_of(all, all)
                          : 1;
  result.key_selectivity =
      std::min(1.0, std::max(1.0, skew) * pairs_of(own.rows, other.rows) / left.rows / right.rows);
  result.with_partner = {kept->mass() / first.mass(), others->mass() / second.mass()};
  result.pairs = kept->crossed(*others);
  result.left_with_partner = std::move(kept);
}

/// Whether each of its comparisons has a constant on one side.
bool tests_constants(const Expr& condition) {
  if (condition.is(Fn::And) || condition.is(Fn::Or) || condition.is(Fn::Not))
    return std::ranges::all_of(condition.args, tests_constants);
  return std::ranges::count_if(condition.args, std::not_fn(is_constant)) <= 1;
}

/// Lets the synopses judge what they can of a join's condition.
void refine_condition(const JoinSide& left, const JoinSide& right, const Expr& condition, bool on_keys,
                      JoinEstimate& result) {
  Relation pairs = left.relation;
  Relation others = right.relation;
  others.shift_places(left.relation.joint.scans());
  pairs.append(others.columns());
  pairs.joint = result.pairs;
  std::vector<Expr> covered, rest;
  for (const Expr& part : conjuncts(condition)) {
    const bool is_placed = !has_part(part, [&](const Expr& each) {
      const Column* column = each.is_column() ? pairs.find(each.id) : nullptr;
      return each.is_column() && (column == nullptr || !column->place);
    });
    (is_placed && tests_constants(part) ? covered : rest).push_back(part);
  }
  const auto all_of = [](Exprs parts) { return Expr{.kind = ExprKind::Call, .fn = Fn::And, .args = parts}; };
  if (covered.empty()) return;
  std::optional<Joint> kept =
      pairs.joint.filtered(condition_formula(estimate_filter(all_of(covered), pairs), pairs));
  if (!kept) return;
  result.condition_selectivity = std::min(1.0, kept->mass() / pairs.joint.mass()) *
                                 pair_selectivity(all_of(rest), left.relation, right.relation,
                                                  on_keys ? std::optional(result.key_values) : std::nullopt);
  result.pairs = std::move(*kept);
}

/// Where a synopsis expects no row at all, the table has more likely grown past it, so the columns' figures
/// stand.
class SynopsisModel : public CardinalityModel {
 public:
  FilterEstimate filter(const Expr& condition, const Relation& input) const override {
    FilterEstimate result = column_model().filter(condition, input);
    if (input.joint.empty() || result.top_fraction) return result;
    result.joint = input.joint.filtered(condition_formula(result, input));
    if (result.joint) {
      result.selectivity = std::min(1.0, result.joint->mass() / input.joint.mass());
      result.error.factor = result.error.largest = std::min(result.error.factor, kErrorOfFigures);
    }
    result.error.remedy = LikelyError::Remedy::Run;
    return result;
  }

  JoinEstimate join(const JoinSide& left, const JoinSide& right, bool on_keys,
                    const Expr* condition) const override {
    JoinEstimate result = column_model().join(left, right, on_keys, condition);
    if (left.relation.joint.empty() && right.relation.joint.empty()) return result;
    const std::vector<KeyMatch> matches = left.keys.size() == right.keys.size()
                                              ? key_matches(left, right, &Joint::keys_among)
                                              : std::vector<KeyMatch>();
    if (!left.relation.joint.empty() && !right.relation.joint.empty())
      result.error.remedy = LikelyError::Remedy::Run;
    result.pairs = matches.empty() ? left.relation.joint.crossed(right.relation.joint) : matches[0].pairs;
    if (!matches.empty()) refine_keys(left, right, matches, condition, result);
    if (left.keys.size() == right.keys.size()) {
      // Rows that agree in a longer key agree in a part of it.
      for (KeyMatch& longer : key_matches(left, right, &Joint::keys_around)) {
        if (longer.selectivity <= result.key_selectivity) continue;
        result.key_selectivity = longer.selectivity;
        result.pairs = std::move(longer.pairs);
      }
    }
    if (matches.empty() && left.keys.size() == 1 && right.keys.size() == 1 && condition == nullptr)
      refine_by_bins(left, right, result);
    if (condition != nullptr && !result.pairs.empty())
      refine_condition(left, right, *condition, on_keys, result);
    return result;
  }

 private:
  static void refine_keys(const JoinSide& left, const JoinSide& right, std::span<const KeyMatch> matches,
                          const Expr* condition, JoinEstimate& result) {
    const KeyMatch& first = matches[0];
    const double rest = selectivity_of_rest(left, right, matches);
    const bool is_self_join = first.left.key == first.right.key && !first.left.key->owned;
    // A synopsis does not know that each row finds itself, nor that keys which it has apart go together.
    if (is_self_join && (rest < 1 || condition != nullptr)) return;
    // Nor which of a calendar's days have a rare label. The ranges of the keys then say which are meant.
    const auto is_blind = [&](const JoinSide& side, const KeyUse& use) {
      return use.key->owned && result.key_values < side.table_rows / 2 &&
             side.relation.joint.has_blind_test(use.scan);
    };
    // Nor in which cells the keys lie that both sides ask for.
    const size_t key = first.left.positions[0];
    const bool are_chosen = left.keys[key].distinct.is_chosen && right.keys[key].distinct.is_chosen;
    if (first.selectivity * rest < result.key_selectivity &&
        (are_chosen || is_blind(left, first.left) || is_blind(right, first.right)))
      return;
    result.key_selectivity = first.selectivity * rest;
    if (rest == 1 && condition == nullptr) result.error = {kErrorOfFigures, kErrorOfFigures};
    if (rest < 1 || !left.relation.rows.value || !right.relation.rows.value) return;
    result.left_with_partner = rows_with_partner(left, first.left, right, first.right);
    const std::optional<Joint> of_right = rows_with_partner(right, first.right, left, first.left);
    if (result.left_with_partner)
      result.with_partner[0] = result.left_with_partner->mass() / left.relation.joint.mass();
    if (of_right) result.with_partner[1] = of_right->mass() / right.relation.joint.mass();
  }
};

}  // namespace

const CardinalityModel& synopsis_model() {
  static const SynopsisModel kModel;
  return kModel;
}

}  // namespace planlint

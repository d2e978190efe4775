#include "estimate/model/synopsis_filter.h"

#include <cmath>
#include <numeric>

#include "estimate/expressions.h"
#include "estimate/model/selectivity.h"

namespace planlint {
namespace {

/// The values from `low` up to `high`, which is left out, as the table has them.
struct Stretch {
  double low = -INFINITY;
  double high = INFINITY;
};

/// A whole number stands for the stretch up to the next.
Stretch stretch_of(const Restriction& restriction, bool is_whole) {
  const ValueRange& range = restriction.column.range;
  const auto end = [&](double bound, bool after) {
    bound = (bound - range.shift) / range.scale;
    if (is_whole) return after ? std::floor(bound) + 1 : std::ceil(bound);
    return after ? std::nextafter(bound, INFINITY) : bound;
  };
  return {restriction.low ? end(*restriction.low, !restriction.low_included) : -INFINITY,
          restriction.high ? end(*restriction.high, restriction.high_included) : INFINITY};
}

/// Beside its mode, the values of a bin are taken to be spread evenly.
void keep_stretch(Stretch stretch, const ColumnBins& bins, bool is_whole, std::vector<double>& passing) {
  for (size_t i = 0; i + 1 < bins.edges.size(); ++i) {
    const double low = bins.edges[i];
    const double high = bins.edges[i + 1] + (is_whole && i + 2 == bins.edges.size() ? 1 : 0);
    const double inside = std::min(high, stretch.high) - std::max(low, stretch.low);
    const auto [mode, share] = bins.modes[ColumnBins::kFirst + i];
    const auto holds = [&](double value) { return value >= stretch.low && value < stretch.high ? 1.0 : 0.0; };
    // Whoever draws a line through a bin is taken to mean at least one of its values.
    const double one_value = 1 / bins.values[ColumnBins::kFirst + i];
    const double of_rest = high == low  ? holds(low)
                           : inside > 0 ? std::max(one_value, inside / (high - low))
                                        : 0;
    passing[ColumnBins::kFirst + i] *= std::lerp(of_rest, holds(mode), share);
  }
}

/// A value with no bin of its own has as much of the rest as the column's figures say.
std::vector<double> passing_values(const Restriction& restriction, const SynopsisColumn& column,
                                   std::span<const double> cell_rows) {
  const ColumnBins& bins = column.bins;
  const std::vector<double> rows = column.histograms.rows_by_bin(cell_rows);
  const double present = std::reduce(rows.begin() + 1, rows.end());
  Column whole = restriction.column;  // As it was before any filter.
  whole.distinct.domain = column.distinct;
  std::vector<double> passing(bins.size());
  for (const auto& [text, number] : restriction.literals) {
    const size_t bin =
        number && !bins.edges.empty() ? bins.of_number(*number) : bins.of_hash(value_hash(text));
    const auto [mode, share] = bins.modes[bin];
    if (share > 0) {
      passing[bin] += number == mode ? share : (1 - share) / std::max(1.0F, bins.values[bin] - 1);
    } else if (bin >= ColumnBins::kFirst && (bins.edges.empty() || !is_heavy(whole, text))) {
      passing[bin] += 1 / bins.values[bin];
    } else if (rows[bin] > 0) {
      passing[bin] += fraction_equal(whole, text) * present / rows[bin];
    }
  }
  for (double& share : passing) share = std::min(1.0, share);
  return passing;
}

/// Values that the plan does not show, as those of a subquery, are as likely to lie in one range as in
/// another. The ranges are narrow where joins use the table most.
std::vector<double> passing_unknown_values(double count, const ColumnBins& bins) {
  std::vector<double> passing(bins.size());
  for (size_t bin = ColumnBins::kFirst; bin < bins.size(); ++bin)
    passing[bin] =
        std::min(1.0, count / static_cast<double>(bins.size() - ColumnBins::kFirst) / bins.values[bin]);
  return passing;
}

/// Nothing if its bins cannot tell which rows pass.
std::optional<std::vector<double>> passing_bins(const Restriction& restriction, const Joint& joint) {
  const Column& subject = restriction.column;
  const ColumnBins& bins = joint.column_at(subject.place)->bins;
  const bool has_range = restriction.low || restriction.high;
  const bool has_list = !restriction.literals.empty();
  if (restriction.is_partly_understood && restriction.values && !bins.edges.empty() &&
      subject.has_table_values() && joint.is_current(subject.place))
    return passing_unknown_values(*restriction.values, bins);
  if (restriction.is_partly_understood || !joint.is_current(subject.place) ||
      bins.size() == ColumnBins::kFirst || (has_range && bins.edges.empty()) ||
      (has_list && !subject.has_table_values()))
    return std::nullopt;
  std::vector<double> passing = has_list ? passing_values(restriction, *joint.column_at(subject.place),
                                                          joint.cell_rows(subject.place.scan))
                                         : std::vector<double>(bins.size(), 1);
  if (!has_range) return passing;
  const bool is_whole = joint.column_at(subject.place)->is_whole;
  passing[ColumnBins::kOther] = 0;
  keep_stretch(stretch_of(restriction, is_whole), bins, is_whole, passing);
  return passing;
}

bool has_bins(const Column& column) {
  return column.place && column.place.column != Place::kCells && column.nulls.filled_fraction == 0;
}

class FormulaBuilder {
 public:
  explicit FormulaBuilder(const Relation& input) : input_(input) {}

  Formula conjunction(const FilterEstimate& parts) const {
    Term term;
    std::vector<double> uncovered;
    for (const Restriction& restriction : parts.restrictions) {
      const Column& column = restriction.column;
      if (!has_bins(column)) {
        uncovered.push_back(restriction.selectivity);
        term.factor *= 1 - column.nulls.fraction;
        continue;
      }
      std::optional<std::vector<double>> passing = passing_bins(restriction, input_.joint);
      if (!passing)
        passing.emplace(input_.joint.column_at(column.place)->bins.size(), restriction.selectivity);
      (*passing)[ColumnBins::kNull] = 0;
      term.add({column.place, std::move(*passing)});
    }
    Formula formula{term};
    for (const auto& [test, selectivity] : parts.others) {
      const std::optional<Formula> other = of_other(*test);
      if (std::optional<Formula> longer = other ? both(formula, *other) : std::nullopt) {
        formula = std::move(*longer);
      } else {
        uncovered.push_back(selectivity);
      }
    }
    const double factor = backed_off(std::move(uncovered));
    for (Term& each : formula) each.factor *= factor;
    return formula;
  }

 private:
  Formula of(const Expr& condition) const { return conjunction(estimate_filter(condition, input_)); }

  std::optional<Formula> of_other(const Expr& test) const {
    if (!has_part(test,
                  [&](const Expr& part) { return part.is_column() && has_bins(column_of(part, input_)); }))
      return std::nullopt;
    if (test.is(Fn::IsNull)) {
      const Column column = column_of(test.args[0], input_);
      if (!has_bins(column) || !input_.joint.is_current(column.place)) return std::nullopt;
      std::vector<double> passing(input_.joint.column_at(column.place)->bins.size());
      passing[ColumnBins::kNull] = 1;
      return formula_of(column.place, std::move(passing));
    }
    if (!test.is(Fn::Not) && !test.is(Fn::Or)) return std::nullopt;
    std::optional<Formula> formula = of(test.args[0]);
    if (test.is(Fn::Not)) return negated(*formula);
    for (size_t i = 1; formula && i < test.args.size(); ++i) formula = either(*formula, of(test.args[i]));
    return formula;
  }

  const Relation& input_;
};

}  // namespace

Formula condition_formula(const FilterEstimate& parts, const Relation& input) {
  return FormulaBuilder(input).conjunction(parts);
}

}  // namespace planlint

#include "stats/coarsen.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "plan/type.h"

namespace planlint {
namespace {

constexpr double kFewestRowsOfHeavyValue = 10;
constexpr double kFewestRowsOfStep = 50;  // From one quantile to the next.

// However close together card or account numbers lie, these digits say only who issued them.
constexpr int kMostDigits = 6;

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

/// `value` as a multiple of ten to the `exponent`, by `round`.
double on_grid(double value, int exponent, double (*round)(double)) {
  const double power = std::pow(10, std::abs(exponent));  // Exact, as its inverse would not be.
  const double rounded = exponent < 0 ? round(value * power) / power : round(value / power) * power;
  return std::isfinite(rounded) ? rounded : value;  // Only at the ends of what a double holds.
}

void coarsen_heavy_values(std::vector<HeavyValue>& heavy) {
  std::erase_if(heavy, [](const HeavyValue& value) { return value.rows < kFewestRowsOfHeavyValue; });
  for (HeavyValue& value : heavy) value.hash &= kKeptHashBits;
  // Of values that now have one hash, the most frequent stays.
  std::ranges::sort(heavy, {}, [](const HeavyValue& value) { return std::pair(value.hash, -value.rows); });
  const auto same_hash = [](const HeavyValue& a, const HeavyValue& b) { return a.hash == b.hash; };
  heavy.erase(std::unique(heavy.begin(), heavy.end(), same_hash), heavy.end());
}

/// The same distribution in at most `steps` steps.
std::vector<double> thinned(const std::vector<double>& quantiles, size_t steps) {
  if (quantiles.size() <= steps + 1) return quantiles;
  std::vector<double> kept;
  for (size_t step = 0; step <= steps; ++step)
    kept.push_back(quantiles[step * (quantiles.size() - 1) / steps]);
  return kept;
}

/// From one of sorted values to the nearest that differs. There must be one.
double gap_around(const std::vector<double>& sorted, double value) {
  const auto [first, past] = std::equal_range(sorted.begin(), sorted.end(), value);
  return std::min(first == sorted.begin() ? INFINITY : value - *std::prev(first),
                  past == sorted.end() ? INFINITY : *past - value);
}

}  // namespace

double coarse_edge(double value, double step, bool is_time) {
  if (value == 0 || (is_time && step == 0)) return value;
  const int finest = is_time ? INT_MIN : exponent_of(value) + 1 - kMostDigits;
  // A decimal fraction may lie a hair below its digits.
  if (step == 0 && on_grid(value, finest, std::round) == value) return value;
  return on_grid(value, step == 0 ? finest : std::max(finest, exponent_of(step)), std::floor);
}

void coarsen(ColumnStatistics& column, std::optional<double> rows) {
  coarsen_heavy_values(column.heavy);
  const double present = rows.value_or(column.distinct.value_or(0)) * (1 - column.null_share.value_or(0));
  const double steps = std::clamp(std::floor(present / kFewestRowsOfStep), 1.0, 1000.0);
  const TypeKind kind = parse_type(column.type).kind;
  const bool is_time = kind == TypeKind::Date || kind == TypeKind::Timestamp;

  std::vector<double> quantiles = thinned(std::exchange(column.quantiles, {}), static_cast<size_t>(steps));
  std::vector<double> marks = quantiles;
  if (column.min) marks.insert(marks.begin(), *column.min);
  if (column.max) marks.push_back(*column.max);
  if (marks.empty()) return;
  std::ranges::sort(marks);

  // Each number is rounded to the power of ten below the step around it, so it stands for many rows' values.
  const auto grid_by_step = [&](double value) {
    if (marks.front() == marks.back())
      return value == 0 || (is_time && steps > 1) ? 0 : exponent_of(value) - 1;
    if (quantiles.size() > 2) return exponent_of(gap_around(marks, value));
    // The rows are taken to be spread evenly, which a number's greatest value often is not.
    return exponent_of((marks.back() - marks.front()) / (is_time ? steps : std::min(steps, 100.0)));
  };
  const auto grid = [&](double value) {
    return is_time || value == 0 ? grid_by_step(value)
                                 : std::max(grid_by_step(value), exponent_of(value) + 1 - kMostDigits);
  };
  // Outwards, since bounds rest on them.
  if (column.min) column.min = on_grid(*column.min, grid(*column.min), std::floor);
  if (column.max) column.max = on_grid(*column.max, grid(*column.max), std::ceil);

  if (quantiles.size() <= 2) return;
  for (size_t i = 0; i < quantiles.size(); ++i) {
    const double value = quantiles[i];
    const double low = on_grid(value, grid(value), std::floor), high = on_grid(value, grid(value), std::ceil);
    // Of long codes that share their first digits, half go down and half up, so a value among them is
    // halfway.
    const auto first = std::ranges::lower_bound(quantiles, low),
               past = std::ranges::upper_bound(quantiles, high);
    const bool is_in_lower_half = quantiles.begin() + i < first + (past - first) / 2;
    const bool is_crowded = grid(value) > grid_by_step(value);
    column.quantiles.push_back(!is_crowded        ? on_grid(value, grid(value), std::round)
                               : is_in_lower_half ? low
                                                  : high);
  }
  std::ranges::sort(column.quantiles);
}

}  // namespace planlint

#include <cmath>

#include "base/text.h"
#include "estimate/model/selectivity.h"

namespace planlint {
namespace {

/// Below this, the most common values are all that a column has.
constexpr double kNoTail = 1e-9;

bool has_heavy_values(const Column& column) {
  const ColumnStatistics* statistics = column.frequencies.statistics;
  return statistics != nullptr && !column.frequencies.relabelled && !statistics->heavy.empty() &&
         column.distinct.domain;
}

/// The rows of its table in which a column with frequencies is not null.
double counted_rows(const Column& column) {
  return std::max(1.0,
                  *column.origin.table_rows * (1 - column.frequencies.statistics->null_share.value_or(0)));
}

/// A column as its most common values, and a tail of values that are assumed to be equally likely.
struct CommonValues {
  explicit CommonValues(const Column& column) : tail_values(*column.distinct.domain) {
    if (!has_heavy_values(column)) return;
    heavy = column.frequencies.statistics->heavy;
    rows = counted_rows(column);
    for (const HeavyValue& value : heavy) tail_fraction -= value.rows / rows;
    tail_fraction = std::max(0.0, tail_fraction);
    tail_values = std::max(1.0, tail_values - static_cast<double>(heavy.size()));
  }

  std::optional<double> fraction_of(uint64_t hash) const {
    const HeavyValue* found = find_heavy(heavy, hash);
    return found != nullptr ? std::optional(found->rows / rows) : std::nullopt;
  }

  std::span<const HeavyValue> heavy;
  double rows = 1;
  double tail_fraction = 1;
  double tail_values;
};

/// Assumes that the most common value of one is that of the other, as a default or a best seller is.
double matching_with_hot_values(const Column& a, const Column& b, double domain) {
  const double left = std::max(a.frequencies.hot_fraction, 1 / domain);
  const double right = std::max(b.frequencies.hot_fraction, 1 / domain);
  return domain < 2 ? 1 / domain : left * right + (1 - left) * (1 - right) / (domain - 1);
}

bool is_whole(const Column& column) {
  return (column.type.is_integral() || column.type.kind == TypeKind::Date) && column.range.scale == 1 &&
         column.range.step <= 1;
}

/// The distribution function of the whole table's values, up to a scale. Values are assumed to be uniform
/// within a bucket of the histogram, or within the range where there is none.
double cumulative(const ValueRange& range, double value) {
  if (range.histogram == nullptr) return value;
  const std::vector<double>& quantiles = range.histogram->quantiles;
  value = (value - range.shift) / range.scale;
  const size_t end = std::ranges::lower_bound(quantiles, value) - quantiles.begin();
  if (end == 0 || end == quantiles.size()) return end == 0 ? 0 : 1;
  const double within = (value - quantiles[end - 1]) / (quantiles[end] - quantiles[end - 1]);
  return (static_cast<double>(end - 1) + within) / static_cast<double>(quantiles.size() - 1);
}

/// The value below which this fraction lies.
double quantile(const ValueRange& range, double fraction) {
  const double position = std::lerp(cumulative(range, *range.min),
                                    cumulative(range, std::nextafter(*range.max, INFINITY)), fraction);
  if (range.histogram == nullptr) return position;
  const std::vector<double>& quantiles = range.histogram->quantiles;
  const double buckets = position * static_cast<double>(quantiles.size() - 1);
  const size_t bucket = std::min(static_cast<size_t>(buckets), quantiles.size() - 2);
  const double value =
      std::lerp(quantiles[bucket], quantiles[bucket + 1], buckets - static_cast<double>(bucket));
  return value * range.scale + range.shift;
}

}  // namespace

double fraction_equal(const Column& column, std::string_view literal) {
  const CommonValues values(column);
  if (const std::optional<double> fraction = values.fraction_of(value_hash(literal))) return *fraction;
  // A number may be printed in another form than the one that was hashed.
  if (values.tail_fraction < kNoTail && !column.type.is_integral() && parse_number(literal))
    return 1 / *column.distinct.domain;
  return values.tail_fraction / values.tail_values;
}

bool is_heavy(const Column& column, std::string_view literal) {
  return CommonValues(column).fraction_of(value_hash(literal)).has_value();
}

double fraction_below(const Column& column, double bound, bool or_equal) {
  const ValueRange& range = column.range;
  const std::optional<double> fill = column.nulls.fill_value;
  const bool fill_is_below = fill < bound || (or_equal && fill == bound);
  // A whole number stands for the stretch half way to its neighbours.
  const double margin = is_whole(column) ? 0.5 : 0;
  bound += or_equal ? margin : -margin;
  if (or_equal && margin == 0) bound = std::nextafter(bound, INFINITY);
  const double low = cumulative(range, *range.min - margin);
  const double high = cumulative(range, std::nextafter(*range.max + margin, INFINITY));
  const double fraction = high > low ? std::clamp((cumulative(range, bound) - low) / (high - low), 0.0, 1.0)
                                     : static_cast<double>(bound > *range.min);
  return fill ? std::lerp(fraction, static_cast<double>(fill_is_below), column.nulls.filled_fraction)
              : fraction;
}

// The mean over evenly spaced quantiles of `b`.
std::optional<double> fraction_below(const Column& a, const Column& b, bool or_equal) {
  if (!a.range.min || !a.range.max || !b.range.min || !b.range.max ||
      !std::isfinite(*a.range.extent() + *b.range.extent()))
    return std::nullopt;
  constexpr int kSteps = 512;
  double mean = 0;
  for (int step = 0; step < kSteps; ++step)
    mean += fraction_below(a, quantile(b.range, (step + 0.5) / kSteps), or_equal) / kSteps;
  const std::optional<double> fill = b.nulls.fill_value;
  return fill ? std::lerp(mean, fraction_below(a, *fill, or_equal), b.nulls.filled_fraction) : mean;
}

// Common values are matched one by one. Of the rest, those of the column with fewer are assumed to be among
// the other's.
double fraction_matching(const Column& a, const Column& b, double domain) {
  if (!has_heavy_values(a) || !has_heavy_values(b)) return matching_with_hot_values(a, b, domain);

  const CommonValues left(a);
  const CommonValues right(b);
  double matching = 0;
  double left_rest = 1;
  double right_rest = 1;
  double common = 0;
  for (const HeavyValue& value : left.heavy) {
    const std::optional<double> other = right.fraction_of(value.hash);
    if (!other) continue;
    matching += value.rows / left.rows * *other;
    left_rest -= value.rows / left.rows;
    right_rest -= *other;
    ++common;
  }
  // Where both lists are whole, a value that only one has matches nothing.
  if (left.tail_fraction < kNoTail && right.tail_fraction < kNoTail && common > 0) return matching;
  return std::min(
      1.0, matching + std::max(0.0, left_rest) * std::max(0.0, right_rest) / std::max(1.0, domain - common));
}

}  // namespace planlint

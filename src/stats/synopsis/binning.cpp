#include "stats/synopsis/binning.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "stats/coarsen.h"
#include "stats/synopsis/key_names.h"

namespace planlint {
namespace {

constexpr double kWantedBins = 96;

/// A text of more values may be a name or an address.
constexpr double kMostTextValues = 1000;

/// A key of no more values is a category.
constexpr double kMostCategories = 32, kMostNamedCategories = 256;

/// A distinct value of the sample.
struct SampledValue {
  int64_t code = 0;
  double number = 0;
  double importance = 0;
  size_t rows = 0;
};

std::vector<uint32_t> frequent_hashes(std::vector<SampledValue> values) {
  std::erase_if(values, [](const SampledValue& value) { return value.rows < kFewestRowsOfGroup; });
  std::vector<uint32_t> hashes(values.size());
  std::ranges::transform(values, hashes.begin(),
                         [](const SampledValue& value) { return kept_hash(value.code); });
  std::ranges::sort(hashes);
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  return hashes;
}

/// The value with which each range starts. One of half a range's importance gets a range to itself.
std::vector<const SampledValue*> range_starts(const std::vector<SampledValue>& sorted) {
  double wanted = 0;
  for (const SampledValue& value : sorted) wanted += value.importance / kWantedBins;
  std::vector<const SampledValue*> starts{sorted.data()};
  double importance = 0;
  size_t rows = 0;
  bool after_frequent = false;
  for (const SampledValue& value : sorted) {
    const bool frequent =
        value.rows >= kFewestRowsOfGroup &&
        (value.importance >= wanted / 2 || static_cast<double>(sorted.size()) <= kWantedBins);
    if (rows >= kFewestRowsOfGroup && (importance >= wanted || frequent || after_frequent)) {
      starts.push_back(&value);
      importance = 0;
      rows = 0;
    }
    importance += value.importance;
    rows += value.rows;
    after_frequent = frequent;
  }
  return starts;
}

/// An edge that few rows share is rounded as a quantile is. The outer two are the column's own figures.
std::vector<double> range_edges(std::vector<SampledValue> values, const ColumnStatistics& figures,
                                bool is_time) {
  std::erase_if(values, [](const SampledValue& value) { return !std::isfinite(value.number); });
  if (values.empty() || !figures.min || !figures.max) return {};
  std::ranges::sort(values, {}, &SampledValue::number);
  const std::vector<const SampledValue*> starts = range_starts(values);
  std::vector<double> edges{*figures.min};
  auto unbinned = values.begin();
  for (size_t i = 0; i < starts.size(); ++i) {
    const double start = starts[i]->number;
    const double next = i + 1 < starts.size() ? starts[i + 1]->number : *figures.max;
    const double step =
        starts[i]->rows >= kFewestRowsOfGroup ? 0 : std::min(next - start, start - edges.back());
    if (step == 0 && starts[i]->rows < kFewestRowsOfGroup) continue;
    // Long codes that share their first digits get a range of their own, which ends at the next such digits.
    const double below = coarse_edge(start, step, is_time);
    const double edge = below > edges.back() ? below : -coarse_edge(-start, step, is_time);
    const auto past = std::ranges::lower_bound(unbinned, values.end(), edge, {}, &SampledValue::number);
    const auto rows_of = [](auto first, auto last) {
      return std::transform_reduce(first, last, size_t{0}, std::plus(), std::mem_fn(&SampledValue::rows));
    };
    // Below the least value there may be an empty range, so that a frequent value can start its own.
    const bool fills = past == values.begin() || rows_of(unbinned, past) >= kFewestRowsOfGroup;
    if (edge <= edges.back() || !fills || rows_of(past, values.end()) < kFewestRowsOfGroup) continue;
    edges.push_back(edge);
    unbinned = past;
  }
  edges.push_back(std::max(*figures.max, edges.back()));
  return edges;
}

/// Values that the sample missed are taken to lie where it has those that it saw only once.
void count_bin_values(std::span<const SampledValue> values, std::span<const uint16_t> bin_of, double distinct,
                      ColumnBins& bins) {
  bins.values.resize(bins.size());
  const auto rare = static_cast<double>(std::ranges::count(values, 1U, &SampledValue::rows));
  const double unseen = std::max(0.0, distinct - static_cast<double>(values.size()));
  for (size_t i = 0; i < values.size(); ++i)
    bins.values[bin_of[i]] += values[i].rows == 1 ? 1 + unseen / rare : 1;
  for (float& count : bins.values) count = std::max(1.0F, std::round(count));
}

void find_modes(std::span<const SampledValue> values, std::span<const uint16_t> bin_of, bool is_time,
                ColumnBins& bins) {
  constexpr double kLeastShare = 0.4;
  bins.modes.resize(bins.size());
  std::vector<double> totals(bins.size());
  for (size_t i = 0; i < values.size(); ++i) totals[bin_of[i]] += values[i].importance;
  for (size_t i = 0; i < values.size() && !bins.edges.empty(); ++i) {
    const SampledValue& value = values[i];
    const double share = value.importance / totals[bin_of[i]];
    if (bin_of[i] >= ColumnBins::kFirst && value.rows >= kFewestRowsOfGroup && share > kLeastShare &&
        share > bins.modes[bin_of[i]].second && coarse_edge(value.number, 0, is_time) == value.number)
      bins.modes[bin_of[i]] = {value.number, std::round(share * 256) / 256};
  }
}

}  // namespace

BinnedColumn bin_column(const TableSample& sample, size_t column, std::span<const double> importance,
                        bool is_key) {
  const std::vector<int64_t>& codes = sample.codes[column];
  const Coding coding = sample.request.columns[column].coding;
  const ColumnStatistics& figures = *sample.figures[column];
  KeyNumbers numbers;
  std::vector<SampledValue> values;
  for (size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] == kNullCode) continue;
    const size_t number = numbers.add(codes[row]);
    if (number == values.size()) values.push_back({codes[row], number_of(codes[row], coding)});
    values[number].importance += importance[row];
    ++values[number].rows;
  }

  BinnedColumn binned;
  const bool is_time = coding == Coding::Days || coding == Coding::Micros;
  const double most_categories = is_named_as_category(figures.name) ? kMostNamedCategories : kMostCategories;
  const bool is_category =
      figures.distinct <= std::min(most_categories, *sample.table->rows / kFewestRowsOfGroup);
  const bool identifies = (is_key || is_named_as_key(figures.name)) && !is_category && !is_time &&
                          !is_named_as_time(figures.name);
  if (!identifies && coding != Coding::Hash) binned.bins.edges = range_edges(values, figures, is_time);
  if (!identifies && coding == Coding::Hash && figures.distinct <= kMostTextValues)
    binned.bins.hashes = frequent_hashes(values);

  std::vector<uint16_t> bin_of(values.size());
  std::ranges::transform(values, bin_of.begin(), [&](const SampledValue& value) {
    return coding == Coding::Hash ? binned.bins.of_hash(value.code) : binned.bins.of_number(value.number);
  });
  count_bin_values(values, bin_of, *figures.distinct, binned.bins);
  find_modes(values, bin_of, is_time, binned.bins);
  binned.of_row.reserve(codes.size());
  for (const int64_t code : codes)
    binned.of_row.push_back(code == kNullCode ? ColumnBins::kNull : bin_of[numbers.find(code)]);
  return binned;
}

}  // namespace planlint

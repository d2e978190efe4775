#include "stats/synopsis/synopsis.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "stats/statistics.h"

namespace planlint {

std::vector<double> CellHistograms::mean_by_cell(std::span<const double> by_bin) const {
  std::vector<double> means;
  for (size_t i = 0; i < run_lengths.size(); ++i) {
    const double mean = std::transform_reduce(by_bin.begin(), by_bin.end(), run(i).begin(), 0.0);
    means.insert(means.end(), run_lengths[i], mean);
  }
  return means;
}

std::vector<double> CellHistograms::rows_by_bin(std::span<const double> by_cell) const {
  std::vector<double> rows(bins);
  for (size_t i = 0; i < run_lengths.size(); by_cell = by_cell.subspan(run_lengths[i++])) {
    const double of_run = std::reduce(by_cell.begin(), by_cell.begin() + run_lengths[i]);
    const float* share = run(i).data();
    for (size_t bin = 0; of_run != 0 && bin < bins; ++bin) rows[bin] += of_run * share[bin];
  }
  return rows;
}

size_t ColumnBins::of_number(double value) const {
  if (edges.empty() || !(value >= edges.front() && value <= edges.back())) return kOther;
  return kFirst + (std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin()) - 1;
}

size_t ColumnBins::of_hash(uint64_t hash) const {
  const auto found = std::ranges::lower_bound(hashes, kept_hash(hash));
  return found != hashes.end() && *found == kept_hash(hash) ? kFirst + (found - hashes.begin()) : kOther;
}

double SynopsisKey::clumping_with(const SynopsisKey& other, size_t cell) const {
  constexpr double kLeastClumping = 0.1;
  if (number < other.number) return other.clumping_with(*this, cell);
  if (!shares_cells_with(other)) return 1;
  const double correlation = number == other.number               ? 1
                             : other.number < correlations.size() ? correlations[other.number]
                                                                  : 0;
  return std::max(kLeastClumping, 1 + correlation * cells[cell].variation * other.cells[cell].variation);
}

float roughly(double value) {
  constexpr uint32_t kLowBits = 0xFFFF;
  return std::bit_cast<float>((std::bit_cast<uint32_t>(static_cast<float>(value)) + kLowBits / 2) &
                              ~kLowBits);
}

uint32_t kept_hash(uint64_t hash) { return hash >> std::countr_zero(kKeptHashBits); }

uint32_t digest_of(const ColumnStatistics& column) {
  // Floats, since a tool that rewrites the file may print fewer digits. The sum makes -0 into 0.
  const auto figure = [](std::optional<double> value) {
    return static_cast<float>(value.value_or(-1) + 0.0);
  };
  const std::array figures = {figure(column.distinct), figure(column.null_share), figure(column.min),
                              figure(column.max)};
  return XXH32(figures.data(), sizeof figures, 0);
}

}  // namespace planlint

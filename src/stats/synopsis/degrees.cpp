#include "stats/synopsis/degrees.h"

#include <algorithm>
#include <cmath>

namespace planlint {
namespace {

/// Each of so many references is compared with each other.
constexpr size_t kMostCorrelated = 64;

/// For each cell, the mean of a figure of its values.
std::vector<double> means_of(const ValueCells& values, const auto& figure) {
  std::vector<double> means(values.cell_values.size());
  for (size_t value = 0; value < values.weights.size(); ++value)
    means[values.cell_of_value[value]] += values.weights[value] * figure(value);
  for (size_t cell = 0; cell < means.size(); ++cell) means[cell] /= std::max(1.0, values.cell_values[cell]);
  return means;
}

struct Moments {
  Moments(const ValueCells& values, std::span<const double> degrees)
      : degrees(degrees),
        means(means_of(values, [&](size_t value) { return degrees[value]; })),
        deviations(covariances(values, *this)) {
    for (double& each : deviations) each = std::sqrt(each);
  }

  std::vector<double> covariances(const ValueCells& values, const Moments& other) const {
    return means_of(values, [&](size_t value) {
      const size_t cell = values.cell_of_value[value];
      return (degrees[value] - means[cell]) * (other.degrees[value] - other.means[cell]);
    });
  }

  std::span<const double> degrees;
  std::vector<double> means;
  std::vector<double> deviations;
};

/// One for all cells, which makes the join of the two whole tables exact.
double correlation(const ValueCells& values, const Moments& a, const Moments& b) {
  const std::vector<double> covariances = a.covariances(values, b);
  double actual = 0, most = 0;
  for (size_t cell = 0; cell < covariances.size(); ++cell) {
    actual += values.cell_values[cell] * covariances[cell];
    most += values.cell_values[cell] * a.deviations[cell] * b.deviations[cell];
  }
  return most > 0 ? actual / most : 0;
}

}  // namespace

ValueCells::ValueCells(const KeyDomain& domain, const TableSample& owner,
                       std::span<const uint16_t> owner_cells, size_t cells)
    : weights(owner.weights), cell_of_value(owner_cells.begin(), owner_cells.end()), cell_values(cells + 1) {
  weights.insert(weights.end(), domain.dangling_weights.begin(), domain.dangling_weights.end());
  cell_of_value.resize(weights.size(), cells);
  for (size_t value = 0; value < weights.size(); ++value) cell_values[cell_of_value[value]] += weights[value];
}

void describe_degrees(const KeyDomain& domain, const Reference& reference, const ValueCells& values,
                      SynopsisKey& key) {
  const Moments own(values, reference.degrees);
  const std::vector<double> used =
      means_of(values, [&](size_t value) { return own.degrees[value] > 0 ? 1 : 0; });
  for (size_t cell = 0; cell < used.size(); ++cell) {
    key.cells[cell].used = used[cell] > 0 ? roughly(used[cell]) : 0;
    if (key.cells[cell].used == 0) continue;
    key.cells[cell].degree = roughly(own.means[cell] / used[cell]);
    key.cells[cell].variation = roughly(own.deviations[cell] / own.means[cell]);
  }
  key.number = &reference - domain.references.data();
  if (key.number >= kMostCorrelated) return;
  for (const Reference& other : std::span(domain.references).first(key.number))
    key.correlations.push_back(roughly(correlation(values, own, Moments(values, other.degrees))));
}

}  // namespace planlint

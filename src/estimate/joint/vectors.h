#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>

namespace planlint {

inline void multiply(std::span<double> values, std::span<const double> factors) {
  std::ranges::transform(values, factors, values.begin(), std::multiplies());
}

inline double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace planlint

#include "execute/projection/sampling.h"

#include <algorithm>
#include <cmath>

namespace planlint {

Projection project_distinct(double seen, double once, double twice, double scale, std::optional<double> prior,
                            double together) {
  if (scale <= 1) return {seen, seen, seen};
  const auto unseen = [&](double singles, double doubles) {
    return singles == 0 ? 0 : singles * singles / (2 * doubles + singles / (scale - 1));
  };
  const double chao = seen + unseen(once, twice);
  const auto margin = [&](double count) { return 2 * std::sqrt(count * together); };
  const double low = seen + unseen(std::max(0.0, once - margin(once)), twice + margin(twice) + together);
  const double high = seen + (once + margin(once)) * (scale - 1);
  return {prior >= low && prior <= high ? *prior : chao, low, high};
}

Projection project_count(double count, double scale, double variance) {
  const double spread = std::exp(2 * std::sqrt(variance));
  return {count * scale, count * scale / spread, count * scale * spread};
}

Projection operator+(const Projection& a, const Projection& b) {
  return {a.value + b.value, a.low + b.low, a.high + b.high};
}

Projection operator*(const Projection& projection, double factor) {
  return {projection.value * factor, projection.low * factor, projection.high * factor};
}

Projection at_most(const Projection& projection, double limit) {
  return {std::min(projection.value, limit), std::min(projection.low, limit),
          std::min(projection.high, limit)};
}

}  // namespace planlint

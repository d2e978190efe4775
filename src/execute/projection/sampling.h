#pragma once

#include <optional>

#include "plan/observations.h"

// What a uniform sample says of a whole table.

namespace planlint {

/// How many things, such as groups or rows with a match, the whole has.
///
/// `seen` are in the sample, `once` of them through one row and `twice` through two. Each row of the sample
/// stands for `scale`. Those seen once tell of those not seen at all: Chao's estimator, with Chao and Lin's
/// correction for sampling without replacement, gives about the fewest, and letting each stand for `scale`
/// the most. A `prior` from the statistics that lies between the two is taken. Things that enter the
/// sample `together` in such numbers widen the interval.
Projection project_distinct(double seen, double once, double twice, double scale, std::optional<double> prior,
                            double together = 1);

/// A count times `scale`, with an interval of about 95% for a count of this relative variance.
Projection project_count(double count, double scale, double variance);

Projection operator+(const Projection& a, const Projection& b);
Projection operator*(const Projection& projection, double factor);
Projection at_most(const Projection& projection, double limit);

}  // namespace planlint

#pragma once

#include <functional>

#include "plan/plan.h"
#include "stats/statistics.h"

namespace planlint {

/// Fills in `Node::measured` after a plan is read and before it is judged. It gets one plan at a time, on a
/// deep stack. If it throws, the plan is reported as an error and the other plans are kept.
using Measure = std::function<void(Plan&, const Statistics&, const SparkConf&)>;

}  // namespace planlint

#pragma once

#include <functional>
#include <vector>

#include "base/error.h"
#include "plan/plan.h"
#include "stats/statistics.h"

namespace planlint {

/// Fills in `Node::measured` after a plan is read and before it is judged. It gets one plan at a time, on a
/// deep stack. It gives what is wrong with the data: those are errors, but the plan is still judged.
using Measure = std::function<std::vector<InputError>(Plan&, const Statistics&, const SparkConf&)>;

}  // namespace planlint

#pragma once

#include "execute/bind/bound_plan.h"
#include "stats/statistics.h"

namespace planlint {

/// Runs the plan's joins on the data and replaces each `Node::measured`. Where the statistics give table
/// sizes, it projects the counts to those. Gives what is wrong with the data; all that does not depend on it
/// is still measured.
std::vector<InputError> measure_plan(Plan& plan, Catalog& catalog, const Statistics& statistics,
                                     const SparkConf& conf, const RunOptions& options);

}  // namespace planlint

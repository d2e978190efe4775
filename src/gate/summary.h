#pragma once

#include "gate/outcome.h"

// Distils a plan into what the reports need.

namespace planlint {

PlanSummary summarise(const Plan& plan, const Estimates& sizes);
std::vector<Step> steps_of(const Plan& plan, const Estimates& sizes);
std::vector<JoinIdentity> identify_joins(const Plan& plan, const Estimates& sizes);

}  // namespace planlint

#pragma once

#include "read/run/accumulators.h"
#include "read/run/plan_info.h"

namespace planlint {

/// The plan, with the sizes that its accumulators measured. Throws InputError.
Plan build_logged_plan(const PlanInfo& info, const Accumulators& accumulators = {},
                       Ending ending = Ending::Unfinished);

}  // namespace planlint

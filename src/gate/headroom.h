#pragma once

#include "gate/judge.h"

namespace planlint {

/// Grows each table of the plan in turn and judges again, until there is a finding that `today` lacks.
void add_headroom(PlanSummary& summary, const Plan& plan, const Statistics& statistics,
                  const Standard& standard, const Findings& today);

}  // namespace planlint

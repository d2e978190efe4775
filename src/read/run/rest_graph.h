#pragma once

#include "base/json.h"
#include "read/run/execution.h"

namespace planlint {

/// Gives a plan the metrics of the `nodes` and `edges` that the REST API lists beside its text.
void measure_from_graph(const Json& answer, Plan& plan, Ending ending);

}  // namespace planlint

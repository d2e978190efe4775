#pragma once

#include <span>

#include "base/json.h"
#include "read/run/execution.h"

namespace planlint {

/// Gives a plan the metrics of the `nodes` and `edges` that the REST API lists beside its text.
void measure_from_graph(const Json& answer, Plan& plan, Ending ending);

// An answer's fields depend on Spark's version and the request. One that is missing is empty, or -1.
std::string_view text_field(const Json& object, std::string_view key);
int64_t id_field(const Json& object, std::string_view key);
std::span<const Json> list_field(const Json& object, std::string_view key);

}  // namespace planlint

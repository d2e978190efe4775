#pragma once

#include <string>

#include "read/input.h"

namespace planlint {

/// Finds each plan in a text: explain() output in any mode, alone or inside a notebook, comment, log or
/// table. Gives an empty, unrecognised Input with no error if there is none. Leaves `file` for the caller to
/// set.
Input read_plan_text(std::string text);

/// The same for a text that may be a driver's log. Spark's warnings in it come last, as a Plan with no nodes.
Input read_plans_and_warnings(std::string text);

}  // namespace planlint

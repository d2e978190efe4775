#pragma once

#include <string_view>

#include "plan/plan.h"

// What `python -m planlint_spark run` writes. docs/capture.md describes the format.

namespace planlint {

bool is_capture(std::string_view text);

/// Throws InputError, with a line but no file.
Plan read_capture(std::string_view text);

}  // namespace planlint

#pragma once

#include <string>

#include "read/input.h"

namespace planlint {

/// Reads the parts in a folder for which `is_rolling_event_log` holds, as one log.
Input read_rolling_log(const std::string& folder);

}  // namespace planlint

#pragma once

#include <string_view>

#include "read/input.h"

namespace planlint {

/// Reads the answer of the REST API's `/sql` or `/sql/<id>`. Throws InputError if it is not JSON.
Input read_rest_sql(std::string_view text);

}  // namespace planlint

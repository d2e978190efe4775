#pragma once

#include <string_view>

#include "base/json.h"
#include "plan/plan.h"

namespace planlint {

/// Whether this is the output of a plan's `toJSON`.
bool is_tree_json(const Json& json);

/// `text` is what `json` was parsed from, for the operators' positions. Throws InputError.
Plan read_tree_json(const Json& json, std::string_view text);

}  // namespace planlint

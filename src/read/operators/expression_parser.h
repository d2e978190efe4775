#pragma once

#include <string_view>

#include "base/arena.h"
#include "plan/expr.h"

// Spark prints expressions for people: no quotes on strings or names, and lists cut short. So parsing never
// fails. What cannot be understood becomes Opaque, in as small a piece as possible.

namespace planlint {

Expr parse_expression(std::string_view text, Arena& arena);

/// An operator's arguments, separated by commas. Those in square brackets become Lists.
Exprs parse_arguments(std::string_view text, Arena& arena);

/// The items of the "[a#1, b#2]" with which `text` starts.
Exprs parse_list(std::string_view text, Arena& arena);

/// The same for a list that holds only columns, whose names may then hold anything.
Exprs parse_columns(std::string_view text, Arena& arena);

}  // namespace planlint

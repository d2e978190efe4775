#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "execute/columns/arrow.h"
#include "plan/expr.h"

// A plan prints a literal with no quotes and no type.

namespace planlint {

/// The type that the look of the texts suggests, for literals with nothing beside them to tell.
TypePtr type_of_literals(const std::vector<std::string_view>& texts);

/// Throws CannotRun if one is not of the type.
ArrayPtr literal_values(const std::vector<std::string_view>& texts, const TypePtr& type);

/// A decimal keeps the digits that it is written with, whatever those of `hint`.
Datum literal_value(const Expr& literal, const TypePtr& hint);

struct Interval {
  int64_t months = 0;
  int64_t micros = 0;
};

/// "INTERVAL '1 02:03' DAY TO MINUTE", or as Spark 3.1 and older print it: "1 days 2 hours".
std::optional<Interval> parse_interval(std::string_view text);

}  // namespace planlint

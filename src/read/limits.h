#pragma once

#include "base/error.h"
#include "base/units.h"

namespace planlint {

// Far above what Spark itself can plan, since it recurses on a JVM stack of a megabyte or so.
constexpr int kMaxTreeDepth = 50'000;
constexpr int kMaxExpressionDepth = 20'000;
constexpr int kMaxOperators = 5'000'000;

inline InputError too_deep(int line) {
  return {"", line, "the plan nests deeper than the limit of " + format_count(kMaxTreeDepth, "operator")};
}

}  // namespace planlint

#pragma once

#include "estimate/relation.h"

// Chances over a column's values that are not null.

namespace planlint {

/// That the value is this literal. Nothing if the column's distinct count is unknown.
std::optional<double> share_equal(const Column& column, std::string_view literal);

/// That the value is below `bound`, or also equal to it. Nothing if the column's range is unknown.
std::optional<double> share_below(const Column& column, double bound, bool or_equal);

/// That a value of `a` is below an unrelated value of `b`, or also equal to it.
std::optional<double> share_below(const Column& a, const Column& b, bool or_equal);

/// That two unrelated values are equal, given that the column with more values draws from `domain` of them.
double share_matching(const Column& a, const Column& b, double domain);

}  // namespace planlint

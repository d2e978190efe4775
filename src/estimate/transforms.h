#pragma once

#include "estimate/relation.h"

// What the simplest functions do to what is known of a column.

namespace planlint {

/// A function with at most `count` results.
Column few_values(Column column, double count, TypeKind kind);

/// `factor * column + offset`, which keeps the order and the shape of the values.
Column linear(Column column, double factor, double offset);

/// The values rounded down to multiples of `step`, as a truncated date or a bucket number is.
Column coarse(Column column, double step);

/// Values that are equally likely anywhere from `low` to `high`.
Column uniform(double low, double high, TypeKind kind);

/// How far the second lies above the first in each row, if both are one column with a constant added.
std::optional<double> constant_distance(const Column& first, const Column& second);

}  // namespace planlint

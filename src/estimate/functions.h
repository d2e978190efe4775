#pragma once

#include "estimate/relation.h"

// What Spark's functions do to the number, range and width of values.

namespace planlint {

Column call_column(const Expr& call, const Relation& input);

/// A function that we know nothing about has at most the combinations of its arguments.
Column combination(Exprs args, const Relation& input);

/// The result of an aggregate or window function over groups of this many rows.
Column aggregate_column(const Expr& function, const Relation& input, std::optional<double> group_rows);

}  // namespace planlint

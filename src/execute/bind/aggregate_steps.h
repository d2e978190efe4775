#pragma once

#include <vector>

#include "execute/operators/operator.h"

// Spark aggregates in two steps, or four with a DISTINCT. The executor takes them all in the last.

namespace planlint {

/// Whether a later step finishes this aggregate's work.
bool is_early_step(const Plan& plan, NodeId id);

/// The functions of a last step as they apply to the first step's input. Only that prints a FILTER.
std::vector<Expr> whole_functions(const Plan& plan, NodeId id);

/// The function on the decimals themselves, where Spark computes it on their digits as a long.
Expr on_decimals(const Expr& function, Arena& arena);

/// The input of an early step whose shuffle the node `reuse` repeats, under the ids by which the last step
/// above that node knows its keys and arguments.
OperatorPtr rename_early_step(const Plan& plan, NodeId reuse, const OperatorPtr& input);

}  // namespace planlint

#pragma once

#include "execute/expr/evaluator.h"

// Spark runs a PIVOT as `pivotfirst(column, value, listed values..., 0, 0)`, above an aggregate that leaves
// one row for each key and value of the column. Its result is an array with a slot for each listed value.

namespace planlint {

/// Throws CannotRun if the plan does not print them all.
int32_t pivot_slot_count(Exprs args);

/// Each row's slot, as int32; null where its value is not listed.
ArrayPtr pivot_slots(Exprs args, const Batch& batch, const Evaluator& evaluator);

}  // namespace planlint

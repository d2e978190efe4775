#pragma once

#include "execute/expr/evaluator.h"

namespace planlint {

constexpr const char* kTiesInDataOrder = "rows that tie come in the order of the data";

/// The expression below `asc` or `desc`.
const Expr& sorted_value(const Expr& order);
bool is_descending(const Expr& order);

/// Each row's rank by one expression of an ORDER BY or PARTITION BY. Equal values have equal ranks.
Rows ranks_by(const Expr& order, const Batch& batch, const Evaluator& evaluator);

/// The rows in the order of their ranks, the first list deciding first. Ties keep their order.
Rows sort_by_ranks(const std::vector<Rows>& ranks, int64_t rows);

}  // namespace planlint

#pragma once

#include "estimate/relation.h"

namespace planlint {

/// The share of a join's pairs that meet its condition. For a join on keys, those are the pairs whose keys
/// match, and `key_values` is the number of keys.
double share_of_pairs(const Expr& condition, const Relation& left, const Relation& right,
                      std::optional<double> key_values);

}  // namespace planlint

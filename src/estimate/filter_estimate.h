#pragma once

#include "estimate/relation.h"

namespace planlint {

/// For a condition of which nothing is known.
constexpr double kAssumedShare = 0.5;

/// Statistics often say that a negation or an anti join leaves nothing, but its author expects something.
constexpr double kLeastShare = 0.01;

/// The share of a relation's rows that meet a condition.
double share_passing(const Expr& condition, const Relation& input);

/// Keeps the rows that meet a condition, and narrows the columns that it speaks of.
void apply_filter(const Expr& condition, Relation& relation);

}  // namespace planlint

#pragma once

#include "estimate/relation.h"

// Dates and timestamps are both counted in days since 1970.

namespace planlint {

/// A constant that is added to a number, date or timestamp.
std::optional<double> offset_in(const Expr& expr);

/// The values of a call, if it is one that takes a time apart, rounds it, prints it or counts it.
std::optional<Column> time_column(const Expr& call, const Relation& input);

}  // namespace planlint

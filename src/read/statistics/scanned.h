#pragma once

#include <span>

#include "plan/plan.h"
#include "read/statistics/source.h"

namespace planlint {

/// The sizes of the tables that these plans scan whole, as measured or as Catalyst gives them. Of several
/// figures for a table, the largest counts.
StatisticsSource scanned_tables(std::span<const Plan> plans, const Statistics& known);

}  // namespace planlint

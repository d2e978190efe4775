#pragma once

#include "stats/statistics.h"

// Entries for the tables that jobs write, beside those of the statistics file.

namespace planlint {

/// Gives `tables`, which lie above `file`, an entry for the estimate. If `file` has one of that very name,
/// its figures count, and the estimate fills in what they lack.
void put_estimate(TableStatistics estimate, const Statistics& file, Statistics& tables);

/// `file` with the estimates that a capture carries; nothing if that text is empty.
std::optional<Statistics> with_estimates(const Statistics& file, const std::string& estimates);

}  // namespace planlint

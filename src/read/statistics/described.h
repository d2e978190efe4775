#pragma once

#include <string_view>
#include <vector>

#include "stats/statistics.h"

namespace planlint {

/// The tables and columns that DESCRIBE EXTENDED printed in a text; see read_statistics_source. Throws an
/// InputError, with no file, where a figure was cut short or a column's table is in doubt.
std::vector<TableStatistics> described_tables(std::string_view text, const Statistics& known,
                                              std::string_view table);

}  // namespace planlint

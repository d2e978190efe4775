#pragma once

#include <string>

#include "stats/statistics.h"

namespace planlint {

/// The entries of a statistics file's text, in JSON or YAML. `path` names it in errors.
std::vector<TableStatistics> read_tables(const std::string& path, std::string_view text);

inline Statistics read_statistics(const std::string& path, std::string_view text) {
  return Statistics(read_tables(path, text));
}

/// What a file that is about to be updated holds: nothing, if it is new or empty.
Statistics read_statistics_if_any(const std::string& path);

std::string statistics_as_json(const Statistics& statistics);

/// Writes YAML if the path ends in .yaml or .yml, and keeps the file's comments. Otherwise writes JSON.
void write_statistics(const Statistics& statistics, const std::string& path);

}  // namespace planlint

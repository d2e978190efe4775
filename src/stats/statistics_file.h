#pragma once

#include <string>

#include "base/document.h"
#include "stats/statistics.h"

namespace planlint {

Statistics read_statistics(const Document& document);

/// Writes YAML if the path ends in .yaml or .yml, otherwise JSON.
void write_statistics(const Statistics& statistics, const std::string& path);

}  // namespace planlint

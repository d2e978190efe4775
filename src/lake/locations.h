#pragma once

#include <filesystem>
#include <string>

namespace planlint {

/// Whether only the table formats' libraries can read it: a URL, a table's folder, or a file of one.
bool is_table_location(const std::string& path);

/// Whether the folder is a Delta or Iceberg table.
bool has_table_log(const std::filesystem::path& folder);

/// Whether the file lies in a partition or is a part, as Spark writes them in any format.
bool is_data_of_spark(const std::filesystem::path& file);

}  // namespace planlint

#include "lake/locations.h"

#include <algorithm>

#include "base/text.h"

namespace planlint {
namespace {

namespace fs = std::filesystem;

bool is_iceberg_metadata(const fs::path& file) {
  return contains(file.filename().string(), ".metadata.json");
}

}  // namespace

bool has_table_log(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_directory(folder / "_delta_log", ignored) ||
         std::ranges::any_of(fs::directory_iterator(folder / "metadata", ignored), is_iceberg_metadata);
}

bool is_table_location(const std::string& path) {
  const fs::path file = fs::path(path) / "";
  const fs::path name = file.parent_path().filename();
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return contains(path, "://") || path.starts_with("file:/");
  if (!fs::is_directory(path, ignored))
    return is_iceberg_metadata(name) || is_one_of(name.extension().string(), ".parquet .parq .pq");
  return name == "_delta_log" || has_table_log(path) || fs::exists(file / ".hoodie", ignored);
}

bool is_data_of_spark(const fs::path& file) {
  return file.filename().string().starts_with("part-") ||
         contains(file.parent_path().filename().string(), "=");
}

}  // namespace planlint

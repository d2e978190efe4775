#include "execute/data/catalog.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace planlint {
namespace {

/// "orders" for "orders.csv.gz" or "orders.snappy.parquet", be it a file or a folder.
std::string table_name_of(std::filesystem::path name) {
  while (is_data_file(name) || name.extension() == ".snappy" || name.extension() == ".zstd")
    name = name.stem();
  return name;
}

/// The names by which a scan's table may go, the most specific first.
std::vector<std::string> names_of(const Scan& scan) {
  std::vector<std::string> names;
  std::string table(scan.table);
  std::erase(table, '`');
  for (std::string_view rest = table; !rest.empty(); rest = after(rest, ".")) names.emplace_back(rest);
  if (!scan.short_name().empty()) names.push_back(table_name_of(scan.short_name()));
  return names;
}

}  // namespace

Catalog::Catalog(std::filesystem::path folder) : folder_(std::move(folder)) {
  if (!std::filesystem::is_directory(folder_)) {
    throw InputError(folder_, 0, "there is no such folder",
                     "--data takes a folder with a file or folder per table");
  }
  add_entries(folder_, "");
}

void Catalog::add_entries(const std::filesystem::path& folder, const std::string& prefix) {
  for (const auto& path : visible_entries(folder)) {
    const bool is_folder = std::filesystem::is_directory(path);
    if (is_folder && path.extension() == ".db") {
      add_entries(path, path.stem().string() + ".");
    } else if (is_folder || is_data_file(path)) {
      entries_.push_back({prefix + table_name_of(path.filename()), path});
    }
  }
}

const Table& Catalog::open(const Entry& entry) {
  return opened_.try_emplace(entry.path, entry.path).first->second;
}

const Table& Catalog::find(const Scan& scan) {
  const std::vector<std::string> names = names_of(scan);
  if (names.empty()) throw CannotRun("the plan does not say which table a scan reads");
  for (const std::string& name : names) {
    std::vector<const Entry*> found;
    for (const Entry& entry : entries_) {
      // A scan of a path has no database.
      const bool by_last_name =
          !contains(scan.table, ".") && equals_ignoring_case(after(entry.name, "."), name);
      if (by_last_name || equals_ignoring_case(entry.name, name)) found.push_back(&entry);
    }
    if (found.size() == 1) return open(*found[0]);
    if (found.size() > 1) {
      throw InputError(folder_, 0,
                       fmt::format("both {} and {} could be the table {}", found[0]->path.string(),
                                   found[1]->path.string(), name),
                       "remove one of them");
    }
  }
  std::vector<std::string_view> known;
  known.reserve(entries_.size());
  for (const Entry& entry : entries_) known.push_back(entry.name);
  throw InputError(folder_, 0, "there is no data for the table " + names.back(),
                   known.empty() ? "the folder holds no tables" : suggest(names.back(), known));
}

}  // namespace planlint

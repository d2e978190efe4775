#include "stats/statistics.h"

#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "base/secrets.h"
#include "base/text.h"
#include "plan/plan.h"

namespace planlint {
namespace {

template <class T>
void take(T& old_value, T& new_value) {
  if (new_value != T{}) old_value = std::move(new_value);
}

void merge_column(ColumnStatistics& old, ColumnStatistics& column) {
  // Summaries of the old data would contradict a new count, and bounds rest on them.
  if (column.distinct && column.distinct != old.distinct) {
    old.heavy.clear();
    old.max_degree = old.degree_norm = std::nullopt;
  }
  if (column.avg_length) old.padded_length.reset();
  if ((column.min && column.min != old.min) || (column.max && column.max != old.max)) old.quantiles.clear();
  take(old.type, column.type);
  for (const auto& [name, figure] : kColumnFigures) take(old.*figure, column.*figure);
  take(old.quantiles, column.quantiles);
  if (!column.heavy.empty()) old.heavy = std::move(column.heavy);
}

/// Keeps the bytes of a row and each value's share of the rows when the table's size changes. Exact degrees
/// are then no longer known.
void rescale(TableStatistics& table, double factor) {
  if (table.bytes) table.bytes = std::round(*table.bytes * factor);
  for (ColumnStatistics& column : table.columns) {
    for (HeavyValue& value : column.heavy) value.rows *= factor;
    column.max_degree = column.degree_norm = std::nullopt;
  }
}

/// A path without its scheme and credentials, since "s3a://" and "s3://", or "file:/" and "/", name the same
/// place.
std::string_view plain_path(std::string_view path) {
  if (contains(path, "@") && !credentials_in(path).empty()) {
    path = after(path, credentials_in(path));
  } else if (const size_t colon = path.find(":/"); colon != std::string_view::npos) {
    path.remove_prefix(colon + 1);
  }
  while (consume(path, "/") || consume(path, "./")) {
  }
  return path.ends_with("...") ? path : table_folder(path);
}

std::string_view path_of(const TableStatistics& table) {
  return plain_path(contains(table.name, "/") ? table.name : table.path);
}

/// How well an entry with the right last name fits a scan; 0 if it is another table.
size_t fit(const TableStatistics& entry, std::string_view table, std::string_view location) {
  constexpr size_t kExact = 1 << 20;
  const bool named = !contains(entry.name, "/");
  if (named && equals_ignoring_case(entry.name, table)) return 3 * kExact;
  if (one_ends_the_other(path_of(entry), location, '/'))
    return 2 * kExact + std::min(path_of(entry).size(), location.size());
  if (!named) return location.empty() ? 1 : 0;
  if (!table.empty())
    return one_ends_the_other(entry.name, table, '.') ? kExact + std::min(entry.name.size(), table.size())
                                                      : 0;

  // A table read by its path. A warehouse keeps "shop.orders" in "shop.db/orders".
  const std::string_view database = last_name(std::string_view(entry.name).substr(0, entry.name.rfind('.')));
  std::string_view folder = location.substr(0, location.rfind('/'));
  consume_suffix(folder, ".db");
  return one_ends_the_other(folder, database, '/') ? 2 : 1;
}

}  // namespace

uint64_t value_hash(std::string_view printed) { return XXH64(printed.data(), printed.size(), 42); }

const ColumnStatistics* TableStatistics::column(std::string_view column_name) const {
  const auto found = std::ranges::find_if(
      columns, [&](const ColumnStatistics& each) { return equals_ignoring_case(each.name, column_name); });
  return found == columns.end() ? nullptr : &*found;
}

bool is_far_smaller(const TableStatistics& table, const TableStatistics& known) {
  if (table.rows && known.rows) return *table.rows < *known.rows / 2;
  if (table.bytes && known.bytes) return *table.bytes < *known.bytes / 2;
  // These rows would take the place of those that the estimator derives from the bytes.
  if (table.rows && known.bytes) return *table.rows < *known.bytes / kAssumedBytesOnDiskPerRow / 2;
  // Even a narrow table takes about a byte a row.
  return table.bytes && known.rows && *table.bytes < *known.rows / 2;
}

void Statistics::reserve(size_t tables) {
  tables_.reserve(tables);
  by_last_name_.reserve(tables);
}

void Statistics::add(TableStatistics table) {
  by_last_name_.emplace(lower(last_name(table.name)), tables_.size());
  tables_.push_back(std::move(table));
  index_path(tables_.size() - 1);
}

void Statistics::index_path(size_t index) {
  const TableStatistics& table = tables_[index];
  if (table.path.empty()) return;
  const std::string folder = lower(last_name(table.path));
  if (!folder.empty() && folder != lower(last_name(table.name))) by_last_name_.emplace(folder, index);
}

void Statistics::merge(TableStatistics table) {
  const bool is_path = contains(table.name, "/");
  const TableStatistics* known = find(table);
  const bool other_place = known != nullptr && is_path && !known->path.empty() &&
                           !one_ends_the_other(path_of(*known), path_of(table), '/');
  if (known == nullptr || other_place) return add(std::move(table));

  const size_t index = known - tables_.data();
  TableStatistics& old = tables_[index];
  if (table.rows && old.rows > 0 && table.rows != old.rows) rescale(old, *table.rows / *old.rows);
  if (!table.path.empty() && table.path != old.path) {
    old.path = std::move(table.path);
    index_path(index);
  }
  take(old.rows, table.rows);
  take(old.bytes, table.bytes);
  take(old.partitioned_by, table.partitioned_by);
  for (ColumnStatistics& column : table.columns) {
    if (const ColumnStatistics* same = old.column(column.name)) {
      merge_column(old.columns[same - old.columns.data()], column);
    } else {
      old.columns.push_back(std::move(column));
    }
  }
}

const TableStatistics* Statistics::find(const TableStatistics& table) const {
  return contains(table.name, "/") ? find("", table.name) : find(table.name, table.path);
}

const TableStatistics* Statistics::find(std::string_view table, std::string_view location) const {
  if (tables_.empty()) return nullptr;
  location = plain_path(location);
  const TableStatistics* best = nullptr;
  size_t best_fit = 0;
  bool tied = false;
  const auto consider = [&](const TableStatistics& entry, size_t entry_fit) {
    if (entry_fit == 0 || entry_fit < best_fit || &entry == best) return;
    tied = entry_fit == best_fit;
    best = &entry;
    best_fit = entry_fit;
  };
  const bool cut = consume_suffix(location, "...");
  if (cut && table.empty()) {
    for (const TableStatistics& entry : tables_)
      consider(entry, path_of(entry).starts_with(location) && !location.empty() ? 1 : 0);
  }
  if (cut) location = "";
  const auto consider_named = [&](std::string_view name) {
    for (auto [each, end] = by_last_name_.equal_range(lower(name)); each != end; ++each)
      consider(tables_[each->second], fit(tables_[each->second], table, location));
  };
  const std::string rooted = "/" + std::string(location);
  const std::string_view name = last_name(table), folder = last_name(rooted);
  consider_named(name);
  if (folder != name) consider_named(folder);
  return tied ? nullptr : best;
}

}  // namespace planlint

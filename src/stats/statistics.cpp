#include "stats/statistics.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/secrets.h"
#include "base/text.h"
#include "plan/plan.h"
#include "stats/history.h"

namespace planlint {
namespace {

template <class T>
void take(T& old_value, T& new_value) {
  if (new_value != T{}) old_value = std::move(new_value);
}

/// Keeps the bytes of a row and each value's frequency when the table's size changes. Exact degrees
/// are then no longer known.
void rescale(TableStatistics& table, double rows) {
  const double factor = rows / *table.rows;
  if (table.bytes) table.bytes = std::round(*table.bytes * factor);
  for (double& partition : table.partition_rows) partition = std::round(partition * factor);
  for (ColumnStatistics& column : table.columns) {
    for (HeavyValue& value : column.heavy) value.rows *= factor;
    if (column.distinct > rows) column.distinct = rows;
    column.max_degree = column.degree_norm = std::nullopt;
  }
}

/// Leaves the columns that `schema` has, in its order. A struct's fields stay with it.
void keep_columns_of(const TableStatistics& schema, std::vector<ColumnStatistics>& columns) {
  std::unordered_map<std::string, size_t> places;
  for (const ColumnStatistics& column : schema.columns) places.emplace(lower(column.name), places.size());
  std::erase_if(columns, [&](const ColumnStatistics& column) {
    return !places.contains(lower(column.name)) && !places.contains(lower(before(column.name, ".")));
  });
  std::ranges::stable_sort(columns, {}, [&](const ColumnStatistics& column) {
    const auto place = places.find(lower(column.name));
    return place == places.end() ? places.size() : place->second;
  });
}

/// A path without its scheme and credentials, since "s3a://" and "s3://", or "file:/" and "/", name the same
/// place. "orders.tbl*" names a file, or its numbered pieces.
std::string_view plain_path(std::string_view path) {
  if (contains(path, "@") && !credentials_in(path).empty()) {
    path = after(path, credentials_in(path));
  } else if (const size_t colon = path.find(":/"); colon != std::string_view::npos) {
    path.remove_prefix(colon + 1);
  }
  while (consume(path, "/") || consume(path, "./")) {
  }
  if (!path.ends_with("...")) path = table_folder(path);
  consume_suffix(path, "*");
  return path;
}

std::string_view path_of(const TableStatistics& table) {
  return plain_path(contains(table.name, "/") ? table.name : table.path);
}

std::string_view last_part(std::string_view text, char separator) {
  return text.substr(text.rfind(separator) + 1);
}

std::string_view last_two_parts(std::string_view text, char separator) {
  return text.substr(text.substr(0, text.rfind(separator)).rfind(separator) + 1);
}

bool is_remote(std::string_view path) { return contains(path, "://") && !path.starts_with("file:"); }

/// "shop.orders" for a path that ends in "shop.db/orders" or "shop/orders".
std::string name_in_warehouse(std::string_view path) {
  return replace_all(replace_all(last_two_parts(path, '/'), ".db/", "."), "/", ".");
}

/// Whether the entry's `path` shows that it is not the table that a scan reads at `place`.
bool lies_elsewhere(const TableStatistics& entry, std::string_view table, std::string_view place) {
  const std::string_view own = plain_path(entry.path), location = plain_path(place);
  if (own.empty() || !contains(place, "/") || place.ends_with("...")) return false;
  if (one_ends_the_other(own, location, '/') || location.starts_with(std::string(own) + "/")) return false;
  // One of the two was made on a local copy, whose place says nothing.
  if (is_remote(entry.path) != is_remote(place)) return false;
  const bool same_store = is_remote(place) && before(own, "/") == before(location, "/");
  // With its database a name is a table's own. It may have moved from one warehouse to another.
  if (contains(entry.name, ".") && contains(table, ".") && one_ends_the_other(entry.name, table, '.'))
    return same_store && !equals_ignoring_case(name_in_warehouse(own), last_two_parts(table, '.'));
  return same_store || !equals_ignoring_case(last_two_parts(own, '/'), last_two_parts(location, '/'));
}

/// How well an entry with the right last name fits a scan; 0 if it is another table.
size_t fit(const TableStatistics& entry, std::string_view table, std::string_view location) {
  constexpr size_t kExact = 1 << 20;
  if (entry.is_estimate) {
    const bool is_named =
        table.empty() ? is_same_table(entry, "/" + std::string(location)) : is_same_table(entry, table);
    return !is_named ? 0 : equals_ignoring_case(entry.name, table) ? 5 * kExact : 4 * kExact;
  }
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

// A lake may have thousands of tables called "orders", so entries are indexed by that name together with
// each thing by which a scan could pick them out. These three stand for whole classes of entries.
constexpr std::string_view kAnyEntry = "*";
constexpr std::string_view kNamedEntry = "*.";
constexpr std::string_view kPathEntry = "*/";

std::array<std::string_view, 4> qualifiers_of(const TableStatistics& entry) {
  return {kAnyEntry, contains(entry.name, "/") ? kPathEntry : kNamedEntry, last_two_parts(entry.name, '.'),
          last_two_parts(path_of(entry), '/')};
}

/// Each entry that has a `fit` above 0 has one of these.
std::vector<std::string_view> qualifiers_for(std::string_view table, std::string_view location) {
  if ((!table.empty() && !contains(table, ".")) || (!location.empty() && !contains(location, "/")))
    return {kAnyEntry};
  return {table.empty() ? kNamedEntry : last_two_parts(table, '.'), last_part(table, '.'),
          location.empty() ? kPathEntry : last_two_parts(location, '/'), last_part(location, '/')};
}

std::string_view indexed_name(std::string_view name) {
  consume_suffix(name, "*");
  return last_name(name);
}

/// FNV-1a of the text in lower case, after that which gave `hash`. Unlike a string it takes no allocation,
/// and a search for growth asks often.
uint64_t index_key(std::string_view text, uint64_t hash = 0xcbf29ce484222325) {
  constexpr uint64_t kPrime = 0x100000001b3;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(lower_letter(c))) * kPrime;
  return hash * kPrime;
}

}  // namespace

uint64_t value_hash(std::string_view printed) { return XXH64(printed.data(), printed.size(), 42); }

const HeavyValue* find_heavy(std::span<const HeavyValue> heavy, uint64_t hash) {
  // Older files hold whole hashes, which tell apart two values that start alike.
  for (const uint64_t wanted : {hash, hash & kKeptHashBits}) {
    const auto found = std::ranges::lower_bound(heavy, wanted, {}, &HeavyValue::hash);
    if (found == heavy.end()) continue;
    const bool is_cut = (hash & ~kKeptHashBits) == 0;
    if ((is_cut ? found->hash & kKeptHashBits : found->hash) == wanted) return &*found;
  }
  return nullptr;
}

const ColumnStatistics* TableStatistics::column(std::string_view column_name) const {
  const auto found = std::ranges::find_if(
      columns, [&](const ColumnStatistics& each) { return equals_ignoring_case(each.name, column_name); });
  return found == columns.end() ? nullptr : &*found;
}

void merge_column(ColumnStatistics& old, ColumnStatistics& column) {
  // Summaries of the old data would contradict a new count, and bounds rest on them.
  if (column.distinct && column.distinct != old.distinct) {
    old.heavy.clear();
    old.max_degree = old.degree_norm = std::nullopt;
  }
  if (column.max_degree) old.heavy.clear();  // All values were counted anew.
  if (column.avg_length) old.padded_length.reset();
  if ((column.min && column.min != old.min) || (column.max && column.max != old.max)) old.quantiles.clear();
  take(old.type, column.type);
  for (const auto& [name, figure] : kColumnFigures) take(old.*figure, column.*figure);
  take(old.quantiles, column.quantiles);
  if (!column.heavy.empty()) old.heavy = std::move(column.heavy);
}

bool is_same_table(const TableStatistics& entry, std::string_view name) {
  if (contains(name, "/")) {
    const std::string_view path = plain_path(name);
    if (!path_of(entry).empty()) return path_of(entry) == path;
    return contains(entry.name, ".") && contains(path, ".db/") &&
           one_ends_the_other(entry.name, name_in_warehouse(path), '.');
  }
  if (!contains(name, ".") || !contains(entry.name, ".")) return equals_ignoring_case(entry.name, name);
  return !contains(entry.name, "/") && one_ends_the_other(entry.name, name, '.');  // But for the catalog.
}

void TableStatistics::add_step(const CountedStep& step) {
  constexpr size_t kMostSteps = 200;
  std::erase_if(steps, [&](const CountedStep& each) { return each.signature == step.signature; });
  if (steps.size() >= kMostSteps) steps.erase(steps.begin());
  steps.push_back(step);
}

bool is_far_smaller(const TableStatistics& table, const TableStatistics& known) {
  if (table.rows && known.rows) return *table.rows < *known.rows / 2;
  if (table.bytes && known.bytes) return *table.bytes < *known.bytes / 2;
  // These rows would take the place of those that the estimator derives from the bytes.
  if (table.rows && known.bytes) return *table.rows < *known.bytes / kAssumedBytesOnDiskPerRow / 2;
  // Even a narrow table takes about a byte a row.
  return table.bytes && known.rows && *table.bytes < *known.rows / 2;
}

Statistics::Statistics(std::vector<TableStatistics> tables) : tables_(std::move(tables)) {
  by_name_.reserve(tables_.size());
  by_last_name_.reserve(3 * tables_.size());
  for (size_t i = 0; i < tables_.size(); ++i) index(i);
}

Statistics Statistics::above(const Statistics& below) {
  Statistics layer;
  layer.below_ = &below;
  return layer;
}

void Statistics::add(TableStatistics table) {
  tables_.push_back(std::move(table));
  index(tables_.size() - 1);
}

void Statistics::index(size_t place) {
  const TableStatistics& table = tables_[place];
  by_name_.emplace(lower(table.name), place);
  for (const std::string_view qualifier : qualifiers_of(table)) {
    if (qualifier.empty()) continue;
    for (const std::string_view name : {std::string_view(table.name), std::string_view(table.path)}) {
      if (!name.empty()) by_last_name_[index_key(qualifier, index_key(indexed_name(name)))].push_back(place);
    }
  }
}

const TableStatistics* Statistics::named(std::string_view name) const {
  if (const auto own = by_name_.find(lower(name)); own != by_name_.end()) return &tables_[own->second];
  return below_ == nullptr ? nullptr : below_->named(name);
}

template <class See>
void Statistics::for_entries(std::optional<uint64_t> key, const See& see) const {
  for (const Statistics* layer = this; layer != nullptr; layer = layer->below_) {
    const auto see_unless_hidden = [&](const TableStatistics& entry) {
      if (layer == this || named(entry.name) == &entry) see(entry);
    };
    if (!key) {
      std::ranges::for_each(layer->tables_, see_unless_hidden);
    } else if (const auto places = layer->by_last_name_.find(*key); places != layer->by_last_name_.end()) {
      for (const size_t place : places->second) see_unless_hidden(layer->tables_[place]);
    }
  }
}

void Statistics::merge(TableStatistics table) {
  const bool is_path = contains(table.name, "/");
  const TableStatistics* known = find(table);
  const bool other_place = known != nullptr && is_path && !known->path.empty() &&
                           !one_ends_the_other(path_of(*known), path_of(table), '/');
  thin_history(table);
  if (known == nullptr || other_place) return add(std::move(table));

  const size_t place = known - tables_.data();
  TableStatistics& old = tables_[place];
  record_update(old, table);
  if (table.rows && old.rows > 0 && table.rows != old.rows) rescale(old, *table.rows);
  if (!table.path.empty() && table.path != old.path) {
    old.path = std::move(table.path);
    index(place);
  }
  if (table.rows || table.min_rows) old.min_rows = table.min_rows;
  if (table.has_schema && is_own_metadata(table.source)) {
    old.partitioned_by.clear();
    old.merge_on_read.clear();
    old.partitions.reset();
    old.partition_rows.clear();
  }
  take(old.partitions, table.partitions);
  take(old.partition_rows, table.partition_rows);
  for (const CountedStep& step : table.steps) old.add_step(step);
  take(old.synopsis, table.synopsis);
  take(old.rows, table.rows);
  take(old.max_rows, table.max_rows);
  take(old.bytes, table.bytes);
  take(old.format, table.format);
  take(old.partitioned_by, table.partitioned_by);
  take(old.merge_on_read, table.merge_on_read);
  take(old.bucketed_by, table.bucketed_by);
  take(old.buckets, table.buckets);
  std::unordered_map<std::string, size_t> column_places;
  for (size_t i = 0; i < old.columns.size(); ++i) column_places.emplace(lower(old.columns[i].name), i);
  for (ColumnStatistics& column : table.columns) {
    const auto [same, is_new] = column_places.try_emplace(lower(column.name), old.columns.size());
    if (is_new) {
      old.columns.push_back(column);
    } else {
      merge_column(old.columns[same->second], column);
    }
  }
  if (table.has_schema) keep_columns_of(table, old.columns);
}

const TableStatistics* Statistics::find(std::string_view name) const {
  return contains(name, "/") ? find("", name) : find(replace_all(name, "`", ""), "");
}

const TableStatistics* Statistics::find(const TableStatistics& table) const {
  if (const TableStatistics* same = named(table.name)) return same;
  return contains(table.name, "/") ? find("", table.name) : find(table.name, table.path);
}

const TableStatistics* Statistics::find(std::string_view table, std::string_view place) const {
  if (tables_.empty() && below_ == nullptr) return nullptr;
  std::string_view location = plain_path(place);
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
    for_entries(std::nullopt, [&](const TableStatistics& entry) {
      consider(entry, path_of(entry).starts_with(location) && !location.empty() ? 1 : 0);
    });
  }
  if (cut) location = "";
  const std::string rooted = "/" + std::string(location);
  const std::vector<std::string_view> qualifiers = qualifiers_for(table, location);
  const auto consider_named = [&](std::string_view name) {
    const uint64_t key = index_key(name);
    for (const std::string_view qualifier : qualifiers) {
      for_entries(index_key(qualifier, key), [&](const TableStatistics& entry) {
        if (!lies_elsewhere(entry, table, place)) consider(entry, fit(entry, table, location));
      });
    }
  };
  consider_named(last_name(table));
  if (const std::string_view folder = last_name(rooted); folder != last_name(table)) consider_named(folder);
  if (best == nullptr && table.empty()) {
    // An entry named like a file, as "movies.dat" is, was indexed as a database and a table.
    const TableStatistics* file = named(last_part(location, '/'));
    if (file != nullptr && !lies_elsewhere(*file, table, place)) return file;
  }
  // Folders such as "2024/01" and "day_*" lie within a table.
  const std::string_view last = last_part(location, '/');
  const bool is_part =
      last.find_first_of("*[{?") != std::string_view::npos || last.find_first_of("0123456789") == 0;
  if (best == nullptr && table.empty() && is_part && contains(location, "/"))
    return find("", place.substr(0, static_cast<size_t>(last.data() - place.data()) - 1));
  return tied ? nullptr : best;
}

}  // namespace planlint

#include "stats/written.h"

#include <algorithm>

#include "base/text.h"
#include "stats/statistics_file.h"

namespace planlint {
namespace {

/// Whether the table holds more than the write: one day's load, say, of many years.
bool is_only_a_part(const TableStatistics& estimate, const TableStatistics& entry) {
  return (entry.rows || entry.bytes) && (!estimate.rows || is_far_smaller(estimate, entry));
}

TableStatistics completed(const TableStatistics& entry, TableStatistics estimate) {
  const bool is_part = is_only_a_part(estimate, entry);
  TableStatistics table = entry;
  if (!entry.rows && !is_part) table.rows = estimate.rows;
  if (!entry.max_rows && !is_part) table.max_rows = estimate.max_rows;
  if (!entry.bytes && table.rows && estimate.rows > 0 && estimate.bytes)
    table.bytes = *estimate.bytes * *table.rows / *estimate.rows;
  for (ColumnStatistics& column : estimate.columns) {
    const auto own = std::ranges::find_if(table.columns, [&](const ColumnStatistics& each) {
      return equals_ignoring_case(each.name, column.name);
    });
    // Counts from two sources would contradict each other.
    if (is_part || (own != table.columns.end() && own->distinct)) {
      column = {.name = column.name,
                .type = column.type,
                .padded_length = column.padded_length,
                .avg_elements = column.avg_elements};
    }
    if (table.rows && column.distinct > table.rows) column.distinct = table.rows;
    if (table.rows != estimate.rows) column.heavy.clear();
    if (own == table.columns.end()) {
      table.columns.push_back(std::move(column));
    } else {
      ColumnStatistics given = *own;
      merge_column(*own = std::move(column), given);
    }
  }
  return table;
}

const TableStatistics* named_as(const TableStatistics& table, const Statistics& statistics) {
  const TableStatistics* entry = statistics.find(table);
  return entry != nullptr && equals_ignoring_case(entry->name, table.name) ? entry : nullptr;
}

}  // namespace

void put_estimate(TableStatistics estimate, const Statistics& file, Statistics& tables) {
  const TableStatistics* entry = named_as(estimate, file);
  estimate.is_estimate = true;
  TableStatistics table = entry != nullptr ? completed(*entry, std::move(estimate)) : std::move(estimate);
  const TableStatistics* earlier = named_as(table, tables);
  if (earlier != nullptr) table.path = earlier->path;
  if (earlier == nullptr || earlier == entry) return tables.add(std::move(table));
  tables.replace(earlier - tables.tables().data(), std::move(table));
}

std::optional<Statistics> with_estimates(const Statistics& file, const std::string& estimates) {
  if (estimates.empty()) return std::nullopt;
  Statistics tables = Statistics::above(file);
  for (TableStatistics& estimate : read_tables("", estimates))
    put_estimate(std::move(estimate), file, tables);
  return tables;
}

}  // namespace planlint

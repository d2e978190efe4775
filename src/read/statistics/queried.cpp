#include "read/statistics/queried.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "read/statistics/metastore.h"
#include "read/statistics/sql_types.h"

namespace planlint {
namespace {

// As Snowflake, MySQL, BigQuery and Oracle call them.
constexpr std::string_view kRowColumns = "rowcount tablerows totalrows numrows rows";
constexpr std::string_view kByteColumns =
    "bytes sizeinbytes datalength activephysicalbytes totallogicalbytes sizebytes";
constexpr std::string_view kTypeColumns = "fulldatatype columntype datatype";

bool is_detail(const ResultRow& row) {
  return row.has("sizeinbytes") && row.has("numfiles") && row.has("location");
}

std::string_view whole_cell(const ResultRow& row, std::string_view names) {
  if (row[names].ends_with("...")) throw cut_by_show(row.line);
  return row[names];
}

std::optional<double> count_in(const ResultRow& row, std::string_view names) {
  const std::string_view text = whole_cell(row, names);
  const std::optional<double> count = parse_count(text);
  // A German spreadsheet writes 12345 as 12.345, and pandas writes it as 12345.0.
  const bool may_be_grouped = text.size() > 4 && text.size() < 8 && text[text.size() - 4] == '.';
  if (may_be_grouped || (!count && !text.empty())) {
    throw InputError("", row.line, "'" + shorten(text, 40) + "' is not a count",
                     "export numbers as 1234567, with no unit, point or space");
  }
  return count >= 0 ? count : std::nullopt;
}

TableStatistics detailed_table(const ResultRow& row) {
  TableStatistics table{.name = plain_table_name(whole_cell(row, "name")),
                        .path = std::string(whole_cell(row, "location")),
                        .bytes = count_in(row, "sizeinbytes"),
                        .format = lower(row["format"]),
                        .source = "detail",
                        .as_of = day_of_time(row["lastmodified"])};
  if (table.name.empty() || contains(table.name, "/")) table.name = table.path;
  std::string_view list = whole_cell(row, "partitioncolumns");
  if (consume_suffix(list, ")")) list = after(list, "(");  // Scala's List(day), in a notebook's export.
  std::string columns(list);
  std::erase_if(columns, [](char c) { return contains("[]\"'", {&c, 1}); });
  for (const std::string_view name : split(columns, ",")) {
    if (!trim(name).empty()) table.partitioned_by.emplace_back(trim(name));
  }
  return table;
}

std::string type_in(const ResultRow& row) {
  std::string type = spark_spelling(whole_cell(row, kTypeColumns));
  if (!type.starts_with("decimal") || contains(row[kTypeColumns], "(") || row["numericprecision"].empty())
    return type;
  return spark_spelling(fmt::format("decimal({},{})", row["numericprecision"], row["numericscale"]));
}

/// Sizes by a partition's name and its subpartition's. A whole table's has neither.
using ByPartition = std::map<std::pair<std::string, std::string>, double>;

std::optional<double> total_of(const ByPartition& sizes) {
  if (const auto whole = sizes.find({}); whole != sizes.end()) return whole->second;
  std::optional<double> total;
  for (const auto& [partition, size] : sizes) total = total.value_or(0) + size;
  return total;
}

/// A table of an information_schema. Its rows may come in any order, and be those of several queries.
struct ListedTable {
  TableStatistics table;
  std::multimap<double, ColumnStatistics> columns;
  std::map<double, std::string> partitions;
  ByPartition rows, bytes;

  void add(const ResultRow& row) {
    const ByPartition::key_type partition(row["partitionid partitionname"], row["subpartitionname"]);
    // An engine that has not measured a table shows 0.
    if (const std::optional<double> count = count_in(row, kRowColumns); count > 0) rows[partition] = *count;
    if (const std::optional<double> count = count_in(row, kByteColumns); count > 0) bytes[partition] = *count;
    if (!row.has("columnname")) {
      table.as_of = day_of_time(row["lastaltered updatetime storagelastmodifiedtime"]);
      table.path = row["storagepath"];
      table.format = lower(row["datasourceformat"]);
      return;
    }
    const std::string name(whole_cell(row, "columnname"));
    if (name.empty()) return;
    const double place = count_in(row, "ordinalposition").value_or(columns.size());
    columns.insert({place, {.name = name, .type = type_in(row)}});
    const bool partitions_it = row["extrainfo"] == "partition key" || row["ispartitioningcolumn"] == "YES";
    if (const std::optional<double> index = count_in(row, "partitionindex"); index || partitions_it)
      partitions[index.value_or(place)] = name;
  }

  TableStatistics finish() && {
    table.rows = total_of(rows);
    table.bytes = total_of(bytes);
    for (auto& [place, column] : columns) {
      if (table.column(column.name) == nullptr) table.columns.push_back(std::move(column));
    }
    for (auto& [place, name] : partitions) table.partitioned_by.push_back(std::move(name));
    return std::move(table);
  }
};

}  // namespace

bool describes_table(const ResultRow& row) {
  const bool is_of_column = row.has("columnname") && row.has(kTypeColumns);
  return is_detail(row) || (row.has("tablename") && (is_of_column || row.has(kRowColumns) ||
                                                     row.has(kByteColumns) || row.has("storagepath")));
}

std::vector<TableStatistics> queried_tables(const std::vector<ResultRow>& rows) {
  std::vector<TableStatistics> tables;
  std::map<std::string, ListedTable> listed;
  for (const ResultRow& row : rows) {
    if (is_detail(row)) {
      if (!row["name location"].empty()) tables.push_back(detailed_table(row));
      continue;
    }
    const std::string schema = lower(whole_cell(row, "tableschema owner"));
    if (row["tablename"].empty() || contains(row["tabletype"], "VIEW") ||
        is_one_of(schema, "information_schema pg_catalog performance_schema"))
      continue;
    std::string name = lower(whole_cell(row, "tablename"));
    if (!schema.empty()) name = fmt::format("{}.{}", schema, name);
    ListedTable& table = listed[fmt::format("{}\n{}", name, lower(row["tablecatalog"]))];
    table.table.name = name;
    table.table.source = "information_schema";
    table.add(row);
  }
  // The catalog's name is left out, since Spark often knows it by another, unless it tells two tables apart.
  std::map<std::string, int> uses;
  for (const auto& [key, table] : listed) ++uses[table.table.name];
  for (auto& [key, table] : listed) {
    const std::string_view catalog = after(key, "\n");
    if (uses[table.table.name] > 1 && !catalog.empty())
      table.table.name = fmt::format("{}.{}", catalog, table.table.name);
    tables.push_back(std::move(table).finish());
  }
  return tables;
}

}  // namespace planlint

#include "read/statistics/catalog_json.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/units.h"
#include "read/statistics/metastore.h"
#include "read/statistics/queried.h"
#include "read/statistics/sql_types.h"

namespace planlint {
namespace {

void add_properties(const Json& object, TableProperties& properties) {
  if (!object.is_object()) return;
  for (const auto& [key, value] : object.items()) properties[key] = scalar_text(value);
}

/// The names that are there, with dots between.
std::string dotted(const Json& object, std::initializer_list<std::string_view> keys) {
  std::vector<std::string> names;
  for (const std::string_view key : keys) {
    if (!json_text(object, key).empty()) names.emplace_back(json_text(object, key));
  }
  return plain_table_name(join(names, "."));
}

ColumnStatistics typed_column(const Json& column, std::string_view name, std::string_view type) {
  return {.name = std::string(json_text(column, name)), .type = spark_spelling(json_text(column, type))};
}

TableStatistics glue_table(const Json& json) {
  const Json& storage = json_member(json, "StorageDescriptor");
  const std::string_view option =
      json_text(json_member(json_member(storage, "SerdeInfo"), "Parameters"), "path");
  TableStatistics table{.name = dotted(json, {"DatabaseName", "Name"}),
                        .path = std::string(option.empty() ? json_text(storage, "Location") : option),
                        .format = format_of_hive_class(json_text(storage, "InputFormat")),
                        .source = "metastore",
                        .as_of = day_of_time(scalar_text(json_member(json, "UpdateTime")))};
  for (const Json& column : json_items(storage, "Columns")) {
    // Glue keeps the columns that an Iceberg table has dropped.
    if (json_text(json_member(column, "Parameters"), "iceberg.field.current") != "false")
      table.columns.push_back(typed_column(column, "Name", "Type"));
  }
  for (const Json& column : json_items(json, "PartitionKeys")) {
    table.partitioned_by.emplace_back(json_text(column, "Name"));
    if (table.column(table.partitioned_by.back()) == nullptr)
      table.columns.push_back(typed_column(column, "Name", "Type"));
  }
  if (json_id(storage, "NumberOfBuckets") > 0) {
    table.buckets = json_id(storage, "NumberOfBuckets");
    for (const Json& name : json_items(storage, "BucketColumns"))
      table.bucketed_by.push_back(scalar_text(name));
  }
  TableProperties properties;
  add_properties(json_member(storage, "Parameters"), properties);
  add_properties(json_member(json, "Parameters"), properties);
  take_properties(properties, table);
  return table;
}

TableStatistics unity_table(const Json& json) {
  TableStatistics table{.name = dotted(json, {"catalog_name", "schema_name", "name"}),
                        .path = std::string(json_text(json, "storage_location")),
                        .format = lower(json_text(json, "data_source_format")),
                        .source = "unity",
                        .as_of = day_of_time(scalar_text(json_member(json, "updated_at")))};
  std::map<int64_t, std::string> partitions;
  for (const Json& column : json_items(json, "columns")) {
    table.columns.push_back(typed_column(column, "name", "type_text"));
    if (const int64_t index = json_id(column, "partition_index"); index >= 0)
      partitions[index] = table.columns.back().name;
  }
  for (auto& [index, name] : partitions) table.partitioned_by.push_back(std::move(name));
  TableProperties properties;
  add_properties(json_member(json, "properties"), properties);
  take_properties(properties, table);
  return table;
}

TableStatistics dbt_table(const Json& node, std::optional<double> day) {
  TableStatistics table{.name = lower(dotted(json_member(node, "metadata"), {"schema", "name"})),
                        .source = "dbt",
                        .as_of = day};
  std::multimap<int64_t, ColumnStatistics> columns;
  for (const Json& column : json_member(node, "columns"))
    columns.emplace(json_id(column, "index"), typed_column(column, "name", "type"));
  for (auto& [index, column] : columns) table.columns.push_back(std::move(column));
  const auto figure = [&](std::string_view id) {
    const std::optional<double> count =
        parse_count(scalar_text(json_member(json_member(json_member(node, "stats"), id), "value")));
    return count > 0 ? count : std::nullopt;
  };
  // Each adapter has its own names: Spark and Redshift, Snowflake, BigQuery.
  table.rows = std::max({figure("rows"), figure("row_count"), figure("num_rows")});
  table.bytes = std::max(figure("bytes"), figure("num_bytes"));
  return table;
}

void add_dbt_tables(const Json& catalog, std::vector<TableStatistics>& tables) {
  const std::optional<double> day = day_of_time(json_text(json_member(catalog, "metadata"), "generated_at"));
  for (const char* group : {"sources", "nodes"}) {
    for (const Json& node : json_member(catalog, group)) tables.push_back(dbt_table(node, day));
  }
}

}  // namespace

std::vector<TableStatistics> catalog_tables(const Json& json) {
  std::vector<TableStatistics> tables;
  std::vector<ResultRow> rows;
  const auto add = [&](const Json& item) {
    if (contains(json_text(item, "TableType"), "VIEW") || json_text(item, "table_type") == "VIEW") return;
    if (!json_text(item, "Name").empty() && json_member(item, "StorageDescriptor").is_object()) {
      tables.push_back(glue_table(item));
    } else if (!json_text(item, "schema_name").empty() && !json_text(item, "name").empty()) {
      tables.push_back(unity_table(item));
    } else if (contains(json_text(json_member(item, "metadata"), "dbt_schema_version"), "/catalog/")) {
      add_dbt_tables(item, tables);
    } else if (ResultRow row = result_row(item); describes_table(row)) {
      rows.push_back(std::move(row));
    }
  };
  for (const Json& answer :
       json.is_array() ? std::span(json.get_ref<const Json::array_t&>()) : std::span(&json, 1)) {
    add(answer);
    add(json_member(answer, "Table"));
    for (const char* list : {"TableList", "tables"}) std::ranges::for_each(json_items(answer, list), add);
  }
  std::ranges::move(queried_tables(rows), std::back_inserter(tables));
  std::erase_if(tables, [](const TableStatistics& table) { return table.name.empty(); });
  return tables;
}

}  // namespace planlint

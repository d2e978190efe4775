#include "stats/statistics_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <unordered_set>

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/type.h"
#include "stats/yaml_comments.h"

namespace planlint {
namespace {

constexpr int kStatisticsVersion = 1;

double read_bound(const Value& value) {
  const std::optional<double> days = parse_days(value.text());
  return days ? *days : value.number();
}

HeavyValue read_heavy_value(const Value& entry) {
  HeavyValue value{.rows = entry.count()};
  const std::string_view digits = entry.key();
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value.hash, 16);
  if (error != std::errc() || digits.size() != 16 || end != digits.data() + 16) {
    entry.fail(fmt::format("'{}' is not a hash of 16 hexadecimal digits", digits),
               "let `planlint stats` write this part");
  }
  return value;
}

ColumnStatistics read_column(const Value& entry) {
  entry.allow_keys({"type", "distinct", "null_share", "avg_length", "padded_length", "avg_elements", "min",
                    "max", "quantiles", "heavy", "max_degree", "degree_norm"});
  ColumnStatistics column{.name = std::string(entry.key())};
  if (const Value type = entry["type"]) {
    column.type = type.text();
    if (!parse_type(column.type).known() && std::ranges::all_of(column.type, is_letter) &&
        column.type.size() < 8) {
      type.fail("'" + column.type + "' is not one of Spark's types",
                "write it as DESCRIBE does: bigint, string, decimal(12,2), array<int>");
    }
  }
  for (const auto& [key, figure] : kColumnFigures) {
    if (const Value value = entry[key])
      column.*figure = key == "min" || key == "max" ? read_bound(value) : value.count();
  }
  if (column.null_share > 1) entry["null_share"].fail("null_share must be between 0 and 1");
  if (column.min && column.max && column.min > column.max) entry["min"].fail("min is above max");
  for (const Value& value : entry["quantiles"].items()) column.quantiles.push_back(value.number());
  if (!std::ranges::is_sorted(column.quantiles)) entry["quantiles"].fail("quantiles must be in rising order");
  for (const Value& value : entry["heavy"].entries()) column.heavy.push_back(read_heavy_value(value));
  std::ranges::sort(column.heavy, {}, &HeavyValue::hash);
  return column;
}

TableStatistics read_table(const Value& entry) {
  entry.allow_keys({"rows", "bytes", "path", "partitioned_by", "columns"});
  TableStatistics table{.name = std::string(entry.key())};
  std::erase(table.name, '`');
  if (const Value rows = entry["rows"]) table.rows = rows.count();
  if (const Value bytes = entry["bytes"]) table.bytes = bytes.bytes();
  if (const Value path = entry["path"]) table.path = path.text();
  for (const Value& name : entry["partitioned_by"].items()) table.partitioned_by.push_back(name.text());
  for (const Value& column : entry["columns"].entries()) table.columns.push_back(read_column(column));
  return table;
}

/// JSON's strings, numbers and inline collections are YAML's too, so one writer serves both. A column takes
/// one line, which keeps the file short and its diffs readable.
class StatisticsWriter {
 public:
  explicit StatisticsWriter(bool yaml) : yaml_(yaml) {}

  std::string write(const Statistics& statistics, const std::string& schema) const {
    std::vector<std::string> tables;
    for (const TableStatistics& table : statistics.tables())
      tables.push_back(entry(table.name, table_block(table)));
    std::vector<std::string> top = {entry("version", std::to_string(kStatisticsVersion)),
                                    entry("tables", block(tables, 1))};
    if (!schema.empty()) top.insert(top.begin(), entry("$schema", json_quoted(schema)));
    return std::string(trim(block(top, 0))) + "\n";
  }

 private:
  static std::string number(double value) {
    return std::abs(value) < 1e15 && value == std::round(value) ? fmt::format("{:.0f}", value)
                                                                : fmt::format("{}", value);
  }

  std::string entry(std::string_view key, const std::string& value) const {
    const bool plain = yaml_ && !key.empty() && is_letter(key[0]) && key.size() > 5 &&
                       std::ranges::all_of(key, [](char c) { return is_word(c) || c == '.'; });
    return (plain || (yaml_ && is_field(key)) ? std::string(key) : json_quoted(key)) +
           (value.starts_with('\n') ? ":" : ": ") + value;
  }

  /// Short names are quoted, since YAML reads "no", "on" and "null" as other things.
  static bool is_field(std::string_view key) { return is_one_of(key, "rows bytes path type min max heavy"); }

  std::string block(const std::vector<std::string>& entries, size_t depth) const {
    if (entries.empty()) return "{}";
    const std::string line = "\n" + std::string(2 * (yaml_ ? depth : depth + 1), ' ');
    if (yaml_) return line + join(entries, line);
    return "{" + line + join(entries, "," + line) + "\n" + std::string(2 * depth, ' ') + "}";
  }

  std::string table_block(const TableStatistics& table) const {
    std::vector<std::string> entries;
    if (table.rows) entries.push_back(entry("rows", number(*table.rows)));
    if (table.bytes) entries.push_back(entry("bytes", number(*table.bytes)));
    if (!table.path.empty()) entries.push_back(entry("path", json_quoted(table.path)));
    std::vector<std::string> parts;
    for (const std::string& name : table.partitioned_by) parts.push_back(json_quoted(name));
    if (!parts.empty()) entries.push_back(entry("partitioned_by", "[" + join(parts, ", ") + "]"));
    parts.clear();
    for (const ColumnStatistics& column : table.columns)
      parts.push_back(entry(column.name, column_line(column)));
    if (!parts.empty()) entries.push_back(entry("columns", block(parts, 3)));
    return block(entries, 2);
  }

  std::string column_line(const ColumnStatistics& column) const {
    std::vector<std::string> entries;
    if (!column.type.empty()) entries.push_back(entry("type", json_quoted(column.type)));
    for (const auto& [key, figure] : kColumnFigures) {
      if (column.*figure && std::isfinite(*(column.*figure)))
        entries.push_back(entry(key, number(*(column.*figure))));
    }
    std::vector<std::string> parts;
    for (const double value : column.quantiles) {
      if (std::isfinite(value)) parts.push_back(number(value));
    }
    if (!parts.empty()) entries.push_back(entry("quantiles", "[" + join(parts, ", ") + "]"));
    parts.clear();
    for (const HeavyValue& value : column.heavy)
      parts.push_back(fmt::format("\"{:016x}\": {}", value.hash, number(value.rows)));
    if (!parts.empty()) entries.push_back(entry("heavy", "{" + join(parts, ", ") + "}"));
    return "{" + join(entries, ", ") + "}";
  }

  bool yaml_;
};

std::string text_if_any(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) ? read_text_file(path) : "";
}

/// Editors check a file against it.
std::string schema_named_in(const std::string& path, const std::string& text) {
  if (!contains(text, "$schema")) return "";
  const Document document(path, text);
  const Value schema = document.root()["$schema"];
  return schema ? schema.text() : "";
}

}  // namespace

Statistics read_statistics(const Document& document) {
  const Value root = document.root();
  if (!root.is_map())
    root.fail("this is not a statistics file", "start with:  tables: {orders: {rows: 2e9}}");
  root.allow_version(kStatisticsVersion);
  root.allow_keys({"version", "tables", "$schema"});
  Statistics statistics;
  std::unordered_set<std::string> names;
  for (const Value& entry : root["tables"].entries()) {
    TableStatistics table = read_table(entry);
    if (!names.insert(lower(table.name)).second) entry.fail("the table '" + table.name + "' is given twice");
    statistics.add(std::move(table));
  }
  return statistics;
}

Statistics read_statistics_if_any(const std::string& path) {
  std::string text = text_if_any(path);
  return trim(text).empty() ? Statistics() : read_statistics(Document(path, std::move(text)));
}

void write_statistics(const Statistics& statistics, const std::string& path) {
  const bool yaml = path.ends_with(".yaml") || path.ends_with(".yml");
  const std::string old = text_if_any(path);
  const std::string fresh = StatisticsWriter(yaml).write(statistics, schema_named_in(path, old));
  write_file(path, yaml ? with_comments_of(old, fresh) : fresh);
}

}  // namespace planlint

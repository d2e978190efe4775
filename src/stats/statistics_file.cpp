#include "stats/statistics_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/document.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/type.h"
#include "stats/synopsis/stored_synopsis.h"
#include "stats/yaml_comments.h"

namespace planlint {
namespace {

constexpr int kStatisticsVersion = 2;  // It adds to version 1, and changes nothing.

/// Synopses, heavy values and quantiles are nearly all of a file, and a parser would take them a character at
/// a time. So each waits here, and the rest of the text holds its number.
class Bulk {
 public:
  explicit Bulk(std::string_view text) {
    rest = without(text, "\"KLUv/", '"');  // Zstandard's magic number in Base64.
    rest = without(rest, "heavy: \"", '"');
    rest = without(rest, "quantiles: [", ']');
  }

  std::string text_of(const Value& value) const {
    const std::string text = value.text();
    const size_t number = text.starts_with('#') ? leading_integer(text.substr(1)) : texts_.size();
    return number < texts_.size() ? texts_[number] : text;
  }

  std::string rest;

 private:
  /// Takes out each quoted text or list that opens in `marker`. A list is left with one item.
  std::string without(std::string_view text, std::string_view marker, char closer) {
    std::string others;
    for (size_t at = 0; (at = find_text(text, marker)) != std::string_view::npos;) {
      const size_t start = at + marker.find_first_of("\"[") + 1;
      others.append(text.substr(0, start));
      text.remove_prefix(start);
      const bool is_list = closer == ']';
      const std::string_view inside =
          text.substr(0, is_list ? text.find_first_not_of("0123456789.,e+- ") : text.find(closer));
      // Otherwise a person or another program has rewritten it.
      if (!text.substr(inside.size()).starts_with(closer) || contains(inside, "\\") || contains(inside, "\n"))
        continue;
      text.remove_prefix(inside.size());
      others += fmt::format("{0}#{1}{0}", is_list ? "\"" : "", texts_.size());
      texts_.emplace_back(inside);
    }
    return others.append(text);
  }

  std::vector<std::string> texts_;
};

std::optional<double> typed_days(std::string_view text) { return parse_days(replace_all(text, "/", "-")); }

double read_bound(const Value& value) {
  const std::optional<double> days = typed_days(value.text());
  return days ? *days : value.number();
}

constexpr size_t kHashDigits = 16;
constexpr size_t kKeptHashDigits = std::popcount(kKeptHashBits) / 4;

/// `digits` are the first of the hash, and the others are zeros.
HeavyValue read_heavy_value(const Value& place, std::string_view digits, std::optional<double> rows) {
  uint64_t start = 0;
  const char* end = digits.data() + digits.size();
  const bool is_hash = (digits.size() == kKeptHashDigits || digits.size() == kHashDigits) &&
                       std::from_chars(digits.data(), end, start, 16).ptr == end;
  if (!is_hash || !rows || *rows < 0) {
    place.fail(
        fmt::format("'{}' is not a hash of 6 or 16 hexadecimal digits with its rows", shorten(digits, 40)),
        "let `planlint stats` write this part");
  }
  return {start << 4 * (kHashDigits - digits.size()), *rows};
}

/// A map from hashes to rows, or the same as one text, which is several times as fast to read: "005bce:107
/// 009ffa:12".
std::vector<HeavyValue> read_heavy_values(const Value& heavy, const Bulk& bulk) {
  std::vector<HeavyValue> values;
  if (!heavy || heavy.is_map()) {
    for (const Value& entry : heavy.entries())
      values.push_back(read_heavy_value(entry, entry.key(), entry.count()));
  } else {
    const std::string text = bulk.text_of(heavy);
    for (const std::string_view pair : split(text, " ")) {
      if (pair.empty()) continue;
      values.push_back(read_heavy_value(heavy, before(pair, ":"), parse_number(after(pair, ":"))));
    }
  }
  std::ranges::sort(values, {}, &HeavyValue::hash);
  return values;
}

/// A longer unknown type is more likely one of a newer Spark.
bool may_be_misspelt(const std::string& type) {
  return !parse_type(type).known() && std::ranges::all_of(type, is_letter) && type.size() < 8;
}

std::vector<double> read_quantiles(const Value& list, const Bulk& bulk) {
  std::vector<double> quantiles;
  for (const Value& item : list.items()) {
    const std::string text = bulk.text_of(item);
    if (!item.text().starts_with('#')) {
      quantiles.push_back(item.number());
      continue;
    }
    for (const std::string_view part : split(text, ",")) {
      if (trim(part).empty()) continue;
      const std::optional<double> number = parse_count(trim(part));
      if (!number) list.fail("'" + shorten(trim(part), 40) + "' is not a number");
      quantiles.push_back(*number);
    }
  }
  if (!std::ranges::is_sorted(quantiles)) list.fail("quantiles must be in rising order");
  return quantiles;
}

ColumnStatistics read_column(const Value& entry, const Bulk& bulk) {
  entry.allow_keys({"type", "distinct", "null_share", "hot_share", "avg_length", "padded_length",
                    "avg_elements", "min", "max", "quantiles", "heavy", "max_degree", "degree_norm"});
  ColumnStatistics column{.name = std::string(entry.key())};
  if (const Value type = entry["type"]) {
    column.type = type.text();
    if (may_be_misspelt(column.type)) {
      type.fail("'" + column.type + "' is not one of Spark's types",
                "write it as DESCRIBE does: bigint, string, decimal(12,2), array<int>");
    }
  }
  for (const auto& [key, figure] : kColumnFigures) {
    if (const Value value = entry[key])
      column.*figure = key == "min" || key == "max" ? read_bound(value) : value.count();
  }
  if (column.null_share > 1) entry["null_share"].fail("null_share must be between 0 and 1");
  if (column.hot_share > 1) entry["hot_share"].fail("hot_share must be between 0 and 1");
  if (column.min && column.max && column.min > column.max) entry["min"].fail("min is above max");
  column.quantiles = read_quantiles(entry["quantiles"], bulk);
  column.heavy = read_heavy_values(entry["heavy"], bulk);
  return column;
}

double read_day(const Value& place, std::string_view text) {
  const std::optional<double> day = typed_days(text);
  if (!day) place.fail("'" + shorten(text, 40) + "' is not a date", "write it as 2025-12-31");
  return std::floor(*day);
}

DatedSize read_dated_size(const Value& entry) {
  entry.allow_keys({"rows", "bytes"});
  DatedSize size{read_day(entry, entry.key())};
  if (const Value rows = entry["rows"]) size.rows = rows.count();
  if (const Value bytes = entry["bytes"]) size.bytes = bytes.bytes();
  return size;
}

CountedStep read_step(const Value& entry) {
  CountedStep step;
  const std::string_view digits = entry.key();
  const std::vector<Value> figures = entry.items();
  const char* end = digits.data() + digits.size();
  if (digits.size() != 8 || std::from_chars(digits.data(), end, step.signature, 16).ptr != end ||
      figures.size() < 2 || figures.size() > 3 || figures[1].count() == 0 || figures.back().count() == 0)
    entry.fail("this is not the count of a step", "delete it, and let `planlint stats` write this part");
  step.rows = figures[0].count();
  step.table_rows = figures[1].count();
  if (figures.size() == 3) step.other_rows = figures[2].count();
  return step;
}

TableStatistics read_table(const Value& entry, const Bulk& bulk) {
  entry.allow_keys({"rows", "bytes", "path", "format", "partitioned_by", "bucketed_by", "buckets", "columns",
                    "merge_on_read", "min_rows", "max_rows", "partitions", "partition_rows", "source",
                    "as_of", "history", "steps"});
  TableStatistics table{.name = std::string(entry.key())};
  std::erase(table.name, '`');
  if (const Value rows = entry["rows"]) table.rows = rows.count();
  if (const Value bytes = entry["bytes"]) table.bytes = bytes.bytes();
  if (const Value path = entry["path"]) table.path = path.text();
  if (const Value format = entry["format"]) table.format = lower(format.text());
  table.partitioned_by = entry["partitioned_by"].texts();
  for (const std::string& statement : entry["merge_on_read"].texts()) {
    if (!is_one_of(table.merge_on_read.emplace_back(lower(statement)), "merge update delete"))
      entry["merge_on_read"].fail("expected a list of statements", "write some of [merge, update, delete]");
  }
  table.bucketed_by = entry["bucketed_by"].texts();
  if (const Value buckets = entry["buckets"]) table.buckets = buckets.count();
  if (const Value rows = entry["min_rows"]) table.min_rows = rows.count();
  if (const Value rows = entry["max_rows"]) table.max_rows = rows.count();
  if (const Value partitions = entry["partitions"]) table.partitions = partitions.count();
  for (const Value& rows : entry["partition_rows"].items()) table.partition_rows.push_back(rows.count());
  std::ranges::sort(table.partition_rows);
  if (const Value source = entry["source"]) table.source = lower(source.text());
  if (const Value day = entry["as_of"]) table.as_of = read_day(day, day.text());
  for (const Value& size : entry["history"].entries()) table.history.push_back(read_dated_size(size));
  std::ranges::stable_sort(table.history, {}, &DatedSize::day);
  for (const Value& step : entry["steps"].entries()) table.steps.push_back(read_step(step));
  const std::vector<Value> columns = entry["columns"].entries();
  table.columns.reserve(columns.size());
  for (const Value& column : columns) table.columns.push_back(read_column(column, bulk));
  return table;
}

/// JSON's strings, numbers and inline collections are YAML's too, so one writer serves both. A column takes
/// one line, which keeps the file short and its diffs readable.
class StatisticsWriter {
 public:
  explicit StatisticsWriter(bool yaml) : yaml_(yaml) {}

  std::string write(const Statistics& statistics, const std::string& schema) const {
    Entries tables;
    for (const TableStatistics& table : statistics.tables())
      add(tables, table.name, block(entries_of(table), 2));
    Entries root;
    if (!schema.empty()) add(root, "$schema", json_quoted(schema));
    add(root, "version", number(kStatisticsVersion));
    add(root, "tables", block(tables, 1));
    Entries synopses;
    for (const TableStatistics& table : statistics.tables()) {
      if (table.synopsis) add(synopses, table.name, text(table.synopsis->text()));
    }
    if (!synopses.empty()) add(root, "synopses", block(synopses, 1));
    return std::string(trim(block(root, 0))) + "\n";
  }

 private:
  using Entries = std::vector<std::string>;

  Entries entries_of(const TableStatistics& table) const {
    Entries entries;
    add(entries, "rows", number(table.rows));
    add(entries, "min_rows", number(table.min_rows));
    add(entries, "max_rows", number(table.max_rows));
    add(entries, "bytes", number(table.bytes));
    add(entries, "source", text(table.source));
    if (table.as_of) add(entries, "as_of", text(format_day(*table.as_of)));
    add(entries, "path", text(table.path));
    add(entries, "format", text(table.format));
    add(entries, "merge_on_read", list(table.merge_on_read, json_quoted));
    add(entries, "partitioned_by", list(table.partitioned_by, json_quoted));
    add(entries, "partitions", number(table.partitions));
    add(entries, "partition_rows", list(table.partition_rows, number));
    add(entries, "bucketed_by", list(table.bucketed_by, json_quoted));
    add(entries, "buckets", number(table.buckets));
    Entries columns;
    std::unordered_set<std::string> names;  // An export may list one twice, and such a file would not open.
    for (const ColumnStatistics& column : table.columns) {
      if (names.insert(json_quoted(column.name)).second) add(columns, column.name, line_of(column));
    }
    if (!columns.empty()) add(entries, "columns", block(columns, 3));
    Entries history;
    for (const DatedSize& size : table.history) add(history, format_day(size.day), line_of(size));
    if (!history.empty()) add(entries, "history", block(history, 3));
    Entries steps;
    for (const CountedStep& step : table.steps) {
      steps.push_back(fmt::format("\"{:08x}\": [{}, {}{}]", step.signature, number(step.rows),
                                  number(step.table_rows),
                                  step.other_rows ? ", " + number(step.other_rows) : ""));
    }
    if (!steps.empty()) add(entries, "steps", "{" + join(steps, ", ") + "}");
    return entries;
  }

  std::string line_of(const DatedSize& size) const {
    Entries entries;
    add(entries, "rows", number(size.rows));
    add(entries, "bytes", number(size.bytes));
    return "{" + join(entries, ", ") + "}";
  }

  std::string line_of(const ColumnStatistics& column) const {
    Entries entries;
    if (!may_be_misspelt(column.type)) add(entries, "type", text(column.type));  // The file would not open.
    for (const auto& [name, figure] : kColumnFigures) add(entries, name, number(column.*figure));
    add(entries, "quantiles", list(column.quantiles, number));
    Entries heavy;
    for (const HeavyValue& value : column.heavy) {
      const size_t digits = (value.hash & ~kKeptHashBits) == 0 ? kKeptHashDigits : kHashDigits;
      heavy.push_back(fmt::format("{:016x}", value.hash).substr(0, digits) + ":" + number(value.rows));
    }
    add(entries, "heavy", text(join(heavy, " ")));
    return "{" + join(entries, ", ") + "}";
  }

  /// An empty value adds nothing.
  void add(Entries& entries, std::string_view key, const std::string& value) const {
    if (value.empty()) return;
    entries.push_back((yaml_ && is_plain(key) ? std::string(key) : json_quoted(key)) +
                      (value.starts_with('\n') ? ":" : ": ") + value);
  }

  /// A map with a line for each entry.
  std::string block(const Entries& entries, size_t depth) const {
    if (entries.empty()) return "{}";
    const std::string margin = "\n" + std::string(2 * depth, ' ');
    if (yaml_) return margin + join(entries, margin);
    return "{" + margin + "  " + join(entries, "," + margin + "  ") + margin + "}";
  }

  /// Short names are quoted, since YAML reads "no", "on" and "null" as other things.
  static bool is_plain(std::string_view name) {
    if (name.size() <= 5) return is_one_of(name, "rows bytes path type min max heavy as_of steps");
    return is_letter(name[0]) && std::ranges::all_of(name, [](char c) { return is_word(c) || c == '.'; });
  }

  static std::string text(const std::string& value) { return value.empty() ? "" : json_quoted(value); }

  static std::string number(std::optional<double> value) {
    return value && std::isfinite(*value) ? fmt::format("{}", *value + 0.0) : "";  // The sum makes -0 into 0.
  }

  static std::string list(const auto& values, const auto& print) {
    Entries items;
    std::ranges::transform(values, std::back_inserter(items), print);
    return items.empty() ? "" : "[" + join(items, ", ") + "]";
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

std::vector<TableStatistics> read_tables(const std::string& path, std::string_view text) {
  const Bulk bulk(text);
  const Document document(path, bulk.rest);
  const Value root = document.root();
  if (!root.is_map())
    root.fail("this is not a statistics file", "start with:  tables: {orders: {rows: 2e9}}");
  root.allow_version(kStatisticsVersion);
  root.allow_keys({"version", "tables", "synopses", "$schema"});
  const std::vector<Value> entries = root["tables"].entries();
  std::vector<TableStatistics> tables;
  tables.reserve(entries.size());
  std::unordered_map<std::string, size_t> places(entries.size());
  for (const Value& entry : entries) {
    const std::string& name = tables.emplace_back(read_table(entry, bulk)).name;
    if (!places.emplace(lower(name), places.size()).second)
      entry.fail("the table '" + name + "' is given twice");
  }
  for (const Value& entry : root["synopses"].entries()) {
    const auto place = places.find(lower(entry.key()));
    if (place == places.end()) continue;  // Its table was deleted.
    tables[place->second].synopsis = std::make_shared<StoredSynopsis>(
        bulk.text_of(entry),
        entry.error("this synopsis is damaged", "delete its line, or let `stats` make it again"));
  }
  return tables;
}

Statistics read_statistics_if_any(const std::string& path) {
  const std::string text = text_if_any(path);
  return trim(text).empty() ? Statistics() : read_statistics(path, text);
}

std::string statistics_as_json(const Statistics& statistics) {
  return StatisticsWriter(false).write(statistics, "");
}

void write_statistics(const Statistics& statistics, const std::string& path) {
  const bool yaml = path.ends_with(".yaml") || path.ends_with(".yml");
  const std::string old = text_if_any(path);
  const std::string fresh = StatisticsWriter(yaml).write(statistics, schema_named_in(path, old));
  write_file(path, yaml ? with_comments_of(old, fresh) : fresh);
}

}  // namespace planlint

#include "read/statistics/sql_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "plan/type.h"

namespace planlint {
namespace {

constexpr int kDeepestType = 100;

/// Spark's name for each of several first words.
constexpr std::pair<std::string_view, std::string_view> kForeignTypes[] = {
    {"string",
     "string text varchar varchar2 nvarchar char nchar character bpchar uuid json jsonb longtext "
     "mediumtext tinytext enum clob"},
    {"bigint", "bigint long int8 int64 bigserial"},
    {"int", "int integer int4 mediumint serial"},
    {"smallint", "smallint short int2"},
    {"tinyint", "tinyint byte"},
    {"double", "double float8 float64"},
    {"float", "float real float4"},
    {"boolean", "boolean bool"},
    {"date", "date"},
    {"timestamp", "timestamp timestamptz timestamp_ltz timestamp_tz datetime datetime2"},
    {"timestamp_ntz", "timestamp_ntz"},
    {"binary", "binary varbinary bytea bytes blob tinyblob mediumblob longblob"},
    {"variant", "variant"}};

std::string field_name(std::string_view name) {
  return std::ranges::all_of(name, is_word) ? std::string(name) : "`" + replace_all(name, "`", "``") + "`";
}

/// What stands between the commas of "<a, b>" or "(a, b)".
std::vector<std::string_view> type_arguments(std::string_view text) {
  std::vector<std::string_view> arguments;
  int depth = 0;
  char quote = 0;
  for (size_t i = 0, start = 1; i < text.size(); ++i) {
    const char c = text[i];
    if (quote != 0 || c == '`' || c == '\'' || c == '"') {
      quote = quote == 0 ? c : quote == c ? 0 : quote;
      continue;
    }
    depth += static_cast<int>(c == '<' || c == '(') - static_cast<int>(c == '>' || c == ')');
    if (depth == 0 && i == 0) break;
    if (depth == 0 || (depth == 1 && c == ',')) {
      arguments.push_back(trim(text.substr(start, i - start)));
      start = i + 1;
      if (depth == 0) break;
    }
  }
  return arguments;
}

std::string spell(std::string_view type, int depth);

/// "a: int", "`a b` int".
std::string spell_field(std::string_view field, int depth) {
  const bool quoted = field.starts_with('`') || field.starts_with('"');
  const size_t end = quoted ? field.find(field[0], 1) : field.find_first_of(": \t\n");
  if (end == std::string_view::npos) return "";
  std::string_view type = trim(field.substr(end + 1));
  consume(type, ":");
  const std::string spelt = spell(type, depth);
  return spelt.empty() ? ""
                       : field_name(quoted ? field.substr(1, end - 1) : field.substr(0, end)) + ":" + spelt;
}

std::string spell(std::string_view type, int depth) {
  type = trim(type);
  const size_t length = std::ranges::find_if_not(type, is_word) - type.begin();
  const std::string word = lower(type.substr(0, length));
  const std::vector<std::string_view> arguments = type_arguments(trim(type.substr(length)));
  if (depth > kDeepestType) return "";
  if (consume_suffix(type, "[]")) {
    const std::string element = spell(type, depth + 1);
    return element.empty() ? "" : "array<" + element + ">";
  }
  if (is_one_of(word, "decimal numeric number dec bignumeric")) {
    const Type decimal = parse_type("decimal" + std::string(type.substr(length)));
    return arguments.empty() && word != "decimal" ? "decimal(38,0)" : name_of(decimal);
  }
  if (is_one_of(word, "array map struct row")) {
    const bool has_names = word == "struct" || word == "row";
    std::vector<std::string> parts;
    parts.reserve(arguments.size());
    for (const std::string_view part : arguments)
      parts.push_back(has_names ? spell_field(part, depth + 1) : spell(part, depth + 1));
    if (parts.empty() || std::ranges::count(parts, "") > 0) return "";
    return fmt::format("{}<{}>", has_names ? "struct" : word, join(parts, ","));
  }
  for (const auto& [spark, others] : kForeignTypes) {
    if (is_one_of(word, others)) return std::string(spark);
  }
  return "";
}

std::string json_type_as_sql(const Json& type, int depth) {
  if (type.is_string()) return type.get<std::string>();
  if (depth > kDeepestType) return "";
  const auto part = [&](const Json& object, std::string_view key) {
    return json_type_as_sql(json_member(object, key), depth + 1);
  };
  const std::string_view kind = json_text(type, "type");
  if (kind == "array") return "array<" + part(type, "elementType") + ">";
  if (kind == "map") return "map<" + part(type, "keyType") + "," + part(type, "valueType") + ">";
  std::vector<std::string> fields;
  for (const Json& field : json_items(type, "fields"))
    fields.push_back(field_name(json_text(field, "name")) + ":" + part(field, "type"));
  return "struct<" + join(fields, ",") + ">";
}

}  // namespace

std::string spark_spelling(std::string_view type) { return spell(type, 0); }

std::string spark_spelling_of_json(const Json& type) { return spark_spelling(json_type_as_sql(type, 0)); }

}  // namespace planlint

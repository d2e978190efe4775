#include "plan/type.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace planlint {
namespace {

using enum TypeKind;

constexpr std::pair<std::string_view, TypeKind> kTypeNames[] = {
    {"int", Int},
    {"bigint", Long},
    {"string", String},
    {"decimal", Decimal},
    {"date", Date},
    {"double", Double},
    {"timestamp", Timestamp},
    {"boolean", Boolean},
    {"integer", Int},
    {"long", Long},
    {"float", Float},
    {"real", Float},
    {"smallint", Short},
    {"short", Short},
    {"tinyint", Byte},
    {"byte", Byte},
    {"char", String},
    {"varchar", String},
    {"numeric", Decimal},
    {"timestamp_ntz", Timestamp},
    {"timestamp_ltz", Timestamp},
    {"timestampntz", Timestamp},
    {"interval", Interval},
    {"daytimeinterval", Interval},
    {"yearmonthinterval", Interval},
    {"calendarinterval", Interval},
    {"binary", Binary},
    {"variant", Binary},
    {"array", Array},
    {"map", Map},
    {"struct", Struct},
    {"void", Null},
    {"null", Null},
};

uint8_t decimal_digits(std::string_view text, double otherwise) {
  return static_cast<uint8_t>(std::clamp(leading_number(trim(text)).value_or(otherwise), 0.0, 38.0));
}

}  // namespace

Type parse_type(std::string_view text) {
  text = trim(text);
  std::string_view word = text.substr(0, std::ranges::find_if_not(text, is_word) - text.begin());
  consume_suffix(word, "Type");
  for (const auto& [name, kind] : kTypeNames) {
    if (word.size() != name.size() || !equals_ignoring_case(word, name)) continue;
    if (kind != Decimal) return {kind};
    return {kind, decimal_digits(after(text, "("), 10), decimal_digits(after(text, ","), 0)};
  }
  return {};
}

std::string name_of(Type type) {
  if (type.kind == Decimal) {
    return "decimal(" + std::to_string(type.precision) + "," + std::to_string(type.scale) + ")";
  }
  const auto* entry =
      std::ranges::find(kTypeNames, type.kind, &std::pair<std::string_view, TypeKind>::second);
  return entry == std::end(kTypeNames) ? "unknown" : std::string(entry->first);
}

std::vector<Field> parse_fields(std::string_view text) {
  const bool named = parse_type(text).kind == Struct;
  text = after(text, "<");
  std::vector<Field> fields;
  size_t start = 0;
  size_t type_start = named ? std::string_view::npos : 0;
  int depth = 0;
  for (size_t i = 0; i < text.size() && depth >= 0; ++i) {
    const char c = text[i];
    if (type_start == std::string_view::npos) {  // A name may hold commas and brackets.
      if (c == ':') type_start = i + 1;
    } else if (depth == 0 && (c == ',' || c == '>')) {
      std::string_view name = named ? trim(text.substr(start, type_start - 1 - start)) : "";
      if (consume(name, "`")) consume_suffix(name, "`");
      fields.push_back({name, trim(text.substr(type_start, i - type_start))});
      start = i + 1;
      type_start = named ? std::string_view::npos : start;
      if (c == '>') break;
    } else {
      depth += static_cast<int>(c == '<' || c == '(') - static_cast<int>(c == '>' || c == ')');
    }
  }
  return fields;
}

}  // namespace planlint

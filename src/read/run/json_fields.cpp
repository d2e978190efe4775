#include "read/run/json_fields.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace planlint {
namespace {

/// The string at the front, with its quotes; empty if none is there.
std::string_view leading_string(std::string_view json) {
  if (!json.starts_with('"')) return {};
  for (size_t end = json.find('"', 1); end != std::string_view::npos; end = json.find('"', end + 1)) {
    const size_t backslashes = end - 1 - json.find_last_not_of('\\', end - 1);
    if (backslashes % 2 == 0) return json.substr(0, end + 1);
  }
  return {};
}

}  // namespace

std::string_view json_from(std::string_view json, std::string_view key) {
  for (size_t at = find_text(json, key, 1); at != std::string_view::npos; at = find_text(json, key, at + 1)) {
    std::string_view value = json.substr(at + key.size());
    if (json[at - 1] != '"' || !consume(value, "\"")) continue;
    value = trim(value);
    if (consume(value, ":")) return trim(value);
  }
  return {};
}

std::optional<int64_t> json_integer(std::string_view json, std::string_view key) {
  std::string_view digits = json_from(json, key);
  consume(digits, "\"");
  int64_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) return {};
  return value;
}

std::string json_string(std::string_view json, std::string_view key) {
  const std::string_view quoted = leading_string(json_from(json, key));
  if (quoted.empty()) return {};
  return contains(quoted, "\\") ? parse_json(quoted).get<std::string>()
                                : std::string(quoted.substr(1, quoted.size() - 2));
}

Json json_value(std::string_view json, std::string_view key) {
  const std::string_view value = json_from(json, key);
  if (!value.starts_with('{') && !value.starts_with('[')) return {};
  int depth = 0;
  size_t end = 0;
  do {
    const char c = value[end];
    depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
    end += std::max<size_t>(1, leading_string(value.substr(end)).size());
  } while (depth > 0 && end < value.size());
  return parse_json(value.substr(0, end));
}

}  // namespace planlint

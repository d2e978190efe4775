#include "read/run/json_fields.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/text.h"

namespace planlint {
namespace {

/// Removes a sign and the white space around it.
bool consume_sign(std::string_view& json, std::string_view sign) {
  json = trim(json);
  if (!consume(json, sign)) return false;
  json = trim(json);
  return true;
}

/// Removes a string from the front, and gives it with its quotes; empty if none is there.
std::string_view consume_quoted(std::string_view& json) {
  if (!json.starts_with('"')) return {};
  for (size_t end = json.find('"', 1); end != std::string_view::npos; end = json.find('"', end + 1)) {
    const size_t backslashes = end - 1 - json.find_last_not_of('\\', end - 1);
    if (backslashes % 2 != 0) continue;
    const std::string_view quoted = json.substr(0, end + 1);
    json.remove_prefix(quoted.size());
    return quoted;
  }
  return {};
}

std::string_view inside_quotes(std::string_view quoted) { return quoted.substr(1, quoted.size() - 2); }

}  // namespace

bool is_whole_json(std::string_view text) { return Json::accept(text); }

std::string_view json_from(std::string_view json, std::string_view key) {
  for (size_t at = find_text(json, key, 1); at != std::string_view::npos; at = find_text(json, key, at + 1)) {
    std::string_view value = json.substr(at + key.size());
    if (json[at - 1] == '"' && consume(value, "\"") && consume_sign(value, ":")) return value;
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
  std::string_view value = json_from(json, key);
  const std::string_view quoted = consume_quoted(value);
  if (quoted.empty()) return {};
  return contains(quoted, "\\") ? parse_json(quoted).get<std::string>() : std::string(inside_quotes(quoted));
}

void json_entries(std::string_view json, std::string_view key,
                  const std::function<void(std::string_view, std::string_view)>& visit) {
  std::string_view rest = json_from(json, key);
  for (bool more = consume_sign(rest, "{"); more; more = consume_sign(rest, ",")) {
    const std::string_view name = consume_quoted(rest);
    if (name.empty() || !consume_sign(rest, ":")) return;
    const std::string_view value = consume_quoted(rest);
    if (!value.empty()) visit(inside_quotes(name), inside_quotes(value));
    consume(rest, "null");
  }
}

}  // namespace planlint

#include "base/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

namespace planlint {

Json parse_json(std::string_view text) {
  try {
    return Json::parse(text.data(), text.data() + text.size());
  } catch (const Json::parse_error& error) {
    const int line = 1 + static_cast<int>(std::ranges::count(trim(text.substr(0, error.byte)), '\n'));
    if (error.byte > text.size()) throw InputError("", line, "the JSON ends too early: the file is cut off");
    throw InputError("", line, "this is not valid JSON: " + shorten(after(error.what(), ": "), 200));
  } catch (const Json::out_of_range&) {
    throw InputError("", 0, "the JSON holds a number that is out of range");
  }
}

const Json& json_member(const Json& object, std::string_view key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

std::string_view json_text(const Json& object, std::string_view key) {
  const Json& member = json_member(object, key);
  return member.is_string() ? std::string_view(member.get_ref<const std::string&>()) : "";
}

int64_t json_id(const Json& object, std::string_view key) {
  const Json& member = json_member(object, key);
  return member.is_number_integer() ? member.get<int64_t>() : -1;
}

std::span<const Json> json_items(const Json& object, std::string_view key) {
  const Json& member = json_member(object, key);
  if (!member.is_array()) return {};
  return member.get_ref<const Json::array_t&>();
}

std::string json_quoted(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) return std::string(1, '"').append(text) += '"';
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace planlint

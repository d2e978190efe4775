#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

// Picks fields out of JSON text without parsing the rest, which is most of an event log. A key cannot be
// mistaken for the content of a string, where its quotes would be escaped. Depth is not looked at.

namespace planlint {

/// The text from the first value of `key` to the end of `json`; empty if there is none.
std::string_view json_from(std::string_view json, std::string_view key);

/// A whole number, bare or in quotes.
std::optional<int64_t> json_integer(std::string_view json, std::string_view key);

/// Empty if it is missing or no string. Throws an InputError on a bad escape.
std::string json_string(std::string_view json, std::string_view key);

/// A list or an object; null if it is missing. Throws an InputError if it is not JSON.
Json json_value(std::string_view json, std::string_view key);

}  // namespace planlint

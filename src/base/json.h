#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace planlint {

using Json = nlohmann::json;

/// Throws an InputError, with the line but no file, where `text` is not JSON.
Json parse_json(std::string_view text);

/// The text in quotes, with invalid UTF-8 replaced.
std::string json_string(std::string_view text);

}  // namespace planlint

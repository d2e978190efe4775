#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>

#include "base/error.h"

// A report's long lists are written an item at a time, since one DOM for all of them would cost more time and
// memory than judging the plans.

namespace planlint {

using OrderedJson = nlohmann::ordered_json;

/// Compact, valid whatever bytes the strings hold, and with nothing in it that a CI runner would obey.
std::string dump_json(const OrderedJson& json);

/// An empty text adds nothing.
void put_text(OrderedJson& object, const char* key, const std::string& text);

OrderedJson error_json(const InputError& error);

/// An array with an item on each line.
std::string json_list(size_t count, const std::function<OrderedJson(size_t)>& item);

}  // namespace planlint

#include "report/json_text.h"

#include "base/text.h"

namespace planlint {

std::string dump_json(const OrderedJson& json) {
  return replace_all(json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace), "##", "#\\u0023");
}

void put_text(OrderedJson& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

OrderedJson error_json(const InputError& error) {
  OrderedJson json;
  put_text(json, "file", error.file);
  if (error.line > 0) json["line"] = error.line;
  json["message"] = error.what();
  put_text(json, "help", error.help);
  return json;
}

std::string json_list(size_t count, const std::function<OrderedJson(size_t)>& item) {
  std::string text = "[";
  for (size_t i = 0; i < count; ++i) text.append(i == 0 ? "\n  " : ",\n  ").append(dump_json(item(i)));
  text += count == 0 ? "]" : "\n]";
  return text;
}

}  // namespace planlint

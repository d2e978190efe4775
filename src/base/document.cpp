#include "base/document.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/units.h"

namespace planlint {
namespace {

/// Scalars stay text, and become numbers when asked for one. `budget` stops aliases that expand without end.
Json from_yaml(const YAML::Node& node, size_t& budget, int depth = 0) {
  if (budget-- == 0 || depth > 100) {
    throw InputError("", node.Mark().line + 1, "the YAML nests too deeply, or its aliases expand too far");
  }
  if (node.IsScalar()) return node.Scalar();
  if (node.IsSequence()) {
    Json list = Json::array();
    for (const YAML::Node& item : node) list.push_back(from_yaml(item, budget, depth + 1));
    return list;
  }
  if (!node.IsMap()) return nullptr;
  Json map = Json::object();
  for (const auto& entry : node) {
    if (!map.emplace(entry.first.Scalar(), from_yaml(entry.second, budget, depth + 1)).second) {
      throw InputError("", entry.first.Mark().line + 1, "'" + entry.first.Scalar() + "' is given twice");
    }
  }
  return map;
}

Json parse_yaml(const std::string& text) {
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    if (documents.size() > 1 && !documents[1].IsNull()) {
      throw InputError("", documents[1].Mark().line + 1, "the file holds more than one YAML document");
    }
    size_t budget = 1000 + 100 * text.size();
    return documents.empty() ? Json() : from_yaml(documents[0], budget);
  } catch (const YAML::Exception& error) {
    throw InputError("", error.mark.line + 1, "this is not valid YAML: " + error.msg);
  }
}

/// Walks the same document in both models, since only YAML's (which reads JSON too) has positions.
int line_of(const Json* wanted, const Json& json, const YAML::Node& yaml, int line) {
  if (wanted == &json) return line;
  size_t index = 0;
  for (const auto& child : yaml) {
    int found = 0;
    if (yaml.IsMap() && json.contains(child.first.Scalar())) {
      found = line_of(wanted, json[child.first.Scalar()], child.second, child.first.Mark().line + 1);
    } else if (yaml.IsSequence() && json.is_array() && index < json.size()) {
      found = line_of(wanted, json[index++], child, child.Mark().line + 1);
    }
    if (found != 0) return found;
  }
  return 0;
}

}  // namespace

Document::Document(const std::string& path) : Document(path, read_text_file(path)) {}

Document::Document(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {
  try {
    std::string_view start = trim(text_);
    const bool json = consume(start, "{") && trim(start).starts_with('"');
    root_ = std::make_unique<Json>(json ? parse_json(text_) : parse_yaml(text_));
  } catch (InputError& error) {
    error.file = path_;
    throw;
  }
}

Document::~Document() = default;

Value::operator bool() const { return json_ != nullptr && !json_->is_null(); }
bool Value::is_map() const { return *this && json_->is_object(); }
bool Value::is_list() const { return *this && json_->is_array(); }

Value Value::operator[](std::string_view key) const {
  if (!*this) return {*document_, nullptr, key};
  if (!is_map()) expected("keys and values");
  const auto found = json_->find(key);
  return {*document_, found == json_->end() ? nullptr : &*found, key};
}

std::vector<Value> Value::entries() const {
  std::vector<Value> values;
  if (!*this) return values;
  if (!is_map()) expected("keys and values");
  for (const auto& [key, json] : json_->get_ref<const Json::object_t&>())
    values.emplace_back(*document_, &json, key);
  return values;
}

std::vector<Value> Value::items() const {
  if (!*this) return {};
  if (!is_list()) return {*this};
  std::vector<Value> values;
  values.reserve(json_->size());
  for (const Json& json : *json_) values.emplace_back(*document_, &json, key_);
  return values;
}

void Value::allow_keys(std::initializer_list<std::string_view> keys) const {
  for (const Value& entry : entries()) {
    if (std::ranges::find(keys, entry.key()) == keys.end()) {
      entry.fail(fmt::format("unknown key '{}'", entry.key()), suggest(entry.key(), keys));
    }
  }
}

void Value::allow_version(int supported) const {
  const Value version = (*this)["version"];
  if (version && version.count() > supported) {
    version.fail(fmt::format("this file has format version {}, and this planlint reads up to {}",
                             version.text(), supported),
                 "upgrade planlint");
  }
}

std::string Value::text() const {
  if (!*this || json_->is_structured()) expected("a single value");
  return json_->is_string() ? json_->get<std::string>() : json_->dump();
}

bool Value::flag() const {
  const std::string word = lower(text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word != "false" && word != "no" && word != "off") expected("true or false");
  return false;
}

double Value::number() const {
  if (*this && json_->is_number()) return json_->get<double>();
  const std::optional<double> value = parse_count(text());
  if (!value) expected("a number, such as 1500 or 2e9");
  return *value;
}

double Value::count() const {
  const double value = number();
  if (value < 0) expected("zero or more");
  return value;
}

double Value::bytes() const {
  const std::optional<double> value = parse_bytes(text());
  if (!value || *value < 0) expected("a size, such as 1048576 or 50GiB");
  return *value;
}

int Value::line() const {
  try {
    return line_of(json_, *document_->root_, YAML::Load(document_->text_), 1);
  } catch (const YAML::Exception&) {
    return 0;
  }
}

void Value::fail(const std::string& cause, const std::string& help) const {
  throw InputError(document_->path_, line(), cause, help);
}

void Value::expected(std::string_view what) const {
  const std::string found = !*this      ? "missing"
                            : is_map()  ? "a map"
                            : is_list() ? "a list"
                                        : "'" + shorten(text(), 60) + "'";
  fail(fmt::format("{} must be {}, but is {}", key_, what, found));
}

}  // namespace planlint

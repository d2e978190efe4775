#include "base/document.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/units.h"

namespace planlint {

Document::Document(const std::string& path) : Document(path, read_text_file(path)) {}

Document::Document(std::string path, const std::string& text) : path_(std::move(path)) {
  std::string_view start = trim(text);
  const bool is_json = consume(start, "{") && trim(start).starts_with('"');
  try {
    root_ = is_json ? parse_json_document(text, arena_) : parse_yaml_document(text, arena_);
  } catch (InputError& error) {
    error.file = path_;
    throw;
  }
}

Value Document::root() const { return {*this, &root_, "the file"}; }

Value::operator bool() const { return item_ != nullptr && item_->kind != DocumentItem::Kind::Null; }
bool Value::is_map() const { return *this && item_->kind == DocumentItem::Kind::Map; }
bool Value::is_list() const { return *this && item_->kind == DocumentItem::Kind::List; }

bool Value::has_keys() const {
  if (*this && !is_map()) expected("keys and values");
  return is_map();
}

Value Value::operator[](std::string_view key) const {
  if (!has_keys()) return {*document_, nullptr, key};
  for (const DocumentItem& part : item_->parts()) {
    if (part.key == key) return {*document_, &part, key};
  }
  return {*document_, nullptr, key};
}

std::vector<Value> Value::entries() const { return has_keys() ? parts() : std::vector<Value>(); }

std::vector<Value> Value::items() const {
  if (!*this) return {};
  return is_list() ? parts() : std::vector{*this};
}

std::vector<Value> Value::parts() const {
  std::vector<Value> values;
  values.reserve(item_->part_count);
  for (const DocumentItem& part : item_->parts())
    values.emplace_back(*document_, &part, is_map() ? part.key : key_);
  return values;
}

void Value::allow_keys(std::initializer_list<std::string_view> keys) const {
  if (!has_keys()) return;
  for (const DocumentItem& part : item_->parts()) {
    if (std::ranges::find(keys, part.key) != keys.end()) continue;
    Value(*document_, &part, part.key)
        .fail(fmt::format("unknown key '{}'", part.key),
              comma_help(part.key).empty() ? suggest(part.key, keys) : comma_help(part.key));
  }
}

void Value::allow_version(int supported, std::string_view key) const {
  const Value version = (*this)[key];
  if (version && version.count() > supported) {
    version.fail(fmt::format("this file has format version {}, and this planlint reads up to {}",
                             version.text(), supported),
                 "upgrade planlint");
  }
}

std::string_view Value::scalar() const {
  if (!*this || item_->kind != DocumentItem::Kind::Scalar) expected("a single value");
  return item_->text;
}

std::string Value::text() const { return std::string(scalar()); }

std::vector<std::string> Value::texts() const {
  std::vector<std::string> texts;
  for (const Value& item : items()) texts.push_back(item.text());
  return texts;
}

bool Value::flag() const {
  const std::string word = lower(text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word != "false" && word != "no" && word != "off") expected("true or false");
  return false;
}

double Value::number() const {
  const std::optional<double> value = parse_count(scalar());
  if (!value) expected("a number, such as 1500 or 2e9");
  return *value;
}

double Value::count() const {
  const double value = number();
  if (value < 0) expected("zero or more");
  return value;
}

double Value::bytes() const {
  const std::optional<double> value = parse_bytes(scalar());
  if (!value || *value < 0) expected("a size, such as 1048576 or 50GiB");
  return *value;
}

InputError Value::error(const std::string& cause, const std::string& help) const {
  return {document_->path_, item_ == nullptr ? 0 : item_->line, cause, help};
}

void Value::fail(const std::string& cause, const std::string& help) const { throw error(cause, help); }

void Value::expected(std::string_view what) const {
  const std::string found = !*this      ? "missing"
                            : is_map()  ? "a map"
                            : is_list() ? "a list"
                                        : "'" + shorten(text(), 60) + "'";
  fail(fmt::format("{} must be {}, but is {}", key_, what, found));
}

}  // namespace planlint

#include "base/document_item.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace planlint {
namespace {

using Kind = DocumentItem::Kind;

constexpr size_t kMaxDocumentDepth = 100;

/// `budget` stops aliases that expand without end.
DocumentItem from_yaml(const YAML::Node& node, size_t& budget, size_t depth = 0) {
  if (budget-- == 0 || depth > kMaxDocumentDepth) {
    throw InputError("", node.Mark().line + 1, "the YAML nests too deeply, or its aliases expand too far");
  }
  if (node.IsScalar()) return {.kind = Kind::Scalar, .text = node.Scalar()};
  DocumentItem item{.kind = node.IsMap() ? Kind::Map : node.IsSequence() ? Kind::List : Kind::Null};
  for (const auto& part : node) {
    item.parts.push_back(from_yaml(node.IsMap() ? part.second : YAML::Node(part), budget, depth + 1));
    if (node.IsMap()) item.parts.back().key = part.first.Scalar();
  }
  return item;
}

DocumentItem parse_yaml(const std::string& text) {
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    if (documents.size() > 1 && !documents[1].IsNull()) {
      throw InputError("", documents[1].Mark().line + 1, "the file holds more than one YAML document");
    }
    size_t budget = 1000 + 10 * text.size();
    return documents.empty() ? DocumentItem() : from_yaml(documents[0], budget);
  } catch (const YAML::Exception& error) {
    throw InputError("", error.mark.line + 1, "this is not valid YAML: " + error.msg);
  }
}

/// Takes the events of nlohmann's parser.
class JsonItems {
 public:
  DocumentItem root;

  bool null() { return add({}); }
  bool boolean(bool value) { return add({.kind = Kind::Scalar, .text = value ? "true" : "false"}); }
  bool number_integer(int64_t value) { return add({Kind::Scalar, "", std::to_string(value), value}); }
  bool number_unsigned(uint64_t value) { return add({Kind::Scalar, "", std::to_string(value), value}); }
  bool number_float(double value, const std::string& text) { return add({Kind::Scalar, "", text, value}); }
  bool string(std::string& text) { return add({.kind = Kind::Scalar, .text = std::move(text)}); }
  static bool binary(const Json::binary_t& /*bytes*/) { return false; }
  bool start_object(size_t /*size*/) { return open(Kind::Map); }
  bool start_array(size_t /*size*/) { return open(Kind::List); }
  bool end_object() { return end_array(); }
  static bool parse_error(size_t /*at*/, const std::string& /*token*/, const Json::exception& /*error*/) {
    return false;
  }

  bool key(std::string& text) {
    key_ = std::move(text);
    return true;
  }

  bool end_array() {
    open_.pop_back();
    return true;
  }

 private:
  bool add(DocumentItem&& item) {
    item.key = std::exchange(key_, "");
    if (open_.empty()) {
      root = std::move(item);
    } else {
      open_.back()->parts.push_back(std::move(item));
    }
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() > kMaxDocumentDepth) throw InputError("", 0, "the JSON nests too deeply");
    add({.kind = kind});
    open_.push_back(open_.empty() ? &root : &open_.back()->parts.back());
    open_.back()->parts.reserve(4);
    return true;
  }

  std::vector<DocumentItem*> open_;
  std::string key_;
};

/// The later of two entries with one key, anywhere in the item.
const DocumentItem* repeated_key(const DocumentItem& item) {
  std::vector<std::pair<std::string_view, const DocumentItem*>> keys;
  if (item.kind == Kind::Map) keys.reserve(item.parts.size());
  for (const DocumentItem& part : item.parts) {
    if (const DocumentItem* repeated = repeated_key(part)) return repeated;
    if (item.kind == Kind::Map) keys.emplace_back(part.key, &part);
  }
  std::ranges::sort(keys);
  const auto first = std::ranges::adjacent_find(keys, {}, [](const auto& key) { return key.first; });
  return first == keys.end() ? nullptr : first[1].second;
}

int line_of(const DocumentItem* wanted, const DocumentItem& item, const YAML::Node& yaml, int line) {
  if (wanted == &item) return line;
  auto part = item.parts.begin();
  for (auto child = yaml.begin(); child != yaml.end() && part != item.parts.end(); ++child, ++part) {
    const YAML::Node start = yaml.IsMap() ? child->first : YAML::Node(*child);
    if (const int found = line_of(wanted, *part, yaml.IsMap() ? child->second : start, start.Mark().line + 1))
      return found;
  }
  return 0;
}

}  // namespace

DocumentItem parse_document(const std::string& text) {
  JsonItems items;
  std::string_view start = trim(text);
  if (!consume(start, "{") || !trim(start).starts_with('"')) {
    items.root = parse_yaml(text);
  } else if (!Json::sax_parse(text, &items)) {
    parse_json(text);  // Throws, with the line and the cause.
  }
  if (const DocumentItem* repeated = repeated_key(items.root)) {
    throw InputError("", line_in_document(repeated, items.root, text),
                     "'" + repeated->key + "' is given twice");
  }
  return std::move(items.root);
}

// YAML's parser has positions, and reads JSON too.
int line_in_document(const DocumentItem* wanted, const DocumentItem& root, const std::string& text) {
  try {
    return line_of(wanted, root, YAML::Load(text), 1);
  } catch (const YAML::Exception&) {
    return 0;
  }
}

}  // namespace planlint

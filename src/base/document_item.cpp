#include "base/document_item.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace planlint {
namespace {

using Kind = DocumentItem::Kind;

constexpr size_t kMaxDocumentDepth = 100;

/// Builds items from a parser's events.
class ItemBuilder {
 public:
  DocumentItem root;

 protected:
  DocumentItem& add(DocumentItem&& item) {
    item.key = std::exchange(key_, "");
    return open_.empty() ? root = std::move(item) : open_.back()->parts.emplace_back(std::move(item));
  }

  void open(Kind kind, int line) {
    if (open_.size() > kMaxDocumentDepth) throw InputError("", line, "the file nests too deeply");
    open_.push_back(&add({.kind = kind}));
    open_.back()->parts.reserve(4);
  }

  std::vector<DocumentItem*> open_;
  std::string key_;
};

/// Takes the events of nlohmann's parser.
class JsonItems : public ItemBuilder {
 public:
  bool null() { return scalar({}); }
  bool boolean(bool value) { return scalar({.kind = Kind::Scalar, .text = value ? "true" : "false"}); }
  bool number_integer(int64_t value) { return scalar({Kind::Scalar, "", std::to_string(value), value}); }
  bool number_unsigned(uint64_t value) { return scalar({Kind::Scalar, "", std::to_string(value), value}); }
  bool number_float(double value, const std::string& text) { return scalar({Kind::Scalar, "", text, value}); }
  bool string(std::string& text) { return scalar({.kind = Kind::Scalar, .text = std::move(text)}); }
  static bool binary(const Json::binary_t& /*bytes*/) { return false; }
  bool start_object(size_t /*size*/) { return start(Kind::Map); }
  bool start_array(size_t /*size*/) { return start(Kind::List); }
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
  bool scalar(DocumentItem&& item) {
    add(std::move(item));
    return true;
  }

  bool start(Kind kind) {
    open(kind, 0);
    return true;
  }
};

/// Takes the events of yaml-cpp's parser, whose own tree is slow to build.
class YamlItems : public ItemBuilder, public YAML::EventHandler {
 public:
  explicit YamlItems(size_t budget) : budget_(budget) {}

  int first_line = 0;

  void OnDocumentStart(const YAML::Mark& mark) override { first_line = mark.line + 1; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { take({}, mark, anchor); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    take(copy(anchored_[anchor], mark), mark, YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    take({.kind = Kind::Scalar, .text = text}, mark, anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    start(Kind::List, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    start(Kind::Map, mark, anchor);
  }
  void OnSequenceEnd() override { OnMapEnd(); }
  void OnMapEnd() override {
    if (const auto& [anchor, mark] = starts_.back(); anchor != YAML::NullAnchor)
      anchored_[anchor] = copy(*open_.back(), mark);
    starts_.pop_back();
    open_.pop_back();
  }

 private:
  /// In a map, keys and values take turns.
  bool is_key(Kind kind, const YAML::Mark& mark) {
    has_key_ = !has_key_ && !open_.empty() && open_.back()->kind == Kind::Map;
    if (has_key_ && (kind == Kind::List || kind == Kind::Map))
      throw InputError("", mark.line + 1, "a key must be a single value");
    return has_key_;
  }

  void take(DocumentItem&& item, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = copy(item, mark);
    if (is_key(item.kind, mark)) {
      key_ = std::move(item.text);
    } else {
      add(std::move(item));
    }
  }

  void start(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    is_key(kind, mark);
    open(kind, mark.line + 1);
    starts_.emplace_back(anchor, mark);
  }

  /// The budget stops aliases that expand without end.
  DocumentItem copy(const DocumentItem& item, const YAML::Mark& mark, size_t depth = 0) {
    const size_t cost = 1 + (item.key.size() + item.text.size()) / 64;
    if (cost > budget_ || depth > kMaxDocumentDepth)
      throw InputError("", mark.line + 1, "the YAML nests too deeply, or its aliases expand too far");
    budget_ -= cost;
    DocumentItem copied{item.kind, item.key, item.text};
    for (const DocumentItem& part : item.parts) copied.parts.push_back(copy(part, mark, depth + 1));
    return copied;
  }

  size_t budget_;
  bool has_key_ = false;
  std::vector<std::pair<YAML::anchor_t, YAML::Mark>> starts_;
  std::map<YAML::anchor_t, DocumentItem> anchored_;
};

/// YAML::LoadAll would never return from a stray comma after the first document.
DocumentItem parse_yaml(const std::string& text) {
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    YamlItems first(1000 + 10 * text.size());
    YamlItems second(1000);
    parser.HandleNextDocument(first);
    if (parser.HandleNextDocument(second) && (second.root.kind != Kind::Null || parser)) {
      throw InputError("", second.first_line, "the file holds more than one YAML document");
    }
    return std::move(first.root);
  } catch (const YAML::Exception& error) {
    throw InputError("", error.mark.line + 1, "this is not valid YAML: " + error.msg,
                     contains(text, "\n\t") ? "indent with spaces, not tabs" : "");
  }
}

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
                     "'" + repeated->key + "' is given twice", comma_help(repeated->key));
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

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <utf8.h>
#include <yaml.h>

#include <map>
#include <set>

#include "base/item_builder.h"
#include "base/text.h"

namespace planlint {
namespace {

using Kind = DocumentItem::Kind;

/// libyaml refuses a Latin-1 comment, and some characters that JSON's strings hold as they are. Quoted names
/// in a statistics file are such strings.
std::string with_safe_characters(const std::string& text) {
  if (is_ascii(text) && !contains(text, "\x7F")) return text;
  std::string safe;
  for (const char32_t c : utf8::utf8to32(utf8::replace_invalid(text + "\n"))) {
    if ((c >= 0x7F && c <= 0x9F) || c == 0x2028 || c == 0x2029 || c == 0xFFFE || c == 0xFFFF) {
      safe += fmt::format("\\u{:04X}", static_cast<uint32_t>(c));
    } else {
      utf8::append(c, safe);
    }
  }
  return safe;
}

/// Spells the names of anchors in hexadecimal, since libyaml refuses one such as &shop.orders.
std::string with_safe_anchors(std::string_view text) {
  const RE2 next_use(R"((?s)(.*?(?:[:-] +|[\n\[{,] *)([&*]))([^\s,\[\]{}]+))", RE2::Latin1);
  re2::StringPiece rest(text.data(), text.size());
  std::set<std::string> anchors;
  std::string safe;
  for (std::string lead, sign, name; RE2::Consume(&rest, next_use, &lead, &sign, &name);) {
    if (sign == "&" && !std::ranges::all_of(name, is_word)) anchors.insert(name);
    const auto bytes = std::span(reinterpret_cast<const uint8_t*>(name.data()), name.size());
    safe += lead + (anchors.contains(name) ? fmt::format("-{:02x}", fmt::join(bytes, "")) : name);
  }
  return safe.append(rest.data(), rest.size());
}

/// Respells, on the same lines, what YAML 1.2 allows and libyaml does not: such anchors, a tab after a dash,
/// before a comment or on an empty line, and "{rows:}". Also \' in double quotes, which stored files may
/// hold.
std::string as_yaml_1_1(std::string_view text) {
  std::string older = with_safe_anchors(text);
  RE2::GlobalReplace(&older, RE2(R"((?m)^( *)\t[ \t]*(#|\r?$))", RE2::Latin1), R"(\1\2)");
  RE2::GlobalReplace(&older, RE2(R"((?m)^( *-) *\t[ \t]*)", RE2::Latin1), R"(\1 )");
  RE2::GlobalReplace(&older, RE2(R"((\w:)([,}]))", RE2::Latin1), R"(\1 \2)");
  RE2::GlobalReplace(&older, RE2(R"((\\\\)|\\('))", RE2::Latin1), R"(\1\2)");
  return older;
}

/// The events of libyaml's parser, one at a time.
class YamlEvents {
 public:
  explicit YamlEvents(const std::string& text) : text_(with_safe_characters(text)) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text_.data()), text_.size());
  }
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  ~YamlEvents() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  /// Valid until the next call; null at the end.
  const yaml_event_t* next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) fail();
    return event_.type == YAML_STREAM_END_EVENT ? nullptr : &event_;
  }

 private:
  [[noreturn]] void fail() const {
    if (parser_.problem == nullptr) throw std::bad_alloc();
    const size_t line = parser_.error == YAML_READER_ERROR ? line_at(text_, parser_.problem_offset)
                                                           : parser_.problem_mark.line + 1;
    std::string cause = fmt::format("this is not valid YAML: {}", parser_.problem);
    if (parser_.context != nullptr) cause += fmt::format(" {}", parser_.context);
    if (parser_.context != nullptr && parser_.context_mark.line + 1 != line)
      cause += fmt::format(" that starts on line {}", parser_.context_mark.line + 1);
    throw DocumentFault{static_cast<uint32_t>(line), cause,
                        RE2::PartialMatch(text_, "\n *\t") ? "indent with spaces, not tabs" : ""};
  }

  std::string text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

std::string_view text_of(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

size_t depth_of(const DocumentItem& item) {
  size_t depth = 0;
  for (const DocumentItem& part : item.parts()) depth = std::max(depth, 1 + depth_of(part));
  return depth;
}

class YamlReader {
 public:
  YamlReader(const std::string& text, Arena& arena)
      : events_(text), items_(text.size()), arena_(arena), budget_(1000 + 10 * text.size()) {}

  std::vector<DocumentItem> read() && {
    while (const yaml_event_t* event = events_.next()) {
      line_ = event->start_mark.line + 1;
      take(*event);
    }
    return std::move(items_).finish();
  }

 private:
  void take(const yaml_event_t& event) {
    if (event.type == YAML_DOCUMENT_START_EVENT && ++documents_ == 2) second_document_line_ = line_;
    if (documents_ > 1) return allow_empty_document(event);
    switch (event.type) {
      case YAML_SCALAR_EVENT: return take_scalar(event);
      case YAML_ALIAS_EVENT: return take_alias(text_of(event.data.alias.anchor));
      case YAML_SEQUENCE_START_EVENT: return open(Kind::List, text_of(event.data.sequence_start.anchor));
      case YAML_MAPPING_START_EVENT: return open(Kind::Map, text_of(event.data.mapping_start.anchor));
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        anchor(open_anchors_.back(), items_.close());
        return open_anchors_.pop_back();
      default: return;
    }
  }

  static std::string_view scalar_of(const yaml_event_t& event) {
    return {reinterpret_cast<const char*>(event.data.scalar.value), event.data.scalar.length};
  }

  static bool is_null(const yaml_event_t& event) {
    if (event.type != YAML_SCALAR_EVENT || event.data.scalar.plain_implicit == 0) return false;
    const std::string_view text = scalar_of(event);
    return text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL";
  }

  /// A file may end in "---".
  void allow_empty_document(const yaml_event_t& event) const {
    const bool is_edge = event.type == YAML_DOCUMENT_START_EVENT || event.type == YAML_DOCUMENT_END_EVENT;
    if (!is_edge && !is_null(event))
      throw DocumentFault{second_document_line_, "the file holds more than one YAML document"};
  }

  void take_scalar(const yaml_event_t& event) {
    const DocumentItem item{.text = arena_.copy_text(scalar_of(event)),
                            .kind = is_null(event) ? Kind::Null : Kind::Scalar};
    anchor(text_of(event.data.scalar.anchor), item);
    if (!took_as_key(item)) items_.add(item.kind, item.text, line_);
  }

  void take_alias(std::string_view name) {
    const auto found = anchored_.find(name);
    if (found == anchored_.end())
      throw DocumentFault{line_,
                          fmt::format("this is not valid YAML: no value above has the anchor &{}", name)};
    const std::vector<DocumentItem>& copied = found->second;
    pay_for_copy(copied[0]);
    if (!took_as_key(copied[0])) items_.add_copy(copied, line_);
  }

  void open(Kind kind, std::string_view anchor_name) {
    took_as_key({.kind = kind});
    items_.open(kind, line_);
    open_anchors_.push_back(arena_.copy_text(anchor_name));
  }

  /// In a map, keys and values take turns.
  bool took_as_key(const DocumentItem& item) {
    if (!items_.expects_key()) return false;
    if (item.kind == Kind::List || item.kind == Kind::Map)
      throw DocumentFault{line_, "a key must be a single value"};
    items_.key(item.text, line_);
    return true;
  }

  void anchor(std::string_view name, const DocumentItem& item) {
    if (name.empty()) return;
    pay_for_copy(item);
    anchored_[arena_.copy_text(name)].assign(&item, &item + item.extent);
  }

  /// The budget stops aliases that expand without end.
  void pay_for_copy(const DocumentItem& item) {
    size_t cost = 0;
    for (const DocumentItem& each : std::span(&item, item.extent))
      cost += 1 + (each.key.size() + each.text.size()) / 64;
    if (cost > budget_ || depth_of(item) > ItemBuilder::kMaxDepth)
      throw DocumentFault{line_, "the YAML nests too deeply, or its aliases expand too far"};
    budget_ -= cost;
  }

  YamlEvents events_;
  ItemBuilder items_;
  Arena& arena_;
  size_t budget_;
  uint32_t line_ = 1;
  int documents_ = 0;
  uint32_t second_document_line_ = 0;
  std::vector<std::string_view> open_anchors_;
  std::map<std::string_view, std::vector<DocumentItem>> anchored_;
};

}  // namespace

std::vector<DocumentItem> yaml_document_items(const std::string& text, Arena& arena) {
  try {
    return YamlReader(text, arena).read();
  } catch (const DocumentFault&) {
    // Only now, since patterns cannot tell what stands in quotes.
    return YamlReader(as_yaml_1_1(text), arena).read();
  }
}

}  // namespace planlint

#include "base/document_item.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace planlint {

void ItemBuilder::add(DocumentItem item) {
  if (open_.empty()) {
    root = item;
    return;
  }
  Open& parent = open_.back();
  if (parent.item.kind == DocumentItem::Kind::List) {
    parts_.push_back(item);
  } else if (parent.has_key) {
    parent.has_key = false;
    item.key = parts_.back().key;
    item.line = parts_.back().line;
    parts_.back() = item;
  } else if (item.kind == DocumentItem::Kind::List || item.kind == DocumentItem::Kind::Map) {
    throw InputError("", item.line, "a key must be a single value");
  } else {
    parent.has_key = true;
    parts_.push_back({.line = item.line, .key = item.text});
  }
}

void ItemBuilder::open(DocumentItem::Kind kind, int line) {
  if (open_.size() > kMaxDocumentDepth) throw InputError("", line, "the file nests too deeply");
  open_.push_back({{.kind = kind, .line = line}, parts_.size()});
}

DocumentItem ItemBuilder::close() {
  DocumentItem item = open_.back().item;
  const auto parts = arena_.copy(std::span<const DocumentItem>(parts_).subspan(open_.back().first_part));
  parts_.resize(open_.back().first_part);
  open_.pop_back();
  if (item.kind == DocumentItem::Kind::Map) refuse_repeated_key(parts);
  item.first_part = parts.data();
  item.part_count = parts.size();
  return item;
}

void ItemBuilder::refuse_repeated_key(std::span<const DocumentItem> entries) {
  keys_.clear();
  for (const DocumentItem& entry : entries) keys_.emplace_back(entry.key, entry.line);
  std::ranges::sort(keys_);
  const auto first = std::ranges::adjacent_find(keys_, {}, &std::pair<std::string_view, int>::first);
  if (first == keys_.end()) return;
  const auto [key, line] = first[1];
  throw InputError("", line, "'" + std::string(key) + "' is given twice", comma_help(key));
}

std::string comma_help(std::string_view key) {
  const bool is_digit_group = key.size() == 3 && std::ranges::all_of(key, is_digit);
  return is_digit_group ? "a comma ends a value between braces, so write 2e9 or 2_000_000_000" : "";
}

}  // namespace planlint

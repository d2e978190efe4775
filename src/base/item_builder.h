#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/document_item.h"

namespace planlint {

/// What is wrong at a DocumentItem::position.
struct DocumentFault {
  uint32_t position = 0;
  std::string cause;
  std::string help;
};

/// Builds items from a parser's events. Throws a DocumentFault.
class ItemBuilder {
 public:
  using Kind = DocumentItem::Kind;

  static constexpr size_t kMaxDepth = 100;

  explicit ItemBuilder(size_t text_bytes) {
    // Room that stays unused costs no memory, and growing would touch each page twice.
    items_.reserve(std::min<size_t>(text_bytes / 8, 1 << 22));
  }

  bool expects_key() const { return !has_key_ && !open_.empty() && items_[open_.back()].kind == Kind::Map; }

  void key(std::string_view text, uint32_t position) {
    items_.push_back({.key = text, .position = position});
    has_key_ = true;
  }

  /// Starts the value of the last key, an item of a list, or the root.
  DocumentItem& add(Kind kind, std::string_view text, uint32_t position) {
    if (!std::exchange(has_key_, false)) items_.push_back({.position = position});
    DocumentItem& item = items_.back();
    item.kind = kind;
    item.text = text;
    return item;
  }

  void open(Kind kind, uint32_t position) {
    if (open_.size() > kMaxDepth) throw DocumentFault{position, "the file nests too deeply"};
    add(kind, {}, position);
    open_.push_back(items_.size() - 1);
  }

  const DocumentItem& close() {
    DocumentItem& item = items_[open_.back()];
    item.extent = items_.size() - open_.back();
    open_.pop_back();
    if (item.kind == Kind::Map && item.extent > 2) refuse_repeated_keys(item);
    return item;
  }

  /// Adds an item with its parts.
  void add_copy(std::span<const DocumentItem> items, uint32_t position) {
    add(items[0].kind, items[0].text, position).extent = items.size();
    items_.insert(items_.end(), items.begin() + 1, items.end());
  }

  std::vector<DocumentItem> finish() && {
    if (items_.empty()) add(Kind::Null, {}, 1);
    return std::move(items_);
  }

 private:
  void refuse_repeated_keys(const DocumentItem& map) {
    keys_.clear();
    for (const DocumentItem& part : map.parts()) keys_.push_back(&part);
    // By length first, which settles most comparisons.
    std::ranges::sort(keys_, [](const DocumentItem* a, const DocumentItem* b) {
      if (a->key.size() != b->key.size()) return a->key.size() < b->key.size();
      const int order = a->key.compare(b->key);
      return order != 0 ? order < 0 : a < b;
    });
    const auto first = std::ranges::adjacent_find(keys_, {}, &DocumentItem::key);
    if (first == keys_.end()) return;
    const DocumentItem& repeated = *first[1];
    throw DocumentFault{repeated.position, "'" + std::string(repeated.key) + "' is given twice",
                        comma_help(repeated.key)};
  }

  std::vector<DocumentItem> items_;
  std::vector<size_t> open_;
  bool has_key_ = false;
  std::vector<const DocumentItem*> keys_;  ///< Kept between maps for its room.
};

// The texts of the items lie in `arena`.
std::vector<DocumentItem> json_document_items(const std::string& text, Arena& arena);
std::vector<DocumentItem> yaml_document_items(const std::string& text, Arena& arena);

}  // namespace planlint

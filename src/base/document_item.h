#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"

namespace planlint {

constexpr size_t kMaxDocumentDepth = 100;

/// What JSON and YAML have in common. Its texts and parts lie in an arena.
struct DocumentItem {
  enum class Kind : uint8_t { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  int line = 1;  ///< Of its key, if it has one.
  std::string_view text;
  std::string_view key;
  const DocumentItem* first_part = nullptr;
  size_t part_count = 0;

  std::span<const DocumentItem> parts() const { return {first_part, part_count}; }
};

/// Builds the tree of items from a parser's events. Throws an InputError with no file.
class ItemBuilder {
 public:
  explicit ItemBuilder(Arena& arena) : arena_(arena) {}

  DocumentItem scalar(DocumentItem::Kind kind, int line, std::string_view text) {
    return {kind, line, arena_.copy_text(text)};
  }

  /// In a map, keys and values take turns.
  void add(DocumentItem item);

  void open(DocumentItem::Kind kind, int line);

  /// The innermost list or map, which is still to be added.
  DocumentItem close();

  DocumentItem root;

 private:
  struct Open {
    DocumentItem item;
    size_t first_part = 0;  ///< In `parts_`.
    bool has_key = false;   ///< Its last part waits for a value.
  };

  void refuse_repeated_key(std::span<const DocumentItem> entries);

  Arena& arena_;
  std::vector<Open> open_;
  std::vector<DocumentItem> parts_;  ///< Of all that are open.
  std::vector<std::pair<std::string_view, int>> keys_;
};

// Both throw an InputError with no file.
DocumentItem parse_json_document(const std::string& text, Arena& arena);
DocumentItem parse_yaml_document(const std::string& text, Arena& arena);

/// Between braces a comma ends a value, so the rest of "2,000,000" turns up as keys. Help for such a key.
std::string comma_help(std::string_view key);

}  // namespace planlint

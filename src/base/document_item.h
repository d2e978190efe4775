#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"

namespace planlint {

/// What JSON and YAML have in common. Items lie in one array in the file's order, each before its parts.
struct DocumentItem {
  enum class Kind : uint8_t { Null, Scalar, List, Map };

  std::string_view key;
  std::string_view text;
  uint32_t position = 0;  ///< Of its key, if it has one. In YAML a line, and in JSON a byte's offset.
  uint32_t extent = 1;    ///< The items that it takes up: itself, and its parts with theirs.
  Kind kind = Kind::Null;

  /// Steps from an item over its parts to the next.
  struct Cursor {
    using value_type = DocumentItem;
    using difference_type = std::ptrdiff_t;

    const DocumentItem* item = nullptr;

    const DocumentItem& operator*() const { return *item; }
    Cursor& operator++() { return *this = {item + item->extent}; }
    Cursor operator++(int) { return std::exchange(*this, {item + item->extent}); }
    bool operator==(const Cursor&) const = default;
  };

  /// Clang 14 cannot compile libstdc++'s subrange.
  struct Parts {
    Cursor first, last;
    Cursor begin() const { return first; }
    Cursor end() const { return last; }
  };

  Parts parts() const { return {{this + 1}, {this + extent}}; }
};

/// A parsed JSON or YAML text.
class DocumentItems {
 public:
  /// Throws an InputError with a line but no file.
  explicit DocumentItems(std::string text);

  const DocumentItem& root() const { return items_.front(); }
  int line_of(const DocumentItem& item) const;

 private:
  std::string text_;
  bool is_json_;
  Arena arena_;
  std::vector<DocumentItem> items_;
};

/// Between braces a comma ends a value, so the rest of "2,000,000" turns up as keys. Help for such a key.
inline std::string comma_help(std::string_view key) {
  const bool is_digit_group =
      key.size() == 3 && key.find_first_not_of("0123456789") == std::string_view::npos;
  return is_digit_group ? "a comma ends a value between braces, so write 2e9 or 2_000_000_000" : "";
}

}  // namespace planlint

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace planlint {

/// What JSON and YAML have in common. It keeps the order of keys, since that of a table's columns matters.
struct DocumentItem {
  enum class Kind { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  std::string key;
  std::string text;
  std::optional<double> number;  ///< A JSON number. YAML's stay text until they are asked for.
  std::vector<DocumentItem> parts;
};

/// Reads JSON or YAML. Throws an InputError with a line but no file.
DocumentItem parse_document(const std::string& text);

/// Between braces a comma ends a value, so the rest of "2,000,000" turns up as keys. Help for such a key.
inline std::string comma_help(std::string_view key) {
  const bool is_digit_group =
      key.size() == 3 && key.find_first_not_of("0123456789") == std::string_view::npos;
  return is_digit_group ? "a comma ends a value between braces, so write 2e9 or 2_000_000_000" : "";
}

/// The line of `wanted`, which is part of `root`. It parses `text` again, since items keep no positions.
int line_in_document(const DocumentItem* wanted, const DocumentItem& root, const std::string& text);

}  // namespace planlint

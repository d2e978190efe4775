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

/// The line of `wanted`, which is part of `root`. It parses `text` again, since items keep no positions.
int line_in_document(const DocumentItem* wanted, const DocumentItem& root, const std::string& text);

}  // namespace planlint

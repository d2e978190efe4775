#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/document_item.h"
#include "base/error.h"

namespace planlint {

class Document;

/// A value in a file that a person may have typed. Each accessor throws an InputError that gives the file,
/// the line and what was expected. An absent key and a null are both "not present".
class Value {
 public:
  Value(const Document& document, const DocumentItem* item, std::string_view key)
      : document_(&document), item_(item), key_(key) {}

  explicit operator bool() const;
  bool is_map() const;
  bool is_list() const;
  std::string_view key() const { return key_; }

  /// An error at this value, for a fault that shows only later.
  InputError error(const std::string& cause, const std::string& help = "") const;

  Value operator[](std::string_view key) const;
  std::vector<Value> entries() const;  ///< Of a map, in the file's order.
  std::vector<Value> items() const;    ///< Of a list. A lone value counts as a list of one.

  /// Fails on any other key, and suggests the nearest of these.
  void allow_keys(std::initializer_list<std::string_view> keys) const;

  /// Fails on a `version` key that is newer than `supported`.
  void allow_version(int supported, std::string_view key = "version") const;

  std::string text() const;                ///< Any scalar.
  std::vector<std::string> texts() const;  ///< Of `items()`.
  bool flag() const;
  double number() const;
  double count() const;  ///< Not negative: 2e9, "2,000,000".
  double bytes() const;  ///< Not negative: 1048576, "50 GiB".

  [[noreturn]] void fail(const std::string& cause, const std::string& help = "") const;

 private:
  bool has_keys() const;  ///< False if it is not present. Fails on a list or scalar.
  std::vector<Value> parts() const;
  std::string_view scalar() const;
  [[noreturn]] void expected(std::string_view what) const;

  const Document* document_;
  const DocumentItem* item_;
  std::string_view key_;
};

/// A JSON or YAML file.
class Document {
 public:
  explicit Document(const std::string& path);
  Document(std::string path, const std::string& text);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  Value root() const;

 private:
  friend class Value;
  std::string path_;
  Arena arena_;
  DocumentItem root_;
};

}  // namespace planlint

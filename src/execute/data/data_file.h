#pragma once

#include <arrow/table.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "execute/columns/arrow.h"

namespace planlint {

/// One file of a table, in any format. Its parts can be read at the same time.
class DataFile {
 public:
  virtual ~DataFile() = default;

  /// The given top-level fields of a part, in the order given.
  virtual std::vector<ArrayPtr> read(size_t part, const std::vector<int>& fields) const = 0;

  /// Where a row stands, for messages; 0 if the format has no lines.
  virtual int line_of(size_t /*part*/, int64_t /*row*/) const { return 0; }

  std::shared_ptr<arrow::Schema> schema;
  std::vector<int64_t> part_rows;
  std::vector<std::string> sample_key;  ///< The columns by whose hash its rows were sampled, if they were.
  bool untyped = false;                 ///< Every value is text, as in CSV.
};

/// A file that is parsed whole, as text formats are.
class LoadedFile : public DataFile {
 public:
  explicit LoadedFile(const arrow::Table& table);
  std::vector<ArrayPtr> read(size_t part, const std::vector<int>& fields) const override;

 private:
  arrow::RecordBatchVector parts_;
};

/// Whether the name has the extension of a format, compressed or not.
bool is_data_file(const std::filesystem::path& path);

/// Tells the format by content. Throws CannotRun or InputError.
std::unique_ptr<DataFile> open_data_file(const std::filesystem::path& path);

}  // namespace planlint

#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/table.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "execute/columns/arrow.h"

namespace planlint {

std::shared_ptr<arrow::io::RandomAccessFile> map_file(const std::string& path);

/// Gives the next rows of one column. Texts of few values may come as a dictionary.
using ColumnCursor = std::function<ArrayPtr(int64_t rows)>;

/// A cursor over a column that is in memory.
ColumnCursor slices_of(ArrayPtr column);

/// One file of a table, in any format. Its parts can be read at the same time.
class DataFile {
 public:
  virtual ~DataFile() = default;

  /// A cursor for each of the given top-level fields of a part. They can be read at the same time too.
  virtual std::vector<ColumnCursor> open(size_t part, const std::vector<int>& fields) const = 0;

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
  std::vector<ColumnCursor> open(size_t part, const std::vector<int>& fields) const override;

 private:
  arrow::RecordBatchVector parts_;
};

/// Whether the name has the extension of a format, compressed or not.
bool is_data_file(const std::filesystem::path& path);

/// Tells the format by content. Throws CannotRun or InputError.
std::unique_ptr<DataFile> open_data_file(const std::filesystem::path& path);

}  // namespace planlint

#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "execute/columns/batch.h"
#include "execute/data/kept_column.h"
#include "job/scratch.h"
#include "stats/statistics.h"

namespace planlint {

struct TableColumn {
  std::string name;
  TypePtr type;
  std::string time_zone;       ///< Timestamps are read as the clock shows them there. Empty means UTC.
  KeptColumn* kept = nullptr;  ///< Where it may have been read before.
};

/// A file, a folder as Spark writes it, or a Delta or Iceberg table. Failures of its files are InputErrors.
class Table {
 public:
  explicit Table(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  double rows() const;
  double bytes() const;

  /// "delta" or "iceberg", where its library read it.
  const std::string& format() const { return metadata_.format; }

  /// Those of all its files, then the partition columns.
  std::vector<std::string> column_names() const;
  const std::vector<std::string>& partition_columns() const { return partition_columns_; }

  /// The columns by whose hash its rows were sampled; none for a whole table or a uniform sample.
  std::vector<std::string> sample_key() const {
    return files_.empty() ? std::vector<std::string>() : files_[0].data->sample_key;
  }

  /// A table with no rows has every column. Ignores letter case.
  bool has_column(std::string_view name) const;

  /// What the files say, or what the text of a CSV column or of the partition folders suggests.
  TypePtr type_of(std::string_view name) const;

  /// Why a CSV column that passes for text may be meant as dates or numbers; empty if it does not look so.
  std::string doubt_about(const std::string& name) const;

  size_t parts() const { return parts_.size(); }
  int64_t part_rows(size_t part) const;

  /// Gives a part to `sink` in order, as batches with no ids whose texts may be dictionaries. It converts to
  /// the types asked for, and refuses a value that is not of its type. Safe on many threads; a caller that is
  /// `alone` gets larger batches, whose columns are read on all cores.
  void read(size_t part, const std::vector<TableColumn>& columns, const Sink& sink, bool alone = false) const;

 private:
  struct File {
    std::filesystem::path path;
    std::vector<std::pair<std::string, std::string>> partition;  ///< Names and values, from its folders.
    std::unique_ptr<DataFile> data;
  };
  struct Part {
    const File* file;
    size_t index;
  };

  void find_files(const std::filesystem::path& folder, const File& above);
  std::vector<ColumnCursor> open(size_t index, const std::vector<TableColumn>& columns) const;
  ArrayPtr conform(ArrayPtr values, const TableColumn& column, const Part& part, int64_t first_row) const;

  std::filesystem::path path_;
  std::optional<Scratch> copy_;  ///< Holds the present rows of a Delta or Iceberg table.
  TableStatistics metadata_;     ///< Of such a table.
  std::vector<File> files_;
  std::vector<Part> parts_;
  std::vector<std::string> partition_columns_;
};

/// What a folder holds that is not hidden, sorted.
std::vector<std::filesystem::path> visible_entries(const std::filesystem::path& folder);

}  // namespace planlint

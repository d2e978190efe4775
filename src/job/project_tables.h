#pragma once

#include <map>

#include "stats/statistics.h"

namespace planlint {

/// What one statement does to a table.
struct TableWrite {
  enum class Kind : uint8_t {
    Definition,   ///< It gives columns, and no rows.
    Replacement,  ///< Its rows take the place of those that the job has written before.
    Merge,        ///< The table then has at least its rows.
    Addition,
  };

  Kind kind = Kind::Replacement;
  TableStatistics table;  ///< The rows that it writes, under the name that the job uses.

  /// The statistics file's entry that the name resembles is another table's, such as the job's source.
  bool is_apart = false;
};

/// The statistics file's tables, with estimates of those that jobs write.
///
/// Within a job, writes take effect in their order. Nothing says in which order two jobs write one table, so
/// it gets the larger of what they replace it with, and all that they add.
class ProjectTables {
 public:
  explicit ProjectTables(const Statistics& file) : file_(file), tables_(Statistics::above(file)) {}

  const Statistics& file() const { return file_; }
  const Statistics& all() const { return tables_; }

  /// The estimate behind one of `all()`'s entries, if a job writes that table.
  std::optional<TableStatistics> estimate_of(const TableStatistics& entry) const;

  /// Whether what other jobs write to it matters to the running job.
  bool is_open_to_others(const TableStatistics& entry) const;

  bool is_written_by_others(const TableStatistics& entry) const;
  bool has_writes() const { return !writes_.empty(); }

  /// Whether jobs only add to it, so that its size is that of one run of each.
  bool only_grows(const TableStatistics& entry) const;

  /// A write of the running job.
  void add(TableWrite write);

  /// The next write is another job's.
  void end_job();

  /// Takes back the running job's writes.
  void forget_job();

  /// The writes of the jobs that have ended, for `add_from` in another process.
  std::string to_json() const;
  void add_from(std::string_view json);

 private:
  struct Writes {
    std::string name;
    std::vector<TableWrite> others;
    std::vector<TableWrite> own;
    bool is_replaced = false;  ///< By the running job.

    std::vector<const TableWrite*> in_effect() const;
  };

  const Writes* writes_to(const TableStatistics& entry) const;
  Writes& place_of(const TableWrite& write);
  void update(const Writes& writes);

  const Statistics& file_;
  Statistics tables_;
  std::map<std::string, Writes> writes_;  ///< By the entry's name, in lower case.
};

}  // namespace planlint

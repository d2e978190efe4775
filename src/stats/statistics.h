#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace planlint {

/// A value that many rows share, known only by its hash.
struct HeavyValue {
  uint64_t hash = 0;
  double rows = 0;
};

/// XXH64, with seed 42, of a value as a plan prints it. In Spark that is `xxhash64(cast(value AS string))`.
uint64_t value_hash(std::string_view printed);

/// The part of a hash that is stored and compared. Many values share it, so it cannot be turned back.
constexpr uint64_t kKeptHashBits = 0xFFFFFF0000000000;

/// The one with this hash among values that are sorted by theirs; null if there is none.
const HeavyValue* find_heavy(std::span<const HeavyValue> heavy, uint64_t hash);

/// Every figure is optional. Dates and timestamps are numbers of days since 1970.
struct ColumnStatistics {
  std::string name;
  std::string type;
  std::optional<double> distinct;
  std::optional<double> null_share;
  std::optional<double> hot_share;      ///< Of all rows, those that have its most frequent value.
  std::optional<double> avg_length;     ///< Bytes of a string, binary or nested value.
  std::optional<double> padded_length;  ///< The same with each value rounded up to 8, as in an UnsafeRow.
  std::optional<double> avg_elements;   ///< Of an array or map.
  std::optional<double> min;
  std::optional<double> max;
  std::vector<double> quantiles;      ///< At equal steps from min to max, nulls left out.
  std::vector<HeavyValue> heavy;      ///< The most frequent values, sorted by hash.
  std::optional<double> max_degree;   ///< The most rows that share a value. Exact, since bounds rest on it.
  std::optional<double> degree_norm;  ///< The root of the sum of each value's squared row count. Exact too.
};

/// A column's plain figures, by their keys in the file.
constexpr std::pair<std::string_view, std::optional<double> ColumnStatistics::*> kColumnFigures[] = {
    {"distinct", &ColumnStatistics::distinct},
    {"null_share", &ColumnStatistics::null_share},
    {"hot_share", &ColumnStatistics::hot_share},
    {"avg_length", &ColumnStatistics::avg_length},
    {"padded_length", &ColumnStatistics::padded_length},
    {"avg_elements", &ColumnStatistics::avg_elements},
    {"min", &ColumnStatistics::min},
    {"max", &ColumnStatistics::max},
    {"max_degree", &ColumnStatistics::max_degree},
    {"degree_norm", &ColumnStatistics::degree_norm}};

/// Of a compressed columnar file, for a table of which only the bytes are known.
constexpr double kAssumedBytesOnDiskPerRow = 32;

/// A column whose distinct values are this share of the rows is taken for a key.
constexpr double kShareOfKey = 0.9;

/// What a table held on a day.
struct DatedSize {
  double day = 0;
  std::optional<double> rows;
  std::optional<double> bytes;
};

/// What a run counted of a join, filter or aggregate, and the sizes that this grows with.
struct CountedStep {
  uint32_t signature = 0;
  double rows = 0;
  double table_rows = 1;
  std::optional<double> other_rows;
};

class StoredSynopsis;

struct TableStatistics {
  std::string name;  ///< A table, with or without catalog and database, or a path.
  std::string path;
  std::optional<double> rows;
  std::optional<double> bytes;  ///< On disk.
  std::vector<std::string> partitioned_by;
  std::vector<ColumnStatistics> columns;  ///< In the table's own order.

  // Only a dry run needs these, to make a table that Spark plans alike.
  std::string format;                      ///< "parquet", "delta", "iceberg".
  std::vector<std::string> merge_on_read;  ///< The statements that mark old rows, and rewrite no file.
  std::vector<std::string> bucketed_by;
  std::optional<double> buckets;

  std::optional<double> min_rows;  ///< Set where metadata cannot count. `rows` is then an upper bound.
  std::optional<double> max_rows;  ///< In place of `rows`, of a written table whose query has only a ceiling.
  std::optional<double> partitions;
  std::vector<double> partition_rows;  ///< Quantiles, from the smallest partition's to the largest's.

  std::string source;              ///< Of its size: "delta", "log". Empty if it was typed.
  std::optional<double> as_of;     ///< The day since 1970 on which it had that size.
  std::vector<DatedSize> history;  ///< Its sizes before that day, oldest first.

  std::shared_ptr<const StoredSynopsis> synopsis;
  std::vector<CountedStep> steps;  ///< The latest last.

  /// Replaces an earlier count of the step. Only the latest steps are kept.
  void add_step(const CountedStep& step);

  /// Not stored. Its `columns` are the whole schema, so merging it drops all others.
  bool has_schema = false;

  bool has_size() const { return rows || bytes; }

  bool is_estimate = false;  ///< Of what jobs write. It fits only a scan that names exactly this table.

  /// Ignores letter case, as Spark does.
  const ColumnStatistics* column(std::string_view column_name) const;
};

/// Whether a name or path is the entry's own, and does not only resemble it.
bool is_same_table(const TableStatistics& entry, std::string_view name);

/// The figures that `column` has replace the old ones, and those that would contradict them go.
void merge_column(ColumnStatistics& old, ColumnStatistics& column);

/// Whether `table` is under half the size of `known`, as test data is beside production's.
bool is_far_smaller(const TableStatistics& table, const TableStatistics& known);

/// What a statistics file says of production's tables.
class Statistics {
 public:
  Statistics() = default;
  explicit Statistics(std::vector<TableStatistics> tables);

  /// With no entry of its own yet. `find` also gives those of `below`, unless an own one has the same name.
  static Statistics above(const Statistics& below);

  void add(TableStatistics table);

  /// Adds a table. If it is known already, the figures that `table` has replace the old ones, and the rest
  /// stay.
  void merge(TableStatistics table);

  /// The entry for a scan's table name or path; null if none fits, or if several fit equally well.
  const TableStatistics* find(std::string_view table, std::string_view place) const;

  /// The same for a name as a job spells it. One with a slash is a path.
  const TableStatistics* find(std::string_view name) const;

  /// The entry of `table`'s name, or else the one by which a scan of it is judged.
  const TableStatistics* find(const TableStatistics& table) const;

  const std::vector<TableStatistics>& tables() const { return tables_; }

  /// Gives one of `tables()` other figures. Its name and path must stay as they are.
  void replace(size_t index, TableStatistics table) { tables_[index] = std::move(table); }

  void add_step(const TableStatistics& entry, const CountedStep& step) {
    tables_[&entry - tables_.data()].add_step(step);
  }

 private:
  void index(size_t place);
  const TableStatistics* named(std::string_view name) const;

  /// Calls `see` with each entry that is not hidden, or with those under one key of the index.
  template <class See>
  void for_entries(std::optional<uint64_t> key, const See& see) const;

  const Statistics* below_ = nullptr;
  std::vector<TableStatistics> tables_;
  std::unordered_map<std::string, size_t> by_name_;
  std::unordered_map<uint64_t, std::vector<size_t>> by_last_name_;
};

}  // namespace planlint

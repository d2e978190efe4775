#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "stats/statistics.h"
#include "stats/synopsis/row_source.h"

namespace planlint {

/// Rows of one table. They live only while its synopsis is made.
struct TableSample {
  const TableStatistics* table = nullptr;  ///< Null for the values of a key that no table owns.
  TableRequest request;
  std::vector<const ColumnStatistics*> figures;  ///< Of each column of the request.
  Codes codes;

  double rate = 0;
  size_t drawn = 0;  ///< The first so many were drawn at `rate`. Rows of other samples refer to the rest.

  /// For each row, those of the table that it stands for. 0 if it is there only for the cell that it is in.
  std::vector<double> weights;
};

/// Columns of one of the samples.
struct TableKey {
  size_t table = 0;
  std::vector<size_t> columns;

  bool operator==(const TableKey&) const = default;
  bool operator<(const TableKey& other) const {
    return std::tie(table, columns) < std::tie(other.table, other.columns);
  }
};

/// A key whose values are those of another.
struct Reference {
  static constexpr int32_t kNull = -1;

  TableKey key;
  std::vector<int32_t> targets;  ///< For each row of its sample, a place in `degrees`, or `kNull`.

  /// The table's rows that refer to each row of the owner's sample, and then to each dangling value.
  std::vector<double> degrees;
};

/// Keys that are joined with each other.
struct KeyDomain {
  /// The one that is unique. Where none is, it has no columns, and its sample stands for the keys' values.
  TableKey owner;
  std::vector<Reference> references;

  /// For each value that the references' samples have and the owner lacks, those that it stands for.
  std::vector<double> dangling_weights;
};

struct Samples {
  std::vector<TableSample> tables;
  std::vector<KeyDomain> domains;

  /// Each table comes before those that it refers to.
  std::vector<size_t> referrers_first() const;
};

/// Draws rows of each table that has enough for a synopsis. The tables must outlive the result.
Samples draw_samples(std::span<const TableStatistics> tables, RowSource& source);

/// Adds the rows that the samples refer to, counts how often each is referred to, and weighs all rows.
void follow_references(Samples& samples, RowSource& source);

}  // namespace planlint

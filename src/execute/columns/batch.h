#pragma once

#include <functional>
#include <vector>

#include "execute/columns/take.h"

namespace planlint {

/// The id that the plan gives a column, or one of our own.
using ColumnId = int64_t;
using ColumnIds = std::vector<ColumnId>;

/// Adds those that are not there yet.
void add_ids(ColumnIds& ids, const ColumnIds& more);

/// Rows, held by column. A row may stand for many alike ones: that is how a join that explodes stays small.
struct Batch {
  int64_t rows = 0;
  ColumnIds ids;
  std::vector<ArrayPtr> columns;
  ArrayPtr weights;  ///< Doubles, so whole up to 9e15. Null if each row stands for itself.

  /// Null if there is none.
  ArrayPtr find(ColumnId id) const;
  void set(ColumnId id, ArrayPtr column);

  const double* raw_weights() const { return weights ? weights->data()->GetValues<double>(1) : nullptr; }
  ArrayPtr all_weights() const { return weights ? weights : to_array(Datum(1.0), rows); }
  double total_weight() const;

  /// Leaves out any that it does not have.
  Batch select(const ColumnIds& wanted) const;
  Batch take(const Rows& chosen) const;

  /// The same, but the columns come encoded. No row may be negative.
  Batch pick(const Rows& chosen) const;

  Batch slice(int64_t begin, int64_t count) const;

  /// The rows where `mask` is true.
  Batch filter(const Datum& mask) const;

  /// With new weights, less the rows whose weight is 0. The columns may come encoded.
  Batch weighted(const Vec<double>& new_weights) const;

  /// With no column encoded.
  Batch decoded() const;

  /// With each row as often as its weight says.
  Batch expanded() const;
};

/// Throws OverLimit if `Rows` cannot number so many.
void check_row_count(double rows);

/// Joins batches of the same columns, of which there is at least one. No column comes encoded.
Batch concatenate(const std::vector<Batch>& batches);

/// Takes batches as they are made, from any thread.
using Sink = std::function<void(const Batch&)>;

/// Enough to outweigh the cost of calling Arrow, and few enough that a batch's memory serves the next.
constexpr int64_t kBatchRows = 1 << 16;

}  // namespace planlint

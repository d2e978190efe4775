#pragma once

#include <list>
#include <mutex>

#include "execute/operators/accumulator.h"

namespace planlint {

/// Some of the groups of a GROUP BY, with the value of each function so far. Many threads may add to it.
class GroupTable {
 public:
  /// `keys` and `input` are batches with no rows, for their types.
  GroupTable(const Batch& keys, const Batch& input, Exprs functions, const Evaluator& evaluator);

  /// Both have the same rows, and may be encoded.
  void add(const Batch& keys, const Batch& input);

  /// The keys, then the functions, under the ids given.
  Batch finish(const ColumnIds& ids);

 private:
  Groups groups_;
  std::list<Accumulator> accumulators_;
  std::mutex numbering_, accumulating_;  ///< Apart, so that one batch is numbered while another is added up.
  int64_t accumulated_groups_ = 0;
};

/// Deals rows out by a hash, so that those with the same keys always go to the same partition.
std::vector<Rows> partition_rows(const Batch& keys, size_t partitions);

}  // namespace planlint

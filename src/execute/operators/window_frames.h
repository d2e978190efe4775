#pragma once

#include "execute/columns/run.h"
#include "execute/expr/evaluator.h"

namespace planlint {

/// The rows of a batch in the order of one `windowspecdefinition`. All runs are of places in that order.
struct WindowFrames {
  WindowFrames(const Expr& specification, const Batch& batch, const Evaluator& evaluator);

  Rows order;
  Vec<Run> partitions;  ///< Of each place.
  Vec<Run> peers;       ///< The rows that the order does not tell apart from it.
  Vec<Run> frames;
};

}  // namespace planlint

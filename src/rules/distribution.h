#pragma once

#include <vector>

#include "estimate/estimate.h"

// Where a plan divides rows among tasks, for the rules on a task that gets too many.

namespace planlint {

struct Distribution {
  NodeId at = kNoNode;  ///< What the job wrote that causes it: a window, a join, an aggregate, a repartition.
  NodeId input = kNoNode;  ///< The rows that are divided.
  int side = 0;            ///< Which input of `at` they are.
  Partitioning partitioning;
  const KeyFacts* keys = nullptr;   ///< Null if there are none.
  std::optional<double> task_rows;  ///< The most that a task of a run read.

  /// Whether all rows go to one task, whatever their values.
  bool is_single() const;
};

/// Those that the plan prints, and those that Spark has yet to add to it, but none whose rows were reduced
/// first.
std::vector<Distribution> distributions(const Plan& plan, const Estimates& sizes);

}  // namespace planlint

#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "estimate/size.h"
#include "plan/plan.h"
#include "stats/statistics.h"

namespace planlint {

struct NodeSize {
  Size rows;
  Size bytes;  ///< Of the rows as UnsafeRows. Of a Broadcast node, the built relation.
};

/// What only the estimator knows of a join, for the rules.
struct JoinFacts {
  std::vector<int64_t> left_columns;  ///< Which of the condition's columns come from the left side.
  std::optional<double> key_values;   ///< Distinct keys, where statistics give them.
  Figure broadcast_bytes[2];          ///< Of a shuffle join: each side, if it were broadcast.
};

struct Estimates {
  std::vector<NodeSize> nodes;  ///< By NodeId.
  std::unordered_map<NodeId, JoinFacts> joins;
  std::vector<std::string> uncovered_tables;  ///< Scanned, but with no row count in the statistics.

  const NodeSize& operator[](NodeId id) const { return nodes[id]; }
};

Estimates estimate(const Plan& plan, const Statistics& statistics, const SparkConf& conf);

}  // namespace planlint

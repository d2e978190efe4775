#pragma once

#include "rules/rule.h"

// What cartesian-product and nested-loop-join share: both judge a join that tests every pair of rows.

namespace planlint {

struct PairwiseJoin {
  NodeId id = kNoNode;
  const Expr* condition =
      nullptr;              ///< Its own, or that of the filter in which Spark runs a Python UDF after it.
  NodeId output = kNoNode;  ///< The join, or that filter.
};

/// The pairwise joins of a plan that a rule has to judge: not those that a tiny side or a limit makes cheap.
std::vector<PairwiseJoin> costly_pairwise_joins(const Subject& subject);

/// The finding, if the pairs tested or the rows given reach the rule's thresholds or are unknown.
std::optional<Finding> judge_pairwise(const Subject& subject, const PairwiseJoin& join,
                                      std::string_view rule);

}  // namespace planlint

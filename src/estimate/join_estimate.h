#pragma once

#include "estimate/estimate.h"
#include "estimate/relation.h"

namespace planlint {

/// The rows of a join, from those of its sides. Also fills in what `facts` says of keys and columns.
Relation estimate_join(const Node& node, Relation left, Relation right, JoinFacts& facts);

}  // namespace planlint

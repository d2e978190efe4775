#pragma once

#include "execute/bind/unlisted.h"
#include "execute/operators/grouping.h"

namespace planlint {

/// Whether the plan prints how the aggregate's results are computed from its functions.
bool prints_results(const Node& node);

/// Gives the last step of an aggregate the columns that the plan reads from it. Formatted mode prints how
/// each is computed. Comet prints only their names, and simple mode nothing, so there a column is known by
/// its id or by the name that Spark made up for it. An alias that just one key or function fits is guessed
/// to be that.
OperatorPtr name_results(const std::shared_ptr<Grouping>& grouping, const Node& node,
                         const UnlistedColumns::Above& above);

}  // namespace planlint

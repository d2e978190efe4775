#pragma once

#include "read/logical/query.h"
#include "read/text/printed_tree.h"

namespace planlint::logical {

/// An operator's arguments, from its line or from its block in formatted mode.
std::string_view arguments_of(const PrintedOperator& printed);

/// Reads the analyzed plan whose root is `tree.operators[root]`. Aliases, views and hints leave no operator,
/// and subqueries and set operations become joins.
const Operator& read_query(const PrintedTree& tree, int root, Query& query);

}  // namespace planlint::logical

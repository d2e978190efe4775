#pragma once

#include "rules/join_sql.h"
#include "rules/pairwise.h"

namespace planlint {

constexpr std::string_view kNotExistsFix =
    "use NOT EXISTS, which Spark can shuffle. It differs only on nulls: NOT IN gives no row that a null "
    "might match, "
    "so filter those out too if that is what you meant";

constexpr std::string_view kRestoreUnmatchedRows =
    ". This finds the pairs that match; join them back on a key for the rows that have none";

/// An anti join on these equalities, written with NOT EXISTS.
std::string not_exists(const JoinSql& sql, const std::string& equalities);

/// Fills in why Spark has to test every pair, and what to write instead.
void advise_on_pairwise_join(const Subject& subject, const PairwiseJoin& join, Finding& finding);

/// The same for a condition that holds a value within a range, or two ranges overlapping. False for any
/// other.
bool advise_on_ranges(const JoinSql& sql, const Expr& condition, Finding& finding);

}  // namespace planlint

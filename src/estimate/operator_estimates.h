#pragma once

#include "estimate/layout.h"
#include "estimate/model.h"
#include "plan/plan.h"

// What each kind of operator does to its input.

namespace planlint {

/// Also for any other operator that an entry of the statistics describes.
Relation estimate_scan(const Node& node, const TableStatistics* table, const CardinalityModel& model);
Relation estimate_local_rows(const Node& node);

/// The relations are those of the match. The left one becomes the result.
void apply_join(const Node& node, const JoinMatch& match, Relation& left, Relation& right);

/// Keeps the rows that meet a condition, and narrows the columns that it speaks of. Gives what it says of
/// them.
std::vector<Restriction> apply_filter(const Expr& condition, Relation& relation,
                                      const CardinalityModel& model);
void apply_projection(Exprs output, Relation& relation);
void apply_aggregate(const Node& node, Relation& relation);
void apply_limit(const Node& node, Relation& relation);
void apply_union(Relation& relation, const Relation& next);
void apply_expand(const Node& node, Relation& relation);
void apply_generator(const Node& node, Relation& relation);
void apply_window(const Node& node, Relation& relation);
void apply_udfs(const Node& node, Relation& relation);

/// The relation that Spark builds of these rows for a join on `keys`, or with none for a nested loop.
Figure broadcast_bytes(const Relation& input, Exprs keys, const SparkConf& conf, Process process);

}  // namespace planlint

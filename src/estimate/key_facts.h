#pragma once

#include <optional>
#include <vector>

#include "estimate/model.h"
#include "plan/plan.h"

// What the rules may know of the columns by which an operator matches, groups or distributes rows.

namespace planlint {

/// The most common combination of some keys.
struct HotKey {
  enum class Cause : uint8_t {
    FewValues,  ///< None stands out.
    Value,
    Default,  ///< The one that coalesce() puts in place of null.
    Null
  };

  Cause cause = Cause::FewValues;
  double fraction = 0;  ///< Of the rows; 0 if it is unknown.
  size_t key = 0;       ///< The key that has the cause.
};

/// The keys of one input of an operator.
struct KeyFacts {
  std::vector<Column> columns;
  std::optional<double> distinct;    ///< Their combinations in that input.
  std::optional<double> max_degree;  ///< The most rows that can share one.
  double null_fraction = 0;          ///< Of the rows that have a null in any.
  bool is_unique = false;
  HotKey hot;
};

struct SideColumn {
  Column column;
  Side side;
};

struct OperatorKeys {
  /// One for each side of a join, and one for the input of an aggregate, a window, a shuffle or a write.
  /// Of a partitioned scan, its partition columns.
  std::vector<KeyFacts> inputs;

  /// The columns of a join's condition. Of a pairwise join whose condition names none, all of the sides'.
  std::vector<SideColumn> condition;

  /// Of a join on keys that has a condition too.
  std::optional<JoinEstimate> selectivity;

  /// What a filter says of each column, if it stands on a partitioned scan.
  std::vector<Restriction> restrictions;

  /// Of a window, the first column that it sorts by.
  Column order;

  /// Of an aggregate or a window, the bytes of the largest array that it collects.
  std::optional<double> collected_bytes;
};

OperatorKeys join_keys(const Plan& plan, const Node& join, const JoinMatch& match);

/// Of an operator with one input; nothing if it neither groups nor distributes rows.
std::optional<OperatorKeys> operator_keys(const Node& node, const Relation& input,
                                          const Statistics& statistics);

/// Nothing if the table is not known to have partitions. `table` may be null.
std::optional<OperatorKeys> partition_keys(const Scan& scan, const TableStatistics* table,
                                           const Relation& output);

}  // namespace planlint

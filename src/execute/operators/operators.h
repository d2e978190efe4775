#pragma once

#include "execute/operators/operator.h"

// The plain operators. Joins, broadcasts and aggregates have headers of their own.

namespace planlint {

constexpr const char* kListCutShort =
    "the plan cuts a list of columns short (spark.sql.debug.maxToStringFields)";

/// `unlisted` are columns that operators above read, which a list that is cut short may have held.
OperatorPtr make_scan(Workspace& workspace, const Node& node, const Table& table, Exprs unlisted,
                      const std::string& time_zone);

OperatorPtr make_range(Workspace& workspace, const Node& node, Exprs unlisted);
OperatorPtr make_filter(const OperatorPtr& input, const Expr& condition);

/// A column of a projection. `info` gives its id and name, and may add a caveat or a problem.
struct Output {
  ColumnInfo info;
  Expr expr;
};

Output output_of(const Expr& expr);
OperatorPtr make_projection(const OperatorPtr& input, const std::vector<Output>& outputs);
OperatorPtr make_projection(const OperatorPtr& input, Exprs outputs);

/// The input with more columns.
OperatorPtr make_extension(const OperatorPtr& input, std::vector<Output> added);

/// The input's columns under other ids, by position.
OperatorPtr make_renaming(const OperatorPtr& input, Exprs names);

/// For an input that several operators read. It runs once, where memory allows its rows to be kept.
OperatorPtr make_replay(const OperatorPtr& input);

OperatorPtr make_union(const std::vector<OperatorPtr>& inputs);
OperatorPtr make_expand(const OperatorPtr& input, const Node& node);
OperatorPtr make_generate(const OperatorPtr& input, const Node& node);

/// `order` may be empty.
OperatorPtr make_limit(const OperatorPtr& input, const Limit& limit, Exprs order);

/// The input, with a column for each of the node's expressions.
OperatorPtr make_window(const OperatorPtr& input, const Node& node);

}  // namespace planlint

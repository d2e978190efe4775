#pragma once

#include "execute/operators/operator.h"

namespace planlint {

/// A whole GROUP BY, in one step. Its columns are the keys, then the functions under the ids given.
class Grouping : public Operator {
 public:
  /// Each input row counts as `scale` rows in counts and sums, which is how a sample stands for its table.
  Grouping(const OperatorPtr& input, Exprs keys, std::vector<Expr> functions, const ColumnIds& function_ids,
           double scale);

  size_t key_count() const { return keys_.size(); }
  const std::vector<Expr>& functions() const { return functions_; }

  /// How many groups have one input row, and how many have two.
  std::pair<double, double> rare_groups();

 private:
  void produce(const Request& request, const Sink& sink) override;
  ColumnInfo describe_function(const Expr& function);

  /// Gives the keys and the given functions of every group.
  void group(const std::vector<Expr>& functions, const ColumnIds& function_ids, double scale,
             const Request& request, const Sink& sink);

  Exprs keys_;
  std::vector<Expr> functions_;
  double scale_;
};

}  // namespace planlint

#pragma once

#include <functional>
#include <list>
#include <string>

#include "execute/columns/groups.h"
#include "execute/expr/evaluator.h"

namespace planlint {

/// An aggregate function as a plan prints it, taken apart.
struct AggregateCall {
  explicit AggregateCall(const Expr& function);

  Fn fn = Fn::Unknown;
  std::string name;  ///< For messages, with no `partial_` or `merge_`.
  Exprs args;
  const Expr* filter = nullptr;
  bool distinct = false;

  bool pivots() const { return fn == Fn::PivotFirst; }

  /// Whether its value depends on the order of the rows.
  bool picks_a_row() const { return fn == Fn::First || fn == Fn::Last; }
};

/// The type of Spark's sum of such values.
TypePtr sum_type(const TypePtr& type);

/// Spark's average of values of `type`, from their sums and counts.
ArrayPtr average(const ArrayPtr& sums, const ArrayPtr& counts, const TypePtr& type);

/// Computes an aggregate function for each group, a batch at a time.
class Accumulator {
 public:
  /// Throws CannotRun on a function that it does not know. `shape` gives the input's types.
  Accumulator(const Expr& function, const Batch& shape, const Evaluator& evaluator);

  /// Of the rows that count: those that pass the filter and, for nearly all functions, have no null. Safe on
  /// many threads.
  Batch arguments_of(const Batch& batch, const ArrayPtr& groups) const;

  void add(Batch arguments, int64_t group_count);
  ArrayPtr finish(int64_t group_count);

 private:
  /// Gives a kernel its input, from the arguments and weights of a batch.
  using Feed = std::function<ArrayPtr(const Batch&)>;

  void choose_kernels(const TypePtr& type);
  void use(const std::string& kernel, const Feed& feed,
           const arrow::compute::FunctionOptions* options = nullptr);
  Batch first_seen(const Batch& arguments);
  ArrayPtr finish_picks(int64_t group_count) const;

  AggregateCall call_;
  const Evaluator& evaluator_;
  Batch empty_;  ///< Arguments with no rows.
  std::list<std::pair<GroupedKernel, Feed>> kernels_;
  std::function<ArrayPtr(const std::vector<ArrayPtr>&)> combine_;
  bool repeats_rows_ = false;  ///< The kernel knows nothing of weights.

  std::optional<Groups> seen_;  ///< The groups, or with DISTINCT the groups and values, that have had a row.
  std::vector<Batch> picked_;
};

}  // namespace planlint

#pragma once

#include "estimate/layout.h"
#include "execute/operators/operator.h"

namespace planlint {

/// Hands its input on, and on its first run takes the measures of the relation that Spark would build.
class Broadcasting : public Operator {
 public:
  Broadcasting(const OperatorPtr& input, Exprs keys, bool null_aware);

  std::optional<RelationShape> relation;  ///< Empty until it has run, or if there is a problem.
  std::string problem;                    ///< Why the relation cannot be measured, though its rows can.
  Caveats relation_caveats;

  /// NOT IN builds nothing once it meets a null key.
  bool builds_nothing() const { return relation && null_aware_ && relation->stored_rows < relation->rows; }

 private:
  void produce(const Request& request, const Sink& sink) override;

  Exprs keys_;
  bool null_aware_;
  std::vector<Type> key_types_;
  ColumnIds variable_;  ///< Those of variable width, as often as each is in the row.
};

}  // namespace planlint

#pragma once

#include "read/run/counts.h"

namespace planlint {

/// Spark's SparkPlanInfo: an operator tree whose metrics are the ids of accumulators.
struct PlanInfo {
  struct Operator {
    std::string_view text;
    std::string_view location;  ///< This and `schema` are whole, where `text` cuts them short.
    std::string_view schema;
    Span span;
    NodeId parent = kNoNode;
    std::optional<int64_t> accumulators[static_cast<int>(Metric::Other)];

    std::optional<int64_t> accumulator(Metric metric) const { return accumulators[static_cast<int>(metric)]; }
  };

  std::shared_ptr<Arena> arena = std::make_shared<Arena>();
  std::vector<Operator> operators;  ///< Those that explain() prints too, parents first.
};

/// Reads the `sparkPlanInfo` of an event, or JSON that is one. Throws InputError.
PlanInfo read_plan_info(std::string_view json, int first_line = 1,
                        std::shared_ptr<Arena> arena = std::make_shared<Arena>());

}  // namespace planlint

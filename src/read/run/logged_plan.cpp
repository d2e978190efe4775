#include "read/run/logged_plan.h"

#include <map>

#include "read/operators/operator_reader.h"
#include "read/plan_builder.h"

namespace planlint {

Plan build_logged_plan(const PlanInfo& info, const Accumulators& accumulators, Ending ending) {
  PlanBuilder builder(info.arena);
  std::map<const char*, std::span<const ProductShape>> products;  // By a node's text, which outlasts its id.
  for (const PlanInfo::Operator& logged : info.operators) {
    Node& node = builder[builder.add(logged.text, logged.span, logged.parent)];
    if (Scan* scan = node.as<Scan>()) {
      read_location(*scan, logged.location);
      if (!logged.schema.empty()) scan->schema = logged.schema;
    }
    take_metrics(node, [&](Metric metric) -> std::optional<double> {
      const Accumulators::Total* total = accumulators.find(logged.accumulator(metric));
      if (total == nullptr) {  // Spark logs no total of zero.
        const bool zero = metric == Metric::Rows && logged.accumulator(metric) && ending == Ending::Succeeded;
        const bool started =
            node.op != Op::Scan || accumulators.find(logged.accumulator(Metric::FileBytes)) != nullptr;
        return zero && started ? std::optional(0.0) : std::nullopt;
      }
      node.measured.partial |= total->partial;
      if (total->shapes != 0) products[node.text.data()] = accumulators.products(*total);
      return total->value;
    });
    if (node.name == "Exchange")
      node.measured.task_rows = accumulators.most_rows_of_a_task(logged.accumulator(Metric::ReadRows));
  }
  Plan plan = std::move(builder).finish();
  settle_counts(plan, [&](const Node& node) { return products[node.text.data()]; });
  return plan;
}

}  // namespace planlint

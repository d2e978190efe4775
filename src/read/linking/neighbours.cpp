#include <algorithm>

#include "base/text.h"
#include "read/linking/linking.h"
#include "read/operators/expression_parser.h"
#include "read/operators/operator_reader.h"

namespace planlint {
namespace {

/// A stage's printed statistics are those of its exchange, and its rows those of what feeds it unchanged.
void hand_down_stage_figures(Plan& plan, const Node& stage) {
  for (NodeId id = stage.children[0];; id = plan[id].children[0]) {
    Node& node = plan.nodes[id];
    if (node.measured.rows) return;
    node.measured.rows = stage.measured.rows;
    if (node.op == Op::Broadcast) node.measured.bytes = stage.measured.bytes;
    const bool keeps_rows = node.op == Op::Passthrough || node.op == Op::Shuffle ||
                            node.op == Op::Broadcast || node.op == Op::Project || node.op == Op::Sort;
    if (!keeps_rows) return;
  }
}

void settle_aggregate(Plan& plan, Node& node, Aggregate& aggregate) {
  // A DISTINCT has no function to show that it is the first of two steps.
  const Node* next = first_above(plan, node, {Op::Passthrough, Op::Shuffle, Op::Sort});
  if (next != nullptr && next->op == Op::Aggregate && aggregate.functions.empty()) {
    const Aggregate& merge = *next->as<Aggregate>();
    aggregate.partial = merge.functions.empty() &&
                        std::ranges::equal(aggregate.keys, merge.keys, {}, &Expr::text, &Expr::text);
  }
  if (!node.output.empty() || node.number < 0 || node.parent == kNoNode) return;

  // Comet prints no results, but the operator above lists them as its input.
  const Node& parent = plan[node.parent];
  const auto position =
      std::ranges::find(parent.children, &node - plan.nodes.data()) - parent.children.begin();
  const std::string key = parent.op == Op::Union  ? "Child " + std::to_string(position) + " Input"
                          : parent.op == Op::Join ? (position == 0 ? "Left output" : "Right output")
                                                  : "Input";
  node.output = parse_columns(detail(parent.arguments, key).value_or(""), *plan.arena);
}

}  // namespace

void infer_from_neighbours(Plan& plan) {
  for (Node& node : plan.nodes) {
    if (node.op == Op::Passthrough && node.name.ends_with("QueryStage") && node.measured.rows)
      hand_down_stage_figures(plan, node);
    if (Aggregate* aggregate = node.as<Aggregate>()) settle_aggregate(plan, node, *aggregate);
    if (Scan* scan = node.as<Scan>(); scan != nullptr && !scan->data_filters.empty()) {
      const Node* consumer = first_above(plan, node, {Op::Passthrough});
      scan->filters_rows = scan->filters_rows || consumer == nullptr || consumer->op != Op::Filter;
    }
  }
}

}  // namespace planlint

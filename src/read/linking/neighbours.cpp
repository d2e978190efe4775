#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "read/linking/linking.h"
#include "read/operators/expression_parser.h"
#include "read/operators/operator_reader.h"

namespace planlint {
namespace {

const Node* consumer_of(const Plan& plan, const Node& node, std::initializer_list<Op> skipped) {
  NodeId id = node.parent;
  while (id != kNoNode && std::ranges::find(skipped, plan[id].op) != skipped.end()) id = plan[id].parent;
  return id == kNoNode ? nullptr : &plan[id];
}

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
  const Node* next = consumer_of(plan, node, {Op::Passthrough, Op::Shuffle, Op::Sort});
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

/// `(brand#3 = Brand#12)` compares with a string, if no operator gives a column of that name and id.
class StringsThatLookLikeColumns {
 public:
  explicit StringsThatLookLikeColumns(const Plan& plan) : plan_(plan) {}

  void mend(const Node& node, const Expr& root) {
    walk(root, [&](const Expr& call) {
      if ((!call.is_call("=") && !call.is_call("in")) || call.args.empty()) return;
      for (const Expr& value : call.args.subspan(1)) {
        if (!value.is_column() || value.type.known() || value.id < 0 || !is_string(node, value)) continue;
        const std::string text = std::string(value.text) + "#" + std::to_string(value.id);
        const_cast<Expr&>(value) = {.kind = ExprKind::Literal, .text = plan_.arena->copy_text(text)};
      }
    });
  }

 private:
  bool is_string(const Node& node, const Expr& column) {
    if (hides_columns_.empty()) survey();
    const auto declared = names_.find(column.id);
    if (declared != names_.end()) return !equals_ignoring_case(declared->second, column.text);
    return !hides_columns_[&node - plan_.nodes.data()];
  }

  void survey() {
    hides_columns_.resize(plan_.size());
    for (NodeId id = plan_.size() - 1; id >= 0; --id) {
      const Node& node = plan_[id];
      bool hides = hides_columns_[id] || node.op == Op::Unknown || node.op == Op::MapRows;
      hides = hides || (node.output.empty() &&
                        (node.op == Op::Aggregate || (node.children.empty() && node.op != Op::Scan)));
      hides = hides || (node.op == Op::Scan && node.output.empty()) || contains(node.name, "Object");
      for (const Exprs list : {node.output, node.op == Op::Window ? node.expressions : Exprs()}) {
        for (const Expr& column : list) {
          hides = hides || (!column.is_column() && column.kind != ExprKind::Alias);
          if (column.is_column() || column.kind == ExprKind::Alias) names_.emplace(column.id, column.text);
        }
      }
      hides_columns_[id] = hides;
      if (hides && node.parent != kNoNode) hides_columns_[node.parent] = true;
    }
  }

  const Plan& plan_;
  std::unordered_map<int64_t, std::string_view> names_;
  std::vector<bool>
      hides_columns_;  ///< Whether an operator at or below a node has columns that it does not print.
};

}  // namespace

void infer_from_neighbours(Plan& plan) {
  for (Node& node : plan.nodes) {
    if (node.op == Op::Passthrough && node.name.ends_with("QueryStage") && node.measured.rows)
      hand_down_stage_figures(plan, node);
    if (Aggregate* aggregate = node.as<Aggregate>()) settle_aggregate(plan, node, *aggregate);
    if (Scan* scan = node.as<Scan>(); scan != nullptr && !scan->data_filters.empty()) {
      const Node* consumer = consumer_of(plan, node, {Op::Passthrough});
      scan->filters_rows = scan->filters_rows || consumer == nullptr || consumer->op != Op::Filter;
    }
  }
  StringsThatLookLikeColumns strings(plan);
  for (const Node& node : plan.nodes) {
    if (node.condition != nullptr && node.op != Op::Scan) strings.mend(node, *node.condition);
    if (node.op != Op::Project) continue;
    for (const Expr& column : node.output) strings.mend(node, column);
  }
}

}  // namespace planlint

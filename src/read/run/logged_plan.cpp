#include "read/run/logged_plan.h"

#include <map>
#include <set>

#include "base/text.h"
#include "read/operators/operator_reader.h"
#include "read/plan_builder.h"
#include "read/whole_table.h"

namespace planlint {
namespace {

using Operator = PlanInfo::Operator;

/// Which operator of the running job this is: the first accumulator at or below it, and how far below.
using Identity = std::pair<int64_t, int>;

/// sparkPlanInfo prints these, and explain() does not.
bool is_codegen_wrapper(const Operator& info) {
  return info.name.starts_with("WholeStageCodegen") || info.name == "InputAdapter";
}

class LoggedPlanBuilder {
 public:
  LoggedPlanBuilder(const PlanInfo& info, const Accumulators& accumulators, Ending ending)
      : infos_(info.operators),
        accumulators_(accumulators),
        ending_(ending),
        builder_(info.arena),
        identities_(infos_.size()) {}

  Plan build() && {
    identify();
    add(0, kNoNode);
    for (const auto& [reuse, original] : reuses_) {
      if (added_.contains(original)) builder_[reuse].reuses = added_.at(original);
    }
    Plan plan = std::move(builder_).finish();
    settle_counts(plan, [&](const Node& node) {
      const auto found = products_.find(node.text.data());
      return found == products_.end() ? std::span<const ProductShape>() : found->second;
    });
    return plan;
  }

 private:
  bool has_child(int index) const { return infos_[index].end > index + 1; }

  /// Such an operator has the whole of its original as its child.
  bool is_reuse(int index) const { return infos_[index].name.starts_with("Reused") && has_child(index); }

  void identify() {
    const int size = static_cast<int>(infos_.size());
    for (int index = size - 1; index >= 0; --index) {
      if (const std::optional<int64_t> id = infos_[index].first_accumulator) {
        identities_[index] = {*id, 0};
      } else if (has_child(index) && identities_[index + 1]) {
        identities_[index] = {identities_[index + 1]->first, identities_[index + 1]->second + 1};
      }
    }
    for (int index = 0; index < size; index = is_reuse(index) ? infos_[index].end : index + 1) {
      if (identities_[index]) originals_.insert(*identities_[index]);
    }
  }

  /// Adds a subtree, and says whether all of its rows were counted.
  bool add(int index, NodeId parent) {
    const Operator& info = infos_[index];
    if (is_codegen_wrapper(info) && has_child(index) && infos_[index + 1].end == info.end)
      return add(index + 1, parent);
    if (is_reuse(index)) return add_reuse(index, parent);

    const NodeId id = builder_.add(info.text, info.span, parent);
    if (identities_[index]) added_.emplace(*identities_[index], id);
    bool inputs_counted = has_child(index);
    for (int child = index + 1; child < info.end; child = infos_[child].end) inputs_counted &= add(child, id);
    if (Scan* scan = builder_[id].as<Scan>()) {
      if (!first_path(info.location).empty()) scan->location = first_path(info.location);
      if (!info.schema.empty()) scan->schema = info.schema;
      const auto* files = accumulators_.find(info.accumulator(Metric::FileBytes));
      if (files != nullptr && lists_whole_table(builder_[id])) scan->catalyst_bytes = files->value;
      inputs_counted = files != nullptr && files->value == 0;
    }
    return measure(builder_[id], info, inputs_counted);
  }

  /// Adaptive execution may have taken the original out of the plan. Then the first reuse stands in for it.
  bool add_reuse(int index, NodeId parent) {
    const std::optional<Identity>& original = identities_[index + 1];
    if (!original || !(originals_.contains(*original) || added_.contains(*original)))
      return add(index + 1, parent);
    reuses_.emplace_back(builder_.add(infos_[index].text, infos_[index].span, parent), *original);
    return true;
  }

  bool measure(Node& node, const Operator& info, bool inputs_counted) {
    if (node.op == Op::Command || node.op == Op::Subquery) return inputs_counted;
    // The records of another engine's shuffle are batches.
    const std::optional<int64_t> id =
        info.accumulator(node.name == "Exchange" ? Metric::ShuffledRows : Metric::Rows);
    const Accumulators::Total* rows = accumulators_.find(id);
    const Accumulators::Total* bytes = accumulators_.find(info.accumulator(Metric::Bytes));
    if (rows != nullptr) {
      node.measured.rows = rows->value;
      node.measured.partial = rows->partial;
      products_[node.text.data()] = rows->products;
    } else if (id && inputs_counted && ending_ == Ending::Succeeded) {
      node.measured.rows = 0;
    }
    if (bytes != nullptr && (node.op == Op::Broadcast || node.name == "Exchange")) {
      node.measured.bytes = bytes->value;
      node.measured.partial |= bytes->partial;
    }
    return id ? node.measured.rows && !node.measured.partial : inputs_counted;
  }

  const std::vector<Operator>& infos_;
  const Accumulators& accumulators_;
  Ending ending_;
  PlanBuilder builder_;
  std::vector<std::optional<Identity>> identities_;
  std::set<Identity> originals_;  ///< What the plan holds outside any reuse.
  std::map<Identity, NodeId> added_;
  std::vector<std::pair<NodeId, Identity>> reuses_;
  std::map<const char*, std::span<const ProductShape>>
      products_;  ///< By a node's text, which outlasts its id.
};

}  // namespace

Plan build_logged_plan(const PlanInfo& info, const Accumulators& accumulators, Ending ending) {
  return LoggedPlanBuilder(info, accumulators, ending).build();
}

}  // namespace planlint

#include "rules/distribution.h"

#include <algorithm>

namespace planlint {
namespace {

const KeyFacts* keys_at(const Estimates& sizes, NodeId id, int side) {
  const auto found = sizes.keys.find(id);
  return found == sizes.keys.end() || found->second.inputs.empty() ? nullptr : &found->second.inputs[side];
}

Distribution printed(const Plan& plan, const Estimates& sizes, const Node& node) {
  const NodeId id = plan.id_of(node);
  Distribution made{id,
                    node.op == Op::Shuffle ? id : node.children[0],
                    0,
                    *node.as<Partitioning>(),
                    keys_at(sizes, id, 0),
                    node.measured.task_rows};
  if (node.op != Op::Shuffle || made.partitioning.requested) return made;
  // Spark added it for the first operator above that needs more than a sort.
  NodeId below = id;
  for (NodeId above = node.parent; above != kNoNode; below = above, above = plan[above].parent) {
    const Op op = plan[above].op;
    if (op == Op::Passthrough || op == Op::GroupLimit ||
        (op == Op::Sort && made.partitioning.kind != Partitioning::Kind::Range))
      continue;
    made.at = above;
    made.side = plan[above].children[0] == below ? 0 : 1;
    break;
  }
  return made;
}

void add_implied(const Plan& plan, const Estimates& sizes, const Node& node, std::vector<Distribution>& all) {
  const NodeId id = plan.id_of(node);
  const auto add = [&](int side, Exprs keys) {
    const Partitioning partitioning{keys.empty() ? Partitioning::Kind::Single : Partitioning::Kind::Hash,
                                    keys};
    all.push_back({id, node.children[side], side, partitioning, keys_at(sizes, id, side)});
  };
  if (const Window* window = node.as<Window>()) {
    const Window* earlier = first_below(plan, node.children[0], {Op::Project, Op::Sort}).as<Window>();
    if (earlier == nullptr || !std::ranges::equal(earlier->partition, window->partition, same_expr))
      add(0, window->partition);
  } else if (const Join* join = node.as<Join>();
             join != nullptr && !join->broadcasts() && !join->left_keys.empty()) {
    add(0, join->left_keys);
    add(1, join->right_keys);
  }
}

/// Each task has already cut its own rows down, for an aggregate or for the top rows of a window.
bool is_reduced_first(const Plan& plan, const Distribution& each) {
  const Op below = first_below(plan, each.input, {Op::Shuffle, Op::Passthrough, Op::Sort}).op;
  return below == Op::GroupLimit || (below == Op::Aggregate && plan[each.at].op == Op::Aggregate);
}

}  // namespace

bool Distribution::is_single() const {
  const bool by_constant = keys != nullptr && keys->distinct == 1 && keys->null_fraction == 0;
  return partitioning.partitions == 1 || partitioning.kind == Partitioning::Kind::Single || by_constant;
}

std::vector<Distribution> distributions(const Plan& plan, const Estimates& sizes) {
  std::vector<Distribution> all;
  for (const Node& node : plan.nodes) {
    if (node.children.empty()) continue;
    if (node.as<Partitioning>() != nullptr) all.push_back(printed(plan, sizes, node));
    if (plan.before_exchanges || plan.from_logical) add_implied(plan, sizes, node, all);
  }
  std::erase_if(all, [&](const Distribution& each) { return is_reduced_first(plan, each); });
  return all;
}

}  // namespace planlint

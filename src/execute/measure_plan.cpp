#include "execute/measure_plan.h"

#include <algorithm>

#include "execute/projection/projector.h"

namespace planlint {
namespace {

void record_counts(Plan& plan, const BoundPlan& run, const SparkConf& conf) {
  for (NodeId id = 0; id < plan.size(); ++id) {
    const BoundNode& bound = run[id];
    Measured& measured = plan.nodes[id].measured;
    measured.rows = bound.rows();
    Caveats caveats = measured.rows ? bound.op->caveats : Caveats();
    std::string problem = bound.problem;
    if (bound.broadcast && bound.broadcast->relation) {
      measured.bytes =
          bound.broadcast->builds_nothing() ? 0 : relation_bytes(*bound.broadcast->relation, conf);
      caveats.add(bound.broadcast->relation_caveats);
    } else if (bound.broadcast && problem.empty()) {
      problem = bound.broadcast->problem;
    }
    // In between, the same words on every line would hide where they start and what they touch.
    const Node& node = plan[id];
    const auto is_new = [&](const auto& says) {
      return node.op == Op::Join || node.op == Op::Broadcast || std::ranges::none_of(node.children, says);
    };
    if (is_new([&](NodeId child) { return run[child].problem == problem; }))
      measured.skipped = plan.arena->copy_text(problem);
    if (node.op == Op::Join || node.op == Op::Broadcast)
      measured.assumption = plan.arena->copy_text(caveats.assumption);
  }
}

void record_projections(Plan& plan, const BoundPlan& run, Projector& projector, const SparkConf& conf) {
  for (NodeId id = 0; id < plan.size(); ++id) {
    Measured& measured = plan.nodes[id].measured;
    if (!measured.rows || !projector[id]) continue;
    measured.projected_rows = projector[id]->rows;
    const Broadcasting* broadcast = run[id].broadcast.get();
    if (!broadcast || !broadcast->relation || broadcast->relation->rows == 0) continue;
    measured.projected_bytes = broadcast->builds_nothing()
                                   ? Projection()
                                   : project_bytes(*broadcast->relation, projector[id]->rows, conf);
  }
}

bool sizes_any_table(const Plan& plan, const Statistics& statistics) {
  return std::ranges::any_of(plan.nodes, [&](const Node& node) {
    const TableStatistics* table =
        node.as<Scan>() ? statistics.find(node.as<Scan>()->table, node.as<Scan>()->location) : nullptr;
    return table && table->rows;
  });
}

}  // namespace

std::vector<InputError> measure_plan(Plan& plan, Catalog& catalog, const Statistics& statistics,
                                     const SparkConf& conf, const RunOptions& options) {
  for (Node& node : plan.nodes) node.measured = {};
  const Estimates estimates = estimate(plan, statistics, conf);
  BoundPlan run(plan, catalog, options);
  run.run();
  record_counts(plan, run, conf);
  if (!sizes_any_table(plan, statistics)) return run.errors();

  Projector projector(plan, run, statistics, estimates);
  bool tests_totals = false;
  for (NodeId id = 0; id < plan.size(); ++id)
    tests_totals = tests_totals || (run[id].rows() && run[id].op->caveats.totals);
  if (!tests_totals || projector.total_scales().empty()) {
    record_projections(plan, run, projector, conf);
    return run.errors();
  }
  // HAVING count(*) > 50 means something else on a sample, so run again with the totals scaled up.
  BoundPlan scaled_run(plan, catalog, options, projector.total_scales());
  scaled_run.run();
  Projector scaled_projector(plan, scaled_run, statistics, estimates);
  record_projections(plan, scaled_run, scaled_projector, conf);
  return run.errors();
}

}  // namespace planlint

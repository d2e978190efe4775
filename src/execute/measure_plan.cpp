#include "execute/measure_plan.h"

#include <algorithm>

#include "execute/projection/projector.h"

namespace planlint {
namespace {

/// A count that rests on a guess is given, but not as measured, and no rule judges on it.
void record_count(Measured& measured, const BoundNode& bound, const SparkConf& conf, Arena& arena) {
  const Caveats& caveats = bound.op->caveats;
  if (const std::string guesses = caveats.in_words(Assumption::Kind::Guess); !guesses.empty()) {
    measured.assumed_rows = bound.rows();
    measured.assumption = arena.copy_text(guesses);
    return;
  }
  measured.rows = bound.rows();
  Caveats all = caveats;
  if (const Broadcasting* broadcast = bound.broadcast.get(); broadcast && broadcast->relation) {
    measured.bytes = broadcast->builds_nothing() ? 0 : relation_bytes(*broadcast->relation, conf);
    all.add(broadcast->relation_caveats);
  }
  measured.assumption = arena.copy_text(all.in_words());
}

void record_counts(Plan& plan, const BoundPlan& run, const SparkConf& conf) {
  for (NodeId id = 0; id < plan.size(); ++id) {
    const BoundNode& bound = run[id];
    Node& node = plan.nodes[id];
    if (bound.rows()) record_count(node.measured, bound, conf, *plan.arena);
    const std::string& problem =
        bound.problem.empty() && bound.broadcast ? bound.broadcast->problem : bound.problem;
    // In between, the same words on every line would hide where they start and what they touch.
    const bool reported = node.op == Op::Join || node.op == Op::Broadcast;
    const auto has_problem = [&](NodeId child) { return run[child].problem == problem; };
    if (reported || std::ranges::none_of(node.children, has_problem))
      node.measured.skipped = plan.arena->copy_text(problem);
    if (!reported) node.measured.assumption = {};
  }
}

void record_projections(Plan& plan, const BoundPlan& run, Projector& projector, const SparkConf& conf) {
  for (NodeId id = 0; id < plan.size(); ++id) {
    Measured& measured = plan.nodes[id].measured;
    if (!run[id].rows() || !projector[id]) continue;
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

#include "estimate/estimate.h"

#include <unordered_set>
#include <utility>

#include "base/threads.h"
#include "estimate/expressions.h"
#include "estimate/operator_estimates.h"
#include "estimate/steps.h"
#include "stats/synopsis/stored_synopsis.h"

namespace planlint {
namespace {

bool has_measurements(const Plan& plan) {
  return std::ranges::any_of(plan.nodes, [](const Node& node) {
    return node.measured.rows || node.measured.bytes || node.measured.projected_rows;
  });
}

/// A ceiling is no estimate, so the rules get it apart from one.
Figure published(Figure figure) {
  if (figure.source == Source::Ceiling) figure.ceiling = std::exchange(figure.value, std::nullopt);
  if (!figure.value) figure.source = Source::Unknown;
  return figure;
}

/// One walk from the leaves up. It fills in the estimates or, if `informed`, the figures to judge by, which
/// take in measurements and carry them on to the operators that have none.
class SizePass {
 public:
  SizePass(const Plan& plan, const Statistics& statistics, const SparkConf& conf,
           const CardinalityModel& model, Estimates& sizes, bool informed)
      : plan_(plan), statistics_(statistics), conf_(conf), model_(model), sizes_(sizes), informed_(informed) {
    for (const Node& node : plan.nodes) {
      if (node.reuses != kNoNode) reused_.try_emplace(node.reuses);
    }
  }

  void run() {
    unpack_synopses();
    for (NodeId id = 0; id < plan_.size(); ++id) {
      if (id == 0 || plan_[id].op == Op::Subquery) relation_of(id);
    }
  }

  Relation result() { return relation_of(0); }

 private:
  /// On all cores, since it takes as long as the estimates.
  void unpack_synopses() const {
    std::vector<const StoredSynopsis*> read;
    for (const Node& node : plan_.nodes) {
      const TableStatistics* table = node.op == Op::Scan ? entry_for(node) : nullptr;
      if (table != nullptr && table->synopsis && std::ranges::count(read, table->synopsis.get()) == 0)
        read.push_back(table->synopsis.get());
    }
    parallel_for(read.size(), [&](size_t i) { read[i]->get(); });
  }

  Relation relation_of(NodeId id) {
    const auto shared = reused_.find(id);
    if (shared != reused_.end() && shared->second) return *shared->second;
    Relation relation = derive(id);
    const Node& node = plan_[id];
    take_learned_rows(id, relation);
    if (informed_)
      relation.rows =
          with_measurement(relation.rows, node.measured.rows, node.measured.projected_rows, node, relation);
    if (!relation.rows.value) relation.rows.source = Source::Unknown;
    if (relation.rows.source > Source::Statistics) relation.doubts.error = {};
    record(id, relation);
    if (shared != reused_.end()) shared->second = relation;
    return relation;
  }

  void take_learned_rows(NodeId id, Relation& relation) {
    if (const TableStatistics* entry = entry_for(plan_[id]);
        entry != nullptr && !entry->steps.empty() && steps_.empty())
      steps_ = identify_steps(plan_, statistics_);
    const std::optional<double> learned = steps_.empty() ? std::nullopt : steps_[id].learned_rows();
    if (!learned) return;
    Figure& rows = relation.rows;
    rows.value = std::max(rows.lower, *least(learned, rows.upper));
    rows.source = std::max(rows.source, Source::Statistics);
    relation.doubts = {.run_scale = relation.doubts.run_scale, .error = {kErrorOfFigures, kErrorOfFigures}};
  }

  void record(NodeId id, const Relation& relation) {
    const Node& node = plan_[id];
    NodeSize& size = sizes_.nodes[id];
    Figure bytes;
    if (const Broadcast* broadcast = node.as<Broadcast>()) {
      bytes = broadcast_bytes(relation, broadcast->keys, conf_, Process::Driver);
      const Figure rebuilt = broadcast_bytes(relation, broadcast->keys, conf_, Process::Executor);
      const double ratio = bytes.value > 0 ? *rebuilt.value / *bytes.value : 1;
      if (informed_)
        bytes = with_measurement(bytes, node.measured.bytes, node.measured.projected_bytes, node, relation);
      size.executor_bytes = times(published(bytes).value, ratio);
    } else if (relation.columns_known && relation.rows.value) {
      bytes = {.value = std::min(kHuge, *relation.rows.value * relation.row_bytes()),
               .source = relation.rows.source};
    }
    size.doubts = relation.doubts;
    size.rows.judged = published(relation.rows);
    size.bytes.judged = published(bytes);
    if (informed_) return;
    size.rows.estimate = size.rows.judged;
    size.bytes.estimate = size.bytes.judged;
    size.rows.measured = node.measured.rows;
    size.rows.assumed = node.measured.assumed_rows;
    size.bytes.measured = node.measured.bytes;
    size.rows.partial = size.bytes.partial = node.measured.partial;
    size.rows.projected = node.measured.projected_rows;
    size.bytes.projected = node.measured.projected_bytes;
  }

  /// A run on less data than the statistics describe, or one that did not finish, only sets a floor.
  static Figure with_measurement(Figure figure, std::optional<double> measured,
                                 std::optional<Projection> projected, const Node& node,
                                 const Relation& relation) {
    if (node.measured.assumed_rows) return figure;
    if (projected) return {projected->value, figure.lower, figure.upper, Source::Projected};
    if (!measured) return figure;
    const RunScale scale = relation.doubts.run_scale;
    const bool at_scale = scale == RunScale::Full || (scale == RunScale::Uncounted && !figure.value);
    if (at_scale && !node.measured.partial) return exactly(*measured, Source::Measured);
    if (figure.value && measured > figure.value) return {measured, *measured, std::nullopt, Source::Measured};
    if (scale == RunScale::Full) figure.lower = std::max(figure.lower, *measured);
    return figure;
  }

  /// The entry of a scan's table, or of an operator that makes rows of its own.
  const TableStatistics* entry_for(const Node& node) const {
    if (source_label(node).empty()) {
      const Scan* scan = node.as<Scan>();
      return scan == nullptr ? nullptr : statistics_.find(scan->table, scan->location);
    }
    const TableStatistics* entry = statistics_.find(source_label_with_columns(node), "");
    // An entry for all local tables gives way to a capture's count of one.
    return entry != nullptr || node.as<Range>() != nullptr ? entry : statistics_.find(source_label(node), "");
  }

  Relation scan(const Node& node, const TableStatistics* table) {
    for (const NodeId child : node.children) relation_of(child);
    Relation relation = estimate_scan(node, table, model_);
    const Scan* details = node.as<Scan>();
    if (auto keys = details == nullptr ? std::nullopt : partition_keys(*details, table, relation))
      sizes_.keys[plan_.id_of(node)] = std::move(*keys);
    if (relation.rows.source == Source::Statistics) {
      const bool seen_whole =
          details != nullptr && table->rows && details->most_rows_read * 2 >= *table->rows;
      if (!seen_whole && node.measured.rows.value_or(0) * 2 < relation.rows.value)
        relation.doubts.run_scale = node.measured.rows ? RunScale::Smaller : RunScale::Uncounted;
    } else if (!informed_ && details != nullptr && !details->streaming && !node.measured.rows) {
      const std::string_view name = details->table.empty() ? table_folder(details->location) : details->table;
      if (!name.empty() && uncovered_.insert(name).second) sizes_.uncovered_tables.emplace_back(name);
    }
    return relation;
  }

  bool is_partitioned_scan(NodeId id) const {
    const Node& source = first_below(plan_, id, {Op::Passthrough});
    return source.op == Op::Scan && sizes_.keys.contains(plan_.id_of(source));
  }

  Relation join(NodeId id) {
    const Node& node = plan_[id];
    Relation left = relation_of(node.children[0]);
    Relation right = relation_of(node.children[1]);
    const JoinMatch match(node, left, right, model_);
    sizes_.keys[id] = join_keys(plan_, node, match);
    apply_join(node, match, left, right);
    return left;
  }

  void filter(NodeId id, Relation& relation) {
    std::vector<Restriction> restrictions = apply_filter(*plan_[id].condition, relation, model_);
    if (is_partitioned_scan(plan_[id].children[0])) sizes_.keys[id].restrictions = std::move(restrictions);
  }

  /// User code and unknown operators may give any number of rows.
  Relation unknown(const Node& node) {
    Relation relation;
    for (const NodeId child : node.children)
      relation.doubts.run_scale = std::max(relation.doubts.run_scale, relation_of(child).doubts.run_scale);
    relation.unnamed_width = kAssumedWidth;
    relation.columns_known = false;
    apply_projection(node.output, relation);
    return relation;
  }

  Relation cached(const Node& node) {
    Relation relation = relation_of(node.children[0]);
    if (node.output.empty()) return relation;
    // The scan picks among the relation's columns, which are the cached plan's under new ids.
    if (plan_[node.children[0]].op == Op::Cache) {
      apply_projection(node.output, relation);
    } else {
      relation.rename(node.output);
    }
    return relation;
  }

  Relation derive(NodeId id) {
    const Node& node = plan_[id];
    if (const TableStatistics* entry = entry_for(node); entry != nullptr || node.op == Op::Scan)
      return scan(node, entry);
    if (node.op == Op::Range || node.op == Op::LocalScan) return estimate_local_rows(node);
    if (node.op == Op::Join) return join(id);
    if (node.op == Op::Reuse && node.reuses != kNoNode) {
      Relation relation = relation_of(node.reuses);
      relation.rename(node.output);
      return relation;
    }
    if (node.children.empty() || node.op == Op::Unknown || node.op == Op::MapRows || node.op == Op::Command)
      return unknown(node);
    if (node.op == Op::Cache) return cached(node);

    Relation relation = relation_of(node.children[0]);
    if (std::optional<OperatorKeys> keys = operator_keys(node, relation, statistics_))
      sizes_.keys[id] = std::move(*keys);
    switch (node.op) {
      case Op::Filter: filter(id, relation); break;
      case Op::Project: apply_projection(node.output, relation); break;
      case Op::Aggregate: apply_aggregate(node, relation); break;
      case Op::Limit: apply_limit(node, relation); break;
      case Op::Expand: apply_expand(node, relation); break;
      case Op::Generate: apply_generator(node, relation); break;
      case Op::Window: apply_window(node, relation); break;
      case Op::Evaluate: apply_udfs(node, relation); break;
      case Op::GroupLimit: relation.rows.lower = 0; break;  // The filter above its window does the same cut.
      case Op::Sample:
        relation.sample(std::clamp(node.as<Sample>()->fraction, 0.0, 1.0));
        if (node.as<Sample>()->fraction > 1) relation.rows.upper.reset();
        break;
      case Op::Union:
        for (const NodeId child : std::span(node.children).subspan(1))
          apply_union(relation, relation_of(child));
        break;
      default: break;
    }
    return relation;
  }

  const Plan& plan_;
  const Statistics& statistics_;
  const SparkConf& conf_;
  const CardinalityModel& model_;
  Estimates& sizes_;
  bool informed_;
  std::vector<StepIdentity> steps_;  ///< Empty until a table is met of which a step was counted.
  std::unordered_map<NodeId, std::optional<Relation>> reused_;
  std::unordered_set<std::string_view> uncovered_;
};

}  // namespace

Relation estimate_result(const Plan& plan, const Statistics& statistics) {
  Estimates sizes{.nodes = std::vector<NodeSize>(plan.size())};
  return SizePass(plan, statistics, {}, column_model(), sizes, false).result();
}

Estimates estimate(const Plan& plan, const Statistics& statistics, const SparkConf& conf,
                   const CardinalityModel& model) {
  Estimates sizes{.nodes = std::vector<NodeSize>(plan.size())};
  SizePass(plan, statistics, conf, model, sizes, false).run();
  if (has_measurements(plan)) SizePass(plan, statistics, conf, model, sizes, true).run();
  return sizes;
}

}  // namespace planlint

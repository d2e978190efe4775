#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "rules/advice/skew_advice.h"
#include "rules/describe.h"

namespace planlint {
namespace {

constexpr double kDefaultShufflePartitions = 200;

/// A shuffle that Spark added for the join, as OptimizeSkewedJoin needs on both sides.
bool is_shuffled_for_join(const Plan& plan, NodeId side) {
  const Node& node = first_below(plan, side, {Op::Sort, Op::Passthrough});
  return plan.before_exchanges || plan.from_logical || node.op == Op::Reuse ||
         (node.op == Op::Shuffle && !node.as<Partitioning>()->requested);
}

/// Whether a later step of the same stage counts on each key being in one task.
bool has_partitions_in_use(const Plan& plan, NodeId join) {
  if (plan.before_exchanges || plan.from_logical) return false;
  for (NodeId id = plan[join].parent; id != kNoNode; id = plan[id].parent) {
    const Node& node = plan[id];
    if (node.op == Op::Shuffle || node.op == Op::Broadcast || node.op == Op::Subquery || node.op == Op::Union)
      break;
    const Aggregate* aggregate = node.as<Aggregate>();
    const Join* later = node.as<Join>();
    if (node.op == Op::Window || (aggregate != nullptr && !aggregate->partial) ||
        (later != nullptr && !later->broadcasts() && !later->pairwise()))
      return true;
  }
  return false;
}

/// Nothing if adaptive execution mends it, by splitting the partition or by a switch to a broadcast.
std::optional<Unsplit> why_not_split(const Subject& subject, const Distribution& skewed) {
  const Plan& plan = subject.plan;
  const Node& node = plan[skewed.at];
  const bool is_adaptive =
      (plan.adaptive || plan.from_logical) && subject.conf.get("spark.sql.adaptive.enabled") != 0;
  // It splits the side that need not be built whole.
  const bool can_split = node.as<Join>()->can_build(skewed.side == 0 ? Side::Right : Side::Left);
  const std::optional<double> other_bytes = subject.sizes[node.children[1 - skewed.side]].bytes.judged.value;
  if (is_adaptive && can_split && other_bytes && *other_bytes <= broadcast_thresholds(subject.conf).adaptive)
    return std::nullopt;
  if (!can_split || node.as<Join>()->type == JoinType::Existence) return Unsplit::WrongSide;
  if (!std::ranges::all_of(node.children, [&](NodeId side) { return is_shuffled_for_join(plan, side); }))
    return Unsplit::NotShuffledTogether;
  if (!is_adaptive) return Unsplit::NotAdaptive;
  if (subject.conf.get("spark.sql.adaptive.skewJoin.enabled") == 0) return Unsplit::TurnedOff;
  if (has_partitions_in_use(plan, skewed.at) &&
      subject.conf.get("spark.sql.adaptive.forceOptimizeSkewedJoin") != 1)
    return Unsplit::CostsAShuffle;
  return std::nullopt;
}

std::string names_of(const KeyFacts& keys) {
  std::vector<std::string> names;
  for (const Column& column : keys.columns)
    names.push_back(
        sql_name(column.name.empty() || column.name.starts_with('_') ? column.origin.column : column.name));
  return join(names, ", ");
}

std::string cause_of(const KeyFacts* keys) {
  if (keys == nullptr || keys->columns.empty()) return "all rows make one group";
  const std::string name = names_of({{keys->columns[keys->hot.key]}});
  const std::string share = fmt::format("{:.0f}% of the rows", 100 * keys->hot.fraction);
  switch (keys->hot.cause) {
    case HotKey::Cause::Null: return fmt::format("{} is null in {}, which all go to one task", name, share);
    case HotKey::Cause::Default:
      return fmt::format("{} has its default value in {}, which all go to one task", name, share);
    case HotKey::Cause::Value:
      return fmt::format("one hot value of {} is in {}, which all go to one task", name, share);
    default:
      return fmt::format("{} has only {}", names_of(*keys),
                         format_count(keys->distinct.value_or(1), "value"));
  }
}

/// Spark keeps a value in one array of bytes, and sends a Python function its group as one piece.
std::optional<Finding> judge_group(const Subject& subject, NodeId id, NodeId input, const KeyFacts& keys,
                                   double bytes) {
  const bool has_fitted =
      subject.plan.succeeded && subject.sizes[input].rows.judged.source >= Source::Measured;
  const std::optional<Severity> severity = grade_estimate(subject, input, bytes, "value_bytes");
  if (!severity || has_fitted) return std::nullopt;
  Finding finding = finding_at(subject.plan, id, *severity);
  finding.size = bytes;
  finding.size_is_bytes = true;
  finding.message = fmt::format(
      "the largest group of {} is collected into one {} of {}, and Spark can hold no more than 2 GiB in one",
      describe_input(subject.plan, input), subject.plan[id].op == Op::MapRows ? "pandas frame" : "value",
      format_bytes(bytes));
  finding.evidence = {rows_evidence(subject, input)};
  finding.cause = cause_of(&keys);
  advise_on_large_group(subject, id, bytes, finding);
  return finding;
}

/// Beside a DISTINCT aggregate, Spark first groups by its argument too. A later step merges those lists.
std::optional<Finding> judge_collection(const Subject& subject, NodeId id, const OperatorKeys& first) {
  const Plan& plan = subject.plan;
  const Aggregate* aggregate = plan[id].as<Aggregate>();
  const auto is_list = [](const Expr& function) { return function.is(Fn::CollectList); };
  const KeyFacts* keys = first.inputs.data();
  const double fraction = keys->hot.fraction;
  const bool has_list =
      aggregate != nullptr && fraction > 0 && std::ranges::any_of(aggregate->functions, is_list);
  for (const Node* step = &plan[id]; has_list;) {
    step = first_above(plan, *step, {Op::Shuffle, Op::Sort, Op::Passthrough});
    const Aggregate* later = step == nullptr ? nullptr : step->as<Aggregate>();
    const auto merges = [&](const Expr& function) {
      return is_list(function) && function.step == AggregateStep::Merge;
    };
    if (later == nullptr || std::ranges::none_of(later->functions, merges)) break;
    if (const auto found = subject.sizes.keys.find(plan.id_of(*step));
        found != subject.sizes.keys.end() && later->keys.size() < aggregate->keys.size())
      keys = found->second.inputs.data();
  }
  return judge_group(subject, id, plan[id].children[0], *keys,
                     *first.collected_bytes * (has_list ? keys->hot.fraction / fraction : 1));
}

std::optional<Finding> judge_distribution(const Subject& subject, const Distribution& skewed) {
  const Plan& plan = subject.plan;
  const Node& node = plan[skewed.at];
  const NodeSize& size = subject.sizes[skewed.input];
  if (skewed.keys == nullptr || !size.rows.judged.value) return std::nullopt;
  if (node.op == Op::MapRows && node.calls_user_code) {
    const double bytes = size.bytes.judged.value.value_or(0) * skewed.keys->hot.fraction;
    if (auto finding = judge_group(subject, skewed.at, skewed.input, *skewed.keys, bytes)) return finding;
  }
  if (skewed.is_single() || (skewed.partitioning.rebalances && plan.adaptive)) return std::nullopt;

  const bool is_measured = skewed.task_rows && size.rows.judged.source == Source::Measured;
  const double rows = is_measured ? *skewed.task_rows : *size.rows.judged.value * skewed.keys->hot.fraction;
  const double share =
      *size.rows.judged.value / skewed.partitioning.partitions.value_or(kDefaultShufflePartitions);
  const double bytes = size.bytes.judged.value.value_or(0) * rows / std::max(1.0, *size.rows.judged.value);
  const std::optional<Severity> severity =
      std::max(grade(subject, rows, "rows"), grade(subject, bytes, "bytes"));
  if (!severity || rows < share * subject.thresholds.at("skew")) return std::nullopt;
  const std::optional<Unsplit> unsplit = node.op == Op::Join ? why_not_split(subject, skewed) : std::nullopt;
  if (node.op == Op::Join && !unsplit) return std::nullopt;

  Finding finding = finding_at(plan, skewed.at, *severity);
  finding.size = rows;
  finding.message = fmt::format("shuffling {} by {} sends one task {}, {} times its share",
                                describe_input(plan, skewed.input), names_of(*skewed.keys),
                                format_count(rows, "row"), format_count(rows / share));
  finding.evidence = {rows_evidence(subject, skewed.input)};
  if (is_measured)
    finding.evidence.push_back("the largest task: " + format_count(rows, "row") + ", measured");
  const bool keys_explain_it = *size.rows.judged.value * skewed.keys->hot.fraction >= share;
  finding.cause =
      keys_explain_it ? cause_of(skewed.keys) : "the run sent one task far more rows than the others";
  advise_on_skew(subject, skewed, rows, unsplit, finding);
  return finding;
}

}  // namespace

Findings check_skewed_key(const Subject& subject) {
  Findings findings;
  const auto keep = [&](std::optional<Finding> finding) {
    if (finding) findings.push_back(std::move(*finding));
  };
  for (const Distribution& each : subject.distributions) keep(judge_distribution(subject, each));
  for (NodeId id = 0; id < subject.plan.size(); ++id) {
    const auto keys = subject.sizes.keys.find(id);
    if (keys != subject.sizes.keys.end() && keys->second.collected_bytes)
      keep(judge_collection(subject, id, keys->second));
  }
  return findings;
}

}  // namespace planlint

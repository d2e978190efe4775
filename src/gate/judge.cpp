#include "gate/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <set>

#include "base/threads.h"
#include "gate/doubt.h"
#include "gate/headroom.h"
#include "gate/repeats.h"
#include "gate/summary.h"
#include "gate/waivers.h"
#include "read/input.h"
#include "rules/lost_sizes.h"
#include "stats/written.h"

namespace planlint {
namespace {

/// A CTE is planned once for each reference, and all of its copies stand on the same lines.
void drop_copies(Findings& findings) {
  std::set<std::pair<int, std::string>> seen;
  std::erase_if(findings,
                [&](const Finding& each) { return !seen.emplace(each.location.line, each.message).second; });
}

/// Whether the run lost a part of its plan, and saw no table near the size of the largest in the statistics.
bool was_emptied_by_test_data(const Plan& plan, const Statistics& statistics) {
  double described = statistics.tables().empty() || plan.initial.empty() ? 0 : 1;
  double seen = 0;
  for (const Node& node : plan.initial) {
    const Scan* scan = node.as<Scan>();
    const TableStatistics* table = scan == nullptr ? nullptr : statistics.find(scan->table, scan->location);
    if (table != nullptr) described = std::max(described, table->rows.value_or(INFINITY));
    if (scan != nullptr) seen = std::max(seen, node.measured.rows.value_or(0));
  }
  for (const Node& node : plan.nodes) {
    if (node.op == Op::Scan) seen = std::max(seen, node.measured.rows.value_or(0));
  }
  return seen * 2 < described;
}

/// A stream runs one query for each batch. Past this many, a run that shows nothing new is only counted.
constexpr size_t kMostListedRuns = 1000;

/// What the runs of one query have in common: its kinds of operator and its tables.
std::string outline_of(const Plan& plan) {
  std::string outline;
  for (const Node& node : plan.nodes) {
    outline += static_cast<char>(node.op);
    if (const Scan* scan = node.as<Scan>(); scan != nullptr && !scan->streaming)
      outline += scan->short_name();
  }
  return outline;
}

/// Judges the plans of one file.
class FileJudge {
 public:
  FileJudge(const Target& target, const JudgeOptions& options, JudgedFile& result)
      : project_(*target.project),
        policy_(project_.policy_for(target.absolute)),
        options_(options),
        result_(result) {
    if (!project_.statistics_file.empty()) policy_.rules.size_demand = SizeDemand::Known;
    if (policy_.require_sizes.value_or(false)) policy_.rules.size_demand = SizeDemand::NotPresumed;
    result_.demands_sizes = policy_.rules.size_demand != SizeDemand::None;
  }

  void judge(Plan& plan) {
    Standard standard{policy_, project_.settings.team_rules, plan.conf};
    standard.conf.override_with(policy_.conf);
    const std::optional<Statistics> completed = with_estimates(*project_.statistics, plan.written_tables);
    const Statistics& statistics = completed ? *completed : *project_.statistics;
    const bool is_initial = was_emptied_by_test_data(plan, statistics);
    if (is_initial) plan.nodes = std::move(plan.initial);
    if (options_.measure) {
      std::ranges::move(options_.measure(plan, statistics, standard.conf),
                        std::back_inserter(result_.errors));
    }
    const Estimates sizes = estimate(plan, statistics, standard.conf);
    Findings findings = standard.apply(plan, sizes, statistics);

    std::ranges::move(weigh_doubts(plan, sizes, statistics, standard, findings),
                      std::back_inserter(result_.notes));
    if (plan.from_logical) drop_copies(findings);
    for (Finding& finding : findings) {
      if (is_initial)
        finding.evidence.emplace_back("this is the initial plan: the run's small data emptied a part of it");
    }

    std::optional<size_t> index;
    if (!plan.nodes.empty()) {
      if (plan[0].origin != nullptr) result_.job = plan[0].origin->file;
      PlanSummary summary = summarise(plan, sizes);
      if (options_.identities) summary.identities = identify_joins(plan, sizes);
      if (options_.steps) summary.steps = steps_of(plan, sizes);
      if (options_.headroom) add_headroom(summary, plan, statistics, standard, findings);
      if (options_.keep) options_.keep(plan, statistics, standard, *result_.target);
      summary.clean = findings.empty();
      index = result_.plans.size();
      result_.plans.push_back(std::move(summary));
    }
    note_gaps(plan, sizes);
    const bool is_execution = !plan.name.empty() && options_.merge_executions;
    const bool adds_finding = keep(plan, sizes, std::move(findings), index, is_execution);
    if (index && is_execution && ++runs_[outline_of(plan)] > kMostListedRuns && !adds_finding) {
      result_.plans.pop_back();
      ++result_.unlisted_plans;
    }
    result_.judged = true;
  }

 private:
  void note_gaps(const Plan& plan, const Estimates& sizes) {
    result_.from_logical = result_.from_logical || plan.from_logical;
    for (NodeId id = 0; id < plan.size(); ++id) {
      if (is_unjudged_broadcast(plan, sizes, policy_.rules, id)) ++result_.unjudged_broadcasts;
      const bool builds = plan[id].op == Op::Broadcast ||
                          (plan[id].parent != kNoNode && plan[plan[id].parent].op == Op::Join);
      if (builds && sizes[id].rows.judged.source == Source::Presumed) result_.presumed_small = true;
      if (const std::optional<Lineage> key = uncounted_key(plan, sizes, id))
        result_.uncounted_keys.insert(fmt::format("{}.{}", last_name(key->table), key->column));
    }
    for (const Gap& gap : plan.gaps) {
      if (gap.kind == Gap::Kind::BranchNotTaken)
        result_.placeholders.emplace(gap.what, gap.origin.file, gap.origin.line);
    }
    for (const JoinPin& pin : policy_.rules.join_pins) {
      if (!pin.joins_in(plan).empty()) result_.pins_used.push_back(pin.index);
    }
    result_.uncovered_tables.insert(sizes.uncovered_tables.begin(), sizes.uncovered_tables.end());
  }

  /// A log runs the same query many times. Its n-th finding of a kind is one finding, however often it ran.
  /// Says whether any was new or worse.
  bool keep(const Plan& plan, const Estimates& sizes, Findings findings, std::optional<size_t> index,
            bool is_execution) {
    std::map<std::string, size_t> occurrences;
    bool kept = false;
    for (Finding& finding : findings) {
      Reported reported{std::move(finding), index};
      if (!plan.gaps.empty()) reported.query = plan.name;
      if (!project_.settings.waivers.empty()) reported.scope = scope_of(plan, sizes, reported);
      if (is_execution) {
        // The parts of a rolling log lie below its path. Any other place is in the job's own source.
        const Location& at = reported.location;
        const std::string origin =
            at.file.starts_with(result_.path) ? "" : fmt::format("{}:{}", at.file, at.line);
        const std::string key = fmt::format("{}\n{}\n{}", reported.rule, origin, reported.signature);
        const auto [place, added] = merged_.try_emplace({key, occurrences[key]++}, result_.findings.size());
        if (!added) {
          Reported& known = result_.findings[place->second];
          reported.executions = ++known.executions;
          if (!is_worse(reported, known)) continue;
          known = std::move(reported);
          kept = true;
          continue;
        }
      }
      result_.findings.push_back(std::move(reported));
      kept = true;
    }
    return kept;
  }

  const Project& project_;
  Policy policy_;
  const JudgeOptions& options_;
  JudgedFile& result_;
  std::map<std::pair<std::string, size_t>, size_t> merged_;
  std::map<std::string, size_t> runs_;  ///< By outline.
};

/// Runs `work`, and turns its failure into an error of the file, so that the rest of the run is kept.
template <class Work>
void guarded(JudgedFile& file, int line, const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    const bool placed = !error.file.empty();
    file.errors.emplace_back(placed ? error.file : file.path, placed || error.line != 0 ? error.line : line,
                             error.what(), error.help);
  } catch (const std::exception& error) {
    file.errors.emplace_back(file.path, line, fmt::format("this could not be judged: {}", error.what()));
  }
}

JudgedFile judge_file(const Target& target, const JudgeOptions& options) {
  JudgedFile result{{.path = target.path}, &target};
  Input input;
  FileJudge judge(target, options, result);
  const auto take = [&](Plan& plan) {
    guarded(result, plan.line, [&] { judge.judge(plan); });
    plan = {};
  };
  guarded(result, 0, [&] { input = read_input(target.path, take); });
  result.passed_over = !input.recognised && !target.named;
  if (result.passed_over) return result;
  result.errors.insert(result.errors.end(), input.errors.begin(), input.errors.end());
  std::ranges::for_each(input.plans, take);
  return result;
}

}  // namespace

Findings Standard::apply(const Plan& plan, const Estimates& sizes, const Statistics& statistics,
                         Detail detail) const {
  Findings findings = run_rules(plan, sizes, conf, policy.rules, detail);
  Findings others;
  for (const TeamRule& rule : team_rules) {
    std::ranges::move(run_team_rule(rule, plan, sizes, statistics), std::back_inserter(others));
  }
  std::erase_if(others, [&](Finding& finding) { return !policy.adjust(finding); });
  if (others.empty()) return findings;
  std::ranges::move(others, std::back_inserter(findings));
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) { return finding.location.line; });
  return findings;
}

std::vector<JudgedFile> judge_files(const Inputs& inputs, const JudgeOptions& options) {
  std::vector<JudgedFile> files(inputs.targets.size());
  std::atomic<size_t> done = 0;
  // What measures holds table data, and uses the cores itself.
  for_each_index(files.size(), !options.measure, [&](size_t i) {
    files[i] = judge_file(inputs.targets[i], options);
    if (options.progress) options.progress(++done, files.size());
  });
  if (options.merge_executions && options.merge_queries) count_repeats(files);
  return files;
}

}  // namespace planlint

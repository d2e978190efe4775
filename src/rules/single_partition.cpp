#include <fmt/format.h>

#include <cmath>

#include "base/units.h"
#include "rules/advice/job_code.h"
#include "rules/advice/window_advice.h"
#include "rules/describe.h"
#include "rules/distribution.h"

namespace planlint {
namespace {

constexpr double kGoodTaskBytes = 256 * kMiB;
constexpr double kGoodTaskRows = 5e6;

double rows_at(const Subject& subject, NodeId id) { return subject.sizes[id].rows.judged.value.value_or(0); }

/// A coalesce shuffles nothing, so its one task also does all the work since the last shuffle. This is the
/// step of that with the most rows.
NodeId largest_step(const Subject& subject, NodeId id) {
  const Node& node = subject.plan[id];
  const Scan* scan = node.as<Scan>();
  if (scan != nullptr && scan->skips_files && !scan->data_filters.empty()) return kNoNode;  // It reads fewer.
  NodeId largest = id;
  if (node.op == Op::Shuffle || node.op == Op::Broadcast || node.op == Op::Cache || node.op == Op::Limit)
    return id;
  for (const NodeId child : node.children) {
    const NodeId below = largest_step(subject, child);
    if (below == kNoNode && node.op == Op::Passthrough) return kNoNode;
    if (below != kNoNode && rows_at(subject, below) > rows_at(subject, largest)) largest = below;
  }
  return largest;
}

void show_repartition(const Plan& plan, const Distribution& single, double tasks, Fix& fix) {
  const Language language = language_at(plan, single.at);
  const std::string count = fmt::format("{:.0f}", tasks);
  fix.show(language,
           language == Language::Sql
               ? fmt::format("SELECT /*+ REPARTITION({}) */ ...", count)
               : Frame(language, only_table(plan, single.input)).call("repartition", {count}).code());
}

void advise_on_one_task(const Subject& subject, const Distribution& single, NodeId step, Finding& finding) {
  const Node& node = subject.plan[single.at];
  const double rows = rows_at(subject, step);
  const std::string before = "one of " + format_count(rows, "row");
  if (const Window* window = node.as<Window>()) {
    finding.cause =
        fmt::format("the window has {}, so Spark sorts all rows in one task",
                    window->partition.empty() ? "no PARTITION BY" : "the same PARTITION BY for every row");
    if (!advise_on_window(subject, single.at, rows, finding))
      finding.fix.advice =
          "partition the window by the thing whose rows it compares, or aggregate the rows first";
    return;
  }
  if (node.as<Partitioning>() == nullptr) {
    finding.cause = node.op == Op::Limit ? "Spark takes the rows of a limit to one task"
                                         : "this step has no key to divide its rows by";
    finding.fix.advice = node.op == Op::Limit
                             ? "take a fraction with sample() or a filter, which all tasks share"
                             : "give it a key with many values";
    return;
  }
  const double output = rows_at(subject, single.input);
  const double output_bytes = subject.sizes[single.input].bytes.judged.value.value_or(0);
  if (!grade(subject, output, "rows") && !grade(subject, output_bytes, "bytes")) {
    finding.cause = "coalesce(1) adds no shuffle, so the steps before it run in its one task too";
    finding.fix.advice = "use repartition(1), which moves only the result";
    show_repartition(subject.plan, single, 1, finding.fix);
    return state_cost(finding, "a task of " + format_count(output, "row"), before);
  }
  const double tasks = std::ceil(std::max(output / kGoodTaskRows, output_bytes / kGoodTaskBytes));
  finding.cause = fmt::format("{}(1) asks for one task, as for a single file",
                              node.op == Op::Shuffle ? "repartition" : "coalesce");
  finding.fix.advice = "remove it, or ask for as many files as the rows need";
  show_repartition(subject.plan, single, tasks, finding.fix);
  state_cost(finding,
             fmt::format("{} of {}", format_count(tasks, "task"), format_count(output / tasks, "row")),
             before);
}

}  // namespace

Findings check_single_partition(const Subject& subject) {
  Findings findings;
  const Plan& plan = subject.plan;
  for (const Distribution& single : subject.distributions) {
    const Node& node = plan[single.at];
    // A join on one value is judged by its pairs.
    if (!single.is_single() || single.partitioning.rebalances || node.op == Op::Join) continue;
    const bool coalesces = single.partitioning.kind == Partitioning::Kind::Coalesce;
    if (coalesces && is_stopped_by_limit(plan, node)) continue;
    const NodeId step = coalesces              ? largest_step(subject, single.input)
                        : node.op == Op::Limit ? single.at
                                               : single.input;
    if (step == kNoNode) continue;
    const std::optional<double> bytes = subject.sizes[step].bytes.judged.value;
    const double rows = rows_at(subject, step);
    const std::optional<Severity> severity =
        std::max(grade_estimate(subject, step, rows, "rows"),
                 grade_estimate(subject, step, bytes.value_or(0), "bytes"));
    if (!severity) continue;

    Finding finding = finding_at(plan, single.at, *severity);
    finding.size = rows;
    finding.message = fmt::format("all of {} goes through one task: {}{}", describe_input(plan, step),
                                  format_count(rows, "row"), bytes ? ", " + format_bytes(*bytes) : "");
    finding.evidence = {rows_evidence(subject, step)};
    advise_on_one_task(subject, single, step, finding);
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace planlint

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "rules/describe.h"
#include "rules/lost_sizes.h"
#include "rules/rule_settings.h"

namespace planlint {
namespace {

void ask_for_sizes(const Subject& subject, std::span<const NodeId> lost, Finding& finding) {
  std::vector<std::string> causes;
  for (const NodeId id : lost) {
    std::string cause = why_lost(subject, id);
    if (std::ranges::count(causes, cause) == 0) causes.push_back(std::move(cause));
  }
  finding.cause = causes.empty() ? "the plan does not say which columns or which side Spark will broadcast"
                                 : join(causes, "; ");
  finding.fix.advice =
      "say how large it is in production. If it has an entry already, check that entry's name and path";
  show_settling_entries(subject, "unjudged", lost, finding);
}

Finding unknown_broadcast(const Subject& subject, NodeId id) {
  Finding finding = finding_at(subject.plan, id, Severity::Error);
  finding.size_is_bytes = true;
  const std::optional<double> most = subject.sizes[id].bytes.judged.at_most();
  finding.message = fmt::format("the broadcast of {} is of unknown size{}", describe_input(subject.plan, id),
                                most ? ", and may take up to " + format_bytes(*most) : "");
  finding.evidence = {rows_evidence(subject, id)};
  ask_for_sizes(subject, lost_sizes(subject, id), finding);
  return finding;
}

Finding presumed_size(const Subject& subject, NodeId id) {
  Finding finding = finding_at(subject.plan, id, Severity::Error);
  finding.message = fmt::format("{} was only presumed to be small, and sizes are required",
                                describe_input(subject.plan, id));
  finding.evidence = {rows_evidence(subject, id)};
  ask_for_sizes(subject, {&id, 1}, finding);
  return finding;
}

/// Whether it would be costly, were it a join that pairs the rows of its two largest inputs.
bool may_be_large_join(const Subject& subject, const Node& node) {
  if (node.op != Op::Unknown || node.children.size() < 2) return false;
  std::vector<double> rows;
  rows.reserve(node.children.size());
  for (const NodeId child : node.children)
    rows.push_back(subject.sizes[child].rows.judged.at_most().value_or(INFINITY));
  std::ranges::sort(rows, std::greater());
  return std::round(rows[1]) > 1 && rows[0] * rows[1] >= subject.thresholds.at("pairs");
}

Finding unknown_operator(const Subject& subject, NodeId id) {
  const Node& node = subject.plan[id];
  Finding finding = finding_at(subject.plan, id, Severity::Error);
  finding.message = fmt::format("{} may be a join of large inputs, and planlint does not know it", node.name);
  for (const NodeId child : std::span(node.children).first(std::min<size_t>(node.children.size(), 5)))
    finding.evidence.push_back(rows_evidence(subject, child));
  finding.cause = "it is none of the operators of Spark, or of the engines whose plans planlint reads";
  finding.fix.advice =
      "judge the plan that plain Spark makes of this query, or waive it if it does not pair rows";
  show_settling_entries(subject, "unjudged", {}, finding);
  return finding;
}

/// `placeholder` is the last one that the job was given before, if any.
Finding gap_in_job(const Gap& gap, const Gap* placeholder) {
  Finding finding{.severity = Severity::Error, .location = location_of(gap.origin)};
  switch (gap.kind) {
    case Gap::Kind::JobFailed:
      finding.message = "the job did not finish, so its later queries were not judged";
      finding.cause = gap.what;
      finding.fix.advice = "mend that, and run the job again";
      if (placeholder == nullptr) break;
      finding.evidence = {fmt::format("before that, {} at {}:{} was a placeholder", placeholder->what,
                                      placeholder->origin.file, placeholder->origin.line)};
      finding.fix.advice +=
          ". If it needs a file from a store, such as its settings, give a copy with --files";
      break;
    case Gap::Kind::QueryFailed:
      finding.message = "a query failed, so it was not judged";
      finding.cause = gap.what;
      finding.fix.advice =
          contains(gap.what, "UNRESOLVED_ROUTINE")
              ? "if the function is newer than this Spark, as many of Databricks' are, use the "
                "latest PySpark. Otherwise register it in the job, or mend the query"
              : "add the table or column that it lacks to the statistics file, or mend the query";
      break;
    case Gap::Kind::JoinDropped:
      finding.message = "Spark dropped a join from this query, so it was not judged";
      finding.cause = gap.what + ", which in a dry run is a placeholder and not production's value";
      finding.fix.advice =
          "compute that value inside the query, or check this query in a test with assert_plan";
      break;
    default:
      finding.message = gap.what + " was not run, so its queries were not judged";
      finding.cause = "a dry run has no data, and reaches nothing outside its own Spark";
      finding.fix.advice = "check its queries in a test with assert_plan, or waive this if it has none";
  }
  if (!gap.entries.empty()) {
    finding.fix.advice =
        "if these are spelt right, add them to the statistics file. They are all that the job was seen to "
        "lack";
    finding.fix.show(Language::Statistics, gap.entries);
  }
  finding.signature = without_ids(finding.message + '\n' + finding.cause);
  return finding;
}

}  // namespace

Findings check_unjudged(const Subject& subject) {
  const Plan& plan = subject.plan;
  const SizeDemand demand = subject.settings.size_demand;
  const bool demands_broadcasts =
      demand == SizeDemand::NotPresumed ||
      (demand == SizeDemand::Known && !subject.settings.is_off("oversized-broadcast"));
  Findings findings;
  std::set<NodeId> presumed;
  for (NodeId id = 0; id < plan.size(); ++id) {
    const Node& node = plan[id];
    if (demands_broadcasts && is_unjudged_broadcast(plan, subject.sizes, subject.settings, id))
      findings.push_back(unknown_broadcast(subject, id));
    if (may_be_large_join(subject, node)) findings.push_back(unknown_operator(subject, id));
    if (demand == SizeDemand::NotPresumed && node.parent != kNoNode && plan[node.parent].op == Op::Join &&
        subject.sizes[id].rows.judged.source == Source::Presumed) {
      for (const NodeId origin : lost_sizes(subject, id)) presumed.insert(origin);
    }
  }
  for (const NodeId id : presumed) findings.push_back(presumed_size(subject, id));
  const Gap* placeholder = nullptr;
  for (const Gap& gap : plan.gaps) {
    if (gap.kind == Gap::Kind::BranchNotTaken) {
      placeholder = &gap;
    } else {
      findings.push_back(gap_in_job(gap, placeholder));
    }
  }
  return findings;
}

}  // namespace planlint

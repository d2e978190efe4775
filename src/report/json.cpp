#include <fmt/format.h>

#include <cmath>

#include "report/json_text.h"
#include "report/report.h"
#include "report/wording.h"

namespace planlint {
namespace {

/// A count is written as an integer where a double holds it exactly. JSON has no infinity.
void put_figure(OrderedJson& object, const char* key, std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return;
  if (*value == std::floor(*value) && std::abs(*value) < 9e15) {
    object[key] = static_cast<int64_t>(*value);
  } else {
    object[key] = *value;
  }
}

OrderedJson size_json(const Size& size) {
  OrderedJson json = OrderedJson::object();
  put_figure(json, "estimate", size.estimate.value);
  put_figure(json, "lower", size.estimate.lower);
  put_figure(json, "upper", size.estimate.upper);
  if (size.estimate.value) json["source"] = name_of(size.estimate.source);
  put_figure(json, "measured", size.measured);
  if (size.measured && size.partial) json["partial"] = true;
  put_figure(json, "assumed", size.assumed);
  if (size.projected) {
    put_figure(json, "projected", size.projected->value);
    put_figure(json, "projected_low", size.projected->low);
    put_figure(json, "projected_high", size.projected->high);
  }
  return json;
}

OrderedJson operators_json(const std::vector<OperatorSummary>& operators) {
  OrderedJson list = OrderedJson::array();
  for (const OperatorSummary& each : operators) {
    OrderedJson& item = list.emplace_back();
    if (each.kind) item["kind"] = name_of(*each.kind);
    item["line"] = each.line;
    item["rows"] = size_json(each.rows);
    if (!each.kind) item["bytes"] = size_json(each.bytes);
    put_text(item, "skipped", each.skipped);
    put_text(item, "assumption", each.assumption);
  }
  return list;
}

OrderedJson plan_json(const FileOutcome& file, const PlanSummary& plan) {
  OrderedJson json;
  json["file"] = file.path;
  json["line"] = plan.line;
  put_text(json, "name", plan.name);
  json["joins"] = operators_json(plan.joins);
  json["broadcasts"] = operators_json(plan.broadcasts);
  return json;
}

OrderedJson finding_json(const Reported& finding) {
  OrderedJson json;
  json["rule"] = finding.rule;
  json["severity"] = name_of(finding.severity);
  json["file"] = finding.location.file;
  json["line"] = finding.location.line;
  json["column"] = finding.location.column;
  json["message"] = finding.message;
  json["evidence"] = finding.evidence;
  put_text(json, "cause", finding.cause);
  put_text(json, "fix", finding.fix.advice);
  put_text(json, "rewrite", rewrite_of(finding.fix));
  for (const Snippet& snippet : finding.fix.snippets)
    json["snippets"].push_back({{"language", name_of(snippet.language)}, {"code", snippet.code}});
  json["tables"] = finding.tables;
  put_figure(json, "size", finding.size);
  if (finding.plan_location) {
    json["plan_file"] = finding.plan_location->file;
    json["plan_line"] = finding.plan_location->line;
  }
  if (finding.executions > 1) json["executions"] = finding.executions;
  json["fails"] = finding.fails;
  json["fingerprint"] = finding.fingerprint;
  return json;
}

OrderedJson summary_json(const Outcome& outcome) {
  OrderedJson summary = {{"plans", outcome.plans},
                         {"errors", outcome.count(Severity::Error)},
                         {"warnings", outcome.count(Severity::Warning)},
                         {"notes", outcome.count(Severity::Note)},
                         {"waived", outcome.waived},
                         {"baselined", outcome.baselined},
                         {"passed_over", outcome.passed_over},
                         {"unjudged_broadcasts", outcome.unjudged_broadcasts},
                         {"uncovered_tables", outcome.uncovered_tables}};
  if (outcome.jobs != 0) summary.update({{"jobs", outcome.jobs}, {"unchanged_jobs", outcome.unchanged_jobs}});
  return summary;
}

}  // namespace

std::string json_report(const Outcome& outcome, const ReportStyle&) {
  std::vector<std::pair<const FileOutcome*, const PlanSummary*>> plans;
  for (const FileOutcome& file : outcome.files) {
    for (const PlanSummary& plan : file.plans) plans.emplace_back(&file, &plan);
  }
  const std::vector<const Reported*> findings = outcome.findings();
  const std::vector<const InputError*> errors = outcome.errors();
  return fmt::format(
      "{{\"version\":1,\n\"plans\":{},\n\"findings\":{},\n\"errors\":{},\n\"notes\":{},\n\"summary\":{}}}\n",
      json_list(plans.size(), [&](size_t i) { return plan_json(*plans[i].first, *plans[i].second); }),
      json_list(findings.size(), [&](size_t i) { return finding_json(*findings[i]); }),
      json_list(errors.size(), [&](size_t i) { return error_json(*errors[i]); }), dump_json(outcome.notes),
      dump_json(summary_json(outcome)));
}

}  // namespace planlint

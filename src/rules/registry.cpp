#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "base/units.h"
#include "rules/rule_settings.h"

namespace planlint {

#define PLANLINT_RULE(id, function) Findings function(const Subject& subject);
#include "rules/registry.inc"
#undef PLANLINT_RULE

namespace {

constexpr std::pair<std::string_view, std::string_view> kPages[] = {
#include "rule_pages.inc"
};

/// A page starts with "key: value" lines between two rules of dashes. Indented ones are thresholds.
Rule read_page(std::string_view id, Findings (*check)(const Subject&)) {
  const auto* file =
      std::ranges::find_if(kPages, [&](const auto& page) { return before(page.first, ".") == id; });
  if (file == std::end(kPages)) throw std::logic_error("rules/" + std::string(id) + ".md is missing");
  Rule rule{.id = id, .check = check, .page = trim(after(file->second, "\n---\n"))};
  for (const std::string_view line : split(before(file->second, "\n---\n"), "\n")) {
    const std::string_view key = before(line, ":");
    const std::string_view value = trim(after(line, ":"));
    if (key == "summary") rule.summary = value;
    if (key == "severity") rule.severity = value == "error" ? Severity::Error : Severity::Warning;
    if (key.starts_with(' ')) rule.thresholds.emplace(trim(key), parse_bytes(value).value());
  }
  return rule;
}

/// Where both rules report one operator, they describe one problem. At the same severity `preferred` stays.
void keep_worse_of(std::string_view preferred, std::string_view other, Findings& findings) {
  std::map<NodeId, std::pair<Severity, bool>> worst;
  const auto rank = [&](const Finding& each) { return std::pair(each.severity, each.rule == preferred); };
  const auto competes = [&](const Finding& each) { return each.rule == preferred || each.rule == other; };
  for (const Finding& each : findings) {
    if (competes(each)) worst[each.node] = std::max(worst[each.node], rank(each));
  }
  std::erase_if(findings,
                [&](const Finding& each) { return competes(each) && rank(each) < worst[each.node]; });
}

}  // namespace

std::span<const Rule> all_rules() {
  static const Rule kRules[] = {
#define PLANLINT_RULE(id, function) read_page(id, function),
#include "rules/registry.inc"
#undef PLANLINT_RULE
  };
  return kRules;
}

const Rule* find_rule(std::string_view id) {
  const auto found = std::ranges::find(all_rules(), id, &Rule::id);
  return found == all_rules().end() ? nullptr : &*found;
}

const RuleOverride& RuleSettings::of(std::string_view rule) const {
  static const RuleOverride kNoOverride;
  const auto found = overrides.find(rule);
  return found == overrides.end() ? kNoOverride : found->second;
}

double RuleSettings::threshold(std::string_view rule, std::string_view name) const {
  const Thresholds& chosen = of(rule).thresholds;
  return (chosen.contains(name) ? chosen : find_rule(rule)->thresholds).find(name)->second;
}

Findings run_rules(const Plan& plan, const Estimates& sizes, const SparkConf& conf,
                   const RuleSettings& settings, Detail detail) {
  const std::vector<Distribution> divided = distributions(plan, sizes);
  Findings findings;
  for (const Rule& rule : all_rules()) {
    const RuleOverride& chosen = settings.of(rule.id);
    if (chosen.off) continue;
    Thresholds changed = chosen.thresholds;
    if (!changed.empty()) changed.insert(rule.thresholds.begin(), rule.thresholds.end());
    for (Finding& finding :
         rule.check({plan, sizes, conf, settings, changed.empty() ? rule.thresholds : changed, detail,
                     findings, divided})) {
      finding.rule = rule.id;
      finding.severity = chosen.severity.value_or(finding.severity);
      findings.push_back(std::move(finding));
    }
  }
  keep_worse_of("join-explosion", "coarse-join-key", findings);
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) { return finding.location.line; });
  return findings;
}

}  // namespace planlint

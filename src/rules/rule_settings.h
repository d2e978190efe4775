#pragma once

#include <map>
#include <optional>
#include <string>

#include "rules/rule.h"

namespace planlint {

struct RuleOverride {
  bool off = false;
  std::optional<Severity> severity;  ///< Replaces that of each of the rule's findings.
  Thresholds thresholds;
};

/// A team's choices about the rules.
struct RuleSettings {
  std::map<std::string, RuleOverride, std::less<>> overrides;
};

/// Runs every rule that is on. The findings are in the order of their lines.
Findings run_rules(const Plan& plan, const Estimates& sizes, const SparkConf& conf,
                   const RuleSettings& settings);

}  // namespace planlint

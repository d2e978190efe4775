#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "estimate/estimate.h"
#include "rules/distribution.h"
#include "rules/finding.h"

namespace planlint {

/// By name, as under `thresholds` on the rule's page.
using Thresholds = std::map<std::string, double, std::less<>>;

struct RuleSettings;

/// Wording a finding costs more than finding it, and a search that runs the rules many times shows no words.
enum class Detail : uint8_t { VerdictOnly, Explained };

/// All that a rule may look at.
struct Subject {
  const Plan& plan;
  const Estimates& sizes;
  const SparkConf& conf;
  const RuleSettings& settings;
  const Thresholds& thresholds;
  Detail detail = Detail::Explained;  ///< A rule may stop at `verdict_at` if that is enough.
  std::span<const Finding> earlier;   ///< Of the rules above it in the registry.
  std::span<const Distribution> distributions;
};

using Findings = std::vector<Finding>;

/// A built-in rule: its function, and its page from `rules/`.
struct Rule {
  std::string_view id;
  Findings (*check)(const Subject&) = nullptr;
  std::string_view summary;               ///< One line.
  Severity severity = Severity::Warning;  ///< The worst that it reports.
  Thresholds thresholds;                  ///< The defaults. A name that ends in "bytes" is a size.
  std::string_view page;                  ///< Markdown.
};

std::span<const Rule> all_rules();

/// Null if there is none.
const Rule* find_rule(std::string_view id);

}  // namespace planlint

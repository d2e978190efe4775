#pragma once

#include "base/document.h"
#include "settings/settings.h"

// The parts of a settings file that speak of rules. Each fails on a rule that is neither built in nor the
// team's.

namespace planlint {

TeamRule read_team_rule(const Value& entry, const Settings& settings);
JoinPin read_join_pin(const Value& entry);
Waiver read_waiver(const Value& entry, const Settings& settings);

/// Reads a `rules` map into `rules.overrides`.
void read_rule_overrides(const Value& map, const Settings& settings, RuleSettings& rules);

}  // namespace planlint

#pragma once

#include <string>
#include <vector>

#include "settings/settings.h"

namespace planlint {

constexpr std::string_view kSettingsNames[] = {"planlint.yaml", "planlint.yml", ".planlint.yaml",
                                               ".planlint.yml"};

/// The settings file in this very folder; empty if there is none.
std::string settings_file_in(const std::string& folder);

Settings read_settings(const std::string& path);

/// What the command line says. It wins over the settings file.
struct Flags {
  std::string config;
  bool no_config = false;
  std::string stats;
  std::string baseline;
  bool no_baseline = false;
  bool writes_baseline = false;
  bool only_plans = false;  ///< Named files are sifted like those of a folder, and none need hold a plan.
  std::string spark_defaults;
  std::vector<std::string> conf;   ///< "spark.driver.memory=8g".
  std::vector<std::string> rules;  ///< "missed-broadcast=off", "oversized-broadcast.error_bytes=1g".
  std::string fail_on;
  bool require_sizes = false;
};

/// `settings` gives the ids of the team's own rules.
Policy read_flags(const Flags& flags, const Settings& settings);

}  // namespace planlint

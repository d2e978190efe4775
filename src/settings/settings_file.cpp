#include "settings/settings_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/json.h"
#include "base/secrets.h"
#include "base/text.h"
#include "settings/rule_entries.h"
#include "settings/values.h"

namespace planlint {
namespace {

constexpr int kSettingsVersion = 1;

std::string read_path(const Value& value, const Settings& settings) {
  return value ? path_from(folder_of(settings.file), value.text()) : "";
}

void set_spark(SparkConf& conf, std::string_view key, std::string_view value) {
  if (!key.starts_with("spark.")) {
    throw InputError("", 0, fmt::format("'{}' is not a Spark setting", key),
                     "write the whole name, such as spark.driver.memory");
  }
  conf.set(key, value);
}

Policy read_policy(const Value& map, Settings& settings) {
  Policy policy;
  if (const Value file = map["spark_defaults"])
    policy.conf = read_spark_defaults(display_path(read_path(file, settings)));
  for (const Value& entry : map["spark"].entries()) {
    const std::string value = entry.text();
    try {
      set_spark(policy.conf, entry.key(), value);
    } catch (const InputError& error) {
      entry.fail(error.what(), error.help);
    }
  }
  if (const Value level = map["fail_on"])
    policy.fail_on = static_cast<FailOn>(choose(level, "level", level.text(), kFailOnNames));
  if (map["require_sizes"]) policy.require_sizes = map["require_sizes"].flag();
  read_rule_overrides(map["rules"], settings, policy.rules);
  for (const Value& entry : map["joins"].items()) {
    JoinPin& pin = policy.rules.join_pins.emplace_back(read_join_pin(entry));
    pin.index = settings.all_pins.size();
    settings.all_pins.push_back(pin);
  }
  return policy;
}

/// Calls `use(key, value)`, and blames the flag for what it throws.
template <class Use>
void read_assignment(std::string_view flag, const std::string& text, const char* example, const Use& use) {
  try {
    if (!contains(text, "=")) throw InputError("", 0, "expected KEY=VALUE", example);
    use(trim(before(text, "=")), trim(after(text, "=")));
  } catch (const InputError& error) {
    std::string shown = text;
    mask_statement_secrets(shown);
    throw InputError("", 0, fmt::format("{} {}: {}", flag, shown, error.what()), error.help);
  }
}

/// The flag as the `rules` map that says the same.
std::string rule_flag_as_yaml(std::string_view key, std::string_view value) {
  return fmt::format("{}: {{{}: {}}}", json_quoted(before(key, ".")),
                     contains(key, ".") ? json_quoted(after(key, ".")) : "severity", json_quoted(value));
}

/// Those of the nearest file in a folder above. Empty at the root of a checkout, and for a file that only
/// `--config` can find.
Settings settings_above(const std::string& file) {
  std::string folder = folder_of(file);
  if (settings_file_in(folder) != file) return {};
  while (folder != "/" && !std::filesystem::exists(folder + "/.git")) {
    folder = folder_of(folder);
    if (const std::string found = settings_file_in(folder); !found.empty())
      return read_settings(display_path(absolute_path(found)));
  }
  return {};
}

/// `own` on top of a policy from the file above. Only a folder's own settings may silence a check there, or
/// pin its joins.
Policy inheriting(Policy above, const Policy& own) {
  if (above.fail_on == FailOn::Never) above.fail_on.reset();
  above.rules.join_pins.clear();
  for (auto& [id, rule] : above.rules.overrides) {
    rule.off = false;
    if (rule.severity != Severity::Error) rule.severity.reset();
  }
  above.override_with(own);
  return above;
}

}  // namespace

std::string settings_file_in(const std::string& folder) {
  for (const std::string_view name : kSettingsNames) {
    std::string path = folder + "/" + std::string(name);
    if (access(path.c_str(), F_OK) == 0) return path;
  }
  return "";
}

Settings read_settings(const std::string& path) {
  const Document document(path);
  const Value root = document.root();
  root.allow_version(kSettingsVersion);
  root.allow_keys({"$schema", "version", "paths", "jobs", "exclude", "stats", "baseline", "fail_on",
                   "require_sizes", "spark", "spark_defaults", "rules", "joins", "overrides", "waivers",
                   "custom_rules"});
  Settings settings{.file = absolute_path(path)};
  const std::string folder = folder_of(settings.file);
  for (const Value& entry : root["paths"].items()) settings.paths.push_back(read_path(entry, settings));
  for (const Value& entry : root["jobs"].items()) settings.jobs.push_back(read_job_entry(entry, folder));
  settings.exclude = Globs(root["exclude"].texts(), folder);
  const Settings above = settings_above(settings.file);
  settings.stats = root["stats"] ? read_path(root["stats"], settings) : above.stats;
  settings.baseline = read_path(root["baseline"], settings);
  for (const Value& entry : root["custom_rules"].items())
    settings.team_rules.push_back(read_team_rule(entry, settings));
  for (const TeamRule& rule : above.team_rules) {
    if (std::ranges::count(settings.team_rules, rule.id, &TeamRule::id) == 0)
      settings.team_rules.push_back(rule);
  }
  Policy own = read_policy(root, settings);
  settings.policy = inheriting(above.policy, own);
  own.rules.join_pins.clear();  // They would count twice.
  for (const PathOverride& entry : above.overrides)
    settings.overrides.push_back({entry.paths, inheriting(entry.policy, own)});
  for (const Value& entry : root["overrides"].items()) {
    entry.allow_keys({"paths", "fail_on", "require_sizes", "spark", "spark_defaults", "rules", "joins"});
    settings.overrides.push_back(
        {Globs(required(entry, "paths").texts(), folder), read_policy(entry, settings)});
  }
  for (const Value& entry : root["waivers"].items()) settings.waivers.push_back(read_waiver(entry, settings));
  return settings;
}

Policy read_flags(const Flags& flags, const Settings& settings) {
  Policy policy;
  if (!flags.spark_defaults.empty()) policy.conf = read_spark_defaults(flags.spark_defaults);
  for (const std::string& text : flags.conf) {
    read_assignment(
        "--conf", text, "write --conf spark.driver.memory=8g, or give a file to --spark-defaults",
        [&](std::string_view key, std::string_view value) { set_spark(policy.conf, key, value); });
  }
  for (const std::string& text : flags.rules) {
    read_assignment(
        "--rule", text, "write --rule missed-broadcast=off or --rule oversized-broadcast.error_bytes=1g",
        [&](std::string_view key, std::string_view value) {
          read_rule_overrides(Document("", rule_flag_as_yaml(key, value)).root(), settings, policy.rules);
        });
  }
  const auto* level = std::ranges::find(kFailOnNames, flags.fail_on);
  if (level != std::end(kFailOnNames)) policy.fail_on = static_cast<FailOn>(level - kFailOnNames);
  if (flags.require_sizes) policy.require_sizes = true;
  return policy;
}

}  // namespace planlint

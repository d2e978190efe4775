#include "gate/project.h"

#include <filesystem>

#include "base/files.h"
#include "stats/contradictions.h"
#include "stats/statistics_file.h"

namespace planlint {

Policy Project::policy_for(std::string_view absolute) const {
  Policy policy = settings.policy_for(absolute);
  policy.override_with(flags);
  return policy;
}

const std::string& Projects::settings_above(const std::string& folder) {
  if (const auto known = settings_by_folder_.find(folder); known != settings_by_folder_.end())
    return known->second;
  std::string file = settings_file_in(folder);
  if (file.empty() && folder != "/") file = settings_above(folder_of(folder));
  return settings_by_folder_[folder] = std::move(file);
}

const Project& Projects::of_folder(const std::string& absolute) {
  std::string file = flags_.config;
  if (file.empty() && !flags_.no_config) file = settings_above(absolute);
  if (file.empty() && !flags_.no_config) file = settings_above(absolute_path("."));
  const auto [entry, added] = projects_.try_emplace(file.empty() ? file : absolute_path(file));
  if (added) {
    try {
      load(entry->second, entry->first);
    } catch (const InputError& error) {
      entry->second.error = error;
    }
  }
  return entry->second;
}

void Projects::load(Project& project, const std::string& settings_file) {
  if (!settings_file.empty()) project.settings = read_settings(display_path(settings_file));
  project.flags = read_flags(flags_, project.settings);

  const std::string stats = flags_.stats.empty() ? project.settings.stats : absolute_path(flags_.stats);
  if (!stats.empty()) {
    std::shared_ptr<const Statistics>& shared = statistics_[stats];
    if (!shared) {
      const std::string path = display_path(stats);
      std::vector<TableStatistics> tables = read_tables(path, read_text_file(path));
      for (TableStatistics& table : tables)
        std::ranges::move(drop_contradictions(table), std::back_inserter(project.contradictions));
      shared = std::make_shared<Statistics>(std::move(tables));
    }
    project.statistics = shared;
    project.statistics_file = stats;
  }
  const std::string baseline =
      flags_.baseline.empty() ? project.settings.baseline : absolute_path(flags_.baseline);
  if (!baseline.empty()) {
    if (std::error_code ignored; !flags_.no_baseline && !std::filesystem::exists(baseline, ignored)) {
      throw InputError(display_path(baseline), 0, "there is no such baseline",
                       "make it with `planlint baseline`");
    }
    std::shared_ptr<Baseline>& shared = baselines_[baseline];
    if (!shared)
      shared = flags_.no_baseline ? project.baseline : std::make_shared<Baseline>(display_path(baseline));
    project.baseline = shared;
    project.baseline_file = baseline;
  }
}

bool Projects::reads(const std::string& absolute) const {
  return owns(absolute) && (!flags_.writes_baseline || !baselines_.contains(absolute));
}

bool Projects::owns(const std::string& absolute) const {
  return projects_.contains(absolute) || statistics_.contains(absolute) || baselines_.contains(absolute);
}

}  // namespace planlint

#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "base/files.h"
#include "cli/commands.h"
#include "cli/judging.h"
#include "report/escape.h"
#include "settings/settings_file.h"

namespace planlint {
namespace {

constexpr std::pair<std::string_view, std::string_view> kStarter[] = {
#include "starter.inc"
};

// Of the Spark settings that planlint keeps, the threshold alone changes a plan, so a capture needs it too.
constexpr std::string_view kShownKeys[] = {"config", "stats", "baseline",
                                           "spark.sql.autoBroadcastJoinThreshold"};

int write_starter(const std::string& folder) {
  const std::string absolute = absolute_path(folder);
  if (const std::string existing = settings_file_in(absolute); !existing.empty()) {
    throw InputError(display_path(existing), 0, "there is a settings file already",
                     "edit it, or remove it to start again");
  }
  const std::string path = display_path(absolute + "/" + std::string(kSettingsNames[0]));
  write_file(path, kStarter[0].second);
  print("wrote " + log_text(path) + "\n");
  return kExitClean;
}

struct Inquiry {
  std::string path = ".";
  std::string key;
  Flags flags;
};

int print_settings(const Inquiry& inquiry) {
  Projects projects(inquiry.flags);
  const std::string absolute = absolute_path(inquiry.path);
  const Project& project =
      projects.of_folder(std::filesystem::is_directory(absolute) ? absolute : folder_of(absolute));
  if (project.error) throw InputError(*project.error);
  const std::optional<double> threshold = project.policy_for(absolute).conf.get(kShownKeys[3]);
  const std::string values[] = {project.settings.file, project.statistics_file, project.baseline_file,
                                threshold ? fmt::format("{:.0f}", *threshold) : ""};
  for (size_t i = 0; i < std::size(values); ++i) {
    if (inquiry.key == kShownKeys[i]) print(values[i] + "\n");
    if (inquiry.key.empty())
      print(fmt::format("{}: {}\n", kShownKeys[i],
                        values[i].empty() ? "none" : log_text(display_path(values[i]))));
  }
  return kExitClean;
}

}  // namespace

Command settings_command() {
  const auto inquiry = std::make_shared<Inquiry>();
  Command command{"settings",
                  "Check the settings that apply to a path, and name their files",
                  {{"PATH", &inquiry->path, "A plan, a job or a folder; by default the current folder"},
                   {"--get",
                    &inquiry->key,
                    "Print one value alone",
                    "KEY",
                    {std::begin(kShownKeys), std::end(kShownKeys)}}},
                  [inquiry] { return print_settings(*inquiry); }};
  add_settings_options(command.options, inquiry->flags);
  return command;
}

Command init_command() {
  const auto folder = std::make_shared<std::string>(".");
  return {"init",
          "Write a commented planlint.yaml",
          {{"FOLDER", folder.get(), "Where; by default the current folder"}},
          [folder] { return write_starter(*folder); }};
}

}  // namespace planlint

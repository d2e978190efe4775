#include <memory>

#include "base/files.h"
#include "cli/commands.h"
#include "report/escape.h"
#include "settings/settings_file.h"

namespace planlint {
namespace {

constexpr std::pair<std::string_view, std::string_view> kStarter[] = {
#include "starter.inc"
};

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

}  // namespace

Command init_command() {
  const auto folder = std::make_shared<std::string>(".");
  return {"init",
          "Write a commented planlint.yaml",
          {{"FOLDER", folder.get(), "Where; by default the current folder"}},
          [folder] { return write_starter(*folder); }};
}

}  // namespace planlint

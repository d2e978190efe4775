#pragma once

#include <set>
#include <string>
#include <vector>

#include "gate/project.h"

namespace planlint {

/// A file to judge.
struct Target {
  std::string path;
  std::string absolute;
  const Project* project = nullptr;
  bool named = false;  ///< On the command line, so it must hold a plan. Otherwise it was found in a folder.
};

struct Inputs {
  std::vector<Target> targets;      ///< Each once: in the order given, and within a folder by name.
  std::vector<std::string> roots;   ///< The files and folders that were asked for, absolute.
  std::vector<InputError> errors;   ///< Folders that cannot be listed, and settings that cannot be used.
  std::set<std::string> job_files;  ///< The source files of which every use was run.

  bool may_be_empty = false;

  /// Whether the run takes in all that lies at this path.
  bool cover(std::string_view absolute) const;

  /// Whether it takes in all of a project's plans, so that what matched nothing is of no use.
  bool cover(const Settings& settings) const;
};

/// Whether a walk through folders passes over what has this name.
bool is_clutter(std::string_view name);

/// Walks folders, passing over hidden and excluded entries and the files in `outputs`. With no paths it takes
/// those of the current folder's settings.
Inputs find_inputs(std::vector<std::string> paths, Projects& projects,
                   const std::vector<std::string>& outputs);

}  // namespace planlint

#pragma once

#include "gate/inputs.h"
#include "job/job.h"

namespace planlint {

struct ProjectJob {
  Job job;
  const Project* project = nullptr;
};

/// The jobs that are asked for, in their order.
struct JobList {
  std::vector<ProjectJob> jobs;
  std::vector<std::string> roots;  ///< The files and folders that were named, absolute.
  std::vector<InputError> errors;
  bool is_whole = false;  ///< It is the settings' list.
};

/// Each job is started as its entry in the nearest settings says, with `given` on top.
JobList find_jobs(const std::vector<std::string>& paths, const std::vector<std::string>& modules,
                  const JobEntry& given, Projects& projects);

/// All that a project's settings list.
JobList find_jobs(const Project& project, const JobEntry& given, Projects& projects);

}  // namespace planlint

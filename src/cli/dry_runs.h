#pragma once

#include "cli/command.h"
#include "gate/run_jobs.h"

namespace planlint {

Option unconfined_option(JobOptions& options);

/// `run_jobs`, with the settings' other jobs to spare and with its progress shown. `given` is what the
/// command line says of the jobs.
JobRun run_with_progress(const JobList& list, const JobEntry& given, const JobOptions& options,
                         Projects& projects, const std::string& out);

/// Dry-runs `jobs`, with `out` for their captures, and adds the saved plans among `paths`, or else those of
/// the settings. `outputs` are the files that the command writes.
Inputs jobs_and_plans(const JobList& jobs, std::vector<std::string> paths,
                      const std::vector<std::string>& outputs, const JobOptions& options, Projects& projects,
                      const std::string& out);

}  // namespace planlint

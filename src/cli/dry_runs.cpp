#include "cli/dry_runs.h"

#include <fmt/format.h>

#include "cli/console.h"
#include "report/escape.h"

namespace planlint {
namespace {

/// The other jobs that the settings list.
std::vector<ProjectJob> spares_for(const JobList& list, const JobEntry& given, Projects& projects) {
  std::vector<ProjectJob> spares;
  std::set<const Project*> seen;
  std::set<std::pair<std::string, int>> taken;
  for (const ProjectJob& each : list.jobs) taken.emplace(each.job.path, each.job.repeat);
  for (const ProjectJob& each : list.jobs) {
    if (!seen.insert(each.project).second) continue;
    const JobEntry shared{.params = given.params, .conf = given.conf};
    for (ProjectJob& other : find_jobs(*each.project, shared, projects).jobs) {
      if (taken.emplace(other.job.path, other.job.repeat).second) spares.push_back(std::move(other));
    }
  }
  return spares;
}

}  // namespace

Option unconfined_option(JobOptions& options) {
  return {"--unconfined", &options.unconfined, "Dry-run jobs with no boundary around them"};
}

JobRun run_with_progress(const JobList& list, const JobEntry& given, const JobOptions& options,
                         Projects& projects, const std::string& out) {
  Progress progress;
  const auto show = [&](const Job& job, size_t done, size_t total) {
    if (!options.shares_our_output)
      progress.tell(log_line(fmt::format("running {} ({} of {} done)", job.name(), done, total)));
  };
  // A live run starts only what it is told to.
  const std::vector<ProjectJob> spares =
      options.live ? std::vector<ProjectJob>() : spares_for(list, given, projects);
  try {
    return run_jobs(list, spares, options, out, show);
  } catch (const CannotConfine& error) {
    throw InputError("", 0, fmt::format("this system cannot confine a dry run: {}", error.what()),
                     "where the job can harm nothing, as in a container with no data and no credentials, "
                     "give --unconfined");
  }
}

Inputs jobs_and_plans(const JobList& jobs, std::vector<std::string> paths,
                      const std::vector<std::string>& outputs, const JobOptions& options, Projects& projects,
                      const std::string& out) {
  const bool takes_settings =
      paths.empty() && (jobs.jobs.empty() || !projects.current().settings.paths.empty());
  std::erase_if(paths, is_job);
  Inputs inputs;
  if (!paths.empty() || takes_settings) inputs = find_inputs(paths, projects, outputs);
  std::erase_if(inputs.targets, [](const Target& target) { return is_job(target.path); });
  JobRun run = run_with_progress(jobs, {}, options, projects, out);
  if (run.is_interrupted) throw InputError("", 0, "the jobs were interrupted");
  std::ranges::move(run.inputs.targets, std::back_inserter(inputs.targets));
  std::ranges::move(run.inputs.errors, std::back_inserter(inputs.errors));
  inputs.job_files = std::move(run.inputs.job_files);
  return inputs;
}

}  // namespace planlint

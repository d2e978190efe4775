#include "gate/run_jobs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "job/capture_folder.h"

namespace planlint {
namespace {

/// Tables flow between the jobs that share a statistics file.
std::vector<ScheduledJob> run_all(const std::vector<ProjectJob>& jobs, size_t asked, Runner& runner,
                                  const JobProgress& progress, std::set<std::string>& growing) {
  std::vector<ScheduledJob> all(jobs.size());
  std::set<const Statistics*> done;
  for (size_t first = 0; first < asked; ++first) {
    const Statistics* statistics = jobs[first].project->statistics.get();
    if (!done.insert(statistics).second) continue;
    std::vector<size_t> places;
    std::vector<ScheduledJob> group;
    for (size_t i = first; i < jobs.size(); ++i) {
      if (jobs[i].project->statistics.get() != statistics) continue;
      places.push_back(i);
      group.push_back({jobs[i].job, i >= asked});
    }
    growing.merge(run_in_order(group, *statistics, runner, progress));
    for (size_t i = 0; i < group.size(); ++i) all[places[i]] = std::move(group[i]);
  }
  return all;
}

/// A file in a folder that runs no query, or that cannot start alone and is a part of another job.
bool is_no_job(const ScheduledJob& each, const std::vector<ScheduledJob>& all) {
  if (!each.job.found || !each.result->captures.empty() || !each.result->journal.empty()) return false;
  const auto is_whole = [&](const ScheduledJob& other) {
    return other.result && !other.result->captures.empty() &&
           std::ranges::count(other.result->inputs, each.job.path, &JobInput::name) != 0;
  };
  return each.result->is_idle || std::ranges::any_of(all, is_whole);
}

void add_notes(const std::vector<ScheduledJob>& all, const std::set<std::string>& growing, JobRun& run) {
  if (!growing.empty()) {
    run.notes.push_back(fmt::format(
        "jobs only add to {}, so the size is that of one run; if it has grown since, give its `rows` in the "
        "statistics file",
        in_words(std::vector(growing.begin(), growing.end()))));
  }
  if (std::ranges::none_of(run.jobs, [](const JobRun::Finished& each) { return each.result.has_failure(); }))
    return;
  for (const ScheduledJob& each : all) {
    if (each.is_spare && each.result && each.result->has_failure() && !is_no_job(each, all)) {
      run.notes.push_back(fmt::format(
          "{} was run for the tables that it writes, and failed; run it to see why", each.job.name()));
    }
  }
}

}  // namespace

JobRun run_jobs(const JobList& list, const std::vector<ProjectJob>& spares, const JobOptions& options,
                const std::string& out, const JobProgress& progress) {
  JobRun run{.inputs = {.roots = list.roots, .errors = list.errors}};
  if (list.jobs.empty()) return run;
  std::vector<CaptureFolder> folders;
  folders.reserve(list.jobs.size());
  for (const ProjectJob& each : list.jobs) folders.emplace_back(out, each.job);
  std::vector<ProjectJob> jobs = list.jobs;
  jobs.insert(jobs.end(), spares.begin(), spares.end());

  Runner runner(options);
  std::set<std::string> growing;
  const std::vector<ScheduledJob> all = run_all(jobs, list.jobs.size(), runner, progress, growing);
  run.is_interrupted = runner.is_interrupted();
  for (size_t i = 0; i < list.jobs.size(); ++i) {
    const ScheduledJob& each = all[i];
    if (!each.result) continue;
    if (is_no_job(each, all)) {
      folders[i].remove();
      continue;
    }
    for (const std::string& file : folders[i].keep(*each.result))
      run.inputs.targets.push_back({file, each.job.path, jobs[i].project, true});
    for (const JobGap& gap : each.result->gaps) {
      if (gap.is_bad_input) run.inputs.errors.emplace_back(gap.file, gap.line, gap.what, gap.help);
    }
    run.inputs.job_files.insert(each.job.path);
    for (const JobInput& input : each.result->inputs) {
      if (list.is_whole && input.kind == JobInput::Kind::File && has_job_extension(input.name))
        run.inputs.job_files.insert(input.name);
    }
    run.jobs.push_back({each.job.name(), *each.result, each.is_cached});
  }
  if (run.jobs.empty() && run.inputs.errors.empty())
    run.inputs.errors.emplace_back("", 0,
                                   "none of the files ran a Spark query, so there is nothing to check");
  add_notes(all, growing, run);
  return run;
}

}  // namespace planlint

#include <fmt/format.h>

#include <iostream>
#include <memory>
#include <set>
#include <utility>

#include "base/secrets.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/dry_runs.h"
#include "cli/judging.h"
#include "gate/conclude.h"
#include "job/scratch.h"
#include "report/escape.h"

namespace planlint {
namespace {

struct RunRequest {
  std::vector<std::string> paths;
  std::vector<std::string> modules;
  std::vector<std::string> params;
  JobEntry given;
  JobOptions options;
  Flags flags;
  Reports reports;
  std::string out;
};

void say(std::string line) {
  mask_statement_secrets(line);
  std::cerr << log_line(line) << '\n';
}

/// With no report to word them.
void show_gaps(const JobResult& result) {
  for (const JobGap& gap : result.gaps) {
    const char* lead = gap.kind == Gap::Kind::BranchNotTaken ? "note: the job's flow depends on a placeholder"
                       : gap.kind == Gap::Kind::NotRun       ? "note: not run"
                                                             : "error";
    say(fmt::format("planlint: {}:{}: {}: {}", gap.file, gap.line, lead, gap.what));
  }
}

/// Checks the options, and puts what they say of the jobs in `given`.
void resolve(RunRequest& request) {
  if (request.options.shares_our_output && request.out.empty())
    throw InputError("", 0, "--capture-only needs --out", "name the folder that is to keep the captures");
  if (!(request.options.result_rows >= 0)) throw InputError("", 0, "--result-rows cannot be negative");
  request.reports.resolve();
  request.flags.no_baseline |= request.options.shares_our_output;
  JobEntry& given = request.given;
  given.conf = request.flags.conf;
  for (const std::string& param : request.params) {
    if (!contains(param, "=") || param.starts_with('='))
      throw InputError("", 0, "--param: expected KEY=VALUE", "write, for example, --param day=2025-01-31");
    given.params[std::string(before(param, "="))] = after(param, "=");
  }
  for (std::vector<std::string>* files : {&given.jars, &given.py_files, &given.files}) {
    const std::string list = join(std::exchange(*files, {}), ",");
    for (const std::string_view file : split(list, ",")) {
      if (!file.empty()) files->push_back(contains(file, "://") ? std::string(file) : absolute_path(file));
    }
  }
}

JobList jobs_of(const RunRequest& request, Projects& projects) {
  JobList list = request.paths.empty() && request.modules.empty()
                     ? find_jobs(projects.current(), request.given, projects)
                     : find_jobs(request.paths, request.modules, request.given, projects);
  if (list.jobs.empty() && list.errors.empty()) {
    throw InputError("", 0, "no job was given",
                     "name jobs or folders of them, or list them under `jobs` in planlint.yaml. If that file "
                     "is in a subfolder, give it with --config");
  }
  for (const std::string& report : request.reports.files()) {
    const std::string file = absolute_path(report);
    if (projects.reads(file) ||
        std::ranges::any_of(list.jobs, [&](const ProjectJob& each) { return each.job.path == file; }))
      throw InputError(report, 0, "this run reads the file, and would overwrite it");
  }
  return list;
}

/// Gives the exit code of the first job that failed.
int report_captures(const JobRun& run, const std::string& out) {
  int code = 0;
  for (const JobRun::Finished& job : run.jobs) {
    show_gaps(job.result);
    say(fmt::format("planlint: {} of {} in {}", format_count(job.result.captures.size(), "capture"), job.name,
                    out));
    if (code == 0 || job.result.interrupted) code = job.result.code;
  }
  for (const InputError& error : run.inputs.errors) print_error(error);
  return run.inputs.errors.empty() ? code : kExitFailure;
}

void show_output(const JobRun& run) {
  std::set<std::pair<std::string_view, std::string_view>> shown;  // A job may be listed many times.
  for (const JobRun::Finished& job : run.jobs) {
    const std::string_view output = trim(job.result.output);
    if (output.empty() || !shown.emplace(job.name, output).second) continue;
    if (job.result.has_failure()) say(fmt::format("planlint: {} printed:", job.name));
    for (const std::string_view line : split(output, "\n")) say(std::string(line));
  }
}

int run_and_judge(RunRequest& request) {
  resolve(request);
  Projects projects(request.flags);
  const Scratch unkept;
  const std::string out = request.out.empty() ? unkept.captures().string() : request.out;
  const JobRun run =
      run_with_progress(jobs_of(request, projects), request.given, request.options, projects, out);
  if (request.options.shares_our_output) return report_captures(run, out);
  show_output(run);
  if (run.is_interrupted) {
    const auto stopped =
        std::ranges::find_if(run.jobs, [](const auto& job) { return job.result.interrupted; });
    return stopped == run.jobs.end() ? kExitFailure : stopped->result.code;
  }
  std::vector<JudgedFile> files = judge_with_progress(run.inputs, {.steps = request.reports.need_steps()});
  if (request.out.empty()) {
    for (JudgedFile& file : files) {  // No report should name a file that is about to go.
      file.path = display_path(file.target->absolute);
      for (Reported& finding : file.findings) finding.plan_location.reset();
    }
  }
  Outcome outcome = conclude(std::move(files), run.inputs, true);
  outcome.jobs = run.jobs.size();
  outcome.unchanged_jobs = std::ranges::count(run.jobs, true, &JobRun::Finished::is_cached);
  outcome.notes.insert(outcome.notes.end(), run.notes.begin(), run.notes.end());
  return request.reports.write(outcome, false);
}

}  // namespace

Command run_command() {
  const auto request = std::make_shared<RunRequest>();
  JobEntry& job = request->given;
  JobOptions& options = request->options;
  Command command{
      "run",
      "Dry-run jobs at production's size, and judge them",
      {{"JOB", &request->paths,
        "A .py, .ipynb, .sql, .hql or .jar file, a dbt project, or a folder of jobs; by default the `jobs` "
        "of "
        "planlint.yaml. The job's own arguments follow --"},
       {"-m,--module", &request->modules, "A job that is started as by `python -m`", "MODULE"},
       {"-d,--param,--hivevar", &request->params, "A widget, a ${variable} of SQL, or a dbt var",
        "KEY=VALUE"},
       {"--class", &job.main_class, "A jar's main class, if its manifest names none", "NAME"},
       {"--jars", &job.jars, "More jars for the job", "FILE,..."},
       {"--py-files", &job.py_files, "More .py, .zip or .egg files to import from", "FILE,..."},
       {"--files", &job.files, "Files that the job gets from SparkFiles", "FILE,..."},
       {"--out", &request->out, "Keep the captures in this folder", "DIR"},
       {"--capture-only", &options.shares_our_output, "Judge nothing; print and exit as the job does"},
       {"--result-rows", &options.result_rows, "The rows of placeholders in each result (1 by default)", "N"},
       {"--verbose", &options.verbose, "Run each job, and show all that it prints"},
       {"--no-cache", &options.no_cache, "Run each job, even if nothing that it read has changed"},
       {"--live", &options.live, "No dry run: the job really reads and writes"},
       unconfined_option(options)},
      [request] { return run_and_judge(*request); },
      &job.arguments};
  add_settings_options(command.options, request->flags);
  request->reports.add_options(command.options);
  add_verdict_options(command.options, request->flags);
  return command;
}

}  // namespace planlint

#include <fmt/format.h>

#include <functional>
#include <memory>

#include "base/files.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/dry_runs.h"
#include "cli/judging.h"
#include "gate/conclude.h"
#include "gate/diff.h"
#include "job/scratch.h"
#include "report/escape.h"

namespace planlint {
namespace {

constexpr const char* kDefaultBaseline = "planlint-baseline.json";

struct Request {
  std::vector<std::string> paths;
  Flags flags;
  Reports reports;
  JobOptions run;
  std::string output;
  std::string old_path;
  std::string new_path;
  std::string old_stats;
};

Option paths_option(Request& request) {
  return {"PATH", &request.paths,
          "Files or folders, or - for standard input; by default the `paths` of planlint.yaml"};
}

int run_check(Request& request, const Measure& measure) {
  request.reports.resolve();
  Projects projects(request.flags);
  const Inputs inputs = find_inputs(request.paths, projects, request.reports.files());
  const bool trees = measure != nullptr;
  const JudgeOptions options{.steps = trees || request.reports.need_steps(), .measure = measure};
  return request.reports.write(conclude(judge_with_progress(inputs, options), inputs, true), trees);
}

int run_show(Request& request) {
  request.flags.no_baseline = true;
  Projects projects(request.flags);
  const Inputs inputs = find_inputs(request.paths, projects, {});
  const Outcome outcome =
      conclude(judge_with_progress(inputs, {.steps = true, .headroom = true, .merge_executions = false}),
               inputs, false);
  std::string text = tree_report(outcome, {.colour = takes_colour(stdout)});
  for (const std::string& note : outcome.notes) text += "note: " + log_text(note) + "\n";
  if (outcome.plans == 0 && outcome.errors().empty())
    text += "there is no plan to show; `planlint check` judges what a log says\n";
  print(text);
  return print_errors(outcome) ? kExitFailure : kExitClean;
}

/// With no paths, those of the settings. A folder is taken for one of plans, and nothing in it is started.
JobList jobs_named(std::vector<std::string> paths, Projects& projects) {
  if (paths.empty())
    return projects.current().error ? JobList() : find_jobs(projects.current(), {}, projects);
  std::erase_if(paths, std::not_fn(is_job));
  return find_jobs(paths, {}, {}, projects);
}

int run_baseline(Request& request) {
  request.flags.no_baseline = true;
  request.flags.writes_baseline = true;
  Projects projects(request.flags);
  const Settings& settings = projects.current().settings;
  std::string output = request.output;
  if (output.empty()) output = settings.baseline.empty() ? kDefaultBaseline : display_path(settings.baseline);
  const Scratch scratch;
  const Inputs inputs = jobs_and_plans(jobs_named(request.paths, projects), request.paths, {output},
                                       request.run, projects, scratch.captures());
  const Outcome outcome = conclude(judge_with_progress(inputs, {}), inputs, false);
  if (print_errors(outcome))
    throw InputError(output, 0, "the baseline was not written, since it would be incomplete");

  const UpdateLock lock(output);
  const size_t entries = write_baseline(outcome, output, spoken_for(outcome, inputs, settings));
  print(fmt::format("accepted {} in {}\n", format_count(entries, "finding"), log_text(output)));
  if (absolute_path(output) != settings.baseline) {
    print(
        "to use it, give it to `planlint check --baseline`, or name it under `baseline` in planlint.yaml\n");
  }
  return kExitClean;
}

Revision judge_revision(const std::string& path, Projects& projects, const Reports& reports) {
  Revision revision{find_inputs({path}, projects, reports.files())};
  revision.files = judge_with_progress(
      revision.inputs, {.steps = reports.need_steps(), .identities = true, .merge_queries = false});
  return revision;
}

int run_diff(Request& request) {
  request.reports.resolve();
  Flags flags = request.flags;
  flags.no_baseline = true;
  if (flags.fail_on.empty()) flags.fail_on = "warning";
  Projects projects(flags);
  Revision after = judge_revision(request.new_path, projects, request.reports);

  // The old plans are judged by the new ones' settings, so that only a change of plan shows.
  if (!after.inputs.targets.empty()) flags.config = after.inputs.targets[0].project->settings.file;
  flags.no_config = flags.config.empty();
  if (!request.old_stats.empty()) flags.stats = request.old_stats;
  Projects old_projects(flags);
  const Revision before = judge_revision(request.old_path, old_projects, request.reports);
  return request.reports.write(compare(before, std::move(after)), false);
}

}  // namespace

Command check_command(Measure measure) {
  const auto request = std::make_shared<Request>();
  Command command{"check",
                  "Judge plans, logs and captures",
                  {paths_option(*request)},
                  [request, measure = std::move(measure)] { return run_check(*request, measure); }};
  add_settings_options(command.options, request->flags);
  request->reports.add_options(command.options);
  add_verdict_options(command.options, request->flags);
  command.options.push_back({"--only-plans", &request->flags.only_plans,
                             "For hooks: pass over named files that are excluded or hold no plan"});
  return command;
}

Command show_command() {
  const auto request = std::make_shared<Request>();
  Command command{"show",
                  "Print a plan with its sizes, and how far each table can grow",
                  {paths_option(*request)},
                  [request] { return run_show(*request); }};
  add_settings_options(command.options, request->flags);
  return command;
}

Command baseline_command() {
  const auto request = std::make_shared<Request>();
  Command command{"baseline",
                  "Accept today's findings, so that only new ones fail",
                  {{"PATH", &request->paths,
                    "Plans, folders of plans, or jobs; by default the `paths` and `jobs` of planlint.yaml"},
                   unconfined_option(request->run),
                   {"-o,--output", &request->output,
                    "By default the `baseline` of planlint.yaml, or planlint-baseline.json", "FILE"}},
                  [request] { return run_baseline(*request); }};
  add_settings_options(command.options, request->flags);
  return command;
}

Command diff_command() {
  const auto request = std::make_shared<Request>();
  Command command{
      "diff",
      "Report what got worse between two plans or folders",
      {{.name = "OLD", .target = &request->old_path, .help = "A file or folder", .required = true},
       {.name = "NEW", .target = &request->new_path, .help = "What it has become", .required = true}},
      [request] { return run_diff(*request); }};
  add_settings_options(command.options, request->flags);
  command.options.push_back(
      {"--old-stats", &request->old_stats, "The statistics for OLD, if they differ", "FILE"});
  request->reports.add_options(command.options);
  command.options.push_back(
      fail_on_option(request->flags, "The lowest severity that fails the run (warning by default)"));
  return command;
}

}  // namespace planlint

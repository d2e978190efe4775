#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/dry_runs.h"
#include "cli/judging.h"
#include "gate/conclude.h"
#include "gate/forecast/foresee.h"
#include "job/scratch.h"
#include "report/forecast/reports.h"

namespace planlint {
namespace {

constexpr size_t kTablesInNote = 10;

struct ForecastRequest {
  std::vector<std::string> paths;
  Flags flags;
  Reports reports;
  JobOptions run;
  std::string within;
  std::string today;
};

std::optional<double> days_in(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<double> count = parse_number(text.substr(0, digits));
  const std::string unit = lower(trim(text.substr(digits)));
  const double days = unit.empty() || is_one_of(unit, "d day days") ? 1
                      : is_one_of(unit, "w week weeks")             ? 7
                      : is_one_of(unit, "m mo month months")        ? 30
                      : is_one_of(unit, "y year years")             ? 365
                                                                    : 0;
  if (!count || days == 0 || *count * days > kDaysOfForecast)
    throw InputError("", 0, "--within takes a time of up to five years, such as 30d, 8w, 6m or 1y");
  return *count * days;
}

double day_of_forecast(const std::string& given) {
  const std::optional<double> day = given.empty() ? today() : parse_days(given);
  if (!day) throw InputError("", 0, "--today takes a date such as 2025-12-31");
  return std::floor(*day);
}

/// The jobs among the paths and in their folders, or else those of the settings.
JobList jobs_among(const std::vector<std::string>& paths, Projects& projects) {
  if (paths.empty()) return find_jobs(projects.current(), {}, projects);
  std::vector<std::string> places;
  for (const std::string& path : paths) {
    if (is_job(path) ||
        (std::filesystem::is_directory(path) && !find_jobs({path}, {}, {}, projects).jobs.empty()))
      places.push_back(path);
  }
  return find_jobs(places, {}, {}, projects);
}

/// What the forecast could not see must not pass for safe.
void add_gaps(const Outcome& now, Forecast& forecast) {
  for (const InputError* error : now.errors()) forecast.errors.push_back(*error);
  size_t failing = 0;
  for (const Reported* finding : now.findings()) {
    if (finding->rule != "unjudged") {
      failing += static_cast<size_t>(finding->fails);
    } else if (finding->severity != Severity::Note) {
      forecast.errors.emplace_back(finding->location.file, finding->location.line,
                                   "this has no forecast: " + finding->message, finding->fix.advice);
    }
  }
  if (failing > 0) {
    forecast.notes.push_back(
        fmt::format("today's sizes already bring {}, which `planlint check` and `planlint run` report",
                    format_count(failing, "finding")));
  }
  std::vector<std::string> tables(forecast.tables_without_history.begin(),
                                  forecast.tables_without_history.end());
  const std::string remedy =
      "`planlint stats` records it from a table's metadata or dated logs, and each time a size changes";
  if (forecast.errors.empty() && forecast.tables_with_history.empty()) {
    if (tables.empty())
      forecast.errors.emplace_back("", 0, "the statistics give the size of no table that is read",
                                   "give --stats, or name the file in planlint.yaml");
    else if (forecast.within)
      forecast.errors.emplace_back("", 0, "--within needs a history, and no table that is read has one",
                                   remedy);
  }
  if (tables.empty() || forecast.tables_with_history.empty()) return;
  forecast.notes.push_back(fmt::format("the dates assume no growth of {}, for want of a history; {}",
                                       in_words(tables, kTablesInNote), remedy));
}

int run_forecast(ForecastRequest& request) {
  request.reports.resolve();
  const std::optional<double> within = days_in(request.within);
  const double day = day_of_forecast(request.today);
  Projects projects(request.flags);
  const Scratch scratch;
  const Inputs inputs = jobs_and_plans(jobs_among(request.paths, projects), request.paths,
                                       request.reports.files(), request.run, projects, scratch.captures());
  GrowingPlans plans;
  const Outcome now = conclude(
      judge_with_progress(inputs, {.keep = std::bind_front(&GrowingPlans::add, &plans)}), inputs, false);
  plans.link();
  Forecast forecast = foresee(plans, day, within);
  add_gaps(now, forecast);
  std::ranges::for_each(forecast.errors, print_error);
  const bool written = request.reports.write_each([&](const Format& format, const ReportStyle& style) {
    return std::ranges::find(kForecastFormats, format.name, &ForecastFormat::name)->write(forecast, style);
  });
  return !written || !forecast.errors.empty() ? kExitFailure : forecast.fails() ? kExitFindings : kExitClean;
}

}  // namespace

Command forecast_command() {
  const auto request = std::make_shared<ForecastRequest>();
  request->flags.fail_on = "warning";
  Command command{
      "forecast",
      "Rank jobs and plans by how soon their tables' growth brings a finding",
      {{"PATH", &request->paths,
        "Jobs, plans, logs or folders of them; by default the `jobs` and `paths` of planlint.yaml"},
       {"--within", &request->within, "Fail if a finding is due in this time: 30d, 8w, 6m", "TIME"},
       {"--today", &request->today, "Count from this day instead", "DATE"},
       unconfined_option(request->run)},
      [request] { return run_forecast(*request); }};
  add_settings_options(command.options, request->flags);
  std::vector<std::string_view> formats;
  for (const ForecastFormat& format : kForecastFormats) formats.push_back(format.name);
  request->reports.add_options(command.options, formats);
  command.options.push_back(
      fail_on_option(request->flags, "The lowest severity that fails --within (warning by default)"));
  return command;
}

}  // namespace planlint

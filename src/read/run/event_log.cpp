#include "read/run/event_log.h"

#include <algorithm>
#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "read/initial_plan.h"
#include "read/limits.h"
#include "read/run/accumulators.h"
#include "read/run/json_fields.h"
#include "read/run/logged_plan.h"
#include "read/whole_table.h"

namespace planlint {
namespace {

constexpr size_t kMaxErrorsInLog = 20;

/// The last counts of an execution may be logged after its end, so its plan waits for this many more to end.
constexpr size_t kWaitingExecutions = 100;

struct LoggedExecution : SqlExecution {
  std::string file;
  int line = 0;  ///< Of its latest plan.
  std::string
      update;  ///< The event of a new adaptive plan. It stays text, since only the last of many is wanted.
  PlanInfo info;
  PlanInfo initial;
  SparkConf conf;
  bool job_failed = false;
};

struct RunningJob {
  int64_t execution = 0;
  bool broadcasts = false;
};

void read_settings(const Json& settings, SparkConf& conf) {
  for (const auto& entry : settings.items()) {
    try {
      if (entry.value().is_string()) conf.set(entry.key(), entry.value().get<std::string>());
    } catch (const InputError&) {
      // Spark fails on a bad value when it reads one, so this run did not. Nor may we repeat the value.
    }
  }
}

/// The first frame of a JVM job's own code.
std::string_view user_frame(std::string_view stack) {
  constexpr std::string_view kPlatform[] = {"org.apache.spark.", "java", "jdk.", "sun.", "scala.", "py4j.",
                                            "com.databricks."};
  for (const std::string_view frame : split(stack, "\n")) {
    const bool own =
        std::ranges::none_of(kPlatform, [&](std::string_view start) { return frame.starts_with(start); });
    if (own && frame.ends_with(')')) return before(after(frame, "("), ")");
  }
  return {};
}

struct EventLogReader {
  PlanSink sink;
  Input input;
  std::string file;
  int line = 0;
  SparkConf conf;
  Accumulators accumulators;
  TableCounts tables;
  std::deque<int64_t> ended;
  std::map<int64_t, LoggedExecution> executions;
  std::map<int64_t, RunningJob> jobs;
  std::map<int64_t, std::string> last_tasks;  ///< By running stage. A task's event has the totals so far.

  /// Notes a failure of `work` at this place, and lets the rest of the log be read. `work` may move the line.
  template <class Work>
  void attempt(const std::string& in_file, const int& at_line, const Work& work) {
    try {
      work();
    } catch (const InputError& error) {
      if (input.errors.size() < kMaxErrorsInLog)
        input.errors.emplace_back(in_file, at_line, error.what(), error.help);
    }
  }

  void read(const LogPart& part, bool may_be_cut_off) {
    file = part.file;
    line = 0;
    ByteStream stream = part.open();
    bool cut_off = false;
    for (line = 1;; ++line) {
      std::string_view event = stream.line(kMaxEventBytes);
      if (event.empty()) break;
      if (event.size() > kMaxEventBytes)
        throw InputError("", 0, "this event is past the limit of " + format_bytes(kMaxEventBytes));
      consume(event, "\xEF\xBB\xBF");
      // Each event ends in a line feed, which an editor may have taken from the last.
      cut_off = !event.ends_with('\n') && !trim(event).empty() && !Json::accept(event);
      if (cut_off) break;
      if (!trim(event).empty()) attempt(file, line, [&] { take(trim(event)); });
    }
    if ((cut_off || stream.cut_off()) && !may_be_cut_off) {
      throw InputError("", 0, "the event log is cut off",
                       "copy it again or, if its application never ended, keep '.inprogress' in its name");
    }
  }

  void take(std::string_view event) {
    const std::string type =
        event.starts_with('{') && event.ends_with('}') ? json_string(event, "Event") : "";
    if (type.empty()) throw InputError("", line, "this line of the event log is not a whole event");
    const std::string_view kind = after(type, "SparkListener");
    if (kind == "TaskEnd") {
      end_task(event);
    } else if (kind == "StageCompleted") {
      last_tasks.erase(json_integer(event, "Stage ID").value_or(-1));
      accumulators.add_stage(event, !json_from(event, "Failure Reason").starts_with('"'));
    } else if (kind == "DriverAccumUpdates") {
      accumulators.add_driver_updates(event);
    } else if (kind == "SQLExecutionStart") {
      start_execution(event);
    } else if (kind == "SQLAdaptiveExecutionUpdate") {
      execution_of(event).update = event;
    } else if (kind == "SQLExecutionEnd") {
      end_execution(event);
    } else if (kind == "JobStart") {
      start_job(event);
    } else if (kind == "JobEnd") {
      end_job(event);
    } else if (kind == "EnvironmentUpdate") {
      read_settings(json_value(event, "Spark Properties"), conf);
    } else if (kind == "ApplicationStart") {  // Logs may have been concatenated, and ids start again.
      end_application();
    }
  }

  void end_task(std::string_view event) {
    accumulators.add_task(event);
    if (json_from(event, "Reason").starts_with("\"Success\""))
      last_tasks[json_integer(event, "Stage ID").value_or(-1)] = event;
  }

  LoggedExecution& execution_of(std::string_view event) {
    const std::optional<int64_t> id = json_integer(event, "executionId");
    if (!id) throw InputError("", line, "this SQL event has no executionId");
    LoggedExecution& execution = executions[*id];
    execution.id = *id;
    execution.file = file;
    execution.line = line;
    return execution;
  }

  void start_execution(std::string_view event) {
    LoggedExecution& execution = execution_of(event);
    execution.description = json_string(event, "description");
    execution.call_site = user_frame(json_string(event, "details"));
    if (contains(execution.description, execution.call_site)) execution.call_site.clear();
    if (const int64_t millis = json_integer(event, "time").value_or(0); millis > 0)
      execution.day = millis / 1e3 / kSecondsPerDay;
    execution.conf = conf;
    read_settings(json_value(event, "modifiedConfigs"), execution.conf);
    execution.info = read_plan_info(event, line);
  }

  void end_execution(std::string_view event) {
    const auto found = executions.find(json_integer(event, "executionId").value_or(-1));
    if (found == executions.end()) return;
    LoggedExecution& execution = found->second;
    // Before 3.4 there is no message. Since then a cancelled job alone means nothing: adaptive plans do that.
    const std::string message = json_string(event, "errorMessage");
    const bool failed = json_from(event, "errorMessage").empty() ? execution.job_failed : !message.empty();
    execution.ending = failed ? Ending::Failed : Ending::Succeeded;
    execution.note_failure(message, place_for(execution));
    take_update(execution);
    ended.push_back(execution.id);
    if (ended.size() <= kWaitingExecutions) return;
    if (auto oldest = executions.extract(ended.front())) build_plan(oldest.mapped());
    ended.pop_front();
  }

  void start_job(std::string_view event) {
    const std::string_view properties = json_from(event, "Properties");
    const auto found = executions.find(json_integer(properties, "spark.sql.execution.id").value_or(-1));
    if (found == executions.end()) return;
    jobs[json_integer(event, "Job ID").value_or(-1)] = {found->first,
                                                        contains(properties, "broadcast exchange (runId")};
    if (found->second.call_site.empty()) found->second.call_site = json_string(properties, "callSite.short");
  }

  void end_job(std::string_view event) {
    const auto job = jobs.extract(json_integer(event, "Job ID").value_or(-1));
    if (job.empty() || json_string(event, "Result") != "JobFailed" ||
        !executions.contains(job.mapped().execution))
      return;
    LoggedExecution& execution = executions.at(job.mapped().execution);
    execution.job_failed = true;
    execution.note_failure(json_string(event, "Message"), place_for(execution), job.mapped().broadcasts);
  }

  /// A plan's incident has to be in the plan's own file.
  Span place_for(const LoggedExecution& execution) const {
    return {execution.file == file ? line : execution.line};
  }

  void take_update(LoggedExecution& execution) {
    const std::string event = std::exchange(execution.update, {});
    if (event.empty()) return;
    execution.initial = std::exchange(execution.info, {});
    attempt(execution.file, execution.line,
            [&] { execution.info = read_plan_info(event, execution.line, execution.initial.arena); });
  }

  void build_plan(LoggedExecution& execution) {
    take_update(execution);
    // Spark 4 logs a statement that it could not plan with a nameless operator.
    if (execution.info.operators.empty() || execution.info.operators[0].text.empty()) return;
    attempt(execution.file, execution.line, [&] {
      Plan plan = build_logged_plan(execution.info, accumulators, execution.ending);
      if (execution.ending == Ending::Succeeded && reads_only_delta_log(plan)) return;
      if (!execution.initial.operators.empty())
        keep_initial_plan(plan, [&] { return build_logged_plan(execution.initial, accumulators); });
      execution.describe(plan);
      tables.learn_and_complete(plan, execution.ending);
      plan.file = execution.file;
      plan.conf = std::move(execution.conf);
      if (sink && !input.plans.empty()) {
        sink(input.plans.back());
        input.plans.pop_back();
      }
      input.plans.push_back(std::move(plan));
    });
  }

  void end_application() {
    for (const auto& [stage, task] : std::exchange(last_tasks, {})) accumulators.add_stage(task, false);
    for (auto& [id, execution] : executions) build_plan(execution);
    executions.clear();
    ended.clear();
    jobs.clear();
    accumulators = {};
    tables = {};
  }
};

}  // namespace

bool is_event_log(std::string_view head) {
  consume(head, "\xEF\xBB\xBF");
  head = trim(head);
  if (!head.starts_with('{')) return false;
  const std::string_view type = before(json_from(before(head, "\n"), "Event"), ",");
  return contains(type, "Listener") || contains(type, "spark");
}

Input read_event_log(std::span<const LogPart> parts, bool in_progress, const PlanSink& sink) {
  EventLogReader reader{sink};
  for (const LogPart& part : parts)
    reader.attempt(part.file, reader.line, [&] { reader.read(part, in_progress && &part == &parts.back()); });
  reader.end_application();
  Input& input = reader.input;
  if (input.plans.empty() && input.errors.empty()) {
    input.recognised = false;
    input.errors.emplace_back(
        reader.file, 0, "the event log holds no SQL execution",
        "only DataFrame and SQL jobs have plans; of a rolling log, name the whole folder");
  }
  return std::move(input);
}

}  // namespace planlint

#include "base/units.h"
#include "report/forecast/reports.h"
#include "report/json_text.h"

namespace planlint {
namespace {

constexpr int kForecastVersion = 1;

OrderedJson day_or_null(std::optional<double> day) {
  return day ? OrderedJson(format_day(*day)) : OrderedJson();
}

OrderedJson growing_table_json(const GrowingTable& table) {
  OrderedJson json = {{"name", table.name}, {"unit", table.is_of_bytes ? "bytes" : "rows"},
                      {"size", table.size}, {"limit", table.limit},
                      {"growth", nullptr},  {"history", OrderedJson::object()}};
  if (!table.trend) return json;
  const Trend::Curve& curve = table.trend->likely();
  json["growth"] = {{"shape", curve.is_exponential ? "exponential" : "linear"},
                    {"share_per_day", curve.rate}};
  for (const Trend::Point& point : table.trend->points()) json["history"][format_day(point.day)] = point.size;
  return json;
}

OrderedJson milestone_json(const Milestone& milestone, double today) {
  const Finding& finding = milestone.finding;
  OrderedJson json = {
      {"rule", finding.rule},
      {"severity", name_of(finding.severity)},
      {"passes_spark_limit", finding.hard_limit.has_value()},
      {"file", finding.location.file},
      {"line", finding.location.line},
      {"message", finding.message},
      {"days", milestone.day ? OrderedJson(static_cast<int>(*milestone.day - today)) : OrderedJson()},
      {"date", day_or_null(milestone.day)},
      {"earliest", milestone.day ? day_or_null(milestone.earliest) : OrderedJson()},
      {"latest", day_or_null(milestone.latest)},
      {"factor", milestone.day ? OrderedJson() : OrderedJson(milestone.factor)},
      {"fails", milestone.fails},
      {"tables", OrderedJson::array()}};
  for (const GrowingTable& table : milestone.tables) json["tables"].push_back(growing_table_json(table));
  return json;
}

}  // namespace

std::string json_forecast(const Forecast& forecast, const ReportStyle&) {
  const std::string jobs = json_list(forecast.jobs.size(), [&](size_t i) {
    OrderedJson job = {{"name", forecast.jobs[i].name}, {"findings", OrderedJson::array()}};
    for (const Milestone& each : forecast.jobs[i].milestones)
      job["findings"].push_back(milestone_json(each, forecast.today));
    return job;
  });
  OrderedJson head = {
      {"version", kForecastVersion}, {"today", format_day(forecast.today)},
      {"fails", forecast.fails()},   {"tables_without_history", forecast.tables_without_history},
      {"notes", forecast.notes},     {"errors", OrderedJson::array()}};
  for (const InputError& error : forecast.errors) head["errors"].push_back(error_json(error));
  std::string text = dump_json(head);
  text.pop_back();
  return text + ",\n\"jobs\":" + jobs + "}\n";
}

}  // namespace planlint

#include <fmt/format.h>

#include "report/escape.h"
#include "report/forecast/chart.h"
#include "report/forecast/phrases.h"
#include "report/forecast/reports.h"
#include "report/page_parts.h"

namespace planlint {
namespace {

constexpr std::pair<std::string_view, std::string_view> kForecastStyles[] = {
#include "forecast_styles.inc"
};

std::string milestone_html(const Milestone& milestone, const Forecast& forecast, bool with_fix) {
  const Finding& finding = milestone.finding;
  std::string charts;
  for (const GrowingTable& table : milestone.tables) {
    charts += fmt::format(R"(<p class="message"><b>{}</b>: {}</p>{})", html_text(table.name),
                          growth_in_words(table), chart_of(table, milestone, forecast.today));
  }
  return fmt::format(
      R"(<article class="milestone {}"><div><h3>{}</h3><div class="when">{}</div>
<p class="message"><span class="badge">{}</span><span class="place">{}</span></p>
<p class="message">{}</p><p class="message when">{}</p></div><div>{}</div></article>
)",
      name_of(finding.severity), when_in_words(milestone, forecast), dates_in_words(milestone),
      html_text(label_of(milestone)), html_text(place_of(milestone)), html_text(finding.message),
      finding.fix.advice.empty() || !with_fix ? "" : "Fix: " + html_text(finding.fix.advice), charts);
}

}  // namespace

std::string html_forecast(const Forecast& forecast, const ReportStyle&) {
  const std::string summary = summary_line(forecast);
  const std::string styles = std::string(kForecastStyles[0].second).append(kForecastStyles[1].second);
  std::string html = page_start(summary, styles, /*has_script=*/false);
  html += fmt::format("<h1>planlint forecast <span>{}</span></h1>\n", summary);
  for (const InputError& error : forecast.errors) html += error_html(error);
  for (const std::string& note : forecast.notes) html += note_html(note);
  for (size_t rank = 0; rank < forecast.jobs.size() && !forecast.jobs[rank].milestones.empty(); ++rank) {
    html += fmt::format("<h2>{}. {}</h2>\n", rank + 1, html_text(forecast.jobs[rank].name));
    std::set<std::string> advised;
    for (const Milestone& milestone : forecast.jobs[rank].milestones)
      html += milestone_html(milestone, forecast,
                             advised.insert(milestone.finding.rule + place_of(milestone)).second);
  }
  return html + "</body></html>\n";
}

}  // namespace planlint

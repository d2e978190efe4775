#include "report/report.h"

namespace planlint {

std::span<const Format> all_formats() {
  static constexpr Format kFormats[] = {
      {"terminal", ".txt", terminal_report}, {"json", ".json", json_report},
      {"sarif", ".sarif", sarif_report},     {"junit", ".xml", junit_report},
      {"html", ".html", html_report, true},  {"markdown", ".md", markdown_report},
      {"github", "", github_report},         {"gitlab", "", gitlab_report}};
  return kFormats;
}

std::string_view planlint_version() { return PLANLINT_VERSION; }

}  // namespace planlint

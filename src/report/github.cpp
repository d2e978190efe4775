#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"
#include "report/escape.h"
#include "report/report.h"
#include "report/wording.h"
#include "settings/paths.h"

namespace planlint {
namespace {

// What the runner keeps of a step's annotations.
constexpr size_t kAnnotationsPerLevel = 10;
constexpr size_t kAnnotationBytes = 4'000;

std::string command_data(std::string_view text) {
  return replace_all(replace_all(text, "%", "%25"), "\n", "%0A");
}

std::string command_property(std::string_view text) {
  return replace_all(replace_all(command_data(log_text(text)), ":", "%3A"), ",", "%2C");
}

class Annotations {
 public:
  /// `message` must be safe in a log already.
  void add(Severity severity, std::string_view title, const Location& place, const std::string& message) {
    constexpr std::string_view kLevels[] = {"notice", "warning", "error"};
    const int level = static_cast<int>(severity);
    if (++counts_[level] > kAnnotationsPerLevel) {
      ++left_out_;
      return;
    }
    const std::string where = place.file.empty()
                                  ? ""
                                  : fmt::format("file={0},line={1},endLine={1},col={2},endColumn={3},",
                                                command_property(repository_path(place.file)),
                                                std::max(place.line, 1), place.column, place.end_column);
    text_ += fmt::format("::{} {}title={}::{}\n", kLevels[level], where, command_property(title),
                         command_data(shorten(message, kAnnotationBytes)));
  }

  std::string finish(const std::string& summary) const {
    const std::string rest = fmt::format("; {} not annotated, since GitHub shows {} of each level",
                                         format_count(left_out_), kAnnotationsPerLevel);
    return fmt::format("{}planlint: {}{}\n", text_, summary, left_out_ == 0 ? "" : rest);
  }

 private:
  std::string text_;
  size_t counts_[3] = {};
  size_t left_out_ = 0;
};

}  // namespace

std::string github_report(const Outcome& outcome, const ReportStyle&) {
  Annotations annotations;
  for (const InputError* error : outcome.errors()) {
    annotations.add(Severity::Error, "planlint", {error->file, error->line}, log_text(error_text(*error)));
  }
  for (const auto& [finding, file] : worst_first(outcome)) {
    annotations.add(finding->severity, finding->rule, finding->location,
                    log_text(finding->message) + plain_details(*finding, *file));
  }
  for (const std::string& note : outcome.notes)
    annotations.add(Severity::Note, "planlint", {}, log_text(note));
  return annotations.finish(summary_line(outcome));
}

}  // namespace planlint

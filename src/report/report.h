#pragma once

#include <span>
#include <string>
#include <string_view>

#include "gate/outcome.h"

namespace planlint {

struct ReportStyle {
  bool colour = false;
  bool trees = false;   ///< The terminal report starts with each plan's tree.
  bool errors = false;  ///< It holds the errors too, as when it goes to a file.
};

struct Format {
  std::string_view name;
  std::string_view extension;  ///< By which `--output` alone chooses it.
  std::string (*write)(const Outcome&, const ReportStyle&);
  bool needs_steps = false;
};

std::span<const Format> all_formats();

std::string_view planlint_version();

std::string terminal_report(const Outcome& outcome, const ReportStyle& style);
std::string json_report(const Outcome& outcome, const ReportStyle& style);
std::string sarif_report(const Outcome& outcome, const ReportStyle& style);
std::string junit_report(const Outcome& outcome, const ReportStyle& style);
std::string html_report(const Outcome& outcome, const ReportStyle& style);
std::string markdown_report(const Outcome& outcome, const ReportStyle& style);
std::string github_report(const Outcome& outcome, const ReportStyle& style);
std::string gitlab_report(const Outcome& outcome, const ReportStyle& style);

/// Each plan as a tree with its sizes and their sources, then its headroom where that was worked out.
std::string tree_report(const Outcome& outcome, const ReportStyle& style);

std::string terminal_error(const InputError& error, const ReportStyle& style);

}  // namespace planlint

#include "report/page_parts.h"

#include <fmt/format.h>

#include "report/escape.h"
#include "report/wording.h"

namespace planlint {

std::string page_start(std::string_view summary, std::string_view styles, bool has_script) {
  return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'{}">
<title>planlint: {}</title><style>{}</style></head><body>)",
                     has_script ? "; script-src 'unsafe-inline'" : "", summary, styles);
}

std::string badge(std::string_view tone, std::string_view text) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", tone, text);
}

std::string error_html(const InputError& error) {
  return fmt::format(R"(<p class="message">{}<b>{}</b> {}</p>)", badge("error", "unusable"),
                     html_text(place_of(error)), html_text(error_text(error)));
}

std::string note_html(std::string_view note) {
  return fmt::format(R"(<p class="message">{}{}</p>)", badge("note", "note"), html_text(note));
}

}  // namespace planlint

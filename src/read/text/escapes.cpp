#include "read/text/escapes.h"

#include <algorithm>

#include "base/text.h"
#include "read/text/lines.h"

namespace planlint {
namespace {

constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
    {"\\\"", "\""},   {"\\'", "'"},     {"\\\\", "\\"},       {"\\t", "\t"},    {"\\r", ""},
    {"\\/", "/"},     {"\\*", "*"},     {"\\_", "_"},         {"\\u003c", "<"}, {"\\u003C", "<"},
    {"\\u003d", "="}, {"\\u003D", "="}, {"\\u003e", ">"},     {"\\u003E", ">"}, {"\\u0026", "&"},
    {"&lt;", "<"},    {"&gt;", ">"},    {"&amp;", "&"},       {"&#39;", "'"},   {"&#x27;", "'"},
    {"&quot;", "\""}, {"&nbsp;", " "},  {kNoBreakSpace, " "}, {"{code}", ""},   {"{noformat}", ""},
    {"</code>", ""},  {"</pre>", ""},   {"</div>", ""},       {"</p>", ""}};

/// The length of the terminal's colour sequence with which the text starts; 0 if there is none.
size_t colour_length(std::string_view text) {
  const size_t end = text.starts_with("\x1B[") ? text.find_first_not_of("0123456789;", 2) : 0;
  return end > 0 && end < text.size() && text[end] == 'm' ? end + 1 : 0;
}

}  // namespace

bool is_marked_up(std::string_view text) {
  return contains(text, "\\*(") || contains(text, "\x1B[") || contains(text, "{code") ||
         contains(text, "{noformat}") || contains(text, kNoBreakSpace) ||
         (contains(text, "&lt;") && !contains(text, "struct<"));
}

std::string without_colours(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find('\x1B', 1));
    plain += piece.substr(colour_length(piece));
    text.remove_prefix(piece.size());
  }
  return plain;
}

std::string unescaped(std::string_view marked_up) {
  const std::string colourless = without_colours(marked_up);
  std::string plain;
  for (std::string_view text = colourless; !text.empty();) {
    const size_t special = std::min(text.find_first_of("\\&{<\xC2"), text.size());
    plain += text.substr(0, special);
    text.remove_prefix(special);
    const auto* escape =
        std::ranges::find_if(kEscapes, [&](const auto& each) { return text.starts_with(each.first); });
    if (escape != std::end(kEscapes)) {
      plain += escape->second;
      text.remove_prefix(escape->first.size());
    } else if (!text.empty()) {
      plain += text[0];
      text.remove_prefix(1);
    }
  }
  return plain;
}

std::string_view escaped_line_end(std::string_view line) {
  for (const std::string_view line_end : {"\\n\", \"", "\\n\",\"", "\\n", "<br>", "<br/>", "<br />"}) {
    for (size_t at = line.find(line_end); at != std::string_view::npos; at = line.find(line_end, at + 1)) {
      const std::string_view next = line.substr(at + line_end.size(), 100);
      if ((line.substr(0, at).ends_with("Plan ==") && !next.starts_with('"')) ||
          branch_column(next) != kNoBranch)
        return line_end;
    }
  }
  return "";
}

std::optional<std::string_view> quoted_line(std::string_view line, bool continues) {
  line = trim(line);
  if (!consume_suffix(line, ",") && !consume_suffix(line, " +")) consume(line, "+ ");
  if (line.size() < 2 || !consume(line, "\"") || !consume_suffix(line, "\"")) return std::nullopt;
  return consume_suffix(line, "\\n") || continues ? std::optional(line) : std::nullopt;
}

}  // namespace planlint

#pragma once

#include <optional>
#include <string>
#include <string_view>

// What JSON, source code, HTML, Markdown, Jira and terminals do to the characters of a plan.

namespace planlint {

/// Whether a text shows signs of markup that Spark would not have printed.
bool is_marked_up(std::string_view text);

/// The text without escapes, entities, colours and the tags around code.
std::string unescaped(std::string_view marked_up);

std::string without_colours(std::string_view text);

/// If one line holds a whole plan, what stands for its line ends; otherwise nothing.
std::string_view escaped_line_end(std::string_view line);

/// A notebook, or Java, keeps each line as a string of its own. Gives the text inside the quotes. The last
/// string of a run, which `continues` the one before, may have no line end.
std::optional<std::string_view> quoted_line(std::string_view line, bool continues);

}  // namespace planlint

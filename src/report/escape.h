#pragma once

#include <string>
#include <string_view>

// Names and literals from a plan can hold anything. Each of these keeps them text in one kind of output.

namespace planlint {

/// One line of valid UTF-8. Tabs and line ends become spaces. Other control characters, those that reorder
/// text and those that XML forbids become U+FFFD.
std::string printable(std::string_view text);

/// Also breaks "##[" and "##vso[", which CI runners obey anywhere in a line.
std::string log_text(std::string_view text);

/// For the start of a line, where they also obey "::".
std::string log_line(std::string_view text);

/// For an element's text or a quoted attribute.
std::string html_text(std::string_view text);

/// For a paragraph or a table cell. It makes no link, image, mention or markup.
std::string markdown_text(std::string_view text);

}  // namespace planlint

#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

// What the HTML pages have in common.

namespace planlint {

/// All up to the body's content. The page may fetch nothing, and runs a script only if it `has_script`.
std::string page_start(std::string_view summary, std::string_view styles, bool has_script);

std::string badge(std::string_view tone, std::string_view text);
std::string error_html(const InputError& error);
std::string note_html(std::string_view note);

}  // namespace planlint

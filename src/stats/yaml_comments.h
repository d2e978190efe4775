#pragma once

#include <string>
#include <string_view>

namespace planlint {

/// `fresh` with the comments of `old`, which YAML libraries drop. Each stands above the key that it was above
/// or beside or, where that key has no line of its own any more, above the nearest key around it.
std::string with_comments_of(std::string_view old, std::string_view fresh);

}  // namespace planlint

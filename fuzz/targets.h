#pragma once

#include <span>
#include <string_view>

namespace planlint {

/// Feeds bytes to one parser, and judges what comes out. It may refuse them, but only with an InputError.
struct FuzzTarget {
  std::string_view name;
  void (*parse)(std::string_view bytes);

  void run(std::string_view bytes) const;
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace planlint

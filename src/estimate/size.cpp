#include "estimate/size.h"

namespace planlint {

std::string_view name_of(Source source) {
  constexpr std::string_view kNames[] = {"unknown",   "presumed", "catalyst", "statistics",
                                         "projected", "measured", "plan"};
  return kNames[static_cast<int>(source)];
}

}  // namespace planlint

#pragma once

#include <cstdint>

namespace planlint {

/// Places in a sorted list, the end left out.
struct Run {
  int32_t begin = 0;
  int32_t end = 0;

  int32_t size() const { return end - begin; }
};

/// The first place of the run for which `holds` is false; it must be true before that and false after.
template <class Holds>
int32_t first_failing(Run run, const Holds& holds) {
  int32_t begin = run.begin;
  for (int32_t size = run.size(); size > 0;) {
    const int32_t half = size / 2;
    const bool passed = holds(begin + half);
    begin += passed ? half + 1 : 0;
    size = passed ? size - half - 1 : half;
  }
  return begin;
}

}  // namespace planlint

#include "base/threads.h"

#include <doctest/doctest.h>

#include <atomic>
#include <stdexcept>
#include <string>

namespace planlint {
namespace {

TEST_CASE("nested loops make each call once") {
  std::atomic<size_t> sum = 0;
  parallel_for(40, [&](size_t outer) { parallel_for(50, [&](size_t inner) { sum += 50 * outer + inner; }); });
  CHECK(sum == 2000 * 1999 / 2);
}

TEST_CASE("the lowest call that fails gives the error") {
  for (int round = 0; round < 100; ++round) {
    const auto fail_from_seven = [](size_t i) {
      if (i >= 7) throw std::runtime_error(std::to_string(i));
    };
    CHECK_THROWS_WITH(parallel_for(100, fail_from_seven), "7");
  }
}

TEST_CASE("the calls of one loop may all wait for another") {
  for (int round = 0; round < 100; ++round) {
    std::atomic<int> built = 0, seen = 0;
    ParallelLoop building(1, [&](size_t) { parallel_for(20, [&](size_t) { ++built; }); });
    parallel_for(10, [&](size_t) {
      building.wait();
      seen += built;
    });
    CHECK(seen == 200);
  }
}

}  // namespace
}  // namespace planlint

#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "read/run/counts.h"

namespace planlint {

/// The values of an application's size metrics. Spark logs running totals, so the latest value is the sum.
class Accumulators {
 public:
  struct Total {
    double value = 0;
    bool partial = false;
    std::span<const ProductShape> products;  ///< Of the stage that counted it.
  };

  /// Takes a StageCompleted event, or the last TaskEnd of a stage that has none.
  void add_stage(std::string_view event, bool finished);

  void add_driver_updates(std::string_view event);

  /// Null if there is none. Spark leaves out a total of zero.
  const Total* find(std::optional<int64_t> id) const;

 private:
  std::unordered_map<int64_t, Total> totals_;
  std::deque<std::vector<ProductShape>> products_;
};

}  // namespace planlint

#pragma once

#include <string_view>
#include <unordered_map>

#include "plan/plan.h"

namespace planlint {

/// The sizes that cost mode prints on the relations of the optimized logical plan. Its figures for other
/// operators are no evidence: a filter shrinks nothing there, and a join multiplies its sides.
class CatalystSizes {
 public:
  void read_line(std::string_view line, Arena& arena);

  /// Gives each scan the size of the relation that it reads.
  void apply_to(Plan& plan) const;

 private:
  std::unordered_map<int64_t, Measured> by_column_;
  std::unordered_map<std::string_view, Measured> by_table_;
};

}  // namespace planlint

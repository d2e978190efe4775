#pragma once

#include <vector>

#include "plan/plan.h"

namespace planlint {

/// Rows that were sampled by a hash of these columns: each key has all of its rows in the sample, or none.
struct KeyCut {
  std::vector<int64_t> columns;  ///< Empty for any other rows.
  double scale = 1;              ///< The keys that each sampled key stands for.

  /// Whether the cut's columns are all among these keys, so that no group is split.
  bool is_within(Exprs keys) const;

  /// Whether a join on these keys finds a key of one side in the other, as it would in production.
  bool matches(Exprs keys, const KeyCut& other, Exprs other_keys) const;

  /// The cut of a scan that gives `output`.
  static KeyCut of_scan(Exprs output, const std::vector<std::string>& names, double scale);

  /// The same columns under the ids that an operator gives them.
  KeyCut through(Exprs output) const;
};

}  // namespace planlint

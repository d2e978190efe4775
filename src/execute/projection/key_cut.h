#pragma once

#include <vector>

#include "execute/operators/operator.h"

namespace planlint {

/// Rows that were sampled by a hash of some columns: each key has all of its rows in the sample, or none.
struct KeyCut {
  /// For each column of the key, the ids that hold its value. Empty for any other rows.
  std::vector<ColumnIds> parts;
  double scale = 1;  ///< The keys that each sampled key stands for.

  /// The cut of a scan that gives `columns`.
  static KeyCut of_scan(const std::vector<ColumnInfo>& columns, const std::vector<std::string>& names,
                        double scale);

  /// Whether the cut's columns are all among these keys, so that no group is split.
  bool is_within(Exprs keys) const;

  /// Whether a join finds each key of this, its left side, in the right side as it would in production.
  bool matches(const Join& join, const KeyCut& right) const;

  /// The cut of such a join's result, where both sides' columns hold the key.
  KeyCut joined(const Join& join, const KeyCut& right) const;

  /// With the aliases that an operator gives its columns.
  KeyCut through(Exprs output) const;

  /// For an operator that gives the same columns under other ids.
  KeyCut renamed(const std::vector<ColumnInfo>& before, const std::vector<ColumnInfo>& after) const;
};

}  // namespace planlint

#pragma once

#include <span>

#include "stats/synopsis/sample.h"
#include "stats/synopsis/synopsis.h"

namespace planlint {

/// The sampled values of a key: the rows of its owner in their cells, and then the dangling ones in a further
/// cell.
struct ValueCells {
  ValueCells(const KeyDomain& domain, const TableSample& owner, std::span<const uint16_t> owner_cells,
             size_t cells);

  std::vector<double> weights;
  std::vector<uint16_t> cell_of_value;
  std::vector<double> cell_values;
};

/// Fills in how many of a reference's rows each value has, cell by cell, and how that goes together with the
/// domain's other references. The key must have its cells.
void describe_degrees(const KeyDomain& domain, const Reference& reference, const ValueCells& values,
                      SynopsisKey& key);

}  // namespace planlint

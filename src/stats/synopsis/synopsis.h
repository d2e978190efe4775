#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

// A table as a mixture: its rows fall into cells, and within a cell the columns are independent. A join key
// is one more column, whose value is the cell of the row that it refers to. docs/synopsis.md explains it.

namespace planlint {

struct ColumnStatistics;

/// No cell and no bin stands for fewer rows, so that none describes a row.
constexpr size_t kFewestRowsOfGroup = 10;

/// How the rows of each cell spread over some bins. Neighbouring cells that are alike share one histogram.
struct CellHistograms {
  size_t bins = 0;
  std::vector<uint16_t> run_lengths;  ///< The cells that each histogram is for.
  std::vector<float> shares;          ///< `bins` for each run. They add up to 1, or to 0 if it has no rows.

  std::span<const float> run(size_t index) const { return std::span(shares).subspan(index * bins, bins); }

  /// For each cell, the mean over its rows of a figure of their bins.
  std::vector<double> mean_by_cell(std::span<const double> by_bin) const;

  /// How many rows lie in each bin, if the cells have these.
  std::vector<double> rows_by_bin(std::span<const double> by_cell) const;
};

/// The bins of a column: null, then all values that have no bin of their own, then ranges or hashes.
struct ColumnBins {
  static constexpr size_t kNull = 0, kOther = 1, kFirst = 2;

  std::vector<double> edges;     ///< A range takes in its lower edge, and the last also its upper.
  std::vector<uint32_t> hashes;  ///< What `kept_hash` leaves of a value's, in rising order.
  std::vector<float> values;     ///< The distinct values in each bin; at least 1.

  /// For each bin, a number that a large share of its rows have, and that share; 0 if there is none.
  std::vector<std::pair<double, float>> modes;

  size_t size() const { return kFirst + hashes.size() + (edges.empty() ? 0 : edges.size() - 1); }

  size_t of_number(double value) const;
  size_t of_hash(uint64_t hash) const;
};

struct SynopsisColumn {
  std::string name;
  uint32_t figures = 0;  ///< The `digest_of` its typed figures. Once they change, they outrank the bins.
  double distinct = 0;
  bool is_whole = false;
  ColumnBins bins;
  CellHistograms histograms;

  /// How freely each column varies among rows that agree in this one, from 0 for not at all. A column of n
  /// values then has n to the power of `freedom / kFree`.
  std::vector<uint8_t> freedom;
  static constexpr double kFree = 100;
};

/// The values of a key that lie in one cell, and how a table uses them.
struct KeyCell {
  float keys = 0;
  float used = 1;       ///< The share of them that the table has.
  float degree = 1;     ///< Its mean rows for each of those.
  float variation = 0;  ///< The standard deviation of its rows for each key, over their mean.
};

/// Columns by which a table joins others.
struct SynopsisKey {
  std::vector<uint16_t> columns;
  uint64_t domain = 0;         ///< The same in all tables whose keys fall into the same cells.
  bool owned = false;          ///< It tells the table's rows apart, and its cells are the table's own.
  std::vector<KeyCell> cells;  ///< The last has the dangling values, which others have and the owner lacks.

  /// Among the keys that refer to the domain, its number, and how its rows for each value correlate with
  /// those of each earlier one, within a cell.
  uint16_t number = 0;
  std::vector<float> correlations;

  /// Unless it is owned, over the rows with no null in it.
  CellHistograms histograms;

  /// How much more often one of its rows and one of the other's share a value of a cell than by chance.
  double clumping_with(const SynopsisKey& other, size_t cell) const;

  bool shares_cells_with(const SynopsisKey& other) const {
    return domain == other.domain && cells.size() == other.cells.size();
  }
};

struct Synopsis {
  double rows = 0;                ///< Of the table when this was made.
  std::vector<double> cell_rows;  ///< The last is 0: that cell is for the dangling values of its keys.
  std::vector<SynopsisColumn> columns;
  std::vector<SynopsisKey> keys;
};

/// Of 8 significant bits, which packs well and gives away no count.
float roughly(double value);

/// The bits of a value's hash that may be stored.
uint32_t kept_hash(uint64_t hash);

/// Of the figures that say which values a column has.
uint32_t digest_of(const ColumnStatistics& column);

}  // namespace planlint

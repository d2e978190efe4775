#pragma once

#include <span>
#include <unordered_map>

#include "estimate/joint/formula.h"
#include "stats/statistics.h"
#include "stats/synopsis/synopsis.h"

namespace planlint {

/// A key of a synopsis among some columns.
struct KeyUse {
  int scan = -1;
  const SynopsisKey* key = nullptr;
  std::vector<size_t> positions;  ///< Of its columns among those.
  double growth = 1;              ///< Its values now for each that it had when the synopsis was made.
};

/// How the rows of a relation spread over a key's cells.
struct KeySpread {
  std::vector<double> rows;     ///< In each cell, the rows for each key.
  std::vector<double> present;  ///< In each cell, the share of the keys that some row has.
  double keys = 0;              ///< Those of all cells that some row has.
};

/// How the rows of a relation spread over a column's bins.
struct ValueSpread {
  std::vector<double> rows;
  std::vector<double> present;  ///< In each bin, the share of the values that some row has.
  double values = 0;            ///< Those of all bins that some row has.
  double domain = 0;            ///< The values of the bins that have any row.
  double sources = 0;           ///< The rows of the column's table that the relation's come from.
};

/// The joint distribution of a relation's columns: the synopses of its scans, the keys that join them into
/// trees, and the conditions that its rows have passed. Only ratios of its `mass` are used, so it need not
/// know what else has happened to the rows, or that a table has grown.
class Joint {
 public:
  Joint() = default;

  /// Of a table that has a synopsis. It is scan 0.
  explicit Joint(const TableStatistics& table);

  bool empty() const { return scans_.empty(); }
  int scans() const { return static_cast<int>(scans_.size()); }

  /// The rows that the synopses alone expect.
  double mass() const;

  std::vector<double> cell_rows(int scan) const;

  /// Null for a key that stands alone.
  const SynopsisColumn* column_at(Place place) const;

  /// Whether its bins still describe the column.
  bool is_current(Place place) const;

  /// Whether two places are of one row of a table.
  bool share_a_row(Place a, Place b) const { return a && b && root(a.scan) == root(b.scan); }

  /// Whether a test keeps some rows of a scan, and its bins do not tell which.
  bool has_blind_test(int scan) const;

  /// The keys whose columns are all among these.
  std::vector<KeyUse> keys_among(std::span<const Place> places) const;

  /// The keys that have all these columns, and more. The others' position is the number of places.
  std::vector<KeyUse> keys_around(std::span<const Place> places) const;

  /// Nothing if that would take too many terms, or leave no row.
  std::optional<Joint> filtered(const Formula& condition) const;

  /// All pairs of rows. The scans of `right` come after these. It is empty if it would be too large.
  Joint crossed(const Joint& right) const;

  /// The pairs that agree in a key of each side. Both are of one domain.
  std::optional<Joint> joined(const KeyUse& own, const Joint& right, KeyUse other) const;

  /// The rows whose key is kept, by the share of each cell's keys that is.
  std::optional<Joint> with_keys(const KeyUse& use, std::vector<double> kept) const;

  KeySpread spread(const KeyUse& use, double rows) const;

  ValueSpread spread(Place place, double rows) const;

  /// The power of its distinct values that a column has among rows that agree in the `given` ones.
  double freedom(Place place, std::span<const Place> given) const;

  /// At least how many rows share each combination of these columns' values, on average.
  double rows_that_agree(std::span<const Place> places) const;

  /// Adds a key that stands alone, with so many rows for each key of a cell.
  Place add_key(const KeyUse& use, std::vector<double> rows);

 private:
  /// A table, or only the values of a key.
  struct Scan {
    const TableStatistics* table = nullptr;
    const Synopsis* synopsis = nullptr;
    const SynopsisKey* key = nullptr;
    double growth = 1;
    int same_as = -1;  ///< The scan that a join has shown to be of the same row.
  };

  /// The rows of `from` refer to those of `to`.
  struct Edge {
    int from;
    const SynopsisKey* key;
    int to;

    int beyond(int scan) const { return scan == from ? to : from; }
  };

  using Known = std::unordered_map<uint64_t, std::vector<double>>;

  int root(int scan) const { return scans_[scan].same_as < 0 ? scan : root(scans_[scan].same_as); }
  int scan_of_values(const KeyUse& use);
  void unify(int a, int b);
  void forget_copied_tests(std::span<const KeyUse> uses);
  void add_test(Place place, std::vector<double> passing);
  std::vector<double> not_null(Place place) const;
  void move_tests_to_roots(Formula& formula) const;
  std::vector<int> trees() const;
  std::vector<double> passing_by_cell(const Term& term, int scan) const;
  uint64_t digest(const Term& term, int scan) const;
  uint64_t digest(const Term& term, const Edge& edge, int receiver) const;
  const std::vector<double>& message(const Term& term, const Edge& edge, int receiver) const;
  std::vector<double> weights(const Term& term, int scan, const Edge* entered) const;
  std::vector<double> weights(int scan) const;

  /// The columns by which rows of a scan were filtered or failed to join, each with the share that passed.
  std::vector<std::pair<int, double>> thinned_columns(int scan) const;
  std::vector<double> rows_for_each_key(const Edge& edge) const;
  KeySpread spread(int scan, double rows_of_mass, double growth) const;

  std::vector<Scan> scans_;
  std::vector<Edge> edges_;
  Formula formula_ = Formula(1);
  mutable std::optional<double> mass_;

  /// Weights by cell, under a `digest` of what they depend on. An operator leaves most of the tree as it was,
  /// so a joint shares them with those that are made from it.
  std::shared_ptr<Known> known_;
};

}  // namespace planlint

// How many different values the rows of a joint distribution have.

#include <algorithm>
#include <cmath>

#include "estimate/joint/joint.h"
#include "estimate/joint/vectors.h"
#include "estimate/size.h"

namespace planlint {
namespace {

/// A condition that keeps more is no reason to think that it picks among a key's rows.
constexpr double kKeepsNearlyAll = 0.8;

/// A column with fewer values among some rows is the same in all of them.
constexpr double kFixedValues = 1.5;

double freedom_given(const Synopsis& synopsis, int column, std::span<const int> given) {
  double freedom = SynopsisColumn::kFree;
  for (const int each : given) freedom = std::min<double>(freedom, synopsis.columns[each].freedom[column]);
  return freedom / SynopsisColumn::kFree;
}

double values_given(const Synopsis& synopsis, int column, std::span<const int> given) {
  return std::pow(synopsis.columns[column].distinct, freedom_given(synopsis, column, given));
}

/// Of so many rows, those that agree with one of them in a column that has so many values.
double rows_alike(double rows, double values) { return 1 + std::max(0.0, rows - 1) / values; }

/// How often two rows with one key have the same value in a column, beyond chance.
double agreement(const Synopsis& synopsis, int column, int key) {
  const double chance = 1 / std::max(2.0, synopsis.columns[column].distinct);
  return (std::pow(chance, freedom_given(synopsis, column, {&key, 1})) - chance) / (1 - chance);
}

/// The share of `trials` tries, each with this chance, of which any succeeds.
double any_of_tries(double chance, double trials) {
  return 1 - std::pow(1 - std::clamp(chance, 0.0, 1.0), trials);
}

}  // namespace

// By the first term, which has the tests that all have.
std::vector<std::pair<int, double>> Joint::thinned_columns(int scan) const {
  std::vector<std::pair<int, double>> thinned;
  const Synopsis& synopsis = *scans_[scan].synopsis;
  const auto add = [&](int column, std::span<const double> passing) {
    const double share = dot(synopsis.cell_rows, passing) / synopsis.rows;
    if (share < kKeepsNearlyAll) thinned.emplace_back(column, share);
  };
  for (const BinTest& test : formula_[0].tests) {
    if (test.place.scan != scan || column_at(test.place) == nullptr) continue;
    add(test.place.column, column_at(test.place)->histograms.mean_by_cell(*test.passing));
  }
  for (const Edge& edge : edges_) {
    if (edge.from == scan) add(edge.key->columns[0], message(formula_[0], edge, scan));
  }
  return thinned;
}

// By the histograms, so that their rounding does not pass for a filter.
std::vector<double> Joint::rows_for_each_key(const Edge& edge) const {
  Joint whole;
  whole.scans_ = {scans_[edge.from], {.key = edge.key}};
  whole.edges_ = {{0, edge.key, 1}};
  whole.known_ = known_;
  for (const int column : edge.key->columns) whole.add_test({0, column}, whole.not_null({0, column}));
  return whole.message(whole.formula_[0], whole.edges_[0], 1);
}

// A key's rows pass or fail together where they agree in what is tested, as the items of an order do in its
// day.
KeySpread Joint::spread(int scan, double rows_of_mass, double growth) const {
  const auto referring = std::ranges::find(edges_, scan, &Edge::to);
  double tries_of_row = 1;
  if (referring != edges_.end() && referring->key->columns.size() == 1) {
    const Synopsis& synopsis = *scans_[referring->from].synopsis;
    const int key = referring->key->columns[0];
    std::optional<double> together;
    for (const auto& [column, share] : thinned_columns(referring->from)) {
      if (column != key) together = least(together, agreement(synopsis, column, key));
    }
    if (together > 0)
      tries_of_row = 1 / rows_alike(synopsis.rows / synopsis.columns[key].distinct, 1 / *together);
  }
  const std::vector<double> keys = cell_rows(scan);
  const std::vector<double> unfiltered =
      referring == edges_.end() ? std::vector<double>(keys.size(), 1) : rows_for_each_key(*referring);
  KeySpread result{.rows = weights(scan)};
  for (size_t cell = 0; cell < keys.size(); ++cell) {
    const double rows = result.rows[cell] =
        keys[cell] > 0 ? std::max(0.0, result.rows[cell] * rows_of_mass / growth) : 0;
    const KeyCell use = referring == edges_.end() ? KeyCell{} : referring->key->cells[cell];
    const double kept = unfiltered[cell] > 0 ? rows / unfiltered[cell] : 0;
    result.present.push_back(use.used * any_of_tries(kept, std::max(1.0, use.degree * tries_of_row)));
    result.keys += result.present.back() * keys[cell] * growth;
  }
  return result;
}

KeySpread Joint::spread(const KeyUse& use, double rows) const {
  Joint with_values = *this;
  const int values = with_values.scan_of_values(use);
  return with_values.spread(values, rows / mass(), std::max(use.growth, with_values.scans_[values].growth));
}

ValueSpread Joint::spread(Place place, double rows) const {
  place.scan = root(place.scan);
  const SynopsisColumn& column = *column_at(place);
  const double growth = scans_[place.scan].growth;
  const KeySpread sources = spread(place.scan, rows / mass(), growth);
  std::vector<double> passing(column.bins.size());  // What any term lets through.
  for (const Term& term : formula_) {
    const auto test = std::ranges::find(term.tests, place, &BinTest::place);
    for (size_t bin = 0; bin < passing.size(); ++bin)
      passing[bin] = std::max(passing[bin], test == term.tests.end() ? 1 : (*test->passing)[bin]);
  }
  const std::vector<double> table = cell_rows(place.scan), passed = column.histograms.mean_by_cell(passing);
  const auto by_bin = [&](std::vector<double> of_each_row) {
    for (size_t cell = 0; cell < table.size(); ++cell)
      of_each_row[cell] *= passed[cell] > 0 ? table[cell] / passed[cell] : 0;
    return column.histograms.rows_by_bin(of_each_row);
  };
  const std::vector<double> all = column.histograms.rows_by_bin(table), kept = by_bin(sources.present);
  ValueSpread result{
      .rows = by_bin(sources.rows), .present = std::vector<double>(all.size()), .sources = sources.keys};
  for (size_t bin = 0; bin < all.size(); ++bin) {
    result.rows[bin] *= passing[bin] * growth;
    if (bin == ColumnBins::kNull || !(kept[bin] > 0)) continue;
    const double values = column.bins.values[bin];
    result.present[bin] =
        passing[bin] * any_of_tries(kept[bin] / all[bin], std::max(1.0, all[bin] * growth / values));
    result.values += values * result.present[bin];
    result.domain += values * passing[bin] * any_of_tries(kept[bin] / all[bin], all[bin] * growth);
  }
  return result;
}

double Joint::freedom(Place place, std::span<const Place> given) const {
  if (column_at(place) == nullptr) return 1;
  std::vector<int> columns;
  for (const Place each : given) {
    if (share_a_row(place, each) && column_at(each) != nullptr) columns.push_back(each.column);
  }
  return freedom_given(*scans_[place.scan].synopsis, place.column, columns);
}

// The columns of other tables are functions of the keys that lead to them.
double Joint::rows_that_agree(std::span<const Place> places) const {
  std::vector<int> columns;
  int centre = -1;
  for (const Place place : places) {
    if (!place || column_at(place) == nullptr) return 1;
    int scan = root(place.scan);
    std::vector<int> own{place.column};
    for (auto edge = std::ranges::find(edges_, scan, &Edge::to); edge != edges_.end();
         edge = std::ranges::find(edges_, scan, &Edge::to)) {
      scan = edge->from;
      own.assign(edge->key->columns.begin(), edge->key->columns.end());
    }
    if (std::exchange(centre, scan) != scan && !columns.empty()) return 1;
    columns.insert(columns.end(), own.begin(), own.end());
  }
  if (columns.empty()) return 1;
  const Synopsis& synopsis = *scans_[centre].synopsis;
  std::ranges::sort(columns, std::greater(), [&](int column) { return synopsis.columns[column].distinct; });
  double rows = std::max(1.0, synopsis.rows / synopsis.columns[columns[0]].distinct);
  for (size_t i = 1; i < columns.size(); ++i)
    rows = rows_alike(rows, values_given(synopsis, columns[i], std::span(columns).first(i)));
  for (const auto& [column, share] : thinned_columns(centre))
    rows = rows_alike(rows, values_given(synopsis, column, columns) < kFixedValues ? 1 : 1 / share);
  return rows;
}

}  // namespace planlint

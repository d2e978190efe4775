#include "estimate/joint/joint.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "stats/synopsis/stored_synopsis.h"

namespace planlint {
namespace {

/// Each operator walks all scans, so a longer chain of joins starts afresh.
constexpr int kMostScans = 48;

std::optional<Joint> if_any_row(Joint joint) {
  return !joint.empty() && joint.mass() > 0 ? std::optional(std::move(joint)) : std::nullopt;
}

}  // namespace

Joint::Joint(const TableStatistics& table) : known_(std::make_shared<Known>()) {
  const Synopsis& synopsis = table.synopsis->get();
  mass_ = std::reduce(synopsis.cell_rows.begin(), synopsis.cell_rows.end());
  scans_.push_back(
      {.table = &table, .synopsis = &synopsis, .growth = table.rows.value_or(*mass_) / synopsis.rows});
}

const SynopsisColumn* Joint::column_at(Place place) const {
  return place.column == Place::kCells ? nullptr : &scans_[place.scan].synopsis->columns[place.column];
}

bool Joint::is_current(Place place) const {
  const SynopsisColumn* column = column_at(place);
  const ColumnStatistics* typed =
      column == nullptr ? nullptr : scans_[place.scan].table->column(column->name);
  return typed != nullptr && digest_of(*typed) == column->figures;
}

bool Joint::has_blind_test(int scan) const {
  return std::ranges::any_of(formula_[0].tests, [&](const BinTest& test) {
    if (test.place.scan != root(scan) || column_at(test.place) == nullptr) return false;
    const double share = (*test.passing)[ColumnBins::kOther];
    return share > 0 && share < 1;
  });
}

std::vector<KeyUse> Joint::keys_among(std::span<const Place> places) const {
  std::vector<KeyUse> uses;
  for (size_t first = 0; first < places.size(); ++first) {
    const Place place = places[first];
    if (!place) continue;
    const Scan& scan = scans_[place.scan];
    if (place.column == Place::kCells) {
      uses.push_back({place.scan, scan.key, {first}, scan.growth});
      continue;
    }
    for (const SynopsisKey& key : scan.synopsis->keys) {
      if (key.columns[0] != place.column) continue;
      KeyUse use{place.scan, &key, {first}, scan.growth};
      for (const int column : std::span(key.columns).subspan(1))
        use.positions.push_back(std::ranges::find(places, Place{place.scan, column}) - places.begin());
      if (!key.owned && key.columns.size() == 1) {  // More rows of a table need not bring more keys.
        const SynopsisColumn& column = *column_at(place);
        const ColumnStatistics* typed = scan.table->column(column.name);
        use.growth = typed != nullptr && typed->distinct ? *typed->distinct / column.distinct : 1;
      }
      if (std::ranges::max(use.positions) < places.size() && use.growth > 0) uses.push_back(std::move(use));
    }
  }
  return uses;
}

std::vector<KeyUse> Joint::keys_around(std::span<const Place> places) const {
  std::vector<KeyUse> uses;
  if (places.size() < 2 || !places[0] || column_at(places[0]) == nullptr) return uses;
  const Scan& scan = scans_[places[0].scan];
  for (const SynopsisKey& key : scan.synopsis->keys) {
    KeyUse use{places[0].scan, &key, {}, scan.growth};
    for (const int column : key.columns)
      use.positions.push_back(std::ranges::find(places, Place{use.scan, column}) - places.begin());
    const size_t missing = std::ranges::count(use.positions, places.size());
    if (missing > 0 && key.columns.size() - missing == places.size()) uses.push_back(std::move(use));
  }
  return uses;
}

std::vector<double> Joint::cell_rows(int scan) const {
  if (scans_[scan].synopsis != nullptr) return scans_[scan].synopsis->cell_rows;
  std::vector<double> rows;
  for (const KeyCell& cell : scans_[scan].key->cells) rows.push_back(cell.keys);
  return rows;
}

void Joint::move_tests_to_roots(Formula& formula) const {
  for (Term& term : formula) {
    for (BinTest test : std::exchange(term.tests, {})) {
      test.place.scan = root(test.place.scan);
      term.add(test);
    }
  }
}

void Joint::add_test(Place place, std::vector<double> passing) {
  const BinTest test(place, std::move(passing));
  for (Term& term : formula_) term.add(test);
  mass_.reset();
}

std::vector<double> Joint::not_null(Place place) const {
  std::vector<double> passing(column_at(place)->bins.size(), 1);
  passing[ColumnBins::kNull] = 0;
  return passing;
}

std::optional<Joint> Joint::filtered(const Formula& condition) const {
  Formula own = condition;
  move_tests_to_roots(own);
  std::optional<Formula> formula = both(formula_, own);
  if (!formula) return std::nullopt;
  Joint result = *this;
  result.formula_ = std::move(*formula);
  result.mass_.reset();
  return if_any_row(std::move(result));
}

Joint Joint::crossed(const Joint& right) const {
  const int offset = scans();
  Formula shifted = right.formula_;
  for (Term& term : shifted) {
    for (BinTest& test : term.tests) test.place.scan += offset;
  }
  std::optional<Formula> formula = both(formula_, shifted);
  if (!formula || offset + right.scans() > kMostScans || !std::isnormal(mass() * right.mass())) return {};
  Joint result = *this;
  result.formula_ = std::move(*formula);
  result.mass_ = mass() * right.mass();
  if (right.scans() > offset) result.known_ = right.known_;
  for (Scan scan : right.scans_) {
    if (scan.same_as >= 0) scan.same_as += offset;
    result.scans_.push_back(scan);
  }
  for (const Edge& edge : right.edges_)
    result.edges_.push_back({edge.from + offset, edge.key, edge.to + offset});
  return result;
}

// The scan whose rows are the key's values. One is added if the plan has not joined their owner.
int Joint::scan_of_values(const KeyUse& use) {
  const int from = root(use.scan);
  if (use.key->owned || scans_[use.scan].synopsis == nullptr) return from;
  for (const Edge& edge : edges_) {
    if (edge.from == from && edge.key == use.key) return edge.to;
  }
  for (const int column : use.key->columns) add_test({from, column}, not_null({from, column}));
  edges_.push_back({from, use.key, scans()});
  scans_.push_back({.key = use.key, .growth = use.growth});
  return scans() - 1;
}

// The two are of different trees. Where both refer to a table, they refer to the same row of it.
void Joint::unify(int a, int b) {
  if (scans_[a].synopsis == nullptr) std::swap(a, b);
  scans_[b].same_as = a;
  mass_.reset();
  move_tests_to_roots(formula_);
  std::vector<std::pair<int, int>> alike;
  for (Edge edge : std::exchange(edges_, {})) {
    edge = {root(edge.from), edge.key, root(edge.to)};
    const auto twin = std::ranges::find_if(
        edges_, [&](const Edge& each) { return each.from == edge.from && each.key == edge.key; });
    if (twin == edges_.end()) {
      edges_.push_back(edge);
    } else {
      alike.emplace_back(twin->to, edge.to);
    }
  }
  for (const auto& [first, second] : alike) unify(root(first), root(second));
}

// Spark copies a filter on a key to all keys that are joined with it, where it takes away no more rows.
void Joint::forget_copied_tests(std::span<const KeyUse> uses) {
  for (Term& term : formula_) {
    std::vector<bool> is_tested(uses[0].key->columns.size());
    std::set<std::pair<int, const SynopsisKey*>> seen;
    for (const KeyUse& use : uses) {
      if (scans_[use.scan].synopsis == nullptr || !seen.emplace(root(use.scan), use.key).second) continue;
      for (size_t i = 0; i < std::min(is_tested.size(), use.key->columns.size()); ++i) {
        const auto test =
            std::ranges::find(term.tests, Place{root(use.scan), use.key->columns[i]}, &BinTest::place);
        if (test == term.tests.end() || *test->passing == not_null(test->place)) continue;
        if (is_tested[i]) *test = {test->place, not_null(test->place)};
        is_tested[i] = true;
      }
    }
  }
}

std::optional<Joint> Joint::joined(const KeyUse& own, const Joint& right, KeyUse other) const {
  Joint result = crossed(right);
  if (result.empty()) return std::nullopt;
  other.scan += scans();
  const int values = result.scan_of_values(own);
  const int other_values = result.scan_of_values(other);
  const Synopsis *first = result.scans_[values].synopsis, *second = result.scans_[other_values].synopsis;
  if (first != nullptr && second != nullptr && first != second) return std::nullopt;  // A copied entry.
  result.unify(values, other_values);
  std::vector<KeyUse> uses;  // The owner comes last, since the others' rows tell more of the join.
  for (const Edge& edge : result.edges_) {
    if (edge.to == result.root(values) && edge.key->shares_cells_with(*own.key))
      uses.push_back({edge.from, edge.key});
  }
  uses.insert(uses.end(), {own, other});
  result.forget_copied_tests(uses);
  return if_any_row(std::move(result));
}

std::optional<Joint> Joint::with_keys(const KeyUse& use, std::vector<double> kept) const {
  Joint result = *this;
  const int values = result.scan_of_values(use);
  return result.filtered(formula_of({values}, std::move(kept)));
}

Place Joint::add_key(const KeyUse& use, std::vector<double> rows) {
  if (empty()) known_ = std::make_shared<Known>();
  const Place place{scans()};
  scans_.push_back({.key = use.key, .growth = use.growth});
  add_test(place, std::move(rows));
  return place;
}

}  // namespace planlint

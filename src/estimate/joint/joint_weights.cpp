// How many of a joint distribution's rows come from each cell. This is belief propagation, which is exact on
// a tree.

#include <xxhash.h>

#include <array>

#include "estimate/joint/joint.h"
#include "estimate/joint/vectors.h"

namespace planlint {
namespace {

uint64_t digest_after(uint64_t before, const void* subject, uint64_t figure) {
  const std::array<uint64_t, 3> parts{before, reinterpret_cast<uintptr_t>(subject), figure};
  return XXH3_64bits(parts.data(), sizeof parts);
}

/// Of two tests, the one that passes fewer rows passes only rows that the other does.
void keep_same_rows(std::vector<double>& passing, std::span<const double> other,
                    std::span<const double> rows) {
  const double fewer = std::min(dot(passing, rows), dot(other, rows));
  std::ranges::transform(passing, other, passing.begin(), std::ranges::min);
  const double both = dot(passing, rows);
  for (double& share : passing) share = both > 0 ? std::min(1.0, share * fewer / both) : 0;
}

}  // namespace

// Cells do not part all values of a column that follows from another, as a state does from a city. Whoever
// tests both is taken to mean the same rows.
std::vector<double> Joint::passing_by_cell(const Term& term, int scan) const {
  constexpr double kFollows = 0.15 * SynopsisColumn::kFree, kFewestRowsOfValue = 4;
  const auto follows = [&](Place place, Place from) {
    const SynopsisColumn* column = column_at(from);
    return column != nullptr && column_at(place) != nullptr && column->freedom[place.column] < kFollows &&
           column->distinct * kFewestRowsOfValue <= scans_[scan].synopsis->rows;
  };
  const std::vector<double> rows = cell_rows(scan);
  std::vector<std::pair<Place, std::vector<double>>> groups;
  for (const BinTest& test : term.tests) {
    if (test.place.scan != scan) continue;
    const SynopsisColumn* column = column_at(test.place);
    std::vector<double> passing =
        column == nullptr ? *test.passing : column->histograms.mean_by_cell(*test.passing);
    const auto group = std::ranges::find_if(groups, [&](const auto& each) {
      return follows(test.place, each.first) || follows(each.first, test.place);
    });
    if (group == groups.end()) {
      groups.emplace_back(test.place, std::move(passing));
      continue;
    }
    if (follows(group->first, test.place)) group->first = test.place;
    keep_same_rows(group->second, passing, rows);
  }
  std::vector<double> result(rows.size(), 1);
  for (const auto& [place, passing] : groups) multiply(result, passing);
  return result;
}

// Of the tests of a scan, and nothing else.
uint64_t Joint::digest(const Term& term, int scan) const {
  const Scan& own = scans_[scan];
  uint64_t digest = digest_after(0, own.synopsis, reinterpret_cast<uintptr_t>(own.key));
  for (const BinTest& test : term.tests) {
    if (test.place.scan == scan) digest = digest_after(digest, column_at(test.place), test.digest);
  }
  return digest;
}

// Of all that a message depends on.
uint64_t Joint::digest(const Term& term, const Edge& edge, int receiver) const {
  const int sender = edge.beyond(receiver);
  uint64_t result = digest_after(digest(term, sender), edge.key, sender == edge.to ? 1 : 0);
  for (const Edge& next : edges_) {
    if (&next != &edge && (next.from == sender || next.to == sender))
      result = digest_after(result, nullptr, digest(term, next, sender));
  }
  return result;
}

// For a row of each of the receiver's cells, the rows that it makes with all that lies beyond the edge.
const std::vector<double>& Joint::message(const Term& term, const Edge& edge, int receiver) const {
  std::vector<double>& known = (*known_)[digest(term, edge, receiver)];
  if (!known.empty()) return known;
  std::vector<double> beyond = weights(term, edge.beyond(receiver), &edge);
  const std::vector<double> rows = cell_rows(edge.beyond(receiver));
  if (receiver == edge.from) {
    if (rows.back() == 0) beyond.back() = 0;  // Dangling keys find no row.
    return known = edge.key->histograms.mean_by_cell(beyond);
  }
  multiply(beyond, rows);
  known = edge.key->histograms.rows_by_bin(beyond);
  for (size_t cell = 0; cell < known.size(); ++cell)
    known[cell] /= std::max(1.0F, edge.key->cells[cell].keys);
  return known;
}

// For a row of each cell, the rows that it makes with all that it is joined to, but not by `entered`.
std::vector<double> Joint::weights(const Term& term, int scan, const Edge* entered) const {
  std::vector<double>& passing = (*known_)[digest(term, scan)];
  if (passing.empty()) passing = passing_by_cell(term, scan);
  std::vector<double> result = passing;
  std::vector<const SynopsisKey*> referring;
  for (const Edge& edge : edges_) {
    if (&edge != entered && (edge.from == scan || edge.to == scan))
      multiply(result, message(term, edge, scan));
    if (edge.to != scan) continue;
    for (size_t cell = 0; !referring.empty() && cell < result.size(); ++cell) {
      double clumping = 0;
      for (const SynopsisKey* other : referring)
        clumping = std::max(clumping, edge.key->clumping_with(*other, cell));
      result[cell] *= clumping;
    }
    referring.push_back(edge.key);
  }
  return result;
}

// For each scan, the first of its tree.
std::vector<int> Joint::trees() const {
  std::vector<int> first(scans_.size());
  for (int scan = 0; scan < scans(); ++scan) first[scan] = root(scan);
  for (const Edge& edge : edges_) std::ranges::replace(first, int{first[edge.from]}, int{first[edge.to]});
  return first;
}

// Over all terms and trees.
std::vector<double> Joint::weights(int scan) const {
  const std::vector<int> tree_of = trees();
  std::vector<double> sum(cell_rows(scan).size());
  for (const Term& term : formula_) {
    double factor = term.factor;
    for (int other = 0; other < scans(); ++other) {
      if (tree_of[other] == other && other != tree_of[scan])
        factor *= dot(weights(term, other, nullptr), cell_rows(other));
    }
    const std::vector<double> own = weights(term, scan, nullptr);
    for (size_t cell = 0; cell < sum.size(); ++cell) sum[cell] += factor * own[cell];
  }
  return sum;
}

double Joint::mass() const {
  if (!mass_) mass_ = empty() ? 1 : dot(weights(root(0)), cell_rows(root(0)));
  return *mass_;
}

}  // namespace planlint

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

// A condition in the terms of synopses.

namespace planlint {

/// A column of one scan's synopsis.
struct Place {
  static constexpr int kCells = -1;  ///< In place of a column: the cells themselves.

  int scan = -1;
  int column = kCells;

  explicit operator bool() const { return scan >= 0; }
  bool operator==(const Place&) const = default;
};

/// The share of each bin's rows that pass.
struct BinTest {
  BinTest(Place place, std::vector<double> shares);

  Place place;
  std::shared_ptr<const std::vector<double>> passing;
  uint64_t digest;  ///< Of `passing`.
};

/// The rows that pass all the tests, each of another place, times a factor that may be negative.
struct Term {
  double factor = 1;
  std::vector<BinTest> tests;

  /// Two tests of one column are taken to overlap as far as they can, as a repeated filter does, unless they
  /// are `independent`.
  void add(const BinTest& test, bool independent = false);
};

/// A sum of terms: `a OR b` is a + b - ab.
using Formula = std::vector<Term>;

Formula formula_of(Place place, std::vector<double> passing);

// Each gives nothing where the result would have too many terms.
std::optional<Formula> both(const Formula& a, const Formula& b);
std::optional<Formula> either(const Formula& a, const Formula& b);
Formula negated(const Formula& formula);

}  // namespace planlint

#include "estimate/joint/formula.h"

#include <xxhash.h>

#include <algorithm>

#include "stats/synopsis/synopsis.h"

namespace planlint {
namespace {

constexpr size_t kMostTerms = 32;

bool passes_nothing(const BinTest& test) {
  return std::ranges::all_of(*test.passing, [](double share) { return share == 0; });
}

Formula product(const Formula& a, const Formula& b, bool independent) {
  Formula result;
  for (const Term& first : a) {
    for (const Term& second : b) {
      Term term = first;
      term.factor *= second.factor;
      for (const BinTest& test : second.tests) term.add(test, independent);
      if (std::ranges::none_of(term.tests, passes_nothing)) result.push_back(std::move(term));
    }
  }
  return result;
}

/// Terms that test only one column, and the same, become one.
void add_term(Formula& sum, const Term& term, double sign) {
  const auto alike = std::ranges::find_if(sum, [&](const Term& each) {
    return each.tests.size() == 1 && term.tests.size() == 1 && each.tests[0].place == term.tests[0].place;
  });
  if (alike == sum.end()) return sum.push_back({sign * term.factor, term.tests});
  std::vector<double> passing = *alike->tests[0].passing;
  for (size_t bin = 0; bin < passing.size(); ++bin)
    passing[bin] = alike->factor * passing[bin] + sign * term.factor * (*term.tests[0].passing)[bin];
  *alike = formula_of(term.tests[0].place, std::move(passing))[0];
}

std::optional<Formula> if_short(Formula formula) {
  return formula.size() <= kMostTerms ? std::optional(std::move(formula)) : std::nullopt;
}

}  // namespace

BinTest::BinTest(Place place, std::vector<double> shares)
    : place(place),
      passing(std::make_shared<std::vector<double>>(std::move(shares))),
      digest(XXH3_64bits(passing->data(), passing->size() * sizeof(double))) {}

void Term::add(const BinTest& test, bool independent) {
  const auto same = std::ranges::find(tests, test.place, &BinTest::place);
  if (same == tests.end()) return tests.push_back(test);
  std::vector<double> passing = *same->passing;
  for (size_t bin = 0; bin < passing.size(); ++bin) {
    const double other = (*test.passing)[bin];
    passing[bin] = independent || test.place.column == Place::kCells ? passing[bin] * other
                                                                     : std::min(passing[bin], other);
  }
  *same = {test.place, std::move(passing)};
}

Formula formula_of(Place place, std::vector<double> passing) {
  return {{1, {BinTest(place, std::move(passing))}}};
}

std::optional<Formula> both(const Formula& a, const Formula& b) { return if_short(product(a, b, false)); }

std::optional<Formula> either(const Formula& a, const Formula& b) {
  Formula sum = a;
  for (const Term& term : b) add_term(sum, term, 1);
  for (const Term& term : product(a, b, true)) add_term(sum, term, -1);
  return if_short(std::move(sum));
}

Formula negated(const Formula& formula) {
  if (formula.size() == 1 && formula[0].tests.size() == 1) {
    const BinTest& test = formula[0].tests[0];
    std::vector<double> passing = *test.passing;
    for (double& share : passing) share = 1 - formula[0].factor * share;
    passing[ColumnBins::kNull] = 0;  // A null fails a comparison and its opposite.
    return formula_of(test.place, std::move(passing));
  }
  Formula rest(1);
  for (const Term& term : formula) add_term(rest, term, -1);
  return rest;
}

}  // namespace planlint

#include "stats/synopsis/sample.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "stats/synopsis/key_names.h"

namespace planlint {
namespace {

constexpr size_t kMostSampledColumns = 64;
constexpr double kMostDrawnRows = 100'000;
constexpr double kFewestDrawnRows = 5'000;
constexpr double kMostDrawnCodes = 48e6;  // Of all tables together.

/// Of a wide table, the likely keys and then the first columns.
TableSample empty_sample(const TableStatistics& table) {
  TableSample sample{.table = &table, .request = {table.name}};
  for (const ColumnStatistics& column : table.columns) {
    if (coding_of(parse_type(column.type)) && column.distinct > 0) sample.figures.push_back(&column);
  }
  if (sample.figures.size() > kMostSampledColumns) {
    std::stable_partition(sample.figures.begin(), sample.figures.end(),
                          [](auto* column) { return is_named_as_key(column->name); });
    sample.figures.resize(kMostSampledColumns);
  }
  for (const ColumnStatistics* column : sample.figures)
    sample.request.columns.push_back({column->name, *coding_of(parse_type(column->type))});
  return sample;
}

std::vector<int64_t> keys_in(const Samples& samples, const TableKey& key) {
  return keys_of(samples.tables[key.table].codes, key.columns);
}

/// The values that the samples have of a domain's references, but for those that are `known`.
KeyNumbers referred_keys(const Samples& samples, const KeyDomain& domain, const KeyNumbers& known) {
  KeyNumbers keys;
  for (const Reference& reference : domain.references) {
    for (const int64_t key : keys_in(samples, reference.key)) {
      if (key != kNullCode && !known.contains(key)) keys.add(key);
    }
  }
  return keys;
}

/// The values of an owner's sample, and the first row of each. Dangling values follow, as if in further rows.
struct OwnedKeys {
  KeyNumbers numbers;
  std::vector<int32_t> rows;
  size_t sample_rows = 0;
  size_t dangling = 0;
};

OwnedKeys owned_keys(const Samples& samples, const KeyDomain& domain) {
  const std::vector<int64_t> keys = domain.owner.columns.empty() ? referred_keys(samples, domain, {}).keys()
                                                                 : keys_in(samples, domain.owner);
  OwnedKeys owned{.sample_rows = keys.size()};
  for (size_t row = 0; row < keys.size(); ++row) {
    if (keys[row] != kNullCode && owned.numbers.add(keys[row]) == std::ssize(owned.rows))
      owned.rows.push_back(static_cast<int32_t>(row));
  }
  return owned;
}

void add_dangling_keys(const Samples& samples, const KeyDomain& domain, OwnedKeys& owned) {
  const KeyNumbers dangling = referred_keys(samples, domain, owned.numbers);
  for (const int64_t key : dangling.keys()) {
    owned.numbers.add(key);
    owned.rows.push_back(static_cast<int32_t>(owned.sample_rows + owned.dangling++));
  }
}

void fetch_referred_rows(Samples& samples, size_t table, RowSource& source) {
  TableSample& sample = samples.tables[table];
  if (sample.table == nullptr || sample.rate == 1) return;
  std::vector<KeyNumbers> missing;
  missing.reserve(samples.domains.size());  // The sets point into it.
  std::vector<KeySet> sets;
  for (const KeyDomain& domain : samples.domains) {
    if (domain.owner.table != table) continue;
    missing.push_back(referred_keys(samples, domain, owned_keys(samples, domain).numbers));
    if (missing.back().size() > 0) sets.push_back({domain.owner.columns, &missing.back()});
  }
  if (sets.empty()) return;
  const Codes fetched = source.fetch(sample.request, sets);
  for (size_t i = 0; i < fetched.size(); ++i)
    sample.codes[i].insert(sample.codes[i].end(), fetched[i].begin(), fetched[i].end());
}

void count_degrees(Samples& samples, size_t table, std::span<const OwnedKeys> owned, RowSource& source) {
  const TableSample& sample = samples.tables[table];
  std::vector<KeySet> sets;
  std::vector<std::pair<Reference*, const OwnedKeys*>> counted;
  for (size_t i = 0; i < owned.size(); ++i) {
    for (Reference& reference : samples.domains[i].references) {
      if (reference.key.table != table) continue;
      reference.degrees.resize(owned[i].sample_rows + owned[i].dangling);
      for (const int64_t key : keys_in(samples, reference.key)) {
        reference.targets.push_back(key == kNullCode ? Reference::kNull
                                                     : owned[i].rows[owned[i].numbers.find(key)]);
        if (key != kNullCode) ++reference.degrees[reference.targets.back()];
      }
      sets.push_back({reference.key.columns, &owned[i].numbers});
      counted.emplace_back(&reference, &owned[i]);
    }
  }
  if (sets.empty() || sample.rate == 1) return;
  const std::vector<std::vector<double>> counts = source.count(sample.request, sets);
  for (size_t i = 0; i < sets.size(); ++i) {
    const auto& [reference, keys] = counted[i];
    for (size_t number = 0; number < keys->rows.size(); ++number) {
      double& degree = reference->degrees[keys->rows[number]];
      degree = std::max(degree, counts[i][number]);  // The table may have changed between the passes.
    }
  }
}

/// For each row of an owner's sample, or each dangling value, whether it is in the sample by chance, and that
/// chance.
struct Chances {
  Chances(size_t count, double rate) : counts(count), missed(count, 1 - rate) {}

  /// They are those from `first` on, among a reference's targets.
  void add(const TableSample& referrer, const Reference& reference, size_t first) {
    for (const int32_t target : std::span(reference.targets).first(referrer.drawn)) {
      if (target != Reference::kNull && target - first < counts.size()) counts[target - first] = true;
    }
    for (size_t i = 0; i < missed.size(); ++i)
      missed[i] *= std::pow(1 - referrer.rate, reference.degrees[first + i]);
  }

  /// Each stands for the inverse of its chance (Horvitz and Thompson).
  std::vector<double> weights() const {
    std::vector<double> result(missed.size());
    for (size_t i = 0; i < missed.size(); ++i) result[i] = counts[i] ? 1 / (1 - missed[i]) : 0;
    return result;
  }

  std::vector<bool> counts;
  std::vector<double> missed;
};

/// A row counts if it was drawn or a drawn row refers to it. So the rows on which joins turn are nearly all
/// there, each for itself.
void weigh_rows(Samples& samples, size_t table, size_t rows) {
  TableSample& sample = samples.tables[table];
  Chances of_rows(rows, sample.rate);
  std::fill_n(of_rows.counts.begin(), sample.drawn, true);
  for (KeyDomain& domain : samples.domains) {
    if (domain.owner.table != table || domain.references.empty()) continue;
    Chances of_dangling(domain.references[0].degrees.size() - rows, 0);
    for (const Reference& reference : domain.references) {
      of_rows.add(samples.tables[reference.key.table], reference, 0);
      of_dangling.add(samples.tables[reference.key.table], reference, rows);
    }
    domain.dangling_weights = of_dangling.weights();
  }
  sample.weights = of_rows.weights();
}

}  // namespace

std::vector<size_t> Samples::referrers_first() const {
  std::vector<size_t> order;
  std::vector<bool> seen(tables.size());
  const std::function<void(size_t)> visit = [&](size_t table) {
    if (seen[table]) return;
    seen[table] = true;
    for (const KeyDomain& domain : domains) {
      if (domain.owner.table != table) continue;
      for (const Reference& reference : domain.references) visit(reference.key.table);
    }
    order.push_back(table);
  };
  for (size_t table = 0; table < tables.size(); ++table) visit(table);
  return order;
}

Samples draw_samples(std::span<const TableStatistics> tables, RowSource& source) {
  Samples samples;
  double columns = 0;
  for (const TableStatistics& table : tables) {
    TableSample sample = empty_sample(table);
    if (!(table.rows > 0) || sample.figures.empty()) continue;
    columns += static_cast<double>(sample.figures.size());
    samples.tables.push_back(std::move(sample));
  }
  const double wanted =
      std::clamp(kMostDrawnCodes / std::max(1.0, columns), kFewestDrawnRows, kMostDrawnRows);
  for (TableSample& sample : samples.tables) {
    sample.rate = std::min(1.0, wanted / *sample.table->rows);
    sample.codes = source.draw(sample.request, sample.rate);
    sample.drawn = sample.codes[0].size();
  }
  std::erase_if(samples.tables, [](const TableSample& sample) { return sample.drawn == 0; });
  return samples;
}

void follow_references(Samples& samples, RowSource& source) {
  for (const size_t table : samples.referrers_first()) fetch_referred_rows(samples, table, source);
  std::vector<OwnedKeys> owned;
  std::vector<size_t> rows;
  rows.reserve(samples.tables.size());
  for (const TableSample& sample : samples.tables)
    rows.push_back(sample.codes.empty() ? 0 : sample.codes[0].size());
  for (const KeyDomain& domain : samples.domains) {
    rows[domain.owner.table] = owned.emplace_back(owned_keys(samples, domain)).sample_rows;
    add_dangling_keys(samples, domain, owned.back());
  }
  for (size_t table = 0; table < rows.size(); ++table) count_degrees(samples, table, owned, source);
  for (size_t table = 0; table < rows.size(); ++table) weigh_rows(samples, table, rows[table]);
}

}  // namespace planlint

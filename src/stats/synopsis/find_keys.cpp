#include "stats/synopsis/find_keys.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "plan/plan.h"
#include "stats/synopsis/key_names.h"

namespace planlint {
namespace {

constexpr double kLeastUniqueShare = 0.93;  // Spark's distinct counts are close, not exact.
constexpr double kMostNullKeys = 0.5;
constexpr size_t kMostKeyColumns = 5;
constexpr size_t kMostReferences = 24;  // From one table.
constexpr double kFewestUnownedValues = 100;
constexpr double kPlannedScore = 10, kScoreOfColumn = 0.001;

struct Candidate {
  TableKey referrer;
  TableKey owner;
  double score;
};

class KeyFinder {
 public:
  explicit KeyFinder(Samples& samples) : samples_(samples), tables_(samples.tables.size()) {
    for (const TableSample& sample : samples.tables) {
      std::vector<KeyName>& names = names_.emplace_back();
      for (const CodedColumn& column : sample.request.columns) names.emplace_back(*sample.table, column.name);
    }
  }

  void run(std::span<const JoinedColumns> planned) {
    std::vector<std::array<TableKey, 2>> unowned;
    for (const JoinedColumns& join : planned) add_planned(join, unowned);
    for (size_t owner = 0; owner < tables_; ++owner) {
      for (size_t column = 0; column < names_[owner].size(); ++column) add_referrers({owner, {column}});
      for (size_t table = 0; table < tables_; ++table) {
        if (table != owner) add_composite_keys(table, owner);
      }
      values_.clear();
    }
    std::ranges::stable_sort(candidates_, std::greater(), &Candidate::score);
    for (const Candidate& candidate : candidates_) {
      if (!reaches(candidate.owner.table, candidate.referrer.table))
        refer(candidate.referrer, candidate.owner);
    }
    for (const auto& [first, second] : unowned) share_values({first, second});
    for (const auto& [name, keys] : namesakes()) share_values(keys);
    for (const TableKey& key : unique_keys_) domain_of(key);  // A table is joined with itself on those.
  }

 private:
  const TableSample& sample_of(const TableKey& key) const { return samples_.tables[key.table]; }
  const ColumnStatistics& figures_of(const TableKey& key) const {
    return *sample_of(key).figures[key.columns[0]];
  }
  Coding coding_at(size_t table, size_t column) const {
    return samples_.tables[table].request.columns[column].coding;
  }

  const KeyNumbers& values_of(const TableKey& key) {
    const auto [entry, is_new] = values_.try_emplace(key);
    if (!is_new) return entry->second;
    for (const int64_t value : keys_of(sample_of(key).codes, key.columns)) {
      if (value != kNullCode) entry->second.add(value);
    }
    return entry->second;
  }

  /// The share of rows that repeat an earlier row's key. Both must be drawn for that to show.
  double repeated_share(const TableKey& key) {
    const auto [entry, is_new] = repeated_.try_emplace(key);
    if (!is_new) return entry->second;
    const std::vector<int64_t> keys = keys_of(sample_of(key).codes, key.columns);
    const auto present = static_cast<double>(std::ssize(keys) - std::ranges::count(keys, kNullCode));
    return entry->second = (1 - static_cast<double>(values_of(key).size()) / present) / sample_of(key).rate;
  }

  bool is_unique(const TableKey& key) {
    if (key.columns.size() > 1) return repeated_share(key) <= 1 - kLeastUniqueShare;
    const double present = 1 - std::min(kMostNullKeys, figures_of(key).null_share.value_or(0));
    return figures_of(key).distinct >= kLeastUniqueShare * present * *sample_of(key).table->rows;
  }

  /// The share of the referrer's rows whose key the owner has; nothing if its sample is too thin to tell.
  std::optional<double> inclusion(const TableKey& referrer, const TableKey& owner) {
    constexpr double kWantedHits = 300, kFewestHits = 8;
    const KeyNumbers& owned = values_of(owner);
    const double rate = sample_of(owner).rate;
    std::vector<int64_t> joined;
    if (referrer.columns.size() > 1) joined = keys_of(sample_of(referrer).codes, referrer.columns);
    const std::vector<int64_t>& keys =
        joined.empty() ? sample_of(referrer).codes[referrer.columns[0]] : joined;
    const size_t step = std::max(1.0, static_cast<double>(keys.size()) * rate / kWantedHits);
    double tried = 0, hits = 0;
    for (size_t row = 0; row < keys.size(); row += step) {
      tried += keys[row] != kNullCode ? 1 : 0;
      hits += owned.contains(keys[row]) ? 1 : 0;
    }
    const double values =
        referrer.columns.size() > 1 ? tried : std::min(tried, *figures_of(referrer).distinct);
    if (tried == 0 || (rate < 1 && values * rate < kFewestHits)) return std::nullopt;
    return std::min(1.0, hits / tried / rate);
  }

  /// The share of the whole numbers in a range that the owner has.
  double density(const TableKey& owner, double low, double high) const {
    const TableSample& sample = sample_of(owner);
    const auto within = std::ranges::count_if(sample.codes[owner.columns[0]],
                                              [&](double code) { return code >= low && code <= high; });
    return static_cast<double>(within) / sample.rate / (high - low + 1);
  }

  /// Texts and times that are among a unique column's refer to it. Small integers are among any table's ids,
  /// so those also need a fitting name, or a key's name and most of the range.
  std::optional<double> score_of(const TableKey& referrer, const TableKey& owner) {
    const ColumnStatistics &from = figures_of(referrer), &to = figures_of(owner);
    const int naming = naming_strength(names_[referrer.table][referrer.columns[0]],
                                       names_[owner.table][owner.columns[0]], sample_of(owner).table->name);
    double coverage = std::min(1.0, *from.distinct / *to.distinct);
    if (coding_at(owner.table, owner.columns[0]) == Coding::Integer && from.min && from.max && to.min &&
        to.max) {
      const double extent = *to.max - *to.min + 1;
      coverage = (std::min(*from.max, *to.max) - std::max(*from.min, *to.min) + 1) / extent;
      const auto is_sparse = [&] {
        return *to.distinct < extent / 10 && *from.distinct >= kFewestUnownedValues &&
               density(owner, *from.min, *from.max) < 0.1;
      };
      const bool spans_it = coverage > (*from.distinct < kFewestUnownedValues ? 0.9 : 0.5) &&
                            *from.max - *from.min < 1.1 * extent && is_named_as_key(from.name) &&
                            is_named_as_key(to.name);
      if (coverage <= 0 || (naming == 0 && (is_unique(referrer) || !(spans_it || is_sparse()))))
        return std::nullopt;
    }
    const std::optional<double> included = inclusion(referrer, owner);
    if (included ? included < (naming > 0 ? 0.2 : 0.7) : naming == 0) return std::nullopt;
    // Of two tables with the same keys, the one with more columns has more to say of them.
    const double columns = kScoreOfColumn * static_cast<double>(names_[owner.table].size());
    return naming / 2.0 + (1 + coverage) * included.value_or(0.7) + columns;
  }

  void add_referrers(const TableKey& owner) {
    const Coding coding = coding_at(owner.table, owner.columns[0]);
    if (coding == Coding::Real || !is_unique(owner)) return;
    if (is_named_as_key(figures_of(owner).name)) unique_keys_.push_back(owner);
    for (size_t table = 0; table < tables_; ++table) {
      for (size_t column = 0; table != owner.table && column < names_[table].size(); ++column) {
        if (coding_at(table, column) != coding) continue;
        if (const std::optional<double> score = score_of({table, {column}}, owner))
          candidates_.push_back({{table, {column}}, owner, *score});
      }
    }
  }

  /// A measure is part of no key.
  bool may_be_in_key(size_t table, size_t column) const {
    const Coding coding = coding_at(table, column);
    return coding == Coding::Integer ? is_named_as_key(samples_.tables[table].figures[column]->name) ||
                                           is_named_as_time(samples_.tables[table].figures[column]->name)
                                     : coding != Coding::Real;
  }

  /// Among the columns that both tables name alike, the one of most values and then whichever tells most rows
  /// apart, until they are unique. A second try without that first column finds a key's other spelling.
  void add_composite_keys(size_t table, size_t owner) {
    std::map<size_t, size_t> shared;  // The table's column for each of the owner's.
    for (size_t column = 0; column < names_[owner].size(); ++column) {
      const auto same = std::ranges::find(names_[table], names_[owner][column].whole, &KeyName::whole);
      const size_t other = same - names_[table].begin();
      if (same != names_[table].end() && coding_at(table, other) == coding_at(owner, column) &&
          may_be_in_key(owner, column) && !is_unique({owner, {column}}))
        shared[column] = other;
    }
    for (int attempt = 0; attempt < 2 && shared.size() > 1; ++attempt) {
      const auto values = [&](const auto& pair) { return figures_of({owner, {pair.first}}).distinct; };
      const size_t first = std::ranges::max_element(shared, {}, values)->first;
      TableKey key{owner, {first}};
      while (!is_unique(key) && key.columns.size() < std::min(shared.size(), kMostKeyColumns))
        key = best_extension(key, shared);
      TableKey referrer{table};
      for (const size_t column : key.columns) referrer.columns.push_back(shared[column]);
      if (const auto included = is_unique(key) ? inclusion(referrer, key) : std::nullopt; included >= 0.4)
        candidates_.push_back({referrer, key, *included * (attempt == 0 ? 2 : 1)});
      shared.erase(first);
    }
  }

  TableKey best_extension(const TableKey& key, const std::map<size_t, size_t>& shared) {
    std::optional<TableKey> best;
    for (const auto& [column, other] : shared) {
      if (std::ranges::count(key.columns, column) > 0) continue;
      TableKey longer = key;
      longer.columns.insert(std::ranges::lower_bound(longer.columns, column), column);
      if (!best || repeated_share(longer) < repeated_share(*best)) best = longer;
    }
    return *best;
  }

  std::optional<TableKey> key_named(const JoinedColumns::Side& side) const {
    for (size_t table = 0; table < tables_; ++table) {
      const TableRequest& request = samples_.tables[table].request;
      if (!equals_ignoring_case(last_name(request.table), last_name(side.table))) continue;
      TableKey key{table};
      for (const std::string& name : side.columns) {
        const auto found = std::ranges::find_if(request.columns, [&](const CodedColumn& column) {
          return equals_ignoring_case(column.name, name);
        });
        if (found == request.columns.end() || found->coding == Coding::Real) return std::nullopt;
        key.columns.push_back(found - request.columns.begin());
      }
      return key;
    }
    return std::nullopt;
  }

  void add_planned(const JoinedColumns& join, std::vector<std::array<TableKey, 2>>& unowned) {
    const std::optional<TableKey> left = key_named(join.sides[0]), right = key_named(join.sides[1]);
    if (!left || !right) return;
    for (size_t i = 0; i < left->columns.size(); ++i) {
      if (coding_at(left->table, left->columns[i]) != coding_at(right->table, right->columns[i])) return;
    }
    if (!is_unique(*left) && !is_unique(*right)) return unowned.push_back({*left, *right});
    for (const auto& [referrer, owner] : {std::pair(*left, *right), std::pair(*right, *left)}) {
      if (is_unique(owner))
        candidates_.push_back({referrer, owner, kPlannedScore + inclusion(referrer, owner).value_or(0)});
    }
  }

  /// Keys of many values that have one name in several tables.
  std::map<std::pair<std::string, Coding>, std::vector<TableKey>> namesakes() {
    std::map<std::pair<std::string, Coding>, std::vector<TableKey>> keys;
    for (size_t table = 0; table < tables_; ++table) {
      for (size_t column = 0; column < names_[table].size(); ++column) {
        const TableKey key{table, {column}};
        const Coding coding = coding_at(table, column);
        if (is_named_as_key(figures_of(key).name) && !names_[table][column].subject.empty() &&
            coding != Coding::Real && figures_of(key).distinct >= kFewestUnownedValues &&
            !owners_.contains(key) && !is_unique(key))
          keys[{names_[table][column].whole, coding}].push_back(key);
      }
    }
    std::erase_if(keys, [](const auto& entry) { return entry.second.size() < 2; });
    return keys;
  }

  /// Puts keys of which none is unique into one domain: one that any of them is in, or a new one.
  void share_values(const std::vector<TableKey>& keys) {
    const auto placed =
        std::ranges::find_if(keys, [&](const TableKey& key) { return owners_.contains(key); });
    const TableKey owner = placed != keys.end() ? owners_[*placed] : TableKey{samples_.tables.size()};
    if (placed == keys.end()) samples_.tables.emplace_back();
    for (const TableKey& key : keys) {
      if (!reaches(owner.table, key.table)) refer(key, owner);
    }
  }

  bool reaches(size_t from, size_t to) {
    std::set<size_t> seen{from};
    for (std::vector<size_t> open{from}; !open.empty();) {
      const size_t table = open.back();
      open.pop_back();
      for (const size_t next : referred_[table]) {
        if (seen.insert(next).second) open.push_back(next);
      }
    }
    return seen.contains(to);
  }

  /// A key refers to one owner, the first that is offered.
  void refer(const TableKey& key, const TableKey& owner) {
    if (referred_[key.table].size() == kMostReferences || !owners_.try_emplace(key, owner).second) return;
    referred_[key.table].push_back(owner.table);
    domain_of(owner).references.push_back({key});
  }

  KeyDomain& domain_of(const TableKey& owner) {
    const auto found = std::ranges::find(samples_.domains, owner, &KeyDomain::owner);
    return found != samples_.domains.end() ? *found : samples_.domains.emplace_back(KeyDomain{owner});
  }

  Samples& samples_;
  size_t tables_;  ///< Those with rows of their own.
  std::vector<std::vector<KeyName>> names_;
  std::map<TableKey, KeyNumbers> values_;
  std::map<TableKey, double> repeated_;
  std::vector<Candidate> candidates_;
  std::vector<TableKey> unique_keys_;
  std::map<TableKey, TableKey> owners_;
  std::map<size_t, std::vector<size_t>> referred_;
};

}  // namespace

void find_keys(Samples& samples, std::span<const JoinedColumns> planned) { KeyFinder(samples).run(planned); }

}  // namespace planlint

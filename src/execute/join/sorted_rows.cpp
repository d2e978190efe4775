#include "execute/join/sorted_rows.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/threads.h"

namespace planlint {
namespace {

/// A Fenwick tree.
class PrefixSums {
 public:
  explicit PrefixSums(size_t size) : tree_(size + 1) {}

  void add(size_t place, double weight) {
    for (++place; place < tree_.size(); place += place & -place) tree_[place] += weight;
  }

  double before(size_t place) const {
    double sum = 0;
    for (; place > 0; place &= place - 1) sum += tree_[place];
    return sum;
  }

 private:
  Vec<double> tree_;
};

}  // namespace

SortedRows::SortedRows(const Rows& keys, int32_t key_limit, const OrdinalAxis* first,
                       const OrdinalAxis* second, const double* weights)
    : starts_(key_limit + 1) {
  for (const int32_t key : keys) {
    if (key >= 0) ++starts_[key];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  rows_.resize(starts_.back());
  for (int32_t row = keys.size(); row-- > 0;) {
    if (keys[row] >= 0) rows_[--starts_[keys[row]]] = row;
  }
  if (first) {
    const int64_t* positions = first->positions().raw_values();
    first_.resize(rows_.size());
    constexpr int32_t kKeysPerTask = 1 << 12;
    parallel_for(key_limit / kKeysPerTask + 1, [&](int64_t task) {
      Vec<std::pair<int64_t, int32_t>> placed;
      for (int64_t key = task * kKeysPerTask; key < std::min<int64_t>(key_limit, (task + 1) * kKeysPerTask);
           ++key) {
        const Run run = with_key(key);
        placed.clear();
        for (const int32_t row : std::span(rows_).subspan(run.begin, run.size()))
          placed.emplace_back(positions[row], row);
        std::ranges::sort(placed, {}, &std::pair<int64_t, int32_t>::first);
        for (int32_t i = 0; i < run.size(); ++i)
          std::tie(first_[run.begin + i], rows_[run.begin + i]) = placed[i];
      }
    });
  }
  if (second) index_second(*second);
  if (!weights) return;
  totals_.resize(rows_.size() + 1);
  for (size_t place = 0; place < rows_.size(); ++place)
    totals_[place + 1] = totals_[place] + weights[rows_[place]];
}

void SortedRows::index_second(const OrdinalAxis& axis) {
  for (const int32_t row : rows_) second_.push_back(axis.positions().Value(row));
  for (const int64_t position : second_) up_to_.push_back({position, position});
  onwards_ = up_to_;
  const auto widen = [](Stretch& span, Stretch by) {
    span = {std::min(span.low, by.low), std::max(span.high, by.high)};
  };
  for (size_t key = 0; key + 1 < starts_.size(); ++key) {
    const Run run = with_key(key);
    for (int32_t i = 1; i < run.size(); ++i) {
      widen(up_to_[run.begin + i], up_to_[run.begin + i - 1]);
      widen(onwards_[run.end - i - 1], onwards_[run.end - i]);
    }
  }
  by_second_.resize(rows_.size());
  std::iota(by_second_.begin(), by_second_.end(), 0);
  std::ranges::sort(by_second_, {}, [&](int32_t place) { return second_[place]; });
}

Rows SortedRows::renumber() { return std::exchange(rows_, {}); }

void SortedRows::list_rows(Run run, int32_t* rows) const {
  if (rows_.empty()) return std::iota(rows, rows + run.size(), run.begin);
  std::copy_n(&rows_[run.begin], run.size(), rows);
}

void SortedRows::cut_to_first(Vec<Run>& runs, const Vec<Stretch>& stretches) const {
  for (size_t i = 0; i < runs.size(); ++i) {
    const Run run = runs[i];
    if (run.size() > 0 && (first_[run.end - 1] < stretches[i].low || first_[run.begin] > stretches[i].high))
      runs[i] = {};
  }
  // A search misses the cache at each of its first steps, so those of a later one are fetched meanwhile.
  const Rows searched = rows_such_that(runs.size(), [&](int32_t i) { return runs[i].size() > 0; });
  for (size_t at = 0; at < searched.size(); ++at) {
    const Run later = runs[searched[std::min(at + 4, searched.size() - 1)]];
    for (int32_t eighth = 1; eighth < 8; ++eighth)
      __builtin_prefetch(&first_[later.begin + later.size() / 8 * eighth]);
    Run& run = runs[searched[at]];
    const Stretch stretch = stretches[searched[at]];
    if (stretch.low != Stretch().low)
      run.begin = first_failing(run, [&](int32_t place) { return first_[place] < stretch.low; });
    if (stretch.high != Stretch().high)
      run.end = first_failing(run, [&](int32_t place) { return first_[place] <= stretch.high; });
  }
}

Run SortedRows::around_second(Run run, Stretch stretch) const {
  if (stretch.low > stretch.high) return {};
  const auto meets = [&](Stretch span) { return span.high >= stretch.low && span.low <= stretch.high; };
  run.begin = first_failing(run, [&](int32_t at) { return !meets(up_to_[at]); });
  run.end = first_failing(run, [&](int32_t at) { return meets(onwards_[at]); });
  return run;
}

void SortedRows::weigh_within_second(const Vec<Run>& runs, const Vec<Stretch>& stretches,
                                     Vec<double>& sums) const {
  size_t candidates = 0;
  for (const Run& run : runs) candidates += run.size();
  constexpr size_t kSweepCostPerRow = 48;  // In tests of one candidate.
  if (candidates > kSweepCostPerRow * (second_.size() + runs.size())) return sweep(runs, stretches, sums);
  for (size_t i = 0; i < runs.size(); ++i) {
    for (int32_t at = runs[i].begin; at < runs[i].end; ++at)
      sums[i] += stretches[i].holds(second_[at]) * weight({at, at + 1});
  }
}

/// Adds rows in the order of the second axis, and asks for a run's weight as each end of its stretch is
/// passed.
void SortedRows::sweep(const Vec<Run>& runs, const Vec<Stretch>& stretches, Vec<double>& sums) const {
  struct Question {
    int64_t up_to;
    int32_t run;
    int32_t sign;
  };
  Vec<Question> questions;
  for (int32_t i = 0; i < std::ssize(runs); ++i) {
    if (runs[i].size() == 0) continue;
    questions.push_back({stretches[i].high, i, 1});
    if (stretches[i].low != Stretch().low) questions.push_back({stretches[i].low - 1, i, -1});
  }
  std::ranges::sort(questions, {}, &Question::up_to);
  PrefixSums added(second_.size());
  auto next = by_second_.begin();
  for (const auto& [up_to, run, sign] : questions) {
    for (; next != by_second_.end() && second_[*next] <= up_to; ++next)
      added.add(*next, weight({*next, *next + 1}));
    sums[run] += sign * (added.before(runs[run].end) - added.before(runs[run].begin));
  }
}

}  // namespace planlint

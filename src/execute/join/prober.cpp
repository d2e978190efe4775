#include "execute/join/prober.h"

#include <algorithm>
#include <random>

#include "base/threads.h"

namespace planlint {
namespace {

/// How many rows of the result a probe row gives, apart from any pairs that were listed.
double copies_of(ProbeMode mode, double matches, bool listed) {
  if (mode == ProbeMode::Single && matches > 1) throw CannotRun("a scalar subquery gives more than one row");
  switch (mode) {
    case ProbeMode::Inner: return matches;
    case ProbeMode::Outer:
    case ProbeMode::Single: return listed ? matches == 0 : std::max(matches, 1.0);
    case ProbeMode::Semi: return matches > 0;
    case ProbeMode::Anti:
    case ProbeMode::Unmatched: return matches == 0;
    case ProbeMode::Existence: break;
  }
  return 1;
}

/// Whether merging is worth its time. If half of all rows would merge, so does a thirtieth of a sample of a
/// sixteenth. It takes short runs at random, so that it holds for sorted rows and for ones that go in cycles.
bool has_many_alike(const Batch& batch) {
  constexpr int32_t kRun = 16, kStretch = 16 * kRun;
  if (batch.rows < kBatchRows / 8) return true;
  std::minstd_rand random;
  Rows sample;
  for (int32_t stretch = 0; stretch < batch.rows / kStretch; ++stretch) {
    const int32_t first = stretch * kStretch + random() % (kStretch - kRun);
    for (int32_t row = first; row < first + kRun; ++row) sample.push_back(row);
  }
  return compress(batch.pick(sample)).rows < 0.98 * sample.size();
}

}  // namespace

Prober::Prober(ProbeSpec spec, Batch build, const Batch& probe_shape, const Evaluator& evaluator)
    : spec_(std::move(spec)),
      build_(std::move(build)),
      lists_pairs_(spec_.mode <= ProbeMode::Single && !build_.select(spec_.wanted).ids.empty()),
      budget_(spec_.max_pairs) {
  index(probe_shape, evaluator);
  if (spec_.mode == ProbeMode::Inner && matchers_.size() == 1 && matchers_[0]->is_lookup())
    by_dictionary_ =
        std::make_unique<DictionaryJoin>(*matchers_[0], columns_of(spec_.condition), spec_.wanted);
  if (std::ranges::none_of(matchers_, &Matcher::has_costly_build) || !has_many_alike(build_)) return;
  if (Batch merged = compress(build_); 2 * merged.rows < build_.rows) {
    build_ = std::move(merged);
    index(probe_shape, evaluator);
    was_costly_ = true;
  }
}

void Prober::index(const Batch& probe_shape, const Evaluator& evaluator) {
  matchers_.clear();
  const bool counts_matches = spec_.mode <= ProbeMode::Single;
  std::vector<Branch> branches = split_condition(spec_.condition, build_.ids, counts_matches, arena_);
  matchers_.resize(branches.size());
  parallel_for(branches.size(), [&](size_t i) {
    matchers_[i] = std::make_unique<Matcher>(std::move(branches[i]), build_, probe_shape, lists_pairs_,
                                             evaluator, budget_);
  });
}

bool Prober::is_costly() const { return was_costly_ || std::ranges::any_of(matchers_, &Matcher::is_costly); }

Vec<double> Prober::count(const Batch& probe) const {
  Vec<double> matches(probe.rows);
  for (const auto& matcher : matchers_) matcher->count(probe, matches);
  return matches;
}

void Prober::join(const Batch& rows, const Sink& sink) const {
  if (const std::optional<Batch> joined = by_dictionary_ ? by_dictionary_->join(rows) : std::nullopt)
    return sink(*joined);
  const Batch probe = is_costly() && has_many_alike(rows) ? compress(rows) : rows;
  const bool is_inner = spec_.mode == ProbeMode::Inner;
  const bool lists = lists_pairs_ || (is_inner && std::ranges::all_of(matchers_, &Matcher::is_lookup));
  Vec<double> matches = lists ? Vec<double>(is_inner ? 0 : probe.rows) : count(probe);
  if (lists) {
    for (const auto& matcher : matchers_) {
      matcher->pairs(probe, [&](const Rows& probe_rows, const Rows& build_rows) {
        if (!is_inner) matcher->adding_to(matches)(probe_rows, build_rows);
        sink(pair_rows(probe, probe_rows, matcher->build(), build_rows, spec_.wanted));
      });
    }
    if (is_inner) return;
  }
  Batch result = probe.select(spec_.wanted);
  if (spec_.mode == ProbeMode::Existence) {
    result.set(spec_.exists, generate<arrow::BooleanType>(arrow::boolean(), probe.rows, [&](int64_t row) {
                 return std::optional(matches[row] > 0);
               }));
    return sink(result);
  }
  const double* weights = probe.raw_weights();
  for (int64_t row = 0; (weights || !is_inner) && row < probe.rows; ++row) {
    matches[row] = copies_of(spec_.mode, matches[row], lists_pairs_) * (weights ? weights[row] : 1);
  }
  result = result.weighted(matches);
  const Batch absent =
      spec_.mode == ProbeMode::Semi || spec_.mode == ProbeMode::Anti ? Batch() : build_.select(spec_.wanted);
  for (size_t i = 0; i < absent.ids.size(); ++i)
    result.set(absent.ids[i], nulls(absent.columns[i]->type(), result.rows));
  sink(result);
}

}  // namespace planlint

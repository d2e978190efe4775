#include "execute/join/matcher.h"

#include <algorithm>
#include <cmath>

#include "base/threads.h"
#include "base/units.h"
#include "execute/columns/cast.h"
#include "execute/columns/types.h"

namespace planlint {
namespace {

constexpr int64_t kCostlyRowsPerKey = 8;
constexpr double kPairsPerTask = 4e6;

bool is_every_row(const Rows& rows) {
  int32_t differences = 0;
  for (int32_t i = 0; i < std::ssize(rows); ++i) differences |= rows[i] ^ i;
  return differences == 0;
}

/// The row of each key, shifted by one for -1. Empty if a key has several.
Rows only_rows(const Rows& keys, int32_t limit) {
  Rows rows(limit + 1, -1);
  for (int32_t row = 0; row < std::ssize(keys); ++row) {
    if (keys[row] >= 0 && std::exchange(rows[keys[row] + 1], row) >= 0) return {};
  }
  return rows;
}

}  // namespace

void PairBudget::spend(double pairs) {
  if (spent_.fetch_add(pairs) + pairs <= limit_) return;
  throw OverLimit("it would visit more than " + format_count(limit_, "pair") + " one by one (--max-pairs)");
}

Batch pair_rows(const Batch& probe, const Rows& probe_rows, const Batch& build, const Rows& build_rows,
                const ColumnIds& wanted) {
  const bool each_once = std::ssize(probe_rows) == probe.rows && is_every_row(probe_rows);
  Batch paired = each_once ? probe.select(wanted) : probe.select(wanted).pick(probe_rows);
  const Batch other = build.select(wanted).pick(build_rows);
  for (size_t i = 0; i < other.ids.size(); ++i) paired.set(other.ids[i], other.columns[i]);
  if (other.weights) {
    paired.weights =
        paired.weights ? call("multiply", {paired.weights, other.weights}).make_array() : other.weights;
  }
  return paired;
}

Matcher::Matcher(Branch branch, const Batch& build, const Batch& probe_shape, bool list_pairs,
                 const Evaluator& evaluator, PairBudget& budget)
    : branch_(std::move(branch)), build_(build), evaluator_(evaluator), budget_(budget) {
  index_keys(probe_shape);
  Rows keys = keys_->numbers();
  drop_failing(keys, branch_.build_tests, build);
  only_rows_ = only_rows(keys, keys_->limit());
  index_bounds(probe_shape);
  for (Expr& test : branch_.residual) test = with_build_tests_made(test);
  if (is_lookup()) return;
  for (const BoundAxis& bound : axes_) {
    const arrow::Int64Array& positions = bound.axis.positions();
    for (int64_t row = 0; positions.null_count() > 0 && row < build.rows; ++row) {
      if (positions.IsNull(row)) keys[row] = -1;
    }
  }
  const double* weights = build.raw_weights();
  if (!list_pairs && axes_.empty() && branch_.residual.empty()) {
    key_weights_.resize(keys_->limit() + 1);
    for (int64_t row = 0; row < build.rows; ++row) key_weights_[keys[row] + 1] += weights ? weights[row] : 1;
    key_weights_[0] = 0;
    return;
  }
  const auto axis = [&](size_t i) { return i < axes_.size() ? &axes_[i].axis : nullptr; };
  sorted_.emplace(keys, keys_->limit(), axis(0), axis(1), weights);
  costly_ = build.rows > kCostlyRowsPerKey * keys_->distinct();
  visits_pairs_ = list_pairs || !branch_.residual.empty();
  // Then the matches of a probe row lie side by side, and are read without a miss of the cache for each.
  if (costly_ && visits_pairs_ && has_memory_to_spare()) build_ = build_.take(sorted_->renumber());
}

TypePtr Matcher::type_of(const Comparison& comparison, const Batch& probe_shape) const {
  return comparison_type(evaluator_.value(comparison.build, build_.slice(0, 0)).type(),
                         evaluator_.value(comparison.probe, probe_shape).type());
}

void Matcher::index_keys(const Batch& probe_shape) {
  std::vector<KeyColumn> columns;
  for (const Comparison& key : branch_.keys) {
    key_types_.push_back(type_of(key, probe_shape));
    columns.push_back(
        {cast(evaluator_.column(key.build, build_), key_types_.back()), key.relation == Fn::NullSafeEqual});
  }
  keys_.emplace(columns, build_.rows);
}

void Matcher::index_bounds(const Batch& probe_shape) {
  for (const Comparison& bound : branch_.bounds) {
    const TypePtr type = type_of(bound, probe_shape);
    const auto same = std::ranges::find_if(axes_, [&](const BoundAxis& known) {
      return same_expr(known.bounds[0].build, bound.build) && known.axis.type()->Equals(*type);
    });
    if (same != axes_.end()) {
      same->bounds.push_back(bound);
    } else if (!is_lookup() && axes_.size() < 2 && OrdinalAxis::takes(type)) {
      axes_.push_back({OrdinalAxis(cast(evaluator_.column(bound.build, build_), type)), {bound}});
    } else {
      branch_.residual.push_back(make_call(bound.relation, {{bound.build, bound.probe}}, arena_));
    }
  }
  // An axis that is bounded on both sides leaves the shorter runs.
  if (axes_.size() == 2 && axes_[1].bounds.size() > axes_[0].bounds.size()) std::swap(axes_[0], axes_[1]);
}

/// The parts of a test that read the build side alone are made once for each of its rows, not for each pair.
Expr Matcher::with_build_tests_made(const Expr& test) {
  const ColumnIds read = columns_of(test);
  if (!read.empty() && build_.select(read).ids.size() == read.size()) {
    const ColumnId id = std::numeric_limits<ColumnId>::max() - build_.ids.size();
    build_.set(id, to_array(evaluator_.test(test, build_), build_.rows));
    return {.kind = ExprKind::Column, .id = id};
  }
  if (!test.is(Fn::And) && !test.is(Fn::Or)) return test;
  std::vector<Expr> parts;
  for (const Expr& part : test.args) parts.push_back(with_build_tests_made(part));
  return with_args(test, parts, arena_);
}

void Matcher::drop_failing(Rows& keys, const std::vector<Expr>& tests, const Batch& batch) const {
  for (const Expr& test : tests) {
    const auto holds =
        std::static_pointer_cast<arrow::BooleanArray>(to_array(evaluator_.test(test, batch), batch.rows));
    for (int64_t row = 0; row < batch.rows; ++row) {
      if ((*holds)[row] != true) keys[row] = -1;
    }
  }
}

Rows Matcher::find_keys(const Batch& probe) const {
  std::vector<ArrayPtr> columns;
  for (size_t i = 0; i < key_types_.size(); ++i) {
    columns.push_back(cast(evaluator_.column(branch_.keys[i].probe, probe), key_types_[i]));
  }
  Rows keys = keys_->find(columns, probe.rows);
  drop_failing(keys, branch_.probe_tests, probe);
  return keys;
}

Vec<Stretch> Matcher::stretches_on(const BoundAxis& axis, const Batch& probe) const {
  Vec<Stretch> stretches(probe.rows);
  for (const Comparison& bound : axis.bounds) {
    axis.axis.narrow(stretches, bound.relation,
                     cast(evaluator_.column(bound.probe, probe), axis.axis.type()));
  }
  return stretches;
}

Matcher::Candidates Matcher::find_candidates(const Batch& probe) const {
  const Rows keys = find_keys(probe);
  const Vec<Stretch> first = axes_.empty() ? Vec<Stretch>() : stretches_on(axes_[0], probe);
  Candidates found{Vec<Run>(probe.rows), axes_.size() < 2 ? Vec<Stretch>() : stretches_on(axes_[1], probe)};
  std::ranges::transform(keys, found.runs.begin(), [&](int32_t key) { return sorted_->with_key(key); });
  if (!first.empty()) sorted_->cut_to_first(found.runs, first);
  for (size_t row = 0; row < found.second.size(); ++row)
    found.runs[row] = sorted_->around_second(found.runs[row], found.second[row]);
  return found;
}

void Matcher::count(const Batch& probe, Vec<double>& matches) const {
  if (is_lookup()) {
    pairs(probe, adding_to(matches));
  } else if (!sorted_) {
    const Rows keys = find_keys(probe);
    for (int64_t row = 0; row < probe.rows; ++row) matches[row] += key_weights_[keys[row] + 1];
  } else if (!branch_.residual.empty()) {
    count_pairs(probe, matches);
  } else if (const Candidates found = find_candidates(probe); found.second.empty()) {
    for (int64_t row = 0; row < probe.rows; ++row) matches[row] += sorted_->weight(found.runs[row]);
  } else {
    sorted_->weigh_within_second(found.runs, found.second, matches);
  }
}

void Matcher::keep_residual(const Batch& probe, Rows& probe_rows, Rows& build_rows) const {
  for (const Expr& test : branch_.residual) {
    const Batch paired = pair_rows({probe.rows, probe.ids, probe.columns}, probe_rows,
                                   {build_.rows, build_.ids, build_.columns}, build_rows, columns_of(test));
    const Rows kept = rows_where(evaluator_.test(test, paired), paired.rows);
    keep(probe_rows, kept);
    keep(build_rows, kept);
  }
}

Matcher::Candidates Matcher::paid_candidates(const Batch& probe) const {
  Candidates found = find_candidates(probe);
  for (const Run& run : found.runs) found.pairs += run.size();
  budget_.spend(found.pairs);
  return found;
}

void Matcher::pairs(const Batch& probe, const PairSink& sink) const {
  if (!is_lookup())
    return visit_pairs(probe, paid_candidates(probe), {0, static_cast<int32_t>(probe.rows)}, sink);
  Rows build_rows = find_keys(probe);
  for (int32_t& key : build_rows) key = only_rows_[key + 1];
  Rows probe_rows = rows_such_that(probe.rows, [&](int32_t row) { return build_rows[row] >= 0; });
  keep(build_rows, probe_rows);
  keep_residual(probe, probe_rows, build_rows);
  if (!probe_rows.empty()) sink(probe_rows, build_rows);
}

PairSink Matcher::adding_to(Vec<double>& matches) const {
  return [&matches, weights = build_.raw_weights()](const Rows& probe_rows, const Rows& build_rows) {
    for (size_t i = 0; i < probe_rows.size(); ++i)
      matches[probe_rows[i]] += weights ? weights[build_rows[i]] : 1;
  };
}

/// A small probe side is one batch, however many its pairs.
void Matcher::count_pairs(const Batch& probe, Vec<double>& matches) const {
  const Candidates found = paid_candidates(probe);
  const int64_t tasks = std::min<double>(probe.rows, std::ceil(found.pairs / kPairsPerTask));
  parallel_for(tasks, [&](int64_t task) {
    const Run rows{static_cast<int32_t>(probe.rows * task / tasks),
                   static_cast<int32_t>(probe.rows * (task + 1) / tasks)};
    visit_pairs(probe, found, rows, adding_to(matches));
  });
}

void Matcher::visit_pairs(const Batch& probe, const Candidates& found, Run rows, const PairSink& sink) const {
  Rows probe_rows(kBatchRows), build_rows(kBatchRows);
  size_t held = 0;
  const auto flush = [&] {
    probe_rows.resize(held);
    build_rows.resize(std::exchange(held, 0));
    keep_residual(probe, probe_rows, build_rows);
    if (!probe_rows.empty()) sink(probe_rows, build_rows);
    probe_rows.resize(kBatchRows);
    build_rows.resize(kBatchRows);
  };
  for (int32_t row = rows.begin; row < rows.end; ++row) {
    for (Run run = found.runs[row]; run.size() > 0;) {
      const Run part{run.begin, run.begin + std::min<int32_t>(run.size(), kBatchRows - held)};
      int32_t* const listed = &build_rows[held];
      std::fill_n(&probe_rows[held], part.size(), row);
      sorted_->list_rows(part, listed);
      if (found.second.empty()) held += part.size();
      for (int32_t i = 0; !found.second.empty() && i < part.size(); ++i) {
        build_rows[held] = listed[i];
        held += found.second[row].holds(sorted_->second(part.begin + i));
      }
      run.begin = part.end;
      if (held == kBatchRows) flush();
    }
  }
  if (held > 0) flush();
}

}  // namespace planlint

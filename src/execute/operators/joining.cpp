#include "execute/operators/joining.h"

#include <algorithm>
#include <mutex>

#include "base/threads.h"
#include "execute/columns/types.h"

namespace planlint {
namespace {

/// Fewer are built in about a millisecond, so no guess is risked to avoid it.
constexpr double kLargeBuildRows = 1 << 17;

ProbeMode mode_of(JoinType type) {
  switch (type) {
    case JoinType::Inner:
    case JoinType::Cross: return ProbeMode::Inner;
    case JoinType::LeftSemi: return ProbeMode::Semi;
    case JoinType::LeftAnti: return ProbeMode::Anti;
    case JoinType::LeftSingle: return ProbeMode::Single;
    case JoinType::Existence: return ProbeMode::Existence;
    default: return ProbeMode::Outer;
  }
}

}  // namespace

Joining::Joining(const Node& node, const OperatorPtr& left, const OperatorPtr& right)
    : Operator(left), join_(*node.as<Join>()), right_(right) {
  if (join_.kind == JoinKind::Other && join_.left_keys.empty())
    throw CannotRun("the executor cannot run " + std::string(node.name));
  if (!join_.pairwise() && join_.left_keys.empty())
    throw CannotRun("the plan does not print the keys of a join");
  caveats.add(right->caveats);
  is_shared = is_shared || right->is_shared;
  for (const ColumnInfo& column : right->columns) {
    if (left->find(column.id) && !column.numbers_rows)
      throw CannotRun("both sides of a join have the column " + std::string(column.name) +
                      ", with the same id");
    columns.push_back(column);
  }
  read_condition(node);
  guess_size();
  if (gives_both_sides(join_.type)) {
    if (layout_assumption.empty()) layout_assumption = right->layout_assumption;
    return;
  }
  columns = left->columns;
  if (join_.exists) columns.push_back({join_.exists->id, join_.exists->text, arrow::boolean()});
}

/// As if the key were unique in the smaller table, so that a row of the larger is lost only to a filter.
void Joining::guess_size() {
  const double left = size_hint, right = right_->size_hint;
  if (mode_of(join_.type) == ProbeMode::Inner || join_.type == JoinType::LeftSemi)
    kept_share *= right_->kept_share;
  if (!gives_both_sides(join_.type)) return;
  size_hint = join_.left_keys.empty() ? left * right : left + right;
  // A composite key rather joins a fact to its own kind, such as a sale to its return.
  if (join_.type == JoinType::Inner && join_.left_keys.size() > 1)
    kept_share *= std::min(left, right) / std::max(size_hint, 1.0);
}

void Joining::read_condition(const Node& node) {
  Arena& arena = workspace_.arena;
  for (size_t i = 0; i < join_.left_keys.size(); ++i) {
    require(join_.left_keys[i], input_->columns);
    require(join_.right_keys[i], right_->columns);
    const Expr equal = make_call(Fn::Equal, {{join_.left_keys[i], join_.right_keys[i]}}, arena);
    // NOT IN drops a row if the comparison is true or unknown.
    condition_.push_back(join_.null_aware
                             ? make_call(Fn::Or, {{equal, make_call(Fn::IsNull, {&equal, 1}, arena)}}, arena)
                             : equal);
  }
  if (node.condition) std::ranges::copy(conjuncts(*node.condition), std::back_inserter(condition_));
  for (const Expr& part : condition_) require(part, columns, arrow::boolean());
}

ProbeSpec Joining::spec_for(ProbeMode mode, const ColumnIds& wanted) const {
  return {mode, condition_, wanted, join_.exists ? join_.exists->id : 0, workspace_.max_pairs};
}

Request Joining::request_to(const Operator& side, const Request& request) const {
  return {side.own(request.with(columns_of(condition_)).columns), request.in_order};
}

void Joining::stream(Operator& probe, Operator& build, const ProbeSpec& spec, const Request& request,
                     const Sink& sink) {
  // The joins below the probe side go on to build theirs meanwhile.
  std::optional<Prober> prober;
  ParallelLoop building(1, [&](size_t) {
    prober.emplace(spec, build.collect(request_to(build, request)), probe.shape(), evaluator());
  });
  if (build.is_shared) building.wait();
  try {
    probe.run_encoded(request_to(probe, request), [&](const Batch& batch) {
      building.wait();
      prober->join(batch, sink);
    });
  } catch (...) {
    building.wait();  // What is wrong with the build side is told first, whichever fails sooner.
    throw;
  }
  building.wait();
}

std::optional<Batch> Joining::collect_if_smaller(Operator& probe, const Operator& build,
                                                 const Request& request) {
  const double most_rows =
      build.size_hint * build.kept_share / (mode_of(join_.type) == ProbeMode::Inner ? 1 : 4);
  if (!probe_may_be_small_ || join_.left_keys.empty() || join_.null_aware || most_rows < kLargeBuildRows ||
      probe.size_hint * probe.kept_share >= most_rows)
    return std::nullopt;
  std::optional<Batch> rows = probe.collect_up_to(most_rows, request_to(probe, request));
  probe_may_be_small_ = rows.has_value();
  return rows;
}

void Joining::join_collected(const Batch& probe, const Batch& build, const ProbeSpec& spec,
                             const Request& request, const Sink& sink) const {
  const Prober prober(spec, build, probe.slice(0, 0), evaluator());
  hand_on(probe, request, [&](const Batch& batch) { prober.join(batch, sink); });
}

void Joining::join_to_large(const Batch& few, Operator& large, const ProbeSpec& spec, const Request& request,
                            const Sink& sink) {
  const Request wanted = request_to(large, request);
  const auto stream_large = [&](const ProbeSpec& how, const Sink& to) {
    const Prober prober(how, few, large.shape(), evaluator());
    large.run_encoded(wanted, [&](const Batch& batch) { prober.join(batch, to); });
  };
  if (spec.mode == ProbeMode::Inner) return stream_large(spec, sink);
  // The sides of other joins cannot change places. But a row whose key `few` lacks need not be built.
  ProbeSpec by_keys = spec_for(ProbeMode::Semi, wanted.columns);
  by_keys.condition = by_keys.condition.first(join_.left_keys.size());
  const Batch needed =
      planlint::collect(large.shape().select(wanted.columns), std::bind_front(stream_large, by_keys));
  join_collected(few, needed, spec, request, sink);
}

void Joining::produce(const Request& request, const Sink& sink) {
  const ProbeSpec spec = spec_for(mode_of(join_.type), request.columns);
  if (join_.type != JoinType::FullOuter) {
    const bool swapped = join_.type == JoinType::RightOuter ||
                         (spec.mode == ProbeMode::Inner && input_->size_hint < right_->size_hint);
    Operator &probe = swapped ? *right_ : *input_, &build = swapped ? *input_ : *right_;
    const std::optional<Batch> few = collect_if_smaller(probe, build, request);
    return few ? join_to_large(*few, build, spec, request, sink) : stream(probe, build, spec, request, sink);
  }
  const Batch left = input_->collect(request_to(*input_, request)),
              right = right_->collect(request_to(*right_, request));
  join_collected(left, right, spec, request, sink);
  join_collected(right, left, spec_for(ProbeMode::Unmatched, request.columns), request, sink);
}

MatchProfile Joining::profile(Side side) {
  Operator &probe = side == Side::Left ? *input_ : *right_, &build = side == Side::Left ? *right_ : *input_;
  const Exprs keys = side == Side::Left ? join_.left_keys : join_.right_keys;
  const Prober prober(spec_for(ProbeMode::Inner, {}), build.collect(request_to(build, {})), probe.shape(),
                      evaluator());
  MatchProfile total;
  std::mutex mutex;
  probe.run(request_to(probe, {}), [&](const Batch& whole) {
    const Batch batch = compress(whole);
    const Vec<double> matches = prober.count(batch);
    std::vector<ArrayPtr> values;
    for (const Expr& key : keys) values.push_back(evaluator().column(key, batch));
    const std::lock_guard lock(mutex);
    for (int64_t row = 0; row < batch.rows; ++row) {
      const double weight = batch.weights ? batch.raw_weights()[row] : 1, count = matches[row];
      total.rows += weight;
      total.keyed +=
          weight * (count > 0 || std::ranges::all_of(values, [&](auto& key) { return key->IsValid(row); }));
      total.matched += weight * (count > 0);
      total.once += weight * (count == 1);
      total.twice += weight * (count == 2);
      total.pairs += weight * count;
      total.squares += weight * count * count;
    }
  });
  return total;
}

std::optional<std::pair<const Table*, double>> Joining::self_matches() {
  for (const ColumnInfo& left : input_->columns) {
    const auto right = std::ranges::find(right_->columns, left.numbers_rows, &ColumnInfo::numbers_rows);
    if (!left.numbers_rows || right == right_->columns.end() || left.id == right->id) continue;
    std::vector<Expr> same_row = condition_;
    same_row.push_back(make_call(Fn::Equal, {{column_expr(left), column_expr(*right)}}, workspace_.arena));
    ProbeSpec spec = spec_for(ProbeMode::Inner, {});
    spec.condition = same_row;
    std::atomic<double> matches = 0;
    stream(*input_, *right_, spec, {{left.id, right->id}},
           [&](const Batch& batch) { matches += batch.total_weight(); });
    return std::pair(left.numbers_rows, matches.load());
  }
  return std::nullopt;
}

}  // namespace planlint

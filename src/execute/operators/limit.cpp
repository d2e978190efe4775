#include <algorithm>
#include <limits>

#include "execute/operators/operators.h"
#include "execute/operators/sorting.h"

namespace planlint {
namespace {

class LimitRows : public Operator {
 public:
  LimitRows(const OperatorPtr& input, const Limit& limit, Exprs order)
      : Operator(input),
        offset_(limit.offset),
        end_(limit.offset + limit.rows.value_or(std::numeric_limits<double>::infinity())),
        order_(order) {
    size_hint = std::min(size_hint, end_);
    // The order decides which rows are kept, not how many.
    ColumnInfo kept;
    kept.caveats.assume({.text = order.empty() ? "LIMIT keeps the first rows of the data" : kTiesInDataOrder,
                         .matters = [this] { return parted_ties_; }});
    for (const Expr& key : order) {
      const ColumnInfo value = describe(sorted_value(key), columns);
      kept.caveats.add(value.caveats);
      if (!value.type) kept.problem = value.problem;
    }
    for (ColumnInfo& column : columns) {
      column.caveats.add(kept.caveats);
      if (!kept.problem.empty()) column = {column.id, column.name, nullptr, kept.problem, {}, column.hidden};
    }
  }

 private:
  /// The rows from `begin` to `end` in order, each counted by its weight.
  Batch cut(const Batch& batch, double begin, double end) {
    std::vector<Rows> ranks;
    for (const Expr& key : order_) ranks.push_back(ranks_by(key, batch, evaluator()));
    Rows kept;
    Vec<double> weights;
    double passed = 0, tied_from = 0;
    for (const int32_t row : sort_by_ranks(ranks, batch.rows)) {
      const auto ties = [&](const Rows& rank) { return rank[row] == rank[kept.back()]; };
      if (kept.empty() || !std::ranges::all_of(ranks, ties)) tied_from = passed;
      const double from = passed;
      passed += batch.weights ? batch.raw_weights()[row] : 1;
      for (const double edge : {begin, end})
        parted_ties_ |= tied_from < std::min(from, edge) && edge < passed;
      if (from >= end) break;
      kept.push_back(row);
      weights.push_back(std::max(0.0, std::min(passed, end) - std::max(from, begin)));
    }
    return batch.take(kept).weighted(weights);
  }

  void produce(const Request& request, const Sink& sink) override {
    if (request.columns.empty()) {
      input_->run({}, [](const Batch&) {});
      return sink(Batch{1}.weighted({std::max(0.0, std::min(input_->rows.value_or(0), end_) - offset_)}));
    }
    std::vector<Batch> held;
    double unsorted = 0;
    input_->run(Request{request.columns, true}.with(columns_of(order_)), [&](const Batch& batch) {
      if (order_.empty() && unsorted > end_) return;
      held.push_back(batch);
      unsorted += batch.rows;
      if (order_.empty() || unsorted < 2 * end_) return;
      held = {cut(concatenate(held), 0, end_)};
      unsorted = held[0].rows;
    });
    if (!held.empty()) hand_on(cut(concatenate(held), offset_, end_), request, sink);
  }

  double offset_;
  double end_;
  Exprs order_;
  bool parted_ties_ = false;  ///< Of rows that the order does not tell apart, it kept some and not others.
};

}  // namespace

OperatorPtr make_limit(const OperatorPtr& input, const Limit& limit, Exprs order) {
  return std::make_shared<LimitRows>(input, limit, order);
}

}  // namespace planlint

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
    ColumnInfo choice{.caveats = {order.empty() ? "LIMIT keeps the first rows of the data" : ""}};
    for (const Expr& key : order) {
      const ColumnInfo value = describe(sorted_value(key), columns);
      choice.caveats.add(value.caveats);
      if (!value.type) choice.problem = value.problem;
    }
    for (ColumnInfo& column : columns) {
      column.caveats.add(choice.caveats);
      if (!choice.problem.empty())
        column = {column.id, column.name, nullptr, choice.problem, {}, column.hidden};
    }
  }

 private:
  /// The rows from `begin` to `end` in order, each counted by its weight.
  Batch cut(const Batch& batch, double begin, double end) const {
    std::vector<Rows> ranks;
    for (const Expr& key : batch.ids.empty() ? Exprs() : order_)
      ranks.push_back(ranks_by(key, batch, evaluator()));
    Rows kept;
    Vec<double> weights;
    double passed = 0;
    for (const int32_t row : sort_by_ranks(ranks, batch.rows)) {
      if (passed >= end) break;
      const double from = std::max(passed, begin);
      passed += batch.weights ? batch.raw_weights()[row] : 1;
      kept.push_back(row);
      weights.push_back(std::max(0.0, std::min(passed, end) - from));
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
      if (order_.empty() && unsorted >= end_) return;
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
};

}  // namespace

OperatorPtr make_limit(const OperatorPtr& input, const Limit& limit, Exprs order) {
  return std::make_shared<LimitRows>(input, limit, order);
}

}  // namespace planlint

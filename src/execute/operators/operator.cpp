#include "execute/operators/operator.h"

#include <algorithm>
#include <mutex>

#include "base/text.h"
#include "base/threads.h"

namespace planlint {
namespace {

const ColumnInfo* find_column(const std::vector<ColumnInfo>& columns, ColumnId id) {
  const auto found = std::ranges::find(columns, id, &ColumnInfo::id);
  return found == columns.end() ? nullptr : &*found;
}

}  // namespace

Request Request::with(const ColumnIds& more) const {
  Request wider = *this;
  add_ids(wider.columns, more);
  return wider;
}

Operator::Operator(const OperatorPtr& input)
    : columns(input->columns),
      caveats(input->caveats),
      layout_assumption(input->layout_assumption),
      size_hint(input->size_hint),
      kept_share(input->kept_share),
      is_shared(input->is_shared),
      workspace_(input->workspace_),
      input_(input) {}

void Operator::run(const Request& request, const Sink& sink) {
  run_encoded(request, [&](const Batch& batch) { sink(batch.decoded()); });
}

void Operator::run_encoded(const Request& request, const Sink& sink) {
  for (const std::string_view name : subqueries_) workspace_.subquery_runs.at(name)();
  std::atomic<double> counted = 0;
  produce(request, [&](const Batch& batch) {
    if (batch.rows == 0) return;
    counted += batch.total_weight();
    sink(batch.select(request.columns));
  });
  rows = counted;
}

std::optional<Batch> Operator::collect_up_to(double most_rows, const Request& request) {
  struct TooMany {};
  std::atomic<int64_t> held = 0;
  try {
    return planlint::collect(shape().select(request.columns), [&](const Sink& sink) {
      run_encoded(request, [&](const Batch& batch) {
        if ((held += batch.rows) > most_rows) throw TooMany();
        sink(batch);
      });
    });
  } catch (const TooMany&) {
    return std::nullopt;
  }
}

Batch Operator::shape() const { return shape_of(columns); }

const ColumnInfo* Operator::find(ColumnId id) const { return find_column(columns, id); }

std::vector<ColumnInfo> Operator::visible_columns() const {
  std::vector<ColumnInfo> visible = columns;
  std::erase_if(visible, [](const ColumnInfo& column) { return column.hidden; });
  return visible;
}

ColumnIds Operator::own(const ColumnIds& ids) const {
  ColumnIds found = ids;
  std::erase_if(found, [&](ColumnId id) { return find(id) == nullptr; });
  return found;
}

ColumnInfo Operator::describe(const Expr& expr, const std::vector<ColumnInfo>& inputs, const TypePtr& hint) {
  const bool named = expr.is_column() || expr.kind == ExprKind::Alias;
  ColumnInfo made{named ? expr.id : workspace_.new_id(), named ? expr.text : ""};
  std::vector<ColumnInfo> read;
  walk(expr, [&](const Expr& part) {
    const ColumnInfo* source = part.is_column() ? find_column(inputs, part.id) : nullptr;
    if (source && !find_column(read, source->id)) read.push_back(*source);
    // The parser took the front of an odd name for something else.
    if (std::string_view front = source ? source->name : "";
        consume_suffix(front, part.text) && front.ends_with(' '))
      made.problem = "the plan garbles the name " + std::string(source->name);
    if (const auto result = workspace_.subquery_results.find(part.text);
        part.kind == ExprKind::Subquery && result != workspace_.subquery_results.end()) {
      source = &result->second;
      if (source->type) subqueries_.push_back(part.text);
      is_shared = true;
    }
    if (source && made.problem.empty()) made.problem = source->problem;
    if (source) made.caveats.add(source->caveats);
  });
  try {
    if (made.problem.empty()) made.type = evaluator().value(expr, shape_of(read), hint).type();
  } catch (const CannotRun& reason) {
    made.problem = reason.what();
  }
  return made;
}

ColumnInfo Operator::require(const Expr& expr, const std::vector<ColumnInfo>& inputs, const TypePtr& hint) {
  ColumnInfo made = describe(expr, inputs, hint);
  if (!made.type) throw CannotRun(made.problem);
  caveats.add(made.caveats.only_if([this] { return had_input(); }));
  return made;
}

Batch shape_of(const std::vector<ColumnInfo>& columns) {
  Batch shape;
  for (const ColumnInfo& column : columns) {
    if (column.type) shape.set(column.id, nulls(column.type, 0));
  }
  return shape;
}

Expr column_expr(const ColumnInfo& column) {
  return {.kind = ExprKind::Column, .id = column.id, .text = column.name};
}

Batch collect(const Batch& shape, const std::function<void(const Sink&)>& run) {
  std::mutex mutex;
  std::vector<Batch> batches;
  run([&](const Batch& batch) {
    if (batch.rows == 0) return;
    Batch own = batch.decoded();  // An encoded batch holds on to the rows that were dropped from it.
    const std::lock_guard lock(mutex);
    batches.push_back(std::move(own));
  });
  return batches.empty() ? shape : concatenate(batches);
}

void hand_on(const Batch& batch, const Request& request, const Sink& sink) {
  for_each_index((batch.rows + kBatchRows - 1) / kBatchRows, !request.in_order,
                 [&](int64_t i) { sink(batch.slice(i * kBatchRows, kBatchRows)); });
}

}  // namespace planlint

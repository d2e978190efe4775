#include "execute/operators/grouping.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>

#include "base/threads.h"
#include "execute/columns/cast.h"
#include "execute/operators/group_table.h"

namespace planlint {
namespace {

constexpr double kPresumedGroupRows = 4;

/// Cores add to different partitions at once. Each should get enough rows of a batch to be worth a call.
size_t partitions_for(int64_t batch_rows) { return std::max<int64_t>(1, 8 * batch_rows / kBatchRows); }

}  // namespace

Grouping::Grouping(const OperatorPtr& input, Exprs keys, std::vector<Expr> functions,
                   const ColumnIds& function_ids, double scale)
    : Operator(input), keys_(keys), functions_(std::move(functions)), scale_(scale) {
  columns.clear();
  layout_assumption.clear();
  for (const Expr& key : keys) columns.push_back(require(key, input->columns));
  if (keys.empty()) size_hint = 1;
  kept_share /= kPresumedGroupRows;
  for (size_t i = 0; i < functions_.size(); ++i) {
    columns.push_back(describe_function(functions_[i]));
    columns.back().id = function_ids[i];
  }
}

ColumnInfo Grouping::describe_function(const Expr& function) {
  ColumnInfo result;
  try {
    const AggregateCall call(function);
    std::vector<Expr> read(call.args.begin(), call.args.end());
    if (call.filter) read.push_back(*call.filter);
    for (const Expr& expr : read) {
      const ColumnInfo argument = describe(expr, input_->columns);
      if (!argument.type) throw CannotRun(argument.problem);
      result.caveats.add(argument.caveats);
    }
    result.type = Accumulator(function, input_->shape(), evaluator()).finish(0)->type();
    // With several DISTINCTs, Spark uses first() with a filter to fetch the one value that a group has.
    const bool by_group_id = call.filter && !call.filter->args.empty() && call.filter->args[0].text == "gid";
    if (call.picks_a_row() && !by_group_id)
      result.caveats.assume(choice(call.name + "() picks the first row of the data"));
    result.caveats.neighbours |= call.distinct && !keys_.empty();
    result.caveats.totals |= call.fn == Fn::Count || call.fn == Fn::Sum;
  } catch (const CannotRun& reason) {
    result.problem = reason.what();
  }
  return result;
}

void Grouping::group(const std::vector<Expr>& functions, const ColumnIds& function_ids, double scale,
                     const Request& request, const Sink& sink) {
  const auto keys_of = [&](const Batch& batch) {
    Batch keys{batch.rows};
    for (const Expr& key : keys_) keys.set(keys.ids.size(), evaluator().encoded_column(key, batch));
    return keys;
  };
  const bool picks_rows =
      std::ranges::any_of(functions, [](const Expr& each) { return AggregateCall(each).picks_a_row(); });
  const Request read{columns_of(functions), picks_rows};
  const Batch shape = input_->shape(), key_shape = keys_of(shape);
  std::deque<GroupTable> tables;
  tables.emplace_back(key_shape, shape, functions, evaluator());
  std::once_flag at_first_batch;

  input_->run_encoded(read.with(columns_of(keys_)), [&](const Batch& batch) {
    std::call_once(at_first_batch, [&] {
      while (!keys_.empty() && !read.in_order && tables.size() < partitions_for(batch.rows))
        tables.emplace_back(key_shape, shape, functions, evaluator());
    });
    const Batch keys = keys_of(batch);
    Batch rows = batch.select(read.columns);
    if (scale != 1)
      rows.weights = call("multiply", {rows.all_weights(), Datum(std::round(scale))}).make_array();
    if (tables.size() == 1) return tables[0].add(keys, rows);
    const std::vector<Rows> dealt = partition_rows(keys, tables.size());
    for (size_t i = 0; i < tables.size(); ++i) {
      if (!dealt[i].empty()) tables[i].add(keys.pick(dealt[i]), rows.pick(dealt[i]));
    }
  });
  ColumnIds ids;
  for (size_t i = 0; i < keys_.size(); ++i) ids.push_back(columns[i].id);
  ids.insert(ids.end(), function_ids.begin(), function_ids.end());
  std::vector<Batch> results(tables.size());
  parallel_for(tables.size(), [&](size_t i) { results[i] = tables[i].finish(ids); });
  tables.clear();
  for_each_index(results.size(), !request.in_order, [&](size_t i) { hand_on(results[i], request, sink); });
}

void Grouping::produce(const Request& request, const Sink& sink) {
  std::vector<Expr> functions;
  ColumnIds ids;
  for (size_t i = 0; i < functions_.size(); ++i) {
    const ColumnId id = columns[keys_.size() + i].id;
    if (std::ranges::count(request.columns, id) == 0) continue;
    functions.push_back(functions_[i]);
    ids.push_back(id);
  }
  group(functions, ids, scale_, request, sink);
}

std::pair<double, double> Grouping::rare_groups() {
  const ColumnId id = workspace_.new_id();
  const Expr count = make_call(Fn::Count, {{Expr{.kind = ExprKind::Literal, .text = "1"}}}, workspace_.arena);
  std::atomic<double> singles = 0, doubles = 0;
  group({count}, {id}, 1, {}, [&](const Batch& groups) {
    const auto sizes = as_longs(groups.find(id));
    singles += std::count(sizes->raw_values(), sizes->raw_values() + groups.rows, 1);
    doubles += std::count(sizes->raw_values(), sizes->raw_values() + groups.rows, 2);
  });
  return {singles, doubles};
}

}  // namespace planlint

#include "execute/operators/accumulator.h"

#include <arrow/compute/api_aggregate.h>
#include <arrow/compute/api_scalar.h>

#include "base/text.h"
#include "execute/expr/function.h"

namespace planlint {
namespace {

// In a batch of arguments, the first column is the group, and the others have the ids 0, 1, ...
constexpr ColumnId kGroupColumn = -1;
constexpr ColumnId kSlotColumn = -2;  ///< Of a pivot.

/// Spark runs a PIVOT as `pivotfirst(column, value, listed values..., 0, 0)`, above an aggregate that leaves
/// one row for each key and value of the column. Its result is an array with a slot for each listed value.
Exprs pivot_values(Exprs args) {
  constexpr size_t kBefore = 2, kAfter = 2;
  if (args.size() <= kBefore + kAfter || !std::ranges::all_of(args.subspan(kBefore), &Expr::is_literal))
    throw CannotRun("the plan does not print all the values of a pivot");
  return args.subspan(kBefore, args.size() - kBefore - kAfter);
}

/// Each row's slot, as int32; null where its value is not listed.
ArrayPtr pivot_slots(Exprs args, const Batch& batch, const Evaluator& evaluator) {
  std::vector<std::string_view> texts;
  for (const Expr& value : pivot_values(args)) texts.push_back(value.text);
  const ArrayPtr column = normalise_zeros(evaluator.column(args[0], batch));
  const arrow::compute::SetLookupOptions listed(normalise_zeros(values_sought(texts, ", ", column)));
  return call("index_in", {column}, &listed).make_array();
}

/// The first argument in the type in which it is summed, times its weight.
ArrayPtr weighted_values(const Batch& arguments, const TypePtr& type) {
  if (!is_decimal(type)) {
    const ArrayPtr values = cast(arguments.find(0), type);
    return arguments.weights ? call("multiply", {values, cast(arguments.weights, type)}).make_array()
                             : values;
  }
  const auto& own = as_decimal_type(*arguments.find(0)->type());
  const TypePtr wide = arrow::decimal128(kMaxPrecision, own.scale());
  if (!arguments.weights) return cast(arguments.find(0), wide);
  const ArrayPtr values = convert(arguments.find(0), arrow::decimal256(own.precision(), own.scale()));
  return convert(call("multiply", {values, cast(arguments.weights, arrow::int64())}).make_array(), wide);
}

}  // namespace

AggregateCall::AggregateCall(const Expr& function) {
  const Expr& call = without_filter(function);
  if (call.kind != ExprKind::Call)
    throw CannotRun("the plan cuts short or garbles " + shorten(call.text, 60));
  if (function.is(Fn::FilterWhere)) filter = &function.args[1];
  fn = call.fn;
  name = lower(without_step(call.text));
  distinct = call.args.size() == 1 && call.args[0].is(Fn::Distinct);
  args = distinct ? call.args[0].args : call.args;
}

TypePtr sum_type(const TypePtr& type) {
  if (!is_decimal(type)) return is_integral(type) ? arrow::int64() : arrow::float64();
  const auto& own = as_decimal_type(*type);
  return arrow::decimal128(std::min(own.precision() + 10, kMaxPrecision), own.scale());
}

ArrayPtr average(const ArrayPtr& sums, const ArrayPtr& counts, const TypePtr& type) {
  if (!is_decimal(type))
    return each_double(std::divides<>(), as_doubles(sums), as_doubles(counts)).make_array();
  const auto& own = as_decimal_type(*type);
  const TypePtr result = arrow::decimal128(std::min(own.precision() + 4, kMaxPrecision),
                                           std::min(own.scale() + 4, kMaxPrecision));
  return divide_decimals(sums, cast(counts, arrow::int64()), result);
}

Accumulator::Accumulator(const Expr& function, const Batch& shape, const Evaluator& evaluator)
    : call_(function), evaluator_(evaluator) {
  if (call_.args.empty()) throw CannotRun("the executor cannot run " + call_.name + "()");
  empty_ = arguments_of(shape, nulls(arrow::uint32(), 0));
  std::vector<TypePtr> types;
  for (const ArrayPtr& column : empty_.columns) types.push_back(column->type());
  if (call_.distinct || call_.picks_a_row())
    seen_.emplace(call_.distinct && !call_.picks_a_row() ? types : std::vector{types[0]});
  if (!call_.picks_a_row() && !call_.pivots()) choose_kernels(types[1]);
}

void Accumulator::use(const std::string& kernel, const Feed& feed,
                      const arrow::compute::FunctionOptions* options) {
  const TypePtr type = feed(empty_)->type();
  kernels_.emplace_back(std::piecewise_construct, std::forward_as_tuple(kernel, type, options),
                        std::forward_as_tuple(feed));
}

void Accumulator::choose_kernels(const TypePtr& type) {
  const Fn fn = call_.fn;
  const bool is_stddev = fn == Fn::StddevSample || fn == Fn::StddevPopulation;
  const Feed plain = [](const Batch& arguments) { return arguments.find(0); };
  const arrow::compute::ScalarAggregateOptions zero_if_none(true, 0);
  combine_ = [](auto& results) { return results[0]; };
  if (fn == Fn::Count) {
    use("hash_sum", &Batch::all_weights, &zero_if_none);
    combine_ = [](auto& results) { return cast(results[0], arrow::int64()); };
  } else if (fn == Fn::Sum && is_number(type)) {
    use("hash_sum", [=](const Batch& arguments) { return weighted_values(arguments, sum_type(type)); });
    combine_ = [=](auto& results) { return cast(results[0], sum_type(type)); };
  } else if (fn == Fn::Average && is_number(type)) {
    use("hash_sum", [=](const Batch& arguments) {
      return weighted_values(arguments, is_decimal(type) ? type : arrow::float64());
    });
    use("hash_sum", &Batch::all_weights);
    combine_ = [=](auto& results) { return average(results[0], results[1], type); };
  } else if ((fn == Fn::Min || fn == Fn::Max) && is_floating(type)) {
    use(fn == Fn::Min ? "hash_min" : "hash_max",
        [](const Batch& arguments) { return ArrayPtr(ordinals(arguments.find(0))); });
    combine_ = [=](auto& results) { return from_float_ordinals(results[0], type); };
  } else if (fn == Fn::Min || fn == Fn::Max) {
    use(fn == Fn::Min ? "hash_min" : "hash_max", plain);
  } else if (is_stddev || fn == Fn::VarianceSample || fn == Fn::VariancePopulation) {
    const arrow::compute::VarianceOptions options(
        fn == Fn::StddevPopulation || fn == Fn::VariancePopulation ? 0 : 1);
    use(is_stddev ? "hash_stddev" : "hash_variance", plain, &options);
    repeats_rows_ = true;
  } else if (fn == Fn::CollectList || fn == Fn::CollectSet) {
    use(fn == Fn::CollectSet ? "hash_distinct" : "hash_list", plain);
    repeats_rows_ = fn == Fn::CollectList;
  } else {
    throw CannotRun("the executor cannot run " + shorten(call_.name, 60) + "()");
  }
}

Batch Accumulator::arguments_of(const Batch& batch, const ArrayPtr& groups) const {
  Batch arguments{batch.rows, {kGroupColumn}, {groups}, batch.weights};
  Datum counts = call_.filter ? evaluator_.test(*call_.filter, batch) : Datum(true);
  if (call_.pivots()) {
    arguments.set(kSlotColumn, pivot_slots(call_.args, batch, evaluator_));
    arguments.set(0, evaluator_.column(call_.args[1], batch));
    return arguments.filter(call("and_kleene", {counts, call("is_valid", {arguments.find(kSlotColumn)})}));
  }
  const bool keeps_nulls = call_.picks_a_row() && call_.args.back().text != "true";
  for (size_t i = 0; i < (call_.fn == Fn::Count ? call_.args.size() : 1); ++i) {
    if (call_.fn == Fn::Count && i > 0 && call_.args[i].is_literal()) continue;
    const ArrayPtr values = evaluator_.column(call_.args[i], batch);
    arguments.set(i, call_.distinct ? normalise_zeros(values) : values);
    if (!keeps_nulls && values->null_count() > 0)
      counts = call("and_kleene", {counts, call("is_valid", {values})});
  }
  return arguments.filter(counts);
}

Batch Accumulator::first_seen(const Batch& arguments) {
  const int64_t before = seen_->size();
  const ArrayPtr ids =
      seen_->add(call_.picks_a_row() ? std::vector{arguments.columns[0]} : arguments.columns, arguments.rows);
  const uint32_t* id = ids->data()->GetValues<uint32_t>(1);
  Rows firsts(seen_->size() - before);
  for (int32_t row = arguments.rows; row-- > 0;) {
    if (id[row] >= before) firsts[id[row] - before] = row;
  }
  return Batch{arguments.rows, arguments.ids, arguments.columns}.take(firsts);
}

void Accumulator::add(Batch arguments, int64_t group_count) {
  if (seen_) arguments = first_seen(arguments);
  if (repeats_rows_) arguments = arguments.expanded();
  if (kernels_.empty()) picked_.push_back(arguments);
  for (auto& [kernel, feed] : kernels_) kernel.add(feed(arguments), arguments.columns[0], group_count);
}

ArrayPtr Accumulator::finish(int64_t group_count) {
  if (kernels_.empty()) return finish_picks(group_count);
  std::vector<ArrayPtr> results;
  for (auto& [kernel, feed] : kernels_) results.push_back(kernel.finish(group_count));
  return combine_(results);
}

ArrayPtr Accumulator::finish_picks(int64_t group_count) const {
  const Batch picked = picked_.empty() ? empty_ : concatenate(picked_);
  const uint32_t* group = picked.columns[0]->data()->GetValues<uint32_t>(1);
  const int32_t slots = call_.pivots() ? pivot_values(call_.args).size() : 1;
  const int32_t* slot = call_.pivots() ? picked.find(kSlotColumn)->data()->GetValues<int32_t>(1) : nullptr;
  check_row_count(1.0 * group_count * slots);
  Rows chosen(group_count * slots, -1);
  for (int32_t row = 0; row < picked.rows; ++row) chosen[group[row] * slots + (slot ? slot[row] : 0)] = row;
  const ArrayPtr values = take(picked.find(0), chosen);
  return call_.pivots() ? lists_of_length(slots, group_count, values) : values;
}

}  // namespace planlint

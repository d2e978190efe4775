#include "execute/operators/pivot.h"

#include <arrow/compute/api_scalar.h>

#include <algorithm>

#include "execute/columns/cast.h"
#include "execute/expr/literal.h"

namespace planlint {
namespace {

Exprs pivot_values(Exprs args) {
  constexpr size_t kBefore = 2, kAfter = 2;
  if (args.size() <= kBefore + kAfter || !std::ranges::all_of(args.subspan(kBefore), &Expr::is_literal))
    throw CannotRun("the plan does not print all the values of a pivot");
  return args.subspan(kBefore, args.size() - kBefore - kAfter);
}

}  // namespace

int32_t pivot_slot_count(Exprs args) { return pivot_values(args).size(); }

ArrayPtr pivot_slots(Exprs args, const Batch& batch, const Evaluator& evaluator) {
  std::vector<std::string_view> texts;
  for (const Expr& value : pivot_values(args)) texts.push_back(value.text);
  const ArrayPtr column = normalise_zeros(evaluator.column(args[0], batch));
  const arrow::compute::SetLookupOptions listed(normalise_zeros(values_sought(texts, ", ", column)));
  return call("index_in", {column}, &listed).make_array();
}

}  // namespace planlint

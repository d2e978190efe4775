#include "execute/columns/groups.h"

#include <arrow/compute/exec.h>
#include <arrow/compute/function.h>
#include <arrow/compute/kernel.h>
#include <arrow/compute/registry.h>
#include <arrow/compute/row/grouper.h>

namespace planlint {

namespace compute = arrow::compute;

Groups::Groups(const std::vector<TypePtr>& key_types) {
  if (key_types.empty()) return;
  grouper_ = ok(compute::Grouper::Make({key_types.begin(), key_types.end()}, compute_context()));
}

Groups::~Groups() = default;

ArrayPtr Groups::add(const std::vector<ArrayPtr>& keys, int64_t rows) {
  if (!grouper_ || rows == 0) return to_array(Datum(uint32_t{0}), rows);
  const compute::ExecBatch batch({keys.begin(), keys.end()}, rows);
  return ok(grouper_->Consume(compute::ExecSpan(batch))).make_array();
}

int64_t Groups::size() const { return grouper_ ? grouper_->num_groups() : 1; }

std::vector<ArrayPtr> Groups::keys() const {
  std::vector<ArrayPtr> keys;
  if (!grouper_) return keys;
  const compute::ExecBatch uniques = ok(grouper_->GetUniques());
  for (const Datum& key : uniques.values) keys.push_back(key.make_array());
  return keys;
}

struct GroupedKernel::State {
  const compute::HashAggregateKernel* kernel = nullptr;
  compute::KernelContext context{compute_context()};
  std::unique_ptr<compute::KernelState> values;
};

GroupedKernel::GroupedKernel(const std::string& name, const TypePtr& type,
                             const compute::FunctionOptions* options)
    : state_(std::make_unique<State>()) {
  const auto function = ok(compute_context()->func_registry()->GetFunction(name));
  const std::vector<arrow::TypeHolder> types = {type, arrow::uint32()};
  state_->kernel = static_cast<const compute::HashAggregateKernel*>(ok(function->DispatchExact(types)));
  if (!options) options = function->default_options();
  state_->values = ok(state_->kernel->init(&state_->context, {state_->kernel, types, options}));
  state_->context.SetState(state_->values.get());
}

GroupedKernel::~GroupedKernel() = default;

void GroupedKernel::add(const ArrayPtr& values, const ArrayPtr& groups, int64_t group_count) {
  ok(state_->kernel->resize(&state_->context, group_count));
  const compute::ExecBatch batch({values, groups}, values->length());
  ok(state_->kernel->consume(&state_->context, compute::ExecSpan(batch)));
}

ArrayPtr GroupedKernel::finish(int64_t group_count) {
  ok(state_->kernel->resize(&state_->context, group_count));
  Datum result;
  ok(state_->kernel->finalize(&state_->context, &result));
  return result.make_array();
}

}  // namespace planlint

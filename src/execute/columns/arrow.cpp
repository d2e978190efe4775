#include "execute/columns/arrow.h"

#include <arrow/array/concatenate.h>
#include <arrow/compute/exec.h>
#include <arrow/compute/initialize.h>

#include <algorithm>

#include "base/units.h"

namespace planlint {
namespace {

double memory_limit = 1e18;

struct Engine {
  Engine() {
    ok(arrow::compute::Initialize());
    context.set_use_threads(false);  // Batches run in parallel, so their parts need not.
  }

  arrow::CappedMemoryPool pool{arrow::default_memory_pool(), static_cast<int64_t>(memory_limit)};
  arrow::compute::ExecContext context{&pool};
};

Engine& engine() {
  static auto* const only = new Engine;  // Never freed, since a buffer points to its pool.
  return *only;
}

}  // namespace

void set_memory_limit(double bytes) { memory_limit = std::min(bytes, 1e18); }

bool has_memory_to_spare(double more_bytes) {
  return memory_pool()->bytes_allocated() + more_bytes < memory_limit / 4;
}

arrow::MemoryPool* memory_pool() { return &engine().pool; }

arrow::compute::ExecContext* compute_context() { return &engine().context; }

void ok(const arrow::Status& status) {
  if (status.ok()) return;
  if (!status.IsOutOfMemory()) throw CannotRun(status.message());
  throw OverLimit("it needs more than " + format_bytes(memory_limit) + " of memory (--memory)");
}

Datum call(const std::string& kernel, const std::vector<Datum>& arguments,
           const arrow::compute::FunctionOptions* options) {
  return ok(arrow::compute::CallFunction(kernel, arguments, options, compute_context()));
}

ArrayPtr to_array(const Datum& value, int64_t rows) {
  if (value.is_array()) return value.make_array();
  return ok(arrow::MakeArrayFromScalar(*value.scalar(), rows, memory_pool()));
}

ArrayPtr nulls(const TypePtr& type, int64_t rows) {
  return ok(arrow::MakeArrayOfNull(type, rows, memory_pool()));
}

ArrayPtr concatenate(const std::vector<ArrayPtr>& parts) {
  return parts.size() == 1 ? parts[0] : ok(arrow::Concatenate(parts, memory_pool()));
}

ArrayPtr lists_from(const Rows& offsets, const ArrayPtr& elements) {
  return ok(arrow::ListArray::FromArrays(*array_of(offsets), *elements, memory_pool()));
}

ArrayPtr lists_of_length(int32_t length, int64_t rows, const ArrayPtr& elements) {
  Rows offsets(rows + 1);
  for (int64_t row = 0; row <= rows; ++row) offsets[row] = row * length;
  return lists_from(offsets, elements);
}

}  // namespace planlint

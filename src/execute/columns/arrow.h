#pragma once

#include <arrow/array.h>
#include <arrow/builder.h>
#include <arrow/compute/function_options.h>
#include <arrow/datum.h>

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

// How the executor calls Arrow: failures are exceptions, and all memory comes from one limited pool.

namespace planlint {

using ArrayPtr = std::shared_ptr<arrow::Array>;
using TypePtr = std::shared_ptr<arrow::DataType>;
using arrow::Datum;

/// A part of a plan that the executor cannot run. `what()` names it, for the report.
class CannotRun : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The work would go past the limit on memory or on pairs.
class OverLimit : public CannotRun {
 public:
  using CannotRun::CannotRun;
};

/// Call it before any other work, and never during it.
void set_memory_limit(double bytes);

/// Whether something may be kept only to save time: so long as three quarters of the limit stay free.
bool has_memory_to_spare(double more_bytes = 0);

arrow::MemoryPool* memory_pool();
arrow::compute::ExecContext* compute_context();

void ok(const arrow::Status& status);

template <class T>
T ok(arrow::Result<T> result) {
  if (!result.ok()) ok(result.status());
  return std::move(result).ValueUnsafe();
}

template <class T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <class U>
  PoolAllocator(const PoolAllocator<U>&) {}

  T* allocate(size_t count) {
    uint8_t* bytes = nullptr;
    ok(memory_pool()->Allocate(count * sizeof(T), &bytes));
    return reinterpret_cast<T*>(bytes);
  }
  void deallocate(T* items, size_t count) {
    memory_pool()->Free(reinterpret_cast<uint8_t*>(items), count * sizeof(T));
  }
  bool operator==(const PoolAllocator&) const = default;
};

/// A vector that grows with the data, and so counts against the memory limit.
template <class T>
using Vec = std::vector<T, PoolAllocator<T>>;

/// Row numbers. A negative one stands for a row of nulls.
using Rows = Vec<int32_t>;

/// Runs one of Arrow's kernels.
Datum call(const std::string& kernel, const std::vector<Datum>& arguments,
           const arrow::compute::FunctionOptions* options = nullptr);

/// The array itself, or a scalar repeated.
ArrayPtr to_array(const Datum& value, int64_t rows);

ArrayPtr nulls(const TypePtr& type, int64_t rows);
ArrayPtr concatenate(const std::vector<ArrayPtr>& parts);

/// A copy of the numbers, with no null.
template <class Number>
ArrayPtr array_of(const Vec<Number>& numbers) {
  typename arrow::CTypeTraits<Number>::BuilderType builder(memory_pool());
  if (!numbers.empty()) ok(builder.AppendValues(numbers.data(), numbers.size()));
  return ok(builder.Finish());
}

/// Row i holds the elements from `offsets[i]` up to the next offset.
ArrayPtr lists_from(const Rows& offsets, const ArrayPtr& elements);

/// Each row holds the next `length` elements.
ArrayPtr lists_of_length(int32_t length, int64_t rows, const ArrayPtr& elements);

/// Builds an array from `value(row)`, which gives an optional.
template <class ArrowType, class Value>
ArrayPtr generate(const TypePtr& type, int64_t rows, const Value& value) {
  typename arrow::TypeTraits<ArrowType>::BuilderType builder(type, memory_pool());
  ok(builder.Reserve(rows));
  for (int64_t row = 0; row < rows; ++row) {
    const auto made = value(row);
    if (!made) {
      builder.UnsafeAppendNull();
    } else if constexpr (arrow::is_base_binary_type<ArrowType>::value) {
      ok(builder.Append(*made));
    } else {
      builder.UnsafeAppend(*made);
    }
  }
  return ok(builder.Finish());
}

/// `compute` of each row's values. The result is null where any of them is.
template <class ArrowType, class Compute, class First, class... Arrays>
ArrayPtr each_row(const TypePtr& type, const Compute& compute, const First& first, const Arrays&... rest) {
  return generate<ArrowType>(type, first->length(), [&](int64_t row) {
    using Made = decltype(std::optional(compute(first->GetView(row), rest->GetView(row)...)));
    const bool valid = (first->IsValid(row) && ... && rest->IsValid(row));
    return valid ? Made(compute(first->GetView(row), rest->GetView(row)...)) : Made();
  });
}

/// The same for one array, with the work last.
template <class ArrowType, class Array, class Compute>
ArrayPtr transform(const Array& values, const TypePtr& type, const Compute& compute) {
  return each_row<ArrowType>(type, compute, &values);
}

}  // namespace planlint

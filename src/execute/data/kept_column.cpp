#include "execute/data/kept_column.h"

namespace planlint {
namespace {

/// What a part takes in memory is known only once it is read, so a large one is not risked.
constexpr int64_t kMostKeptRows = 1 << 21;

}  // namespace

ColumnCursor KeptColumn::find(size_t part) const {
  const std::lock_guard lock(mutex_);
  const auto found = parts_.find(part);
  return found == parts_.end() ? nullptr : slices_of(found->second);
}

ColumnCursor KeptColumn::keeping(size_t part, int64_t rows, ColumnCursor cursor) {
  if (readers < 2 || rows > kMostKeptRows || !has_memory_to_spare(rows * sizeof(arrow::Decimal128)))
    return cursor;
  // It reads at the first call, since columns are read side by side but opened in turn.
  return [this, part, rows, cursor = std::move(cursor), is_read = false](int64_t wanted) mutable {
    if (!std::exchange(is_read, true)) {
      const ArrayPtr whole = cursor(rows);
      cursor = slices_of(whole);
      const std::lock_guard lock(mutex_);
      parts_[part] = whole;
    }
    return cursor(wanted);
  };
}

}  // namespace planlint

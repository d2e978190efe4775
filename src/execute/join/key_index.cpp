#include "execute/join/key_index.h"

#include <arrow/util/bit_run_reader.h>

#include <algorithm>
#include <limits>

#include "execute/columns/cast.h"
#include "execute/columns/types.h"
#include "execute/join/key_table.h"

namespace planlint {
namespace {

/// Calls `use` with the values as an array of integers, 32 or 64 bits wide.
template <class Use>
void with_integers(const ArrayPtr& values, const Use& use) {
  if (values->type_id() == arrow::Type::INT32 || is_date(values->type())) {
    return use(*values, values->data()->GetValues<int32_t>(1));
  }
  const auto longs = ordinals(values);
  return use(*longs, longs->raw_values());
}

/// Calls `use` with a function from a row to the bytes of its text or wide decimal.
template <class Use>
void with_bytes(const ArrayPtr& values, const Use& use) {
  if (is_text(values->type())) {
    return use([&texts = static_cast<const arrow::BinaryArray&>(*values)](int64_t row) {
      return texts.GetView(row);
    });
  }
  if (!is_decimal(values->type()))
    throw CannotRun("the executor cannot join on a " + type_name(*values->type()));
  return use([&wide = static_cast<const arrow::Decimal128Array&>(*values)](int64_t row) {
    return wide.GetView(row);
  });
}

ArrayPtr pair_up(const Rows& first, const Rows& second, int64_t second_limit) {
  return generate<arrow::Int64Type>(arrow::int64(), first.size(), [&](int64_t row) {
    return first[row] < 0 || second[row] < 0 ? std::nullopt
                                             : std::optional(first[row] * second_limit + second[row]);
  });
}

}  // namespace

/// Numbers the values of one column.
class ValueIndex {
 public:
  Rows build(const KeyColumn& key) {
    Rows numbers(key.values->length());
    if (!has_ordinals(key.values->type())) {
      held_ = key.values;
      with_bytes(held_, [&](const auto& bytes) { texts_.add(numbers, bytes); });
    } else {
      with_integers(key.values, [&](const arrow::Array& values, const auto* raw) {
        choose_range(values, raw);
        span_ > 0 ? subtract(numbers, raw) : integers_.add(numbers, [raw](size_t row) { return raw[row]; });
      });
    }
    if (key.null_safe) null_number_ = limit() - 1;
    return finished(std::move(numbers), *key.values);
  }

  Rows find(const ArrayPtr& keys) const {
    Rows numbers(keys->length());
    if (held_) {
      with_bytes(keys, [&](const auto& bytes) { texts_.find(numbers, bytes); });
    } else {
      with_integers(keys, [&](const arrow::Array&, const auto* raw) {
        span_ > 0 ? subtract(numbers, raw) : integers_.find(numbers, [raw](size_t row) { return raw[row]; });
      });
    }
    return finished(std::move(numbers), *keys);
  }

  /// The last number is kept for null.
  int32_t limit() const { return 1 + span_ + integers_.size() + texts_.size(); }

 private:
  template <class Integer>
  void choose_range(const arrow::Array& values, const Integer* raw) {
    Integer least = std::numeric_limits<Integer>::max(), most = std::numeric_limits<Integer>::min();
    const bool all_valid = values.null_count() == 0;
    for (int64_t row = 0, end = values.length(); row < end; ++row) {
      if (!all_valid && values.IsNull(row)) continue;
      least = std::min(least, raw[row]);
      most = std::max(most, raw[row]);
    }
    least_ = least;
    const uint64_t range = static_cast<uint64_t>(most) - least_;
    // A small table may be mostly empty, since subtraction is so much faster than hashing.
    const uint64_t rows = values.length();
    const uint64_t affordable =
        std::clamp<uint64_t>(4 * rows, std::clamp<uint64_t>(32 * rows, 1 << 16, 1 << 22), 1 << 30);
    span_ = least <= most && range < affordable ? range + 1 : 0;
  }

  template <class Integer>
  void subtract(Rows& numbers, const Integer* raw) const {
    std::transform(raw, raw + numbers.size(), numbers.begin(), [least = least_, span = span_](Integer value) {
      const uint64_t offset = static_cast<uint64_t>(value) - least;
      return static_cast<int32_t>(offset) | -static_cast<int32_t>(offset >= span);
    });
  }

  /// Nulls are numbered last, over whatever their places held, so that the loops before have no branch.
  Rows finished(Rows numbers, const arrow::Array& values) const {
    if (values.null_count() == 0) return numbers;
    if (!values.null_bitmap_data()) return Rows(numbers.size(), null_number_);  // The type is null.
    arrow::internal::BitRunReader runs(values.null_bitmap_data(), values.offset(), values.length());
    for (auto at = numbers.begin(); at != numbers.end();) {
      const arrow::internal::BitRun run = runs.NextRun();
      at = run.set ? at + run.length : std::fill_n(at, run.length, null_number_);
    }
    return numbers;
  }

  int32_t null_number_ = -1;
  uint64_t least_ = 0;
  uint64_t span_ = 0;  ///< 0 where the integers are too far apart, and are hashed.
  KeyTable<int64_t> integers_;
  KeyTable<std::string_view> texts_;
  ArrayPtr held_;  ///< What `texts_` points into.
};

/// A composite key is numbered a column at a time: `pairs` numbers the number so far with the column's own.
struct KeyIndex::Level {
  ValueIndex column;
  ValueIndex pairs;
};

KeyIndex::KeyIndex(const std::vector<KeyColumn>& keys, int64_t rows) : levels_(keys.size()) {
  if (keys.empty()) numbers_.resize(rows);
  for (size_t i = 0; i < keys.size(); ++i) {
    auto& [column, pairs] = levels_[i];
    Rows own = column.build(keys[i]);
    numbers_ = i == 0 ? std::move(own) : pairs.build({pair_up(numbers_, own, column.limit())});
    limit_ = (i == 0 ? column : pairs).limit();
  }
}

KeyIndex::~KeyIndex() = default;

int64_t KeyIndex::distinct() const {
  Vec<uint8_t> used(limit_ + 1);
  for (const int32_t number : numbers_) used[number + 1] = 1;
  return std::count(used.begin() + 1, used.end(), 1);
}

Rows KeyIndex::find(const std::vector<ArrayPtr>& keys, int64_t rows) const {
  Rows numbers(keys.empty() ? rows : 0);
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto& [column, pairs] = levels_[i];
    Rows own = column.find(keys[i]);
    numbers = i == 0 ? std::move(own) : pairs.find(pair_up(numbers, own, column.limit()));
  }
  return numbers;
}

Batch compress(const Batch& batch) {
  std::vector<KeyColumn> keys;
  for (const ArrayPtr& column : batch.columns) {
    if (!has_ordinals(column->type()) && !is_text(column->type()) && !is_decimal(column->type()))
      return batch;
    keys.push_back({column, true});
  }
  const KeyIndex index(keys, batch.rows);
  const double* weights = batch.raw_weights();
  Rows place_of(index.limit(), -1), firsts;
  Vec<double> totals;
  for (int32_t row = 0; row < batch.rows; ++row) {
    int32_t& place = place_of[index.numbers()[row]];
    if (place < 0) {
      place = firsts.size();
      firsts.push_back(row);
      totals.push_back(0);
    }
    totals[place] += weights ? weights[row] : 1;
  }
  return std::ssize(firsts) == batch.rows ? batch : batch.take(firsts).weighted(totals);
}

}  // namespace planlint

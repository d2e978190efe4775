#include "execute/join/key_index.h"

#include <arrow/util/bit_run_reader.h>

#include <algorithm>
#include <limits>

#include "execute/columns/cast.h"
#include "execute/columns/types.h"
#include "execute/join/key_table.h"

namespace planlint {
namespace {

/// With any column's number as one more digit, it stays within 63 bits.
constexpr int64_t kMostPacked = int64_t{1} << 32;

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

/// Adds a digit to each number in a mixed radix. A number is -1 if any of its digits is.
void append_digits(Vec<int64_t>& packed, const Rows& digits, int64_t radix) {
  for (size_t row = 0; row < packed.size(); ++row)
    packed[row] = (packed[row] * radix + digits[row]) | ((packed[row] | digits[row]) >> 63);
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
    arrow::internal::VisitSetBitRunsVoid(values.null_bitmap_data(), values.offset(), values.length(),
                                         [&](int64_t first, int64_t count) {
                                           for (const Integer value : std::span(raw + first, count)) {
                                             least = std::min(least, value);
                                             most = std::max(most, value);
                                           }
                                         });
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
    using Unsigned = std::make_unsigned_t<Integer>;
    std::transform(
        raw, raw + numbers.size(), numbers.begin(),
        [least = static_cast<Unsigned>(least_), span = static_cast<Unsigned>(span_)](Unsigned value) {
          const Unsigned offset = value - least;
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

/// The numbers of a composite key's columns are packed into one integer, and that is numbered. Where the next
/// column would not fit, the integer so far is numbered first.
struct KeyIndex::Level {
  ValueIndex column;
  ValueIndex packed;
};

template <class Levels, class NumberColumn, class NumberPacked>
static std::pair<Rows, int32_t> number_rows(Levels& levels, int64_t rows, const NumberColumn& number_column,
                                            const NumberPacked& number_packed) {
  if (levels.empty()) return {Rows(rows), 1};
  Rows numbers = number_column(0);
  int64_t limit = levels[0].column.limit();
  for (size_t i = 1; i < levels.size();) {
    Vec<int64_t> packed(numbers.begin(), numbers.end());
    for (; i < levels.size() && limit <= kMostPacked; ++i) {
      numbers = number_column(i);
      append_digits(packed, numbers, levels[i].column.limit());
      limit *= levels[i].column.limit();
    }
    const auto wrapped = std::make_shared<arrow::Int64Array>(rows, arrow::Buffer::Wrap(packed.data(), rows));
    numbers = number_packed(levels[i - 1].packed, wrapped);
    for (int64_t row = 0; row < rows; ++row) numbers[row] |= packed[row] >> 63;
    limit = levels[i - 1].packed.limit();
  }
  return {std::move(numbers), limit};
}

KeyIndex::KeyIndex(const std::vector<KeyColumn>& keys, int64_t rows) : levels_(keys.size()) {
  std::tie(numbers_, limit_) = number_rows(
      levels_, rows, [&](size_t i) { return levels_[i].column.build(keys[i]); },
      [](ValueIndex& index, const ArrayPtr& packed) { return index.build({packed}); });
}

KeyIndex::~KeyIndex() = default;

int64_t KeyIndex::distinct() const {
  Vec<uint8_t> used(limit_ + 1);
  for (const int32_t number : numbers_) used[number + 1] = 1;
  return std::count(used.begin() + 1, used.end(), 1);
}

Rows KeyIndex::find(const std::vector<ArrayPtr>& keys, int64_t rows) const {
  const auto find_column = [&](size_t i) { return levels_[i].column.find(keys[i]); };
  return number_rows(levels_, rows, find_column, std::mem_fn(&ValueIndex::find)).first;
}

DistinctRows distinct_rows(const std::vector<ArrayPtr>& columns, int64_t rows) {
  std::vector<KeyColumn> keys;
  keys.reserve(columns.size());
  for (const ArrayPtr& column : columns) keys.push_back({column, true});
  const KeyIndex index(keys, rows);
  DistinctRows distinct{{}, index.numbers()};
  Rows place_of(index.limit(), -1);
  for (int32_t row = 0; row < rows; ++row) {
    int32_t& place = place_of[distinct.places[row]];
    if (place < 0) {
      place = distinct.firsts.size();
      distinct.firsts.push_back(row);
    }
    distinct.places[row] = place;
  }
  return distinct;
}

bool can_be_key(const TypePtr& type) { return has_ordinals(type) || is_text(type) || is_decimal(type); }

Batch compress(const Batch& encoded) {
  Batch batch = encoded.decoded();
  if (!std::ranges::all_of(batch.columns, can_be_key, &arrow::Array::type)) return batch;
  const auto [firsts, places] = distinct_rows(batch.columns, batch.rows);
  if (std::ssize(firsts) == batch.rows) return batch;
  const double* weights = batch.raw_weights();
  Vec<double> totals(firsts.size());
  for (int32_t row = 0; row < batch.rows; ++row) totals[places[row]] += weights ? weights[row] : 1;
  return batch.take(firsts).weighted(totals);
}

}  // namespace planlint

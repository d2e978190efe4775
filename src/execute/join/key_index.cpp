#include "execute/join/key_index.h"

#include <arrow/util/bit_run_reader.h>
#include <xxhash.h>

#include <algorithm>
#include <limits>

#include "execute/columns/cast.h"
#include "execute/columns/types.h"

namespace planlint {
namespace {

uint64_t key_hash(int64_t key) {
  const auto product = static_cast<unsigned __int128>(key) * 0x9E3779B97F4A7C15;
  return (static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product)) * 0x9E3779B97F4A7C15;
}

uint64_t key_hash(std::string_view key) { return XXH3_64bits(key.data(), key.size()); }

/// `number(row)` of each row that is not null.
template <class Number>
Rows number_rows(const arrow::Array& values, int32_t null_number, const Number& number) {
  Rows numbers(values.length());
  const uint8_t* valid = values.null_count() == 0 ? nullptr : values.null_bitmap_data();
  const int64_t offset = values.offset(), rows = values.length();
  for (int64_t row = 0; row < rows; ++row) {
    numbers[row] = valid && !arrow::bit_util::GetBit(valid, offset + row) ? null_number : number(row);
  }
  return numbers;
}

/// Calls `use` with the values as an array of integers, 32 or 64 bits wide, and gives its result.
template <class Use>
Rows with_integers(const ArrayPtr& values, const Use& use) {
  if (values->type_id() == arrow::Type::INT32 || is_date(values->type())) {
    return use(*values, values->data()->GetValues<int32_t>(1));
  }
  const auto longs = ordinals(values);
  return use(*longs, longs->raw_values());
}

/// Calls `use` with a function from a row to the bytes of its text or wide decimal.
template <class Use>
Rows with_bytes(const ArrayPtr& values, const Use& use) {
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

/// Numbers keys in the order in which they are added. Open addressing, at most half full.
template <class Key>
class KeyTable {
 public:
  int32_t size() const { return keys_.size(); }

  int32_t find(Key key) const { return slots_[place_of(key, key_hash(key) >> 32)].number; }

  int32_t add(Key key) {
    const uint32_t tag = key_hash(key) >> 32;
    Slot& slot = slots_[place_of(key, tag)];
    if (slot.number >= 0) return slot.number;
    slot = {tag, size()};
    keys_.push_back(key);
    if (2 * keys_.size() > slots_.size()) grow();
    return size() - 1;
  }

 private:
  struct Slot {
    uint32_t tag = 0;  ///< The top of the hash, which also gives the slot's home.
    int32_t number = -1;
  };

  size_t home(uint32_t tag) const { return tag * slots_.size() >> 32; }

  size_t place_of(Key key, uint32_t tag) const {
    size_t at = home(tag);
    while (slots_[at].number >= 0 && (slots_[at].tag != tag || keys_[slots_[at].number] != key)) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }

  void grow() {
    const Vec<Slot> old = std::exchange(slots_, Vec<Slot>(4 * slots_.size()));
    for (const Slot& slot : old) {
      if (slot.number < 0) continue;
      size_t at = home(slot.tag);
      while (slots_[at].number >= 0) at = (at + 1) & (slots_.size() - 1);
      slots_[at] = slot;
    }
  }

  Vec<Slot> slots_ = Vec<Slot>(256);
  Vec<Key> keys_;
};

/// Numbers the values of one column.
class ValueIndex {
 public:
  Rows build(const KeyColumn& key) {
    null_number_ = key.null_safe ? 0 : -1;
    if (!has_ordinals(key.values->type())) {
      held_ = key.values;
      return with_bytes(held_, [&](const auto& bytes) {
        return number_rows(*held_, null_number_, [&](int64_t row) { return texts_.add(bytes(row)) + 1; });
      });
    }
    return with_integers(key.values, [&](const arrow::Array& values, const auto* raw) {
      choose_range(values, raw);
      if (span_ > 0) return by_subtraction(values, raw);
      return number_rows(values, null_number_, [&](int64_t row) { return integers_.add(raw[row]) + 1; });
    });
  }

  Rows find(const ArrayPtr& keys) const {
    const auto shifted = [](int32_t number) { return number < 0 ? -1 : number + 1; };
    if (held_) {
      return with_bytes(keys, [&](const auto& bytes) {
        return number_rows(*keys, null_number_,
                           [&](int64_t row) { return shifted(texts_.find(bytes(row))); });
      });
    }
    return with_integers(keys, [&](const arrow::Array& values, const auto* raw) {
      if (span_ > 0) return by_subtraction(values, raw);
      return number_rows(values, null_number_,
                         [&](int64_t row) { return shifted(integers_.find(raw[row])); });
    });
  }

  /// Number 0 is kept for null.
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

  /// Nulls are mended afterwards, so that the loop has no branch.
  template <class Integer>
  Rows by_subtraction(const arrow::Array& values, const Integer* raw) const {
    Rows numbers(values.length());
    std::transform(raw, raw + values.length(), numbers.begin(),
                   [least = least_, span = span_](Integer value) {
                     const uint64_t offset = static_cast<uint64_t>(value) - least;
                     return static_cast<int32_t>(offset + 1) | -static_cast<int32_t>(offset >= span);
                   });
    if (values.null_count() == 0) return numbers;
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

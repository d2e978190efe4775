#include "execute/columns/take.h"

#include <arrow/compute/api_vector.h>
#include <arrow/util/bitmap_ops.h>

#include <algorithm>
#include <array>

namespace planlint {
namespace {

using BufferPtr = std::shared_ptr<arrow::Buffer>;

template <class Word>
BufferPtr gather(const arrow::ArrayData& values, std::span<const int32_t> rows) {
  BufferPtr buffer = ok(arrow::AllocateBuffer(rows.size() * sizeof(Word), memory_pool()));
  const Word* from = values.GetValues<Word>(1);
  std::ranges::transform(rows, buffer->mutable_data_as<Word>(), [from](int32_t row) { return from[row]; });
  return buffer;
}

BufferPtr gather_bits(const arrow::Buffer& bits, int64_t offset, std::span<const int32_t> rows) {
  BufferPtr buffer = ok(arrow::AllocateBitmap(rows.size(), memory_pool()));
  arrow::internal::GenerateBitsUnrolled(buffer->mutable_data(), 0, rows.size(),
                                        [from = bits.data(), offset, row = rows.data()]() mutable {
                                          return arrow::bit_util::GetBit(from, offset + *row++);
                                        });
  return buffer;
}

/// Null for a type that is not one of the common ones of fixed width.
BufferPtr gather_values(const arrow::ArrayData& values, std::span<const int32_t> rows) {
  switch (rows.empty() ? 0 : values.type->bit_width()) {
    case 1: return gather_bits(*values.buffers[1], values.offset, rows);
    case 32: return gather<uint32_t>(values, rows);
    case 64: return gather<uint64_t>(values, rows);
    case 128: return gather<std::array<uint64_t, 2>>(values, rows);
    default: return nullptr;
  }
}

/// Arrow's kernel branches on each null flag, which makes it several times slower than these loops.
ArrayPtr take_at(const ArrayPtr& values, const arrow::Int32Array& indices) {
  const std::span rows(indices.raw_values(), indices.length());
  const arrow::ArrayData& from = *values->data();
  const BufferPtr taken = indices.null_count() == 0 ? gather_values(from, rows) : nullptr;
  if (!taken) {
    const auto unchecked = arrow::compute::TakeOptions::NoBoundsCheck();
    return call("array_take", {values, indices.data()}, &unchecked).make_array();
  }
  const BufferPtr valid = from.MayHaveNulls() ? gather_bits(*from.buffers[0], from.offset, rows) : nullptr;
  const auto data = arrow::ArrayData::Make(from.type, rows.size(), {valid, taken});
  data->dictionary = from.dictionary;
  return arrow::MakeArray(data);
}

/// The places of the bits that are set in a byte, and their number.
struct SetBits {
  std::array<int32_t, 8> places{};
  int32_t count = 0;
};

constexpr std::array<SetBits, 256> kSetBits = [] {
  std::array<SetBits, 256> table;
  for (int byte = 0; byte < 256; ++byte) {
    for (int bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte].places[table[byte].count++] = bit;
    }
  }
  return table;
}();

}  // namespace

ArrayPtr take(const ArrayPtr& values, const Rows& rows) {
  int32_t signs = 0;
  for (const int32_t row : rows) signs |= row;
  const arrow::Int32Array all(rows.size(), arrow::Buffer::Wrap(rows.data(), rows.size()));
  if (signs >= 0) return take_at(values, all);
  const ArrayPtr some = transform<arrow::Int32Type>(
      all, arrow::int32(), [](int32_t row) { return row < 0 ? std::nullopt : std::optional(row); });
  return take_at(values, static_cast<const arrow::Int32Array&>(*some));
}

Rows set_bits(const uint8_t* bits, int64_t count) {
  const int64_t set = arrow::internal::CountSetBits(bits, 0, count);
  // Each byte writes eight places, and keeps as many as it has bits. The last may have bits beyond the end.
  Rows places(set + 16);
  int32_t* next = places.data();
  for (int32_t i = 0; i < arrow::bit_util::BytesForBits(count); ++i) {
    const SetBits& own = kSetBits[bits[i]];
    std::ranges::transform(std::array(own.places), next, [i](int32_t place) { return 8 * i + place; });
    next += own.count;
  }
  places.resize(set);
  return places;
}

Rows rows_where(const Datum& mask, int64_t rows) {
  if (rows == 0) return {};
  const auto flags = to_array(mask, rows)->data();
  const uint8_t *holds = flags->buffers[1]->data(),
                *valid = flags->MayHaveNulls() ? flags->buffers[0]->data() : holds;
  const BufferPtr bits =
      ok(arrow::internal::BitmapAnd(memory_pool(), holds, flags->offset, valid, flags->offset, rows, 0));
  return set_bits(bits->data(), rows);
}

ArrayPtr encoded(const ArrayPtr& values, const ArrayPtr& indices) {
  return std::make_shared<arrow::DictionaryArray>(arrow::dictionary(arrow::int32(), values->type()), indices,
                                                  values);
}

ArrayPtr decoded(const ArrayPtr& values) {
  if (!is_encoded(*values)) return values;
  const ArrayPtr indices = indices_of(*values);
  return take_at(dictionary_of(*values), static_cast<const arrow::Int32Array&>(*indices));
}

ArrayPtr indices_of(const arrow::Array& encoded) {
  return static_cast<const arrow::DictionaryArray&>(encoded).indices();
}

ArrayPtr dictionary_of(const arrow::Array& encoded) { return arrow::MakeArray(encoded.data()->dictionary); }

bool share_indices(const arrow::Array& a, const arrow::Array& b) {
  return is_encoded(a) && is_encoded(b) && a.offset() == b.offset() && a.data()->buffers == b.data()->buffers;
}

bool may_have_nulls(const arrow::Array& values) {
  return values.null_count() > 0 || (is_encoded(values) && values.data()->dictionary->GetNullCount() > 0);
}

ArrayPtr without_null_flags(const ArrayPtr& values) {
  if (is_encoded(*values)) return encoded(without_null_flags(dictionary_of(*values)), indices_of(*values));
  if (!values->null_bitmap() || values->type()->num_fields() > 0) return values;
  const auto data = values->data()->Copy();
  data->buffers[0] = nullptr;
  data->null_count = 0;
  return arrow::MakeArray(data);
}

}  // namespace planlint

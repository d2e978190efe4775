#pragma once

#include <arrow/util/bitmap_generate.h>

#include "execute/columns/arrow.h"

// Choosing rows of a column. A choice is often not carried out but encoded, as numbers into a dictionary:
// most columns are read by one operator only, after others have dropped most of the rows.

namespace planlint {

ArrayPtr take(const ArrayPtr& values, const Rows& rows);

/// The places of the bits that are set, among the first `count`.
Rows set_bits(const uint8_t* bits, int64_t count);

/// The rows where a mask is true, not false or null.
Rows rows_where(const Datum& mask, int64_t rows);

/// The rows for which `holds` is true. By way of bits, no step waits for the one before it.
template <class Holds>
Rows rows_such_that(int64_t rows, const Holds& holds) {
  Vec<uint8_t> bits(arrow::bit_util::BytesForBits(rows));
  arrow::internal::GenerateBitsUnrolled(bits.data(), 0, rows,
                                        [&, row = 0]() mutable -> bool { return holds(row++); });
  return set_bits(bits.data(), rows);
}

/// Keeps the items at some places, which rise.
inline void keep(Rows& items, const Rows& places) {
  if (places.size() == items.size()) return;
  for (size_t i = 0; i < places.size(); ++i) items[i] = items[places[i]];
  items.resize(places.size());
}

inline bool is_encoded(const arrow::Array& values) { return values.type_id() == arrow::Type::DICTIONARY; }

/// The type that it has once it is decoded.
inline const TypePtr& value_type(const arrow::Array& values) {
  return is_encoded(values) ? values.data()->dictionary->type : values.type();
}

/// The values at `indices`, which are int32, without copying any.
ArrayPtr encoded(const ArrayPtr& values, const ArrayPtr& indices);

/// The values themselves, whether or not they were encoded.
ArrayPtr decoded(const ArrayPtr& values);

/// The two parts of an encoded column.
ArrayPtr indices_of(const arrow::Array& encoded);
ArrayPtr dictionary_of(const arrow::Array& encoded);

/// Whether two encoded columns are chosen by the very same indices, as those of one side of a join are.
bool share_indices(const arrow::Array& a, const arrow::Array& b);

/// False only if no row is null. It looks at no row.
bool may_have_nulls(const arrow::Array& values);

/// For a column of which only rows that are not null will be chosen. It saves choosing their null flags.
ArrayPtr without_null_flags(const ArrayPtr& values);

}  // namespace planlint

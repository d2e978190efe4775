#include "execute/columns/row_bytes.h"

#include "estimate/layout.h"
#include "execute/columns/take.h"
#include "execute/columns/types.h"

namespace planlint {
namespace {

double value_bytes(const arrow::Array& values, int64_t row);

double elements_bytes(const arrow::Array& elements, int64_t begin, int64_t count) {
  const TypePtr& type = elements.type();
  const bool in_slots = !is_decimal(type) && arrow::is_primitive(type->id());
  double bytes = padded(array_bytes(count, in_slots ? std::max(1, type->bit_width() / 8) : 8));
  for (int64_t i = 0; !in_slots && i < count; ++i) bytes += value_bytes(elements, begin + i);
  return bytes;
}

double value_bytes(const arrow::Array& values, int64_t row) {
  if (values.type_id() == arrow::Type::DECIMAL128)
    return is_variable_width(spark_type(*values.type())) * kWideDecimalBytes;
  if (values.IsNull(row)) return 0;
  switch (values.type_id()) {
    case arrow::Type::STRING:
    case arrow::Type::BINARY: return padded(static_cast<const arrow::BinaryArray&>(values).value_length(row));
    case arrow::Type::LIST: {
      const auto& lists = static_cast<const arrow::ListArray&>(values);
      return elements_bytes(*lists.values(), lists.value_offset(row), lists.value_length(row));
    }
    case arrow::Type::MAP: {  // The size of the keys, then the keys and the values as arrays.
      const auto& maps = static_cast<const arrow::MapArray&>(values);
      const int64_t begin = maps.value_offset(row), count = maps.value_length(row);
      return 8 + elements_bytes(*maps.keys(), begin, count) + elements_bytes(*maps.items(), begin, count);
    }
    case arrow::Type::STRUCT: {
      double bytes = fixed_row_bytes(values.num_fields());
      for (const ArrayPtr& field : static_cast<const arrow::StructArray&>(values).fields())
        bytes += value_bytes(*field, row);
      return bytes;
    }
    default: return 0;
  }
}

template <class Bytes>
double weighted_sum(int64_t rows, const double* weights, const Bytes& bytes_of) {
  double sum = 0;
  for (int64_t row = 0; row < rows; ++row) sum += bytes_of(row) * (weights ? weights[row] : 1);
  return sum;
}

}  // namespace

double variable_bytes(const ArrayPtr& values, const double* weights) {
  if (!is_variable_width(spark_type(*value_type(*values)))) return 0;
  if (!is_text(value_type(*values))) {
    const ArrayPtr whole = decoded(values);
    return weighted_sum(whole->length(), weights, [&](int64_t row) { return value_bytes(*whole, row); });
  }
  // Texts are by far the most common, and their lengths need no decoding.
  const ArrayPtr plain = is_encoded(*values) ? dictionary_of(*values) : values;
  const int32_t* offsets = static_cast<const arrow::BinaryArray&>(*plain).raw_value_offsets();
  const int32_t* indices = is_encoded(*values) ? values->data()->GetValues<int32_t>(1) : nullptr;
  return weighted_sum(values->length(), weights,
                      [&, has_nulls = may_have_nulls(*values)](int64_t row) -> double {
                        const int64_t at = indices ? indices[row] : row;
                        return has_nulls && (values->IsNull(row) || plain->IsNull(at))
                                   ? 0
                                   : padded(offsets[at + 1] - offsets[at]);
                      });
}

}  // namespace planlint

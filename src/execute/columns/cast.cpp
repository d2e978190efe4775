#include "execute/columns/cast.h"

#include <arrow/compute/cast.h>

#include <bit>
#include <cmath>
#include <limits>

#include "execute/columns/decimal.h"
#include "execute/columns/spelling.h"
#include "execute/columns/types.h"

namespace planlint {
namespace {

using Longs = arrow::Int64Array;

/// As the JVM does it: NaN is 0, and what is out of range stops at the end of the range.
template <class Integer>
int64_t saturate(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return value <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<int64_t>(value);
}

ArrayPtr cast_to_decimal(const ArrayPtr& values, const TypePtr& type) {
  // Spark goes from a double through its shortest spelling.
  if (is_floating(values->type())) return parse_values(*as_texts(as_doubles(values)), type, Spelling::Cast);
  if (values->type_id() == arrow::Type::BOOL) return cast_to_decimal(convert(values, arrow::int8()), type);
  const auto &from = as_decimal_type(*values->type()), &to = as_decimal_type(*type);
  if (to.scale() >= from.scale() && to.precision() - to.scale() >= from.precision() - from.scale()) {
    return convert(values, type);
  }
  const auto decimals = as_decimals(values);
  return generate_decimals(type, values->length(), [&](int64_t row) {
    return decimals->IsNull(row) ? std::nullopt : std::optional(Exact::at(*decimals, row));
  });
}

ArrayPtr cast_to_integer(const ArrayPtr& values, const TypePtr& type) {
  const TypePtr& from = values->type();
  ArrayPtr longs = values;
  if (is_floating(from)) {
    const auto cut = type->bit_width() == 64 ? saturate<int64_t> : saturate<int32_t>;
    longs = transform<arrow::Int64Type>(*as_doubles(values), arrow::int64(), cut);
  } else if (is_timestamp(from)) {
    longs = transform<arrow::Int64Type>(*as_longs(values), arrow::int64(), [](int64_t micros) {
      return floor_divide(micros, kMicrosPerSecond);
    });
  } else if (is_decimal(from)) {
    const auto decimals = as_decimals(values);
    longs = generate<arrow::Int64Type>(arrow::int64(), values->length(), [&](int64_t row) {
      return decimals->IsNull(row) ? std::nullopt : std::optional(Exact::at(*decimals, row).whole());
    });
  }
  return convert(longs, type);
}

ArrayPtr cast_to_floating(const ArrayPtr& values, const TypePtr& type) {
  const TypePtr& from = values->type();
  const bool short_decimal = is_decimal(from) && has_ordinals(from);
  if (!short_decimal && !is_timestamp(from)) return convert(values, type);
  const double unit = short_decimal ? std::pow(10.0, as_decimal_type(*from).scale()) : kMicrosPerSecond;
  return convert(
      transform<arrow::DoubleType>(*ordinals(values), arrow::float64(),
                                   [&](int64_t units) { return static_cast<double>(units) / unit; }),
      type);
}

ArrayPtr seconds_to_timestamps(const ArrayPtr& values) {
  return transform<arrow::TimestampType>(*as_doubles(values), timestamp_type(), [](double seconds) {
    return std::isfinite(seconds) ? std::optional(saturate<int64_t>(seconds * kMicrosPerSecond))
                                  : std::nullopt;
  });
}

int64_t double_ordinal(double value) {
  if (std::isnan(value)) return std::bit_cast<int64_t>(std::numeric_limits<double>::quiet_NaN());
  const auto magnitude = std::bit_cast<int64_t>(std::fabs(value));
  return value < 0 ? -magnitude : magnitude;
}

/// Computes every slot, null or not, so that the loop has no branch on the bitmap.
template <class Ordinal>
std::shared_ptr<Longs> ordinals_by(const arrow::Array& values, const Ordinal& ordinal) {
  const int64_t rows = values.length(), offset = values.offset() % 8;
  std::shared_ptr<arrow::Buffer> buffer = ok(arrow::AllocateBuffer((offset + rows) * 8, memory_pool()));
  int64_t* out = buffer->mutable_data_as<int64_t>() + offset;
  for (int64_t row = 0; row < rows; ++row) out[row] = ordinal(row);
  const auto valid =
      values.null_count() ? arrow::SliceBuffer(values.null_bitmap(), values.offset() / 8) : nullptr;
  return std::make_shared<Longs>(rows, std::move(buffer), valid, values.null_count(), offset);
}

}  // namespace

ArrayPtr convert(const ArrayPtr& values, const TypePtr& type) {
  if (values->type()->Equals(*type)) return values;
  return ok(arrow::compute::Cast(*values, type, arrow::compute::CastOptions::Unsafe(), compute_context()));
}

ArrayPtr cast(const ArrayPtr& values, const TypePtr& type) {
  const TypePtr& from = values->type();
  if (from->Equals(*type)) return values;
  if (is_untyped(from)) return nulls(type, values->length());
  if (from->id() == arrow::Type::DURATION || spark_type(*from).is_nested())
    throw CannotRun("a cast from " + type_name(*from));
  if (is_text(from) && is_text(type)) return convert(values, type);
  if (is_text(from)) return parse_values(*as_texts(values), type, Spelling::Cast);
  if (type->id() == arrow::Type::STRING) return print_values(values);
  if (is_date(from) && is_number(type)) return nulls(type, values->length());
  if (is_decimal(type)) return cast_to_decimal(values, type);
  if (is_integral(type)) return cast_to_integer(values, type);
  if (is_floating(type)) return cast_to_floating(values, type);
  if (is_timestamp(type) && is_number(from)) return seconds_to_timestamps(values);
  if (type->id() == arrow::Type::BOOL && is_number(from)) return convert(as_doubles(values), type);
  if ((is_date(from) && is_timestamp(type)) || (is_timestamp(from) && is_date(type)))
    return convert(values, type);
  throw CannotRun("a cast from " + type_name(*from) + " to " + type_name(*type));
}

Datum cast(const Datum& value, const TypePtr& type) {
  if (value.type()->Equals(*type)) return value;
  const ArrayPtr values = cast(to_array(value, 1), type);
  return value.is_scalar() ? Datum(ok(values->GetScalar(0))) : Datum(values);
}

std::shared_ptr<Longs> as_longs(const ArrayPtr& values) {
  const ArrayPtr integers = is_date(values->type())        ? ok(values->View(arrow::int32()))
                            : is_timestamp(values->type()) ? ok(values->View(arrow::int64()))
                                                           : values;
  return std::static_pointer_cast<Longs>(cast(integers, arrow::int64()));
}

ArrayPtr from_longs(const ArrayPtr& longs, const TypePtr& type) {
  return convert(is_date(type) ? convert(longs, arrow::int32()) : longs, type);
}

std::shared_ptr<arrow::DoubleArray> as_doubles(const ArrayPtr& values) {
  return std::static_pointer_cast<arrow::DoubleArray>(cast(values, arrow::float64()));
}

std::shared_ptr<arrow::BinaryArray> as_texts(const ArrayPtr& values) {
  return std::static_pointer_cast<arrow::BinaryArray>(is_text(values->type()) ? values
                                                                              : cast(values, arrow::utf8()));
}

std::shared_ptr<arrow::Decimal128Array> as_decimals(const ArrayPtr& values) {
  const auto& type = as_decimal_type(*values->type());
  return std::static_pointer_cast<arrow::Decimal128Array>(
      convert(values, arrow::decimal128(type.precision(), type.scale())));
}

bool has_ordinals(const TypePtr& type) {
  if (is_decimal(type)) return as_decimal_type(*type).precision() <= kMaxLongDigits;
  return is_number(type) || is_date(type) || is_timestamp(type) || is_untyped(type) ||
         type->id() == arrow::Type::BOOL;
}

std::shared_ptr<Longs> ordinals(const ArrayPtr& values) {
  if (is_floating(values->type())) {
    const auto doubles = as_doubles(values);
    const double* raw = doubles->raw_values();
    return ordinals_by(*doubles, [=](int64_t row) { return double_ordinal(raw[row]); });
  }
  if (!is_decimal(values->type())) return as_longs(values);
  const auto decimals = as_decimals(values);
  return ordinals_by(*decimals, [&](int64_t row) {
    return static_cast<int64_t>(arrow::BasicDecimal128(decimals->GetValue(row)).low_bits());
  });
}

ArrayPtr from_float_ordinals(const ArrayPtr& ordinals, const TypePtr& type) {
  const auto value = [](int64_t ordinal) {
    return std::copysign(std::bit_cast<double>(std::abs(ordinal)), ordinal);
  };
  return convert(transform<arrow::DoubleType>(*as_longs(ordinals), arrow::float64(), value), type);
}

ArrayPtr normalise_zeros(const ArrayPtr& values) {
  return is_floating(values->type()) ? from_float_ordinals(ordinals(values), values->type()) : values;
}

}  // namespace planlint

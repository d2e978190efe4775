#pragma once

#include <arrow/util/decimal.h>

#include <optional>
#include <string_view>

#include "execute/columns/arrow.h"

namespace planlint {

/// A decimal with room for the product of any two of Spark's. Rounding is half away from zero, as in Spark.
struct Exact {
  arrow::BasicDecimal256 digits;
  int scale = 0;

  static Exact at(const arrow::Decimal128Array& values, int64_t row);
  static std::optional<Exact> parse(std::string_view text);

  /// Empty if it has too many digits even for this type.
  std::optional<Exact> rescaled(int new_scale) const;

  /// Empty if it overflows the type, where Spark gives null.
  std::optional<arrow::Decimal128> fit(const arrow::DataType& type) const;

  /// Empty for a division by zero.
  std::optional<Exact> divided(const Exact& divisor, int result_scale) const;

  /// Rounded toward zero, then cut to 64 bits.
  int64_t whole() const;
};

/// Builds a decimal array from `value(row)`, an optional Exact.
template <class Value>
ArrayPtr generate_decimals(const TypePtr& type, int64_t rows, const Value& value) {
  return generate<arrow::Decimal128Type>(type, rows, [&](int64_t row) {
    const std::optional<Exact> exact = value(row);
    return exact ? exact->fit(*type) : std::nullopt;
  });
}

}  // namespace planlint

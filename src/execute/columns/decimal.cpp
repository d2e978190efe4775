#include "execute/columns/decimal.h"

#include "base/text.h"
#include "execute/columns/types.h"

namespace planlint {
namespace {

using Digits = arrow::BasicDecimal256;
constexpr int kExactDigits = Digits::kMaxPrecision;

}  // namespace

Exact Exact::at(const arrow::Decimal128Array& values, int64_t row) {
  return {Digits(arrow::BasicDecimal128(values.GetValue(row))), as_decimal_type(*values.type()).scale()};
}

std::optional<Exact> Exact::parse(std::string_view text) {
  arrow::Decimal256 digits;
  int32_t precision = 0, scale = 0;
  if (text.size() > kExactDigits || !arrow::Decimal256::FromString(text, &digits, &precision, &scale).ok() ||
      precision > kExactDigits) {
    return std::nullopt;
  }
  return Exact{digits, scale};
}

std::optional<Exact> Exact::rescaled(int new_scale) const {
  const int more = new_scale - scale;
  if (more == 0) return *this;
  if (more < -kExactDigits || digits == 0) return Exact{0, new_scale};
  if (more < 0) return Exact{digits.ReduceScaleBy(-more, true), new_scale};
  if (more >= kExactDigits || !digits.FitsInPrecision(kExactDigits - more)) return std::nullopt;
  return Exact{digits.IncreaseScaleBy(more), new_scale};
}

std::optional<arrow::Decimal128> Exact::fit(const arrow::DataType& type) const {
  const auto& decimal = as_decimal_type(type);
  const std::optional<Exact> exact = rescaled(decimal.scale());
  if (!exact || !exact->digits.FitsInPrecision(decimal.precision())) return std::nullopt;
  const auto words = exact->digits.little_endian_array();
  return arrow::Decimal128(static_cast<int64_t>(words[1]), words[0]);
}

std::optional<Exact> Exact::divided(const Exact& divisor, int result_scale) const {
  // One digit more than is kept decides the rounding.
  const int exact_scale = std::max(scale, result_scale + 1 + divisor.scale);
  const std::optional<Exact> dividend = rescaled(exact_scale);
  if (!dividend || divisor.digits == 0) return std::nullopt;
  return Exact{dividend->digits / divisor.digits, exact_scale - divisor.scale}.rescaled(result_scale);
}

int64_t Exact::whole() const {
  return static_cast<int64_t>(digits.ReduceScaleBy(scale, false).little_endian_array()[0]);
}

}  // namespace planlint

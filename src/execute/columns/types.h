#pragma once

#include <string>

#include "base/units.h"
#include "execute/columns/arrow.h"
#include "plan/type.h"

// Each of Spark's types has one Arrow type in the executor. Timestamps are microseconds with no zone.

namespace planlint {

/// Null for a type that is unknown, nested or an interval.
TypePtr arrow_type(Type type);

Type spark_type(const arrow::DataType& type);

/// The executor's type for what a file holds: int64 for uint32, string for a dictionary of strings.
TypePtr normal_type(const TypePtr& type);

/// As Spark prints it: "bigint", "array<string>".
std::string type_name(const arrow::DataType& type);

/// The type in which values of both can be compared. Throws CannotRun if there is none.
TypePtr common_type(const TypePtr& a, const TypePtr& b);

/// The same, for the two sides of a comparison. Spark casts those to one type, so two kinds of number mean
/// that one side is not what we take it for.
TypePtr comparison_type(const TypePtr& a, const TypePtr& b);

/// The decimal that holds all values of an integer or decimal type.
const arrow::Decimal128Type& as_decimal_type(const arrow::DataType& type);

inline TypePtr timestamp_type() { return arrow::timestamp(arrow::TimeUnit::MICRO); }

inline bool is_integral(const TypePtr& type) { return arrow::is_integer(type->id()); }
inline bool is_floating(const TypePtr& type) { return arrow::is_floating(type->id()); }
inline bool is_decimal(const TypePtr& type) { return arrow::is_decimal(type->id()); }
inline bool is_text(const TypePtr& type) { return arrow::is_binary_like(type->id()); }
inline bool is_date(const TypePtr& type) { return type->id() == arrow::Type::DATE32; }
inline bool is_timestamp(const TypePtr& type) { return type->id() == arrow::Type::TIMESTAMP; }
inline bool is_untyped(const TypePtr& type) { return type->id() == arrow::Type::NA; }
inline bool is_number(const TypePtr& type) {
  return is_integral(type) || is_floating(type) || is_decimal(type);
}

constexpr int kMaxPrecision = 38;
constexpr int kMaxLongDigits = 18;
constexpr int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

}  // namespace planlint

#pragma once

#include "execute/columns/arrow.h"

namespace planlint {

/// Spark's CAST with ANSI mode off: what does not convert becomes null. Where ANSI mode differs, the query
/// fails.
ArrayPtr cast(const ArrayPtr& values, const TypePtr& type);
Datum cast(const Datum& value, const TypePtr& type);

/// Arrow's own conversion, with no checks.
ArrayPtr convert(const ArrayPtr& values, const TypePtr& type);

/// Integers and booleans as they are, dates in days and timestamps in microseconds.
std::shared_ptr<arrow::Int64Array> as_longs(const ArrayPtr& values);

/// The reverse of as_longs.
ArrayPtr from_longs(const ArrayPtr& longs, const TypePtr& type);

std::shared_ptr<arrow::DoubleArray> as_doubles(const ArrayPtr& values);
std::shared_ptr<arrow::BinaryArray> as_texts(const ArrayPtr& values);
std::shared_ptr<arrow::Decimal128Array> as_decimals(const ArrayPtr& values);

/// Whether `ordinals` takes the type: all that is not text, nested or a decimal of more than 18 digits.
bool has_ordinals(const TypePtr& type);

/// Integers that compare as Spark compares the values: NaN equals NaN and is the greatest, and -0.0 is 0.0.
std::shared_ptr<arrow::Int64Array> ordinals(const ArrayPtr& values);

ArrayPtr from_float_ordinals(const ArrayPtr& ordinals, const TypePtr& type);

/// Gives floating-point values that Spark holds equal the same bits. Others are left alone.
ArrayPtr normalise_zeros(const ArrayPtr& values);

}  // namespace planlint

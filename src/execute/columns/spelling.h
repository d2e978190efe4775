#pragma once

#include <cstdint>

#include "execute/columns/arrow.h"

// Values as text, the way Spark reads and prints them.

namespace planlint {

enum class Spelling : uint8_t {
  Cast,   ///< All that CAST takes: "1.9" is the integer 1, and "2024" is a date.
  Exact,  ///< Only what loses nothing and has one meaning, for files and literals.
};

/// A text that is no value of the type gives null. Throws CannotRun for a type with no spelling.
ArrayPtr parse_values(const arrow::BinaryArray& texts, const TypePtr& type, Spelling spelling);

/// Whether each text of a timestamp ends in a zone. parse_values gives such a one in UTC.
ArrayPtr ends_in_zone(const ArrayPtr& texts);

/// As `cast(x AS string)`, which is also how a plan prints a literal.
ArrayPtr print_values(const ArrayPtr& values);

/// The first of int, bigint, double, date, timestamp and boolean that spells all the texts; otherwise string.
TypePtr infer_type(const arrow::BinaryArray& texts);

}  // namespace planlint

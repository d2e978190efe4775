#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace planlint {

enum class TypeKind : uint8_t {
  Unknown,
  Null,
  Boolean,
  Byte,
  Short,
  Int,
  Long,
  Float,
  Double,
  Decimal,
  Date,
  Timestamp,
  Interval,
  String,
  Binary,
  Array,
  Map,
  Struct
};

struct Type {
  TypeKind kind = TypeKind::Unknown;
  uint8_t precision = 0;  ///< Of a decimal.
  uint8_t scale = 0;

  bool known() const { return kind != TypeKind::Unknown; }
  bool is_integral() const { return kind >= TypeKind::Byte && kind <= TypeKind::Long; }
  bool is_nested() const { return kind >= TypeKind::Array; }
  bool operator==(const Type&) const = default;
};

struct Field {
  std::string_view name;
  std::string_view type;  ///< As printed, for parse_type and parse_fields.
};

/// Reads Spark's SQL, JSON and Scala spellings: "bigint", "long", "LongType", "decimal(7,2)", "array<int>".
Type parse_type(std::string_view text);

/// In SQL's spelling: "bigint", "decimal(7,2)". A nested type gives only its kind.
std::string name_of(Type type);

/// The members of "struct<a:int,b:string>", the element of an array, or the key and value of a map.
/// A list that Spark cut short gives the members that are whole.
std::vector<Field> parse_fields(std::string_view text);

}  // namespace planlint

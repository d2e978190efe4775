#include "estimate/layout.h"

#include <doctest/doctest.h>

namespace planlint {

// The figures are the "data size" metric of Spark 3.5, with spark.buffer.pageSize=1m.
TEST_CASE("relations have the size that Spark reports") {
  using enum RelationKind;
  SparkConf conf;
  conf.set("spark.buffer.pageSize", "1m");
  CHECK(relation_bytes({LongHashed, 50, 50, 56, 16, 50, 49}, conf) == 1'048'976);
  CHECK(relation_bytes({LongHashed, 139, 139, 120, 16, 139, 19'000}, conf) == 1'056'768);
  CHECK(relation_bytes({LongHashed, 2e6, 2e6, 64, 16, 2e6, 1'999'999}, conf) == 284'435'456);
  CHECK(relation_bytes({UnsafeHashed, 91, 91, 32, 16, 91}, conf) == 1'052'672);
  CHECK(relation_bytes({UnsafeHashed, 599'251, 599'251, 40, 24, 560'000}, conf) ==
        doctest::Approx(81'788'928).epsilon(0.02));
  CHECK(relation_bytes({RowArray, 400, 400, 56}, conf) == 22'400);
}

TEST_CASE("integer keys pack into one long where they fit") {
  const Type integer{TypeKind::Int};
  CHECK(relation_kind(std::vector{integer, integer}) == RelationKind::LongHashed);
  CHECK(relation_kind(std::vector{integer, Type{TypeKind::Long}}) == RelationKind::UnsafeHashed);
  CHECK(relation_kind(std::vector{Type{TypeKind::Date}}) == RelationKind::UnsafeHashed);
  CHECK(relation_kind({}) == RelationKind::RowArray);
}

}  // namespace planlint

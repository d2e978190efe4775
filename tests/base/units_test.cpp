#include "base/units.h"

#include <doctest/doctest.h>

namespace planlint {

TEST_CASE("counts read as people say them") {
  CHECK(format_count(1, "row") == "1 row");
  CHECK(format_count(200'000) == "200,000");
  CHECK(format_count(999'999.9) == "1.0 million");
  CHECK(format_count(2e9) == "2.0 billion");
  CHECK(format_count(4e14) == "4e14");
  CHECK(format_count(1.26e17) == "1.3e17");
  CHECK(format_bytes(284'435'456) == "271 MiB");
}

TEST_CASE("sizes are read in Spark's spellings") {
  CHECK(parse_bytes("200MB") == 200 * kMiB);
  CHECK(parse_bytes("8g") == 8 * kGiB);
  CHECK(parse_bytes("1.5 GiB") == 1.5 * kGiB);
  CHECK(parse_bytes("-1") == -1);
  CHECK(parse_bytes("512", kMiB) == 512 * kMiB);
  CHECK_FALSE(parse_bytes("8 gigs"));
  CHECK_FALSE(parse_bytes(""));
}

TEST_CASE("a separator that may be a decimal comma is refused") {
  CHECK(parse_count("2,000,000") == 2e6);
  CHECK(parse_count("2_000") == 2000);
  CHECK_FALSE(parse_count("1,5"));
  CHECK_FALSE(parse_count("nan"));
}

TEST_CASE("dates are days since 1970") {
  CHECK(parse_days("2020-01-01") == 18262);
  CHECK(parse_days("1970-01-02 12:00:00") == 1.5);
  CHECK_FALSE(parse_days("2021-02-30"));
}

}  // namespace planlint

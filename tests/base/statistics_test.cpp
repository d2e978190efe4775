#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "stats/statistics_file.h"
#include "stats/synopsis/stored_synopsis.h"

namespace planlint {
namespace {

Statistics statistics_of(const std::string& text) { return read_statistics("stats", text); }

std::string refusal_of(const std::string& text) {
  try {
    statistics_of(text);
  } catch (const InputError& error) {
    return std::to_string(error.line) + ": " + error.what() + "; " + error.help;
  }
  return "accepted";
}

}  // namespace

TEST_CASE("a mistake in a statistics file is named with its line") {
  CHECK(refusal_of("tables:\n  orders:\n    row: 5\n") == "3: unknown key 'row'; did you mean 'rows'?");
  CHECK(refusal_of("{\"tables\": {\n\"orders\": {\n\"columns\": {\"id\":\n{\"distict\": 5}}}}}") ==
        "4: unknown key 'distict'; did you mean 'distinct'?");
  CHECK(refusal_of("tables:\n  orders: {rows: many}").starts_with("2: rows must be a number"));
  CHECK(refusal_of("tables:\n  orders: {rows: -1}").starts_with("2: rows must be zero or more"));
  CHECK(refusal_of("{\"tables\": {\"a\": {},\n\"a\": {}}}").starts_with("2: 'a' is given twice"));
  CHECK(refusal_of("{\"tables\": {\n").starts_with("1: the JSON ends too early"));
  CHECK(refusal_of("version: 3\ntables: {}").starts_with("1: this file has format version 3"));
  CHECK(refusal_of("tables: {orders: {rows: 2,000,000}}").ends_with("write 2e9 or 2_000_000_000"));
  CHECK(refusal_of("") != "accepted");
}

TEST_CASE("a fault of syntax or nesting is named with its line") {
  CHECK(refusal_of("tables:\n  a: {rows: 5\n  b: {}\n").starts_with("3: this is not valid YAML"));
  CHECK(refusal_of("tables:\n\ta: {}\n").ends_with("indent with spaces, not tabs"));
  CHECK(refusal_of("tables:\n  a: {}\n\x01") != "accepted");
  CHECK(refusal_of("tables:\n  a:\n    path: 'x\n  b: {}\n").find("not valid YAML") != std::string::npos);
  CHECK(refusal_of("tables: &a\n  b: *a\n").starts_with("2: an alias stands inside"));
  CHECK(refusal_of(",") != "accepted");
  CHECK(refusal_of("tables:\n  a: *b\n").starts_with("2: this is not valid YAML"));
  CHECK(refusal_of("tables:\n  a: {}\n  b: {}\n  a: {}").starts_with("4: 'a' is given twice"));
  CHECK(refusal_of("tables:\n  [a]: {}").starts_with("2: a key must be a single value"));
  CHECK(refusal_of("tables: {}\n---\ntables: {}").starts_with("2: the file holds more than one"));
  CHECK(refusal_of("tables:\n  a: " + std::string(200, '[')).starts_with("2: the file nests too deeply"));
  CHECK(refusal_of("{\"tables\":\n" + std::string(200, '[')).starts_with("2: the file nests too deeply"));
  CHECK(refusal_of("{\"tables\": {\n\"caf\xE9\": {}}}").starts_with("2: this is not valid JSON"));
  CHECK(refusal_of("{\"tables\": {\"a\\n\\n\":\n{\"rows\": true}}}").starts_with("2: rows must be a number"));
}

TEST_CASE("what pasting does to YAML is named") {
  const auto help_for = [](const std::string& text) {
    try {
      statistics_of(text);
    } catch (const InputError& error) {
      return error.help;
    }
    return std::string();
  };
  CHECK(help_for("```yaml\ntables: {}\n```\n").starts_with("take out the ```"));
  CHECK(help_for("\nversion:\xC2\xA0 2\ntables: {}\n").starts_with("line 2 has a no-break space"));
}

TEST_CASE("a date may have slashes if its year comes first") {
  CHECK(statistics_of("tables: {a: {as_of: 1970/01/03}}").tables()[0].as_of == 2);
  CHECK(refusal_of("tables: {a: {as_of: 01/03/1970}}").find("is not a date") != std::string::npos);
}

TEST_CASE("aliases that expand or nest without end are refused") {
  for (const bool doubles : {true, false}) {
    std::string text = "- &a0 x\n";
    for (int level = 0; level < 120; ++level) {
      const std::string alias = "*a" + std::to_string(level);
      text += "- &a" + std::to_string(level + 1) + " [" + alias + ", " + (doubles ? alias : "x") + "]\n";
    }
    CHECK(refusal_of(text).find("its aliases expand too far") != std::string::npos);
  }
}

TEST_CASE("YAML is read as people type it") {
  for (const std::string text : {
           "tables:\n  a: &big {rows: 5, columns: {id: {}}}\n  b: *big\n",
           "tables:\n  a: {rows: &n 5}\n  b: {rows: *n}\n",
           "tables:\n  a: &shop.a {rows: 5}\n  c: &shop.c {rows: 6}\n  b: *shop.a\n",
           "# caf\xE9\ntables:\n\t\n\t# b\n  b:\n    rows:\t5\n    partitioned_by:\n    -\tday\n",
           R"(tables: {"bo\'s \\": {rows: 5}})",
           "tables: {a: {rows:}, b: {bytes:, path: ~, rows: 5}}",
           "---\r\ntables:\r\n  b: {path: s3://lake/b, rows: 5}\r\n---\r\n",
       }) {
    CAPTURE(text);
    CHECK(statistics_of(text).tables().back().rows == 5);
  }
}

TEST_CASE("quantiles are read however their list is typed") {
  const auto quantiles_of = [](const std::string& list) {
    return statistics_of("tables: {a: {columns: {b: {quantiles: " + list + "}}}}")
        .tables()[0]
        .columns[0]
        .quantiles;
  };
  for (const std::string list : {"[-1.5, 2, 3e3]", "[ -1.5,2 ,3e+3, ]", "[-1.5,\n 2, '3000']"})
    CHECK(quantiles_of(list) == std::vector{-1.5, 2.0, 3000.0});
  CHECK(quantiles_of("[]").empty());
  for (const std::string list : {"[2, 1]", "[1, 2-3]", "[1, two]"})
    CHECK_THROWS_AS(quantiles_of(list), InputError);
}

TEST_CASE("heavy values are a map or one text") {
  for (const std::string heavy :
       {"{'00ff000000000000': 7, 0000000000000001: 2}", "\"00ff00:7 0000000000000001:2\""}) {
    const Statistics statistics = statistics_of("tables: {a: {columns: {b: {heavy: " + heavy + "}}}}");
    const std::vector<HeavyValue>& values = statistics.tables()[0].columns[0].heavy;
    CHECK(find_heavy(values, 0x00ff00123456789a)->rows == 7);
    CHECK(find_heavy(values, 1)->rows == 2);
  }
  CHECK_THROWS_AS(statistics_of("tables: {a: {columns: {b: {heavy: '00ff00'}}}}"), InputError);
}

TEST_CASE("a synopsis is read whole however it is quoted, and errors keep their lines") {
  const Statistics statistics = statistics_of(
      "tables: {a: {}, b: {}, c: {}, d: {}}\nsynopses:\n  # \"KLUv/old\"\n  a: \"KLUv/aa\"\n  b: KLUv/bb\n"
      "  c: \"KLUv/c\\\n    c\"\n  d: \"KLUv/dd\"\n");
  for (const TableStatistics& table : statistics.tables())
    CHECK(table.synopsis->text() == "KLUv/" + table.name + table.name);
  try {
    statistics.tables()[3].synopsis->get();
    FAIL("it is no synopsis");
  } catch (const InputError& error) {
    CHECK(error.line == 8);
  }
}

TEST_CASE("a quoted key is read as it stands") {
  CHECK(statistics_of("tables:\n  \"a:,b\": {rows: 5}\n  c: {rows:}").tables()[0].name == "a:,b");
}

TEST_CASE("tables match by name, with or without catalog and database, or by path") {
  const Statistics statistics = statistics_of(
      "tables: {shop.orders: {rows: 1}, old.orders: {rows: 2}, Customers: {rows: 3}, 's3://lake/raw/clicks': "
      "{rows: 4},"
      " shop.items: {rows: 5, path: 's3://lake/curated/items_v2'}}");
  const auto rows = [&](std::string_view table, std::string_view location = "") {
    const TableStatistics* found = statistics.find(table, location);
    return found == nullptr ? 0 : *found->rows;
  };
  CHECK(rows("spark_catalog.shop.orders") == 1);
  CHECK(rows("old.orders") == 2);
  CHECK(rows("orders") == 0);
  CHECK(rows("test.orders") == 0);
  CHECK(rows("", "hdfs://x/warehouse/old.db/orders") == 2);
  CHECK(rows("main.crm.customers") == 3);
  CHECK(rows("", "file:/data/customers.parquet") == 3);
  CHECK(rows("", "s3a://lake/raw/clicks/day=2024-01-01") == 4);
  CHECK(rows("", "s3a://lake/raw/clicks/2024/01/day_*.json") == 4);
  CHECK(rows("", "s3a://lake/raw/clicks/lookup") == 0);
  CHECK(rows("", "s3a://lake/other/clicks") == 0);
  CHECK(rows("", "s3a://lake/curated/ite...") == 5);
  CHECK(rows("", "s3a://lake/...") == 0);
}

TEST_CASE("which of two namesakes matches does not depend on their order") {
  std::vector<TableStatistics> entries = {{.name = "s3://lake/a/t"}, {.name = "/b/t"}, {.name = "./t"}};
  const std::vector<std::string> names = {"t", "A.T", "b.t", "c.a.t", "other"};
  const std::vector<std::string> paths = {"",      "t", "s3://lake/a/t", "/A/t", "/b.db/t", "/x/t.parquet",
                                          "/other"};
  for (const std::string& name : names) {
    for (const std::string& path : paths) entries.push_back({.name = name, .path = path});
  }
  const auto matches = [&](const Statistics& statistics) {
    std::string found;
    for (const char* table : {"", "t", "a.t", "C.a.t", "d.t", "x.other"}) {
      for (const std::string& path : paths) {
        const TableStatistics* entry = statistics.find(table, path);
        found += entry == nullptr ? "none, " : entry->name + " at " + entry->path + ", ";
      }
    }
    return found;
  };
  for (size_t a = 0; a < entries.size(); ++a) {
    for (size_t b = 0; b < a; ++b)
      REQUIRE(matches(Statistics({entries[a], entries[b]})) == matches(Statistics({entries[b], entries[a]})));
  }
}

TEST_CASE("merging keeps what the new figures do not speak of") {
  Statistics statistics = statistics_of(
      "tables: {orders: {rows: 10, bytes: 100, columns: {id: {type: int, distinct: 10, max_degree: 1}}}}");
  statistics.merge({.name = "spark_catalog.shop.orders", .rows = 20});
  REQUIRE(statistics.tables().size() == 1);
  const TableStatistics& table = statistics.tables()[0];
  CHECK(table.rows == 20);
  CHECK(table.bytes == 200);
  CHECK(table.column("ID")->distinct == 10);
  CHECK_FALSE(table.column("id")->max_degree);
}

TEST_CASE("a written file reads back whole, with its columns in order") {
  const Statistics original = statistics_of(
      "tables: {'no': {rows: 2e9, bytes: 50GiB, partitioned_by: day, columns: {z: {type: 'decimal(12,2)', "
      "min: -0.5, max: 9, quantiles: [-0.5, 1, 9]},"
      " 'a: \"b\"': {heavy: {'00000000000000ff': 7}}, day: {min: 2020-01-01}, \"\\x7F\\x85\\L\": {}}}}");
  for (const char* suffix : {".json", ".yaml"}) {
    const std::string path =
        std::filesystem::temp_directory_path() / ("planlint-" + std::to_string(getpid()) + suffix);
    write_statistics(original, path);
    const TableStatistics table = read_statistics_if_any(path).tables().at(0);
    std::filesystem::remove(path);
    CHECK(table.name == "no");
    CHECK(table.bytes == 50.0 * (1 << 30));
    CHECK(table.partitioned_by == std::vector<std::string>{"day"});
    REQUIRE(table.columns.size() == 4);
    CHECK(table.columns[0].quantiles == std::vector{-0.5, 1.0, 9.0});
    CHECK(table.columns[1].name == "a: \"b\"");
    CHECK(table.columns[1].heavy.at(0).hash == 255);
    CHECK(table.columns[2].min == 18262);
    CHECK(table.columns[3].name == "\x7F\u0085\u2028");
  }
}

}  // namespace planlint

#include "read/logs.h"
#include "read/statistics/described.h"
#include "read/statistics/source.h"
#include "read/whole_table.h"

namespace planlint::logs {
namespace {

Statistics merged(std::vector<TableStatistics> tables) {
  Statistics statistics;
  for (TableStatistics& table : tables) statistics.merge(std::move(table));
  return statistics;
}

const TableStatistics& table_in(const Statistics& statistics, std::string_view name) {
  REQUIRE(statistics.find(name, "") != nullptr);
  return *statistics.find(name, "");
}

/// The output of show() as another client would print it.
std::string laid_out(std::string_view shown, const std::string& open, const std::string& between,
                     const std::string& close, bool headers) {
  std::string text;
  for (std::string_view row : split(shown, "\n")) {
    if (!consume(row, "|") || !consume_suffix(row, "|")) continue;
    std::vector<std::string> cells;
    for (const std::string_view cell : split(row, "|")) cells.emplace_back(trim(cell));
    const bool header = cells[0] == "info_name" || (cells[0] == "col_name" && cells[1] == "data_type");
    if (headers || !header) text.append(open).append(join(cells, between)).append(close).append("\r\n");
  }
  return text;
}

constexpr std::string_view kColumn = "col_name\tid\ndata_type\tint\nnum_nulls\t5\ndistinct_count\t7\n";

}  // namespace

TEST_CASE("DESCRIBE EXTENDED reads the same from show(), spark-sql, beeline and CSV") {
  const std::string shown = bytes_of("shop/describe.txt");
  for (const std::string& text :
       {shown, laid_out(shown, "", "   \t", "", false), laid_out(shown, "", "    ", "", false),
        laid_out(shown, "| ", "  | ", " |", true), laid_out(shown, "\"", "\",\"", "\"", true)}) {
    CAPTURE(text);
    const Statistics statistics = merged(described_tables(text, {}, ""));
    REQUIRE(statistics.tables().size() == 2);
    const TableStatistics& orders = table_in(statistics, "default.orders");
    CHECK(orders.rows == 20'000);
    CHECK(orders.partitioned_by == std::vector<std::string>{"day"});
    CHECK(orders.columns.size() == 4);
    const TableStatistics& customers = table_in(statistics, "default.customers");
    CHECK(customers.rows == 500);
    CHECK(customers.bytes > 1000);
    CHECK(customers.path == "file:/lake/warehouse/customers");
    REQUIRE(customers.columns.size() == 4);
    CHECK(customers.column("cust")->max == 499);
    CHECK(customers.column("cust")->quantiles == std::vector<double>{0, 124, 249, 374, 499});
    CHECK(customers.column("name")->distinct == 500);
    CHECK(customers.column("name")->avg_length == 4);
    CHECK(customers.column("since")->null_share == 0.2);
    CHECK(customers.column("since")->min == 19783);
  }
}

TEST_CASE(
    "a column's table comes from a flag, an echoed statement or the known tables, and is never guessed") {
  const Statistics known =
      merged({{.name = "a", .rows = 10, .columns = {{.name = "id"}}}, {.name = "b", .rows = 50}});
  CHECK(described_tables(kColumn, known, "").at(0).name == "a");
  CHECK(described_tables(kColumn, known, "b").at(0).columns.at(0).null_share == 0.1);
  CHECK(
      described_tables("spark-sql> DESC FORMATTED `b` id;\n" + std::string(kColumn), known, "").at(0).name ==
      "b");
  const char* doubt = "nothing says which table the column 'id' belongs to";
  CHECK_THROWS_WITH(described_tables(kColumn, {}, ""), doubt);
  CHECK_THROWS_WITH(described_tables(std::string(kColumn) + std::string(kColumn), known, ""), doubt);
}

TEST_CASE("a description gives no figure that is cut short or is a partition's") {
  CHECK_THROWS_WITH(
      described_tables("|# Detailed Table ...|  |\n| Table| t|\n| Statistics|43302 bytes, 5000...|", {}, ""),
      "show() has cut this description short");
  CHECK_THROWS_WITH(described_tables("|id|int|\n+--+\nonly showing top 20 rows", {}, ""),
                    "show() has cut this description short");
  CHECK(described_tables("id\tint\n# Detailed Partition Information\nTable\tt\nStatistics\t5 bytes, 1 rows",
                         {}, "")
            .empty());
}

TEST_CASE("DESCRIBE of a catalog's table, and AS JSON") {
  const Statistics statistics = merged(described_tables(
      "id\tbigint\nday\tdate\n# Partitioning\nPart 0\tday\n# Metadata Columns\n_file\tstring\n"
      "# Detailed Table Information\nName\tlake.shop.events\nStatistics\t900 bytes, 30 rows\n"
      R"({"table_name":"t","catalog_name":"spark_catalog","schema_name":"shop","statistics":{"size_in_bytes":8,"num_rows":2}})",
      {}, ""));
  CHECK(table_in(statistics, "lake.shop.events").rows == 30);
  CHECK(table_in(statistics, "lake.shop.events").columns.size() == 2);
  CHECK(table_in(statistics, "lake.shop.events").partitioned_by == std::vector<std::string>{"day"});
  CHECK(table_in(statistics, "shop.t").rows == 2);
}

TEST_CASE("a run gives the tables that it read whole") {
  for (const char* path : {"fixtures/logs/shop/eventlog.zstd", "fixtures/logs/shop/rest.json.gz"}) {
    const Statistics statistics = merged(read_statistics_source(path).tables);
    CHECK(table_in(statistics, "orders").rows == 20'000);
    CHECK(table_in(statistics, "a").rows == 1000);
    CHECK(table_in(statistics, "a").path == "file:/lake/a");
    CHECK(table_in(statistics, "b").rows == 100);
    CHECK(table_in(statistics, "b").bytes > 1000);
  }
  const StatisticsSource cost = read_statistics_source("fixtures/logs/shop/cost.txt");
  REQUIRE(cost.tables.size() == 1);
  CHECK(cost.tables[0].rows == 500);
  CHECK_FALSE(cost.tables[0].bytes);
  CHECK(cost.partly_read == std::vector<std::string>{"orders"});
}

TEST_CASE("a filtered or pruned scan is not its table") {
  const auto whole = [](const std::string& format, const std::string& filters, const std::string& location,
                        const std::string& partitions = "") {
    const Input input =
        read_bytes("== Physical Plan ==\nFilter isnotnull(a#1)\n+- FileScan " + format +
                   " [a#1,day#2] Batched: true, DataFilters: [" + filters + "], Location: InMemoryFileIndex" +
                   location + ", PartitionFilters: [" + partitions + "], ReadSchema: struct<a:int>\n");
    return reads_whole_table(input.plans.at(0)[1]);
  };
  CHECK(whole("csv", "", "(1 paths)[s3://lake/env=prod/t]"));
  CHECK(whole("parquet", "isnotnull(a#1)", "(1 paths)[s3://lake/t]"));
  CHECK_FALSE(whole("csv", "isnotnull(a#1)", "(1 paths)[s3://lake/t]"));
  CHECK_FALSE(whole("parquet", "(a#1 > 5)", "(1 paths)[s3://lake/t]"));
  CHECK_FALSE(whole("parquet", "", "(1 paths)[s3://lake/t]", "(day#2 = 1)"));
  CHECK_FALSE(whole("parquet", "", "(1 paths)[s3://lake/t/day=1]"));
  CHECK_FALSE(whole("parquet", "", "(1 paths)[s3://lake/t/part-00000.parquet]"));
  CHECK_FALSE(whole("parquet", "", "(2 paths)[s3://lake/t/1, s3://lake/t/2]"));
}

TEST_CASE("a key in a table's path stays out of the statistics") {
  const Scratch scratch;
  const std::string path =
      scratch.write("describe", "# Detailed Table Information\nTable\tt\nLocation\ts3a://ID:secret@lake/t\n");
  CHECK(read_statistics_source(path).tables.at(0).path == "s3a://lake/t");
}

}  // namespace planlint::logs

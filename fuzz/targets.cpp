#include "targets.h"

#include <unistd.h>
#include <yaml-cpp/binary.h>
#include <zstd.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "read/input.h"
#include "read/operators/expression_parser.h"
#include "read/plan_text.h"
#include "read/run/event_log.h"
#include "read/run/incidents.h"
#include "read/run/logged_plan.h"
#include "read/run/rest_sql.h"
#include "read/statistics/scanned.h"
#include "read/statistics/source.h"
#include "read/stream/codecs.h"
#include "read/tree_json.h"
#include "rules/rule_settings.h"
#include "settings/settings_file.h"
#include "stats/coarsen.h"
#include "stats/contradictions.h"
#include "stats/statistics_file.h"
#include "stats/synopsis/stored_synopsis.h"
#include "stats/trend.h"
#include "stats/written.h"

namespace planlint {
namespace {

const Statistics& shop_statistics() {
  static const Statistics statistics = read_statistics_if_any("fixtures/shop/stats.json");
  return statistics;
}

/// A parser's fault often shows only when its result is used.
void judge(const Plan& plan, const Statistics& statistics = shop_statistics()) {
  const Statistics completed =
      with_estimates(statistics, plan.written_tables).value_or(Statistics::above(statistics));
  run_rules(plan, estimate(plan, completed, plan.conf), plan.conf, {});
}

/// For the readers that take a path.
struct TemporaryFile {
  explicit TemporaryFile(std::string_view bytes) { write_file(path, bytes); }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::remove(path.c_str()); }

  std::string path = std::filesystem::temp_directory_path() / ("planlint-fuzz-" + std::to_string(getpid()));
};

void judge(const Input& input) {
  ScannedTables tables;
  for (const Plan& plan : input.plans) {
    judge(plan);
    tables.add(plan);
  }
  std::move(tables).finish(shop_statistics());
}

void any_input(std::string_view bytes) { judge(read_stream(ByteStream::over(bytes), "input")); }
void zip(std::string_view bytes) { judge(read_input(TemporaryFile(bytes).path)); }
void settings(std::string_view bytes) { read_settings(TemporaryFile(bytes).path).policy_for("/plans/a.txt"); }
void plan_text(std::string_view bytes) { judge(read_plan_text(std::string(bytes))); }
void plan_info(std::string_view bytes) { judge(build_logged_plan(read_plan_info(bytes))); }
void rest_sql(std::string_view bytes) { judge(read_rest_sql(bytes)); }
void driver_log(std::string_view bytes) { judge(Plan{.incidents = find_incidents(bytes)}); }

void expression(std::string_view bytes) {
  Arena arena;
  to_sql(parse_expression(bytes, arena));
  for (const Expr& argument : parse_arguments(bytes, arena)) to_sql(argument);
  parse_columns(bytes, arena);
  for (const Field& field : parse_fields(bytes)) parse_type(field.type);
}

void tree_json(std::string_view bytes) {
  const Json json = parse_json(bytes);
  if (is_tree_json(json)) judge(read_tree_json(json, bytes));
}

void event_log(std::string_view bytes) {
  const LogPart whole{"log", [&] { return ByteStream::over(bytes); }};
  judge(read_event_log({&whole, 1}, true));
}

void codecs(std::string_view bytes) {
  ByteStream stream = decompressed(ByteStream::over(bytes));
  for (int step = 0; step < 100 && !stream.peek(1).empty(); ++step) stream.skip(stream.peek(1).size());
}

void judge_shop(const Statistics& statistics) {
  static const Input inputs[] = {read_input("fixtures/shop/star.formatted.txt"),
                                 read_input("fixtures/shop/above-average.simple.txt"),
                                 read_input("fuzz/filtered-star.txt")};
  for (const Input& input : inputs) judge(input.plans.at(0), statistics);
}

void statistics_file(std::string_view bytes) {
  const Statistics statistics = read_statistics("statistics", bytes);
  for (const TableStatistics& table : statistics.tables()) Trend::of(table, std::nullopt);
  judge_shop(statistics);
}

/// synopsis_seed.py gives the form.
void synopsis(std::string_view bytes) {
  const std::vector<std::string_view> parts = split(bytes, "\n--\n");
  std::vector<TableStatistics> tables = read_tables("statistics", parts[0]);
  for (size_t i = 0; i < std::min(tables.size(), parts.size() - 1); ++i) {
    const std::string_view plain = parts[i + 1];
    std::vector<unsigned char> packed(ZSTD_compressBound(plain.size()));
    const size_t size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1);
    tables[i].synopsis = std::make_shared<StoredSynopsis>(YAML::EncodeBase64(packed.data(), size));
  }
  judge_shop(Statistics(std::move(tables)));
}

/// What `stats` takes from any source must open again once it is written.
void statistics_source(std::string_view bytes) {
  Statistics statistics;
  for (TableStatistics& table : read_statistics_source(TemporaryFile(bytes).path, shop_statistics()).tables) {
    drop_contradictions(table);
    for (ColumnStatistics& column : table.columns) coarsen(column, table.rows);
    statistics.merge(std::move(table));
  }
  try {
    read_statistics("written", statistics_as_json(statistics));
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

/// Targets with one function differ in the seeds that fuzz/run gives them.
constexpr FuzzTarget kTargets[] = {
    {"input", any_input},
    {"plan_text", plan_text},
    {"expression", expression},
    {"tree_json", tree_json},
    {"event_log", event_log},
    {"plan_info", plan_info},
    {"rest_sql", rest_sql},
    {"driver_log", driver_log},
    {"codecs", codecs},
    {"statistics_file", statistics_file},
    {"describe", statistics_source},
    {"ddl", statistics_source},
    {"result_set", statistics_source},
    {"catalog_json", statistics_source},
    {"synopsis", synopsis},
    {"capture", any_input},
    {"zip", zip},
    {"settings", settings},
};

}  // namespace

void FuzzTarget::run(std::string_view bytes) const {
  try {
    parse(bytes);
  } catch (const InputError&) {
    // A refusal is a right answer.
  }
}

std::span<const FuzzTarget> fuzz_targets() { return kTargets; }

}  // namespace planlint

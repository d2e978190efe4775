#include "targets.h"

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/text.h"
#include "read/input.h"
#include "read/operators/expression_parser.h"
#include "read/plan_text.h"
#include "read/run/event_log.h"
#include "read/run/incidents.h"
#include "read/run/logged_plan.h"
#include "read/run/rest_sql.h"
#include "read/statistics/described.h"
#include "read/statistics/scanned.h"
#include "read/stream/codecs.h"
#include "read/tree_json.h"
#include "rules/rule_settings.h"
#include "stats/statistics_file.h"

namespace planlint {
namespace {

const Statistics& shop_statistics() {
  static const Statistics statistics = read_statistics_if_any("fixtures/shop/stats.json");
  return statistics;
}

/// A parser's fault often shows only when its result is used.
void judge(const Plan& plan, const Statistics& statistics = shop_statistics()) {
  run_rules(plan, estimate(plan, statistics, plan.conf), plan.conf, {});
}

void judge(const Input& input) {
  ScannedTables tables;
  for (const Plan& plan : input.plans) {
    judge(plan);
    tables.add(plan);
  }
  std::move(tables).finish(shop_statistics());
}

void any_input(std::string_view bytes) { judge(read_stream(ByteStream::over(bytes), "input")); }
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

void statistics_file(std::string_view bytes) {
  static const Input star = read_input("fixtures/shop/star.formatted.txt");
  judge(star.plans.at(0), read_statistics("statistics", bytes));
}

void describe(std::string_view bytes) {
  Statistics statistics = shop_statistics();
  for (TableStatistics& table : described_tables(bytes, statistics, "")) statistics.merge(std::move(table));
}

constexpr FuzzTarget kTargets[] = {
    {"input", any_input},       {"plan_text", plan_text},
    {"expression", expression}, {"tree_json", tree_json},
    {"event_log", event_log},   {"plan_info", plan_info},
    {"rest_sql", rest_sql},     {"driver_log", driver_log},
    {"codecs", codecs},         {"statistics_file", statistics_file},
    {"describe", describe},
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

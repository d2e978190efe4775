#include "read/statistics/source.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/secrets.h"
#include "base/text.h"
#include "read/input.h"
#include "read/run/event_log.h"
#include "read/run/json_fields.h"
#include "read/statistics/catalog_json.h"
#include "read/statistics/create_table.h"
#include "read/statistics/described.h"
#include "read/statistics/queried.h"
#include "read/statistics/scanned.h"
#include "read/stream/codecs.h"
#include "read/stream/zip_archive.h"
#include "read/text/escapes.h"
#include "stats/statistics_file.h"

namespace planlint {
namespace {

bool is_statistics_file(std::string_view text) {
  if (trim(text).starts_with('{'))
    return json_from(text, "tables").starts_with('{') || contains(before(text, "\n"), "tables:");
  return trim(text).starts_with("tables:") || contains(text, "\ntables:");
}

/// Reads the stream or, with none, the path.
StatisticsSource from_plans(const std::string& path, std::optional<ByteStream> stream,
                            const Statistics& known, const SeePlan& see) {
  ScannedTables tables;
  const auto add = [&](const Plan& plan) {
    tables.add(plan);
    if (see) see(plan);
  };
  const Input input = stream ? read_stream(std::move(*stream), path, add) : read_input(path, add);
  if (input.recognised && !input.errors.empty()) throw InputError(input.errors[0]);
  std::ranges::for_each(input.plans, add);
  StatisticsSource source = std::move(tables).finish(known);
  source.recognised = input.recognised;
  return source;
}

/// What a catalog's command line prints, perhaps for several tables in turn, or a result as JSON Lines.
std::vector<TableStatistics> tables_in_json(const std::string& text) {
  const auto names = [&](const char* key) { return contains(text, key); };
  constexpr const char* kTellingKeys[] = {"\"StorageDescriptor\"", "\"schema_name\"", "/dbt/catalog/",
                                          "\"sizeInBytes\"",       "\"table_name\"",  "\"TABLE_NAME\""};
  if (!(trim(text).starts_with('{') || trim(text).starts_with('[')) ||
      std::ranges::none_of(kTellingKeys, names))
    return {};
  Json values = Json::array();
  try {
    for (std::istringstream stream(text); !(stream >> std::ws).eof();) {
      Json value;
      stream >> value;
      if (!value.is_array()) value = Json::array({std::move(value)});
      std::ranges::move(value, std::back_inserter(values));
    }
  } catch (const Json::exception&) {
    parse_json(text);  // It says where.
  }
  return catalog_tables(values);
}

StatisticsSource read_by_content(const std::string& path, const Statistics& known, const std::string& table,
                                 const SeePlan& see) {
  if (is_rolling_event_log(path)) return from_plans(path, {}, known, see);
  ByteStream stream = decompressed(ByteStream::open(path));
  if (stream.head().starts_with(kZipMagic) && path != "-") return from_plans(path, {}, known, see);
  if (is_event_log(stream.head()) || stream.is_binary()) {
    return from_plans(path, std::move(stream), known, see);
  }
  const std::string text = without_colours(stream.text());
  if (is_statistics_file(text)) return {.tables = read_tables(path, text), .is_statistics_file = true};

  if (std::vector<TableStatistics> tables = tables_in_json(text); !tables.empty()) return {std::move(tables)};

  // A session's transcript may hold several kinds. The catalog's figures are exact, so they come last.
  StatisticsSource source = from_plans(path, ByteStream::over(text), known, see);
  // As pasted from a web page, or saved on Windows.
  const std::string plain = replace_all(replace_all(text, kNoBreakSpace, " "), "\r", "");
  for (auto tables : {created_tables(plain), queried_tables(result_rows(plain, describes_table)),
                      described_tables(plain, known, table)})
    std::ranges::move(tables, std::back_inserter(source.tables));
  source.recognised = source.recognised || !source.tables.empty();
  return source;
}

}  // namespace

void drop_credentials(TableStatistics& table) {
  for (std::string* path : {&table.name, &table.path}) {
    mask_url_secrets(*path);
    if (const std::string_view credentials = credentials_in(*path); !credentials.empty())
      path->erase(credentials.data() - path->data(), credentials.size());
  }
}

StatisticsSource read_statistics_source(const std::string& path, const Statistics& known,
                                        const std::string& table, const SeePlan& see) {
  try {
    StatisticsSource source = read_by_content(path, known, table, see);
    std::ranges::for_each(source.tables, drop_credentials);
    return source;
  } catch (InputError& error) {
    if (error.file.empty()) error.file = path;
    throw;
  }
}

}  // namespace planlint

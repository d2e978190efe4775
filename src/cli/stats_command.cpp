#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/forward.h"
#include "cli/piped_rows.h"
#include "cli/statistics_update.h"
#include "estimate/plan_lessons.h"
#include "lake/libraries.h"
#include "lake/locations.h"
#include "lake/naming.h"
#include "lake/read_by.h"
#include "read/input.h"
#include "read/statistics/source.h"
#include "report/escape.h"
#include "settings/paths.h"
#include "stats/coarsen.h"
#include "stats/contradictions.h"
#include "stats/history.h"
#include "stats/refresh.h"
#include "stats/statistics_file.h"
#include "stats/synopsis/fit.h"

namespace planlint {
namespace {

struct StatsRequest {
  std::vector<std::string> sources;
  std::string output;
  std::string table;
  std::string as_of;
  std::string catalog;
  std::vector<std::string> databases;
  std::vector<std::string> read_by;
  std::string data;
  std::string memory = kDefaultMemory;
  bool allow_shrink = false;
  bool coarsen = false;
  bool ask_rows = false;
  ReadTables read_tables;
};

/// What a source on the command line stands for.
struct SourceFiles {
  std::vector<std::string> files;  ///< With rolling logs, in the order of their names.
  bool holds_tables = false;

  void add(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    if (is_table_location(path)) {
      holds_tables = true;
    } else if (!fs::is_directory(path, ignored) || is_rolling_event_log(path)) {
      files.push_back(path);
    } else {
      for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(path), {})) {
        if (!entry.filename().string().starts_with('.')) add(entry);
      }
    }
  }
};

/// Gives a date to what its source does not date: --as-of, or else the day on which it is read.
void date_tables(StatisticsSource& source, const std::string& as_of) {
  const std::optional<double> given = parse_days(as_of);
  if (!as_of.empty() && !given) throw InputError("", 0, "--as-of takes a date such as 2025-12-31");
  source.is_record = source.is_statistics_file || given;
  for (TableStatistics& table : source.tables) {
    // Typed figures may be of any age.
    if (!table.as_of && (given || !table.source.empty())) table.as_of = std::floor(given.value_or(today()));
  }
}

/// Leaves of figures that were measured on tables what may be committed and believed.
void prepare(std::vector<TableStatistics>& tables, const Statistics& known) {
  std::map<std::string, double> rows_above;  // The description of a column follows that of its table.
  for (TableStatistics& table : tables) {
    for (const std::string& fault : drop_contradictions(table))
      print("note: " + log_text(fault) + ", so the smaller figure is left out\n");
    const TableStatistics* stored = known.find(table);
    if (stored != nullptr && is_own_metadata(table.source)) keep_better_figures(table, *stored);
    if (table.rows) rows_above[table.name] = *table.rows;
    std::optional<double> rows = stored != nullptr ? stored->rows : std::nullopt;
    if (rows_above.contains(table.name)) rows = rows_above[table.name];
    for (ColumnStatistics& column : table.columns) coarsen(column, rows);
  }
}

/// Reads the sources in order. `update` takes them in turn, since one may need the tables of those before it.
class SourceReader {
 public:
  SourceReader(const StatsRequest& request, StatisticsUpdate update)
      : request_(request), update_(std::move(update)) {
    if (!request.read_by.empty()) lake_.words = words_in_files(request.read_by);
  }

  void read() {
    for (const std::string& source : request_.sources) {
      SourceFiles found;
      found.add(source);
      if (found.holds_tables) lake_.locations.push_back(source);
      for (const std::string& path : found.files) read_file(path, path == source, found.holds_tables);
    }
    lake_.catalog = request_.catalog;
    lake_.databases = request_.databases;
    read_locations();
    if (request_.data.empty() || failed) return;
    TablesRead read = request_.read_tables(request_.data, request_.memory);
    keep({.tables = std::move(read.tables)}, read.rows.get());
  }

  std::vector<StatisticsSource> sources;
  PlanLessons lessons;
  bool failed = false;      ///< A source cannot be read.
  bool incomplete = false;  ///< Some tables of a folder or catalog cannot.

 private:
  /// With `rows`, its tables get synopses.
  void keep(StatisticsSource source, RowSource* rows = nullptr) {
    date_tables(source, request_.as_of);
    if (!source.is_statistics_file || request_.coarsen) prepare(source.tables, update_.statistics());
    if (rows != nullptr) add_synopses(source.tables, *rows, lessons.joins());
    update_.merge(source);
    sources.push_back(std::move(source));
  }

  void read_file(const std::string& path, bool is_named, bool is_beside_tables) {
    // Its old figures would override those of the sources before it.
    if (!is_named && absolute_path(path) == absolute_path(request_.output)) return;
    if (is_beside_tables && is_data_of_spark(path)) return;
    if (!is_beside_tables) read_locations();
    try {
      StatisticsSource read = read_statistics_source(path, update_.statistics(), request_.table,
                                                     std::bind_front(&PlanLessons::add, &lessons));
      if (is_named && !read.recognised) {
        throw InputError(
            path, 0, "the file says nothing of any table's size",
            "give a table's folder, an event log, CREATE TABLE statements, the output of DESCRIBE "
            "or EXPLAIN COST, or a catalog's export");
      }
      PipedRows pipe;
      RowSource* rows = request_.ask_rows && is_named && read.is_statistics_file ? &pipe : nullptr;
      keep(std::move(read), rows);
    } catch (const InputError& error) {
      print_error(error);
      failed = true;
    }
  }

  /// Those that were given in a row are read side by side.
  void read_locations() {
    if (lake_.locations.empty() && lake_.catalog.empty()) return;
    LakeTables lake = read_lake(lake_);
    std::ranges::for_each(lake.errors, print_error);
    failed = failed || lake.lacks_source;
    incomplete = incomplete || !lake.errors.empty();
    std::ranges::for_each(lake.tables, drop_credentials);
    if (lake.tables.size() == 1 && !request_.table.empty()) lake.tables[0].name = request_.table;
    name_by_location(lake.tables, update_.statistics());
    keep({std::move(lake.tables)});
    lake_.locations.clear();
  }

  const StatsRequest& request_;
  StatisticsUpdate update_;
  LakeRequest lake_;
};

int gather_statistics(const StatsRequest& request) {
  if (!request.databases.empty() && request.catalog.empty())
    throw InputError("", 0, "--database needs --catalog", "give --catalog glue, unity, a URL or a name");
  SourceReader reader(request, {read_statistics_if_any(request.output), request.allow_shrink});
  reader.read();
  if (reader.failed) return kExitFailure;

  // Sources can take hours to read, and other runs may have updated the file since.
  const UpdateLock lock(request.output);
  StatisticsUpdate update(read_statistics_if_any(request.output), request.allow_shrink);
  std::set<std::string> partly_read;
  bool found = false;
  for (StatisticsSource& source : reader.sources) {
    found = found || !source.tables.empty();
    partly_read.insert(source.partly_read.begin(), source.partly_read.end());
    update.merge(std::move(source));
  }
  Statistics statistics = update.statistics();
  const size_t steps = reader.lessons.teach(statistics);
  found = found || steps > 0;

  std::erase_if(partly_read, [&](const std::string& name) {
    const TableStatistics* table = statistics.find(name, "");
    return table != nullptr && table->rows;
  });
  const std::string gap = "no scan counted the whole of " +
                          log_text(in_words(std::vector(partly_read.begin(), partly_read.end())));
  const std::string remedy = "run ANALYZE TABLE and give its DESCRIBE EXTENDED, or type in its rows";
  if (!found && reader.incomplete) return kExitFailure;
  if (!found && !request.read_by.empty())
    throw InputError(request.read_by[0], 0, "no table that was found is named there", "leave out --read-by");
  if (!found)
    throw InputError("", 0, partly_read.empty() ? "the sources say nothing of any table's size" : gap,
                     remedy);
  write_statistics(statistics, request.output);
  const std::string learned =
      steps == 0 ? "" : "kept the rows that runs counted of " + format_count(steps, "step") + "\n";
  print(update.changes() + learned + (partly_read.empty() ? "" : "note: " + gap + "; " + remedy + "\n") +
        fmt::format("{} holds {}\n", log_line(request.output),
                    format_count(statistics.tables().size(), "table")));
  return reader.incomplete ? kExitFailure : kExitClean;
}

}  // namespace

Command stats_command(ReadTables read_tables) {
  const auto request = std::make_shared<StatsRequest>(StatsRequest{.read_tables = std::move(read_tables)});
  return {
      "stats",
      "Make or update a statistics file from tables' metadata, catalogs, their exports, event logs or data",
      {{"SOURCE", &request->sources,
        "Tables, files, folders, URLs or - for standard input; a later one overrides an earlier"},
       {"-o,--output",
        &request->output,
        "The statistics file, JSON or YAML; what it holds already is kept or updated",
        "FILE",
        {},
        true},
       {"--allow-shrink", &request->allow_shrink,
        "Accept a size under half of what the file has; by default that table's entry is kept"},
       {"--coarsen", &request->coarsen,
        "Round the values and cut the hashes of statistics files too, as those of all other sources are"},
       {"--table", &request->table,
        "The name of the one table at a location, or of one that DESCRIBE does not name", "NAME"},
       {"--catalog", &request->catalog,
        "glue, unity, a thrift:// or Iceberg REST URL, or a name in .pyiceberg.yaml", "CATALOG"},
       {"--database", &request->databases, "Read only this database of the catalog", "NAME"},
       {"--read-by", &request->read_by,
        "Of a catalog or folder, read only the tables that these jobs or plans name", "PATH"},
       {"--as-of", &request->as_of, "The date of sizes whose source gives none; by default today", "DATE"},
       {"--data", &request->data, "Read the tables themselves: a file or folder for each", "DIR"},
       {"--ask-rows", &request->ask_rows,
        "For planlint_spark: make synopses from rows that are asked for on standard output"},
       memory_option(request->memory)},
      [request] { return gather_statistics(*request); }};
}

}  // namespace planlint

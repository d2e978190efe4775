#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/forward.h"
#include "read/input.h"
#include "read/statistics/source.h"
#include "report/escape.h"
#include "settings/paths.h"
#include "stats/statistics_file.h"

namespace planlint {
namespace {

struct StatsRequest {
  std::vector<std::string> sources;
  std::string output;
  std::string table;
  std::string data;
  std::string memory = kDefaultMemory;
  ReadTables read_tables;
};

/// A folder stands for its files and rolling logs, in the order of their names.
std::vector<std::string> files_of(const std::string& source) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (!fs::is_directory(source, ignored) || is_rolling_event_log(source)) return {source};
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(source)) {
    if (!entry.path().filename().string().starts_with('.'))
      std::ranges::copy(files_of(entry.path()), std::back_inserter(files));
  }
  std::ranges::sort(files);
  return files;
}

std::string sizes_in_words(const TableStatistics& table) {
  std::vector<std::string> sizes;
  if (table.rows) sizes.push_back(format_count(*table.rows, "row"));
  if (table.bytes) sizes.push_back(format_bytes(*table.bytes));
  return sizes.empty() ? "no size" : join(sizes, ", ");
}

/// Says of each table that the sources changed what it is now, and what it was.
std::string changes(const Statistics& before, const Statistics& now) {
  std::string text;
  for (size_t i = 0; i < now.tables().size(); ++i) {
    const TableStatistics& table = now.tables()[i];
    const std::string was = i < before.tables().size() ? sizes_in_words(before.tables()[i]) : "";
    if (was == sizes_in_words(table)) continue;
    text += fmt::format("{}: {}{}\n", log_line(table.name), sizes_in_words(table),
                        was.empty() ? "" : " (was " + was + ")");
  }
  return text;
}

int gather_statistics(const StatsRequest& request) {
  const Statistics before = read_statistics_if_any(request.output);
  Statistics statistics = before;
  std::set<std::string> partly_read;
  bool found = false;
  bool failed = false;
  for (const std::string& source : request.sources) {
    for (const std::string& path : files_of(source)) {
      // Its old figures would override those of the sources before it.
      if (path != source && absolute_path(path) == absolute_path(request.output)) continue;
      try {
        StatisticsSource read = read_statistics_source(path, statistics, request.table);
        found = found || !read.tables.empty();
        partly_read.insert(read.partly_read.begin(), read.partly_read.end());
        if (path == source && !read.recognised) {
          throw InputError(path, 0, "the file says nothing of any table's size",
                           "give an event log, or the output of DESCRIBE EXTENDED or EXPLAIN COST");
        }
        for (TableStatistics& table : read.tables) statistics.merge(std::move(table));
      } catch (const InputError& error) {
        print_error(error);
        failed = true;
      }
    }
  }
  if (failed) return kExitFailure;
  if (!request.data.empty()) {
    for (TableStatistics& table : request.read_tables(request.data, request.memory))
      statistics.merge(std::move(table));
    found = true;
  }

  std::erase_if(partly_read, [&](const std::string& name) {
    const TableStatistics* table = statistics.find(name, "");
    return table != nullptr && table->rows;
  });
  const std::string gap = "no scan counted the whole of " +
                          log_text(in_words(std::vector(partly_read.begin(), partly_read.end())));
  const std::string remedy = "run ANALYZE TABLE and give its DESCRIBE EXTENDED, or type in its rows";
  if (!found)
    throw InputError("", 0, partly_read.empty() ? "the sources say nothing of any table's size" : gap,
                     remedy);
  write_statistics(statistics, request.output);
  print(changes(before, statistics) + (partly_read.empty() ? "" : "note: " + gap + "; " + remedy + "\n") +
        fmt::format("{} holds {}\n", log_line(request.output),
                    format_count(statistics.tables().size(), "table")));
  return kExitClean;
}

}  // namespace

Command stats_command(ReadTables read_tables) {
  const auto request = std::make_shared<StatsRequest>(StatsRequest{.read_tables = std::move(read_tables)});
  return {"stats",
          "Make or update a statistics file from event logs, DESCRIBE EXTENDED, EXPLAIN COST or table data",
          {{"SOURCE", &request->sources,
            "Files, folders or - for standard input; a later one overrides an earlier"},
           {"-o,--output",
            &request->output,
            "The statistics file, JSON or YAML; what it holds already is kept or updated",
            "FILE",
            {},
            true},
           {"--table", &request->table, "The table of the columns that DESCRIBE EXTENDED printed", "NAME"},
           {"--data", &request->data, "Read the tables themselves: a file or folder for each", "DIR"},
           memory_option(request->memory)},
          [request] { return gather_statistics(*request); }};
}

}  // namespace planlint

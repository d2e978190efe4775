#include <fstream>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "cli/commands.h"
#include "gate/project.h"
#include "job/journal.h"
#include "job/look_up.h"
#include "job/scratch.h"
#include "stats/statistics_file.h"

namespace planlint {
namespace {

struct Lookup {
  std::string table;
  std::string where;
  std::string scratch;
  Flags flags{.no_baseline = true};
};

/// Answers the events of job/journal.h until its input ends, and keeps them in the scratch folder.
int serve(const Scratch& scratch) {
  const Statistics statistics = read_statistics(scratch.statistics(), read_text_file(scratch.statistics()));
  ProjectTables tables(statistics);
  if (const std::string upstream = left_by_job(scratch.upstream()); !upstream.empty())
    tables.add_from(upstream);
  Journal journal(tables);
  for (Json& earlier : events_in(left_by_job(scratch.journal()))) journal.take(earlier);
  std::ofstream kept(scratch.journal(), std::ios::app);
  for (std::string line; std::getline(std::cin, line);) {
    Json event = parse_json(line);
    std::error_code ignored;
    if (event.contains("write"))
      event["captures"] = std::distance(std::filesystem::directory_iterator(scratch.captures(), ignored), {});
    const std::string answer = journal.take(event);
    kept << event << std::endl;
    print(answer + "\n");
  }
  return kExitClean;
}

int print_entry(const Lookup& lookup) {
  if (!lookup.scratch.empty()) return serve(Scratch(lookup.scratch));
  if (lookup.table.empty()) throw InputError("", 0, "TABLE is required", "see `planlint lookup --help`");
  Flags flags = lookup.flags;
  flags.no_config = !flags.stats.empty();
  Projects projects(flags);
  const Project& project = projects.current();
  if (project.error) throw InputError(*project.error);
  print(look_up(*project.statistics, lookup.table, lookup.where));
  return kExitClean;
}

}  // namespace

Command lookup_command() {
  const auto lookup = std::make_shared<Lookup>();
  return {"lookup",
          "Print the entry of the statistics file that a table or path matches",
          {{"TABLE", &lookup->table, "A table's name, or a path"},
           {"--stats", &lookup->flags.stats, "The statistics file; by default that of planlint.yaml", "FILE"},
           {"--where", &lookup->where, "Scale its rows and bytes by a condition, as a plan prints it",
            "CONDITION"},
           {"--serve", &lookup->scratch, "For planlint.jar: answer a dry run that has this scratch folder",
            "DIR"}},
          [lookup] { return print_entry(*lookup); }};
}

}  // namespace planlint

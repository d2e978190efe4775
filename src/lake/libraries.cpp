#include "lake/libraries.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/secrets.h"
#include "base/text.h"
#include "job/launch.h"
#include "job/scratch.h"
#include "platform/executable.h"
#include "platform/process.h"
#include "read/statistics/catalog_json.h"
#include "read/statistics/table_metadata.h"

namespace planlint {
namespace {

constexpr size_t kLongestCause = 400;
constexpr const char* kPythonHelp = "set PLANLINT_PYTHON to a Python that has the table formats' libraries";

std::string without_secrets(std::string_view text) {
  std::string masked(text);
  mask_url_secrets(masked);
  return masked;
}

[[noreturn]] void ask_for_library(const Json& answer, const std::string& python) {
  const std::string_view module = json_text(answer, "missing");
  const std::string package = module == "databricks" ? "databricks-sdk" : std::string(module);
  throw InputError(
      without_secrets(json_text(answer, "place")), 0,
      fmt::format("reading this needs the Python package {}, which {} lacks", package, python),
      fmt::format("run {} -m pip install '{}', install planlint with its extras [lake,catalogs], or {}",
                  python, package, kPythonHelp));
}

/// An answer for each table, as gather.py gives them.
Json ask_libraries(const Json& request) {
  const Scratch scratch;
  const std::string question = scratch.path() / "request.json", answer = scratch.path() / "answer.json";
  write_file(question, request.dump(-1, ' ', false, Json::error_handler_t::replace));
  Program program{.environment = current_environment(), .output = scratch.log()};
  const std::string python = own_python();
  std::string& path = program.environment["PYTHONPATH"];
  path = (executable_path().parent_path() / "../share/planlint/python").string() +
         (path.empty() ? "" : ":" + path);
  program.environment["PYTHONSAFEPATH"] = "1";  // No module of the user's project may be imported.
  program.arguments = {python, "-m", "planlint_spark.lake", question, answer};
  ProgramEnd ending;
  try {
    ending = ChildProcess(program).wait();
  } catch (const std::runtime_error& error) {
    throw InputError("", 0, error.what(), kPythonHelp);
  }
  if (!std::filesystem::exists(answer) || ending.interrupted) {
    const std::string printed = read_text_file(scratch.log());
    throw InputError("", 0,
                     fmt::format("{} ended with code {}: {}", python, ending.code,
                                 shorten(without_secrets(split(trim(printed), "\n").back()), kLongestCause)),
                     kPythonHelp);
  }
  Json answers = parse_json(read_text_file(answer));
  for (const Json& each : answers) {
    if (each.contains("missing")) ask_for_library(each, python);
  }
  return answers;
}

InputError error_in(const Json& answer) {
  return {without_secrets(json_text(answer, "place")), 0,
          "cannot read it: " + shorten(without_secrets(json_text(answer, "error")), kLongestCause)};
}

std::optional<TableStatistics> table_in(const Json& answer) {
  const std::vector<TableStatistics> declared = catalog_tables(json_member(answer, "description"));
  if (!answer.contains("metadata")) return declared.empty() ? std::nullopt : std::optional(declared[0]);
  TableStatistics table =
      table_from_metadata(answer["metadata"], declared.empty() ? TableStatistics() : declared[0]);
  table.path = json_text(answer, "path");
  table.name = json_text(answer, "name").empty() ? table.path : std::string(json_text(answer, "name"));
  return table;
}

}  // namespace

LakeTables read_lake(const LakeRequest& request) {
  Json question = {{"locations", request.locations},
                   {"catalog", request.catalog},
                   {"databases", request.databases},
                   {"place", request.catalog.empty() ? request.locations.at(0) : request.catalog}};
  if (request.words) question["words"] = *request.words;
  LakeTables result;
  for (const Json& answer : ask_libraries(question)) {
    if (answer.contains("error")) result.errors.push_back(error_in(answer));
    result.lacks_source = result.lacks_source || answer.value("asked", false);
    if (std::optional<TableStatistics> table = table_in(answer)) result.tables.push_back(std::move(*table));
  }
  return result;
}

TableStatistics copy_present_rows(const std::string& table, const std::string& file) {
  const Json answer = ask_libraries({{"copy", table}, {"to", file}, {"place", table}}).at(0);
  if (answer.contains("error")) throw error_in(answer);
  return table_from_metadata(answer["metadata"], {});
}

}  // namespace planlint

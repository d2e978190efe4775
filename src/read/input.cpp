#include "read/input.h"

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "read/capture.h"
#include "read/failed_export.h"
#include "read/linking/linking.h"
#include "read/plan_text.h"
#include "read/run/event_log.h"
#include "read/run/json_fields.h"
#include "read/run/logged_plan.h"
#include "read/run/rest_sql.h"
#include "read/run/rolling_log.h"
#include "read/stream/codecs.h"
#include "read/stream/zip_archive.h"
#include "read/tree_json.h"

namespace planlint {
namespace {

Input unrecognised(const std::string& cause, std::string_view help) {
  return {.errors = {InputError("", 0, cause, std::string(help))}, .recognised = false};
}

bool is_in_progress(const std::string& path) {
  return contains(path.substr(path.rfind('/') + 1), ".inprogress");
}

Input read_log(ByteStream& stream, const std::string& path, const PlanSink& sink) {
  const LogPart whole{path, [&] { return std::move(stream); }};
  return read_event_log({&whole, 1}, is_in_progress(path) || path == "-",
                        sink);  // A pipe has no name to say so.
}

/// Nothing for JSON of other kinds, such as a notebook or a structured log, which may hold a plan as text.
std::optional<Input> read_json(std::string_view text) {
  const std::string_view start = trim(text);
  if (!start.starts_with('{') && !(start.starts_with('[') && trim(start.substr(1)).starts_with('{')))
    return {};
  const auto has = [&](std::string_view key) { return !json_from(text, key).empty(); };
  if (is_capture(start)) return Input{{read_capture(text)}};
  if (!json_from(start.substr(0, ByteStream::kHeadBytes), "num-children").empty()) {
    const Json json = parse_json(text);
    if (is_tree_json(json)) return Input{{read_tree_json(json, text)}};
  }
  if (has("planDescription")) return read_rest_sql(text);
  if (has("nodeName") && has("simpleString")) return Input{{build_logged_plan(read_plan_info(text))}};
  return {};
}

Input read_content(ByteStream& stream, const std::string& path, const PlanSink& sink) {
  const std::string_view head = stream.head();
  if (is_event_log(head)) return read_log(stream, path, sink);
  if (head.empty() && is_in_progress(path)) return unrecognised("the event log holds no event yet", "");
  if (head.starts_with(kZipMagic))
    return unrecognised("the file is a zip archive", "name the archive itself, or unzip it");
  if (stream.is_binary()) return unrecognised("the file is binary, and no event log", kHowToSaveAPlan);

  std::string text = stream.text();
  if (trim(text).empty()) return unrecognised("the file is empty", kHowToSaveAPlan);
  if (is_event_log(std::string_view(text).substr(0, ByteStream::kHeadBytes))) {  // It was in UTF-16.
    ByteStream decoded = ByteStream::over(text);
    return read_log(decoded, path, sink);
  }
  if (std::optional<Input> json = read_json(text)) return std::move(*json);
  Input input = read_plan_text(std::move(text), /*with_warnings=*/true);
  if (input.recognised) return input;
  return unrecognised("the file holds no Spark plan, event log or Spark warning", kHowToSaveAPlan);
}

template <class Read>
Input read_named(const std::string& path, const Read& read) {
  Input input;
  try {
    input = read();
  } catch (const InputError& error) {
    input.errors.push_back(error);
  }
  for (Plan& plan : input.plans) {
    if (plan.file.empty()) plan.file = path;
  }
  for (InputError& error : input.errors) {
    if (error.file.empty()) error.file = path;
  }
  return input;
}

/// As `read_stream`, but a file whose export failed is never passed over.
Input read_file(ByteStream stream, const std::string& path, const PlanSink& sink) {
  return read_named(path, [&] {
    ByteStream content = decompressed(std::move(stream));
    const std::string head(content.head().substr(0, ByteStream::kHeadBytes));
    Input input = read_content(content, path, sink);
    if (input.recognised) return input;
    const std::optional<InputError> failure = failed_export(path, decode_text(head));
    return failure ? Input{.errors = {*failure}} : std::move(input);
  });
}

/// Reads the files of a zip archive as those of a folder. The history server's holds a log for each attempt.
Input read_zip(const std::string& path, const PlanSink& sink) {
  ZipArchive archive(path);
  std::map<std::string, std::vector<std::string>> folders;
  for (const std::string& file : archive.files()) {
    const size_t name_at = file.rfind('/') + 1;
    if (file[name_at] != '.') folders[file.substr(0, name_at)].push_back(file.substr(name_at));
  }
  Input all{.recognised = false};
  const auto keep = [&](Input input) {
    if (!input.recognised) return;
    all.recognised = true;
    std::ranges::move(input.plans, std::back_inserter(all.plans));
    std::ranges::move(input.errors, std::back_inserter(all.errors));
  };
  for (const auto& entry : folders) {
    const auto& [folder, names] = entry;
    const std::string place = std::string(path).append("/").append(folder);
    const auto open = [&](const std::string& name) { return archive.open(entry.first + name); };
    if (is_rolling_event_log(place, names)) {
      keep(read_rolling_log(place, names, open, sink));
    } else {
      for (const std::string& name : names) keep(read_file(open(name), place + name, sink));
    }
  }
  return all.recognised ? std::move(all)
                        : unrecognised("the zip archive holds no Spark plan or event log", "");
}

/// Jars, wheels and spreadsheets are zip archives too, but hold nobody's plans.
bool is_zip_of_inputs(ByteStream& stream, const std::string& path) {
  if (!stream.head().starts_with(kZipMagic) || path == "-") return false;
  return !is_one_of(lower(std::filesystem::path(path).extension().string()),
                    ".jar .whl .egg .xlsx .docx .pptx");
}

}  // namespace

Input read_stream(ByteStream stream, const std::string& name, const PlanSink& sink) {
  return read_named(name, [&] {
    ByteStream content = decompressed(std::move(stream));
    return read_content(content, name, sink);
  });
}

Input read_input(const std::string& path, const PlanSink& sink) {
  return read_named(path, [&] {
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored) && is_rolling_event_log(path))
      return read_rolling_log(path, sink);
    ByteStream stream = ByteStream::open(path);
    return is_zip_of_inputs(stream, path) ? read_zip(path, sink) : read_file(std::move(stream), path, sink);
  });
}

}  // namespace planlint

#include "read/run/rolling_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "base/units.h"
#include "read/run/event_log.h"
#include "read/stream/codecs.h"

// Spark writes eventlog_v2_<app>/events_<n>_<app>[.codec][.compact] and appstatus_<app>[.inprogress].
// Databricks writes eventlog-<date>.gz, and last a plain eventlog that it never marks as finished.

namespace planlint {
namespace {

namespace fs = std::filesystem;

std::optional<double> part_number(std::string_view name) {
  return consume(name, "events_") && contains(name, "_") ? parse_number(before(name, "_")) : std::nullopt;
}

bool is_dated_part(std::string_view name) { return consume(name, "eventlog-") && parse_days(name); }
bool is_log_part(std::string_view name) {
  return part_number(name) || is_dated_part(name) || name == "eventlog";
}

/// Visits the names in a folder, but for hidden ones such as Hadoop's checksums, until `visit` gives false.
template <class Visit>
void each_name(const std::string& folder, const Visit& visit) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with('.') && !visit(name)) return;
  }
}

/// In the order in which they were written. A compacted part replaces all before it.
void order_parts(std::vector<std::string>& parts) {
  std::ranges::sort(parts, {}, [](const std::string& name) {
    return std::tuple(part_number(name), name == "eventlog", name.ends_with(".compact"),
                      std::string_view(name));
  });
  const auto compacted = std::find_if(parts.rbegin(), parts.rend(),
                                      [](const std::string& name) { return name.ends_with(".compact"); });
  if (compacted != parts.rend()) parts.erase(parts.begin(), compacted.base() - 1);
}

}  // namespace

bool is_rolling_event_log(const std::string& folder) {
  const bool named =
      fs::path(folder + "/").lexically_normal().parent_path().filename().string().starts_with("eventlog_v2_");
  bool has_parts = false;
  bool has_others = false;
  each_name(folder, [&](const std::string& name) {
    has_parts = has_parts || (is_log_part(name) && name != "eventlog");
    has_others = !named && !is_log_part(name) && !name.starts_with("appstatus_");
    return !has_others;
  });
  return has_parts && !has_others;
}

Input read_rolling_log(const std::string& folder) {
  std::vector<std::string> parts;
  bool in_progress = false;
  each_name(folder, [&](const std::string& name) {
    if (is_log_part(name)) parts.push_back(name);
    in_progress = in_progress || name.ends_with(".inprogress") || name == "eventlog";
    return true;
  });
  order_parts(parts);

  EventLogReader reader;
  std::vector<InputError> errors;
  double previous = 0;
  for (const std::string& part : parts) {
    const double number = part_number(part).value_or(previous + 1);
    if (number == previous) continue;  // Someone unpacked it beside the original.
    if (number != previous + 1 && !part.ends_with(".compact")) {
      errors.emplace_back(folder, 0, fmt::format("part {} of the event log is missing", previous + 1),
                          "copy the whole folder");
    }
    previous = number;
    const std::string path = fs::path(folder) / part;
    try {
      ByteStream stream = decompressed(ByteStream::open(path));
      reader.read(stream, path, in_progress && &part == &parts.back());
    } catch (const InputError& error) {
      errors.push_back(error);
    }
  }
  Input input = std::move(reader).finish();
  if (!input.recognised && !errors.empty()) input = {};
  input.errors.insert(input.errors.begin(), errors.begin(), errors.end());
  return input;
}

}  // namespace planlint

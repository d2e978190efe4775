#include "job/capture_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "read/capture.h"
#include "read/gap_kinds.h"
#include "settings/paths.h"

namespace planlint {
namespace {

constexpr const char* kEndRecord = "end.json";

/// The job's path with dots for slashes. It has none in front, since `check` passes over hidden files.
std::string dotted_name(const Job& job) {
  const std::string path = replace_all(relative_path(job.path, absolute_path(".")), "/", ".");
  const size_t start = path.find_first_not_of('.');
  const std::string name = start == std::string::npos ? "project" : path.substr(start);
  return job.repeat == 0 ? name : fmt::format("{}+{}", name, job.repeat + 1);
}

}  // namespace

CaptureFolder::CaptureFolder(std::filesystem::path folder, const Job& job)
    : folder_(std::move(folder)),
      job_(relative_path(job.path, absolute_path(folder_.string()))),
      name_(job.name()),
      prefix_(dotted_name(job)) {
  for (int number = 2; is_another_jobs(); ++number) prefix_ = fmt::format("{}~{}", dotted_name(job), number);
  record_end("unfinished",
             {{Gap::Kind::JobFailed, display_path(job.path), 1, "its run did not come to an end"}});
  clear();
}

/// Two jobs get one name if each is run from its own folder. One that is gone has given its name up.
bool CaptureFolder::is_another_jobs() const {
  std::error_code ignored;
  if (!std::filesystem::exists(path_of(kEndRecord), ignored)) return false;
  const Json record = Json::parse(read_text_file(path_of(kEndRecord)), nullptr, false);
  const std::string_view owner = json_text(record, "job");
  return owner != job_ && std::filesystem::exists(absolute_path((folder_ / owner).string()), ignored);
}

void CaptureFolder::clear() const {
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    std::string_view number = name;
    if (consume(number, prefix_ + ".") && consume_suffix(number, ".json") &&
        number.find_first_not_of("0123456789") == std::string_view::npos) {
      std::filesystem::remove(entry);
    }
  }
}

std::vector<std::string> CaptureFolder::keep(const JobResult& result) const {
  std::vector<std::string> paths;
  for (const auto& [name, text] : result.captures) write_file(paths.emplace_back(path_of(name)), text);
  record_end(result.interrupted ? "interrupted" : result.code == 0 ? "finished" : "failed", result.gaps);
  paths.push_back(path_of(kEndRecord));
  return paths;
}

void CaptureFolder::remove() const { std::filesystem::remove(path_of(kEndRecord)); }

void CaptureFolder::record_end(const std::string& end, const std::vector<JobGap>& gaps) const {
  using Ordered = nlohmann::ordered_json;
  Ordered record = {{"planlint_capture", kCaptureVersion},
                    {"job", job_},
                    {"name", name_},
                    {"ended", end},
                    {"gaps", Ordered::array()}};
  for (const JobGap& gap : gaps) {
    record["gaps"].push_back({{"kind", name_of(gap.kind)},
                              {"origin", {{"file", gap.file}, {"line", gap.line}}},
                              {"what", gap.what}});
    if (!gap.entries.empty()) record["gaps"].back()["entries"] = gap.entries;
  }
  write_file(path_of(kEndRecord), record.dump(1, ' ', false, Ordered::error_handler_t::replace) + "\n");
}

}  // namespace planlint

#include "job/job.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "settings/paths.h"

namespace planlint {
namespace {

std::string extension_of(const std::string& path) {
  return lower(std::filesystem::path(path).extension().string());
}

}  // namespace

bool Job::is_jar() const { return module.empty() && extension_of(path) == ".jar"; }

std::string Job::name() const {
  const std::string shown = display_path(path);
  return (shown == "." ? std::filesystem::path(path).filename().string() : shown) +
         (main_class.empty() ? "" : " (" + main_class + ")");
}

bool has_job_extension(const std::string& path) {
  return is_one_of(extension_of(path), ".py .ipynb .sql .hql .jar");
}

bool is_project_folder(const std::string& path) {
  constexpr const char* kMarks[] = {"/dbt_project.yml", "/spark-pipeline.yml", "/spark-pipeline.yaml"};
  std::error_code ignored;
  return std::ranges::any_of(kMarks,
                             [&](const char* mark) { return std::filesystem::exists(path + mark, ignored); });
}

}  // namespace planlint

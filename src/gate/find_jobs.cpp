#include "gate/find_jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/text.h"

namespace planlint {
namespace {

/// The settings by which Spark picks a join. The rest describe the cluster, and are for the rules alone.
constexpr std::string_view kPlannerSettings[] = {"spark.sql.autoBroadcastJoinThreshold",
                                                 "spark.sql.adaptive.autoBroadcastJoinThreshold"};

/// What lies among jobs and is none: a package's marks, tests, libraries and a virtual environment.
bool is_never_a_job(const std::filesystem::path& path) {
  const std::string name = path.filename();
  std::error_code ignored;
  return is_clutter(name) || is_one_of(name, "__init__.py setup.py conftest.py") || name.ends_with(".jar") ||
         name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py")) ||
         std::filesystem::exists(path / "pyvenv.cfg", ignored);
}

/// Those that name the job itself, or else that of the nearest folder above it, or else an empty one.
std::vector<JobEntry> entries_for(const Job& job, const Settings& settings) {
  std::vector<JobEntry> own;
  JobEntry above;
  for (const JobEntry& entry : settings.jobs) {
    if (entry.module.empty() ? entry.path == job.path : entry.module == job.module) {
      own.push_back(entry);
    } else if (entry.path.size() > above.path.size() && is_within(job.path, entry.path)) {
      above = entry;
    }
  }
  return own.empty() ? std::vector{above} : own;
}

class JobFinder {
 public:
  JobFinder(const JobEntry& given, Projects& projects) : given_(given), projects_(projects) {}

  void add_path(const std::string& path) {
    list_.roots.push_back(path);
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(path, ignored);
    if (is_folder && !is_project_folder(path)) {
      if (!walk(path)) fail(path, "the folder holds no .py, .ipynb, .sql or .hql file");
    } else if (!is_folder && !std::filesystem::is_regular_file(path, ignored)) {
      fail(path, "there is no such file");
    } else if (!is_folder && !has_job_extension(path)) {
      fail(path, "expected a .py, .ipynb, .sql, .hql or .jar file", "`planlint check` judges saved plans");
    } else {
      add({{.path = path}});
    }
  }

  /// Python looks for it in `folder` first.
  void add_module(const std::string& module, const std::string& folder) {
    Job job{{.path = folder + "/" + module, .module = module}};
    for (const char* ending : {".py", "/__main__.py"}) {
      const std::string file = folder + "/" + replace_all(module, ".", "/") + ending;
      if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) job.path = file;
    }
    list_.roots.push_back(job.path);
    add(job);
  }

  JobList finish() { return std::move(list_); }

 private:
  void fail(const std::string& path, const std::string& cause, const std::string& help = "") {
    list_.errors.emplace_back(display_path(path), 0, cause, help);
  }

  /// Says whether it met a job.
  bool walk(const std::string& folder) {
    std::error_code error;
    if (!walked_.insert(std::filesystem::canonical(folder, error)).second)
      return true;  // Links can form a loop.
    std::set<std::filesystem::directory_entry> entries;
    for (std::filesystem::directory_iterator at(folder, error); !error && at != end(at); at.increment(error))
      entries.insert(*at);
    if (error) fail(folder, "cannot list the folder: " + error.message());
    bool met = static_cast<bool>(error);
    for (const std::filesystem::directory_entry& entry : entries) {
      const std::string path = entry.path();
      if (is_never_a_job(path) || projects_.of_folder(folder).settings.exclude.match(path)) continue;
      if (entry.is_directory(error) ? is_project_folder(path) : has_job_extension(path)) {
        add({{.path = path}, !entry.is_directory(error)});
        met = true;
      } else if (entry.is_directory(error)) {
        met = walk(path) || met;
      }
    }
    return met;
  }

  void add(const Job& bare) {
    const Project& project =
        projects_.of_folder(is_project_folder(bare.path) ? bare.path : folder_of(bare.path));
    if (project.error) {
      if (broken_.insert(&project).second) list_.errors.push_back(*project.error);
      return;
    }
    if (!added_.insert(bare.path).second) {
      for (ProjectJob& known : list_.jobs) known.job.found &= known.job.path != bare.path || bare.found;
      return;
    }
    const SparkConf conf = project.policy_for(bare.path).conf;
    int repeat = 0;
    for (const JobEntry& entry : entries_for(bare, project.settings)) {
      Job job = bare;
      job.repeat = repeat++;
      job.found &= entry.path != job.path;
      for (const std::string_view key : kPlannerSettings) {
        if (const std::optional<double> value = conf.get(key))
          job.conf.push_back(fmt::format("{}={:.0f}", key, *value));
      }
      job.override_with(entry);
      job.override_with(given_);
      list_.jobs.push_back({std::move(job), &project});
    }
  }

  const JobEntry& given_;
  Projects& projects_;
  JobList list_;
  std::set<std::string> added_;
  std::set<std::filesystem::path> walked_;
  std::set<const Project*> broken_;
};

}  // namespace

JobList find_jobs(const std::vector<std::string>& paths, const std::vector<std::string>& modules,
                  const JobEntry& given, Projects& projects) {
  JobFinder finder(given, projects);
  for (const std::string& path : paths) finder.add_path(absolute_path(path));
  for (const std::string& module : modules) finder.add_module(module, absolute_path("."));
  return finder.finish();
}

JobList find_jobs(const Project& project, const JobEntry& given, Projects& projects) {
  if (project.error) return {.errors = {*project.error}};
  JobFinder finder(given, projects);
  for (const JobEntry& entry : project.settings.jobs) {
    if (entry.module.empty()) {
      finder.add_path(entry.path);
    } else {
      finder.add_module(entry.module, folder_of(project.settings.file));
    }
  }
  JobList list = finder.finish();
  list.is_whole = true;
  return list;
}

}  // namespace planlint

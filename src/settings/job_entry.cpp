#include "settings/job_entry.h"

#include "base/text.h"
#include "settings/paths.h"

namespace planlint {

void JobEntry::override_with(const JobEntry& other) {
  if (!other.main_class.empty()) main_class = other.main_class;
  if (!other.arguments.empty()) arguments = other.arguments;
  for (const auto& [key, value] : other.params) params[key] = value;
  for (const auto list : {&JobEntry::conf, &JobEntry::jars, &JobEntry::py_files, &JobEntry::files})
    (this->*list).insert((this->*list).end(), (other.*list).begin(), (other.*list).end());
}

JobEntry read_job_entry(const Value& entry, const std::string& folder) {
  const auto path_of = [&](const Value& value) {
    const std::string path = value.text();
    if (trim(path).empty()) value.fail("the path is empty");
    return contains(path, "://") ? path : path_from(folder, path);
  };
  if (!entry.is_map()) return {.path = path_of(entry)};
  entry.allow_keys({"path", "module", "class", "args", "params", "conf", "jars", "py_files", "files"});
  if (static_cast<bool>(entry["path"]) == static_cast<bool>(entry["module"]))
    entry.fail("a job needs either a `path` or a `module`", "write, for example, - path: jobs/daily.py");
  JobEntry job;
  if (entry["path"]) job.path = path_of(entry["path"]);
  if (entry["module"]) job.module = entry["module"].text();
  if (entry["class"]) job.main_class = entry["class"].text();
  job.arguments = entry["args"].texts();
  if (!entry["args"].is_list() && !job.arguments.empty() && contains(job.arguments[0], " "))
    entry["args"].fail("`args` is a list, with an item for each word", "write args: [--day, 2025-01-31]");
  for (const Value& param : entry["params"].entries())
    job.params.emplace(param.key(), param ? param.text() : "");
  for (const Value& setting : entry["conf"].entries())
    job.conf.push_back(std::string(setting.key()) + "=" + setting.text());
  for (const auto& [key, list] :
       {std::pair{"jars", &job.jars}, {"py_files", &job.py_files}, {"files", &job.files}}) {
    for (const Value& file : entry[key].items()) list->push_back(path_of(file));
  }
  return job;
}

}  // namespace planlint

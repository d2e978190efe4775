#pragma once

#include "settings/job_entry.h"

namespace planlint {

/// What holds for all jobs of a run.
struct JobOptions {
  double result_rows = 1;
  bool live = false;  ///< They really read and write, and so are not confined.
  bool unconfined = false;
  bool shares_our_output = false;  ///< Otherwise what they print goes to the scratch folder's log.
  bool verbose = false;            ///< All of that is wanted.
  bool no_cache = false;

  bool uses_cache() const { return !no_cache && !live && !shares_our_output && !verbose; }
};

/// One thing to run: a file, a module, or the folder of a dbt project or a pipeline. A module's `path` is its
/// file, or only a name for it if it is installed elsewhere.
struct Job : JobEntry {
  bool found = false;      ///< It lay in a folder, so it may be no job but a part of others.
  int repeat = 0;          ///< How many entries before this one start the same file.
  bool is_survey = false;  ///< See survey.h.

  bool is_jar() const;

  /// For messages. One jar often holds many jobs, so it has the class too.
  std::string name() const;
};

bool has_job_extension(const std::string& path);

/// Whether the folder is one job as a whole.
bool is_project_folder(const std::string& path);

inline bool is_job(const std::string& path) { return has_job_extension(path) || is_project_folder(path); }

}  // namespace planlint

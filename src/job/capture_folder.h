#pragma once

#include <filesystem>

#include "job/job.h"
#include "job/job_result.h"

namespace planlint {

/// One job's files in a folder that may hold others': `jobs.daily.py.001.json` and on, and
/// `jobs.daily.py.end.json`. Only we write there, never the job.
class CaptureFolder {
 public:
  /// Removes the captures of the job's last run, and says in their place that this one has not ended.
  CaptureFolder(std::filesystem::path folder, const Job& job);

  /// Gives the paths of the captures, and last that of the record of how the job ended.
  std::vector<std::string> keep(const JobResult& result) const;

  /// For a file that turned out to be no job.
  void remove() const;

 private:
  std::string path_of(const std::string& name) const { return folder_ / (prefix_ + "." + name); }
  bool is_another_jobs() const;
  void clear() const;
  void record_end(const std::string& end, const std::vector<JobGap>& gaps) const;

  std::filesystem::path folder_;
  std::string job_;  ///< As seen from the folder.
  std::string name_;
  std::string prefix_;
};

}  // namespace planlint

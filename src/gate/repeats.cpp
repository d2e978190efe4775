#include "gate/repeats.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "base/text.h"

namespace planlint {
namespace {

/// The job that was run, or what its kept captures share: `daily.py` of `daily.py.001.json`.
std::string_view job_of(const JudgedFile& file) {
  std::string_view path = file.target->absolute;
  return consume_suffix(path, ".json") ? path.substr(0, path.find_last_not_of("0123456789")) : path;
}

/// A loop gives each of its queries other numbers.
std::string without_numbers(std::string text) {
  std::erase_if(text, is_digit);
  return text;
}

}  // namespace

void count_repeats(std::vector<JudgedFile>& files) {
  std::map<std::pair<std::string, size_t>, Reported*> worst;
  for (JudgedFile& file : files) {
    std::map<std::string, size_t> in_query;  // Two alike in one query are two problems.
    for (Reported& finding : file.findings) {
      const bool is_of_job = !file.job.empty() || (!finding.plan && !finding.query.empty());
      if (!is_of_job || finding.location.file == file.path) continue;
      const std::string key =
          fmt::format("{}\n{}\n{}:{}\n{}\n{}", job_of(file), finding.rule, finding.location.file,
                      finding.location.line, join(finding.tables, ","), without_numbers(finding.signature));
      Reported*& known = worst[{key, in_query[key]++}];
      if (known == nullptr) {
        known = &finding;
        continue;
      }
      Reported* other = is_worse(finding, *known) ? std::exchange(known, &finding) : &finding;
      known->executions += std::exchange(other->executions, 0);
    }
  }
}

}  // namespace planlint

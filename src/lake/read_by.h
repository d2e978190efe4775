#pragma once

#include <set>
#include <string>
#include <vector>

namespace planlint {

/// Each word, in lower case, of the files at these paths: jobs, jars or plans. A table that they read by a
/// name or path which is written out has its last name among them.
std::set<std::string> words_in_files(const std::vector<std::string>& paths);

}  // namespace planlint

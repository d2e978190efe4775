#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace planlint {

/// Absolute, with no "." or ".." and no slash at the end. Links are not followed.
std::string absolute_path(std::string_view path);

/// The same for a path that starts at `folder`, unless it is absolute.
std::string path_from(const std::string& folder, std::string_view path);

std::string folder_of(std::string_view absolute);

/// Whether `absolute` is the folder or lies below it.
bool is_within(std::string_view absolute, std::string_view folder);

/// How to reach `absolute` from `folder`.
std::string relative_path(std::string_view absolute, std::string_view folder);

/// Relative to the current folder where it lies within it, as a user would type it.
std::string display_path(std::string_view absolute);

/// Relative to the root of the git checkout, as CI systems want it; absolute for a file outside it.
std::string repository_path(std::string_view path);

/// Patterns as in .gitignore: `*` stays within a name, `**` crosses folders, a folder stands for all below
/// it, and a pattern with no slash matches at any depth.
class Globs {
 public:
  Globs() = default;
  Globs(const std::vector<std::string>& patterns, std::string folder);

  bool empty() const { return !regex_; }
  bool match(std::string_view absolute) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
  std::string folder_;
};

}  // namespace planlint

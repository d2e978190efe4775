#include "settings/paths.h"

#include <re2/re2.h>

#include <filesystem>

#include "base/text.h"

namespace planlint {
namespace {

namespace fs = std::filesystem;

const std::string& current_folder() {
  static const std::string folder = fs::current_path();
  return folder;
}

std::string find_repository_root() {
  std::error_code ignored;
  for (std::string folder = current_folder(); folder != "/"; folder = folder_of(folder)) {
    if (fs::exists(folder + "/.git", ignored)) return folder;
  }
  return current_folder();
}

std::string relative_if_within(std::string_view absolute, std::string_view folder) {
  return is_within(absolute, folder) ? relative_path(absolute, folder) : std::string(absolute);
}

std::string glob_to_regex(std::string_view glob) {
  consume_suffix(glob, "/");
  std::string regex = contains(glob, "/") ? "" : "(?:.*/)?";
  if (glob == ".") return ".*";
  if (!consume(glob, "./")) consume(glob, "/");
  while (!glob.empty()) {
    if (consume(glob, "**/")) {
      regex += "(?:.*/)?";
    } else if (consume(glob, "**")) {
      regex += ".*";
    } else if (consume(glob, "*")) {
      regex += "[^/]*";
    } else if (consume(glob, "?")) {
      regex += "[^/]";
    } else {
      const std::string literal(glob.substr(0, glob.find_first_of("*?")));
      regex += RE2::QuoteMeta(literal);
      glob.remove_prefix(literal.size());
    }
  }
  return regex + "(?:/.*)?";
}

}  // namespace

std::string absolute_path(std::string_view path) {
  std::string whole = path.starts_with('/') ? std::string(path) : current_folder() + "/" + std::string(path);
  // Most paths are plain already, and splitting each into its parts would show in a run over many files.
  if (contains(whole, "/.") || contains(whole, "//")) whole = fs::path(whole).lexically_normal();
  while (whole.starts_with("//")) whole.erase(0, 1);
  if (whole.size() > 1 && whole.ends_with('/')) whole.pop_back();
  return whole;
}

std::string path_from(const std::string& folder, std::string_view path) {
  return absolute_path(path.starts_with('/') ? std::string(path) : folder + "/" + std::string(path));
}

std::string folder_of(std::string_view absolute) {
  return std::string(absolute.substr(0, std::max<size_t>(absolute.rfind('/'), 1)));
}

bool is_within(std::string_view absolute, std::string_view folder) {
  return consume(absolute, folder) && (absolute.empty() || absolute[0] == '/' || folder == "/");
}

std::string relative_path(std::string_view absolute, std::string_view folder) {
  if (absolute == folder) return ".";
  if (is_within(absolute, folder)) return std::string(absolute.substr(folder == "/" ? 1 : folder.size() + 1));
  return fs::path(absolute).lexically_relative(folder);
}

std::string display_path(std::string_view absolute) { return relative_if_within(absolute, current_folder()); }

std::string repository_path(std::string_view path) {
  static const std::string root = find_repository_root();
  return path == "-" ? "-" : relative_if_within(absolute_path(path), root);
}

Globs::Globs(const std::vector<std::string>& patterns, std::string folder) : folder_(std::move(folder)) {
  std::vector<std::string> choices;
  choices.reserve(patterns.size());
  for (const std::string& pattern : patterns) {
    choices.push_back(
        glob_to_regex(is_within(pattern, folder_) ? "./" + relative_path(pattern, folder_) : pattern));
  }
  if (!choices.empty()) regex_ = std::make_shared<RE2>(join(choices, "|"), RE2::Latin1);
}

bool Globs::match(std::string_view absolute) const {
  return regex_ && RE2::FullMatch(relative_path(absolute, folder_), *regex_);
}

}  // namespace planlint

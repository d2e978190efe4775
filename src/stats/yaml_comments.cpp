#include "stats/yaml_comments.h"

#include <unordered_map>
#include <utility>
#include <vector>

#include "base/text.h"

namespace planlint {
namespace {

/// Follows the indentation of a text's lines, and gives each its keys from the top: "\ntables\norders".
class KeyPath {
 public:
  const std::string& of(std::string_view line) {
    const size_t indent = line.find_first_not_of(' ');
    for (; !levels_.empty() && levels_.back().first >= indent; levels_.pop_back())
      path_.resize(levels_.back().second);
    levels_.emplace_back(indent, path_.size());
    std::string key(before(std::string(trim(line)) + " ", ": "));
    std::erase_if(key, [](char c) { return c == '"' || c == '\''; });
    return path_ += "\n" + key;
  }

 private:
  std::string path_;
  std::vector<std::pair<size_t, size_t>> levels_;  ///< Indentation, and the length of the path above.
};

size_t comment_start(std::string_view line) {
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const bool starts_word = i == 0 || !is_word(line[i - 1]);
    if (quote == 0 && line[i] == '#' && (i == 0 || is_space(line[i - 1]))) return i;
    if (quote == line[i]) {
      quote = 0;
    } else if (quote == 0 && starts_word && (line[i] == '"' || line[i] == '\'')) {
      quote = line[i];
    }
  }
  return line.size();
}

}  // namespace

std::string with_comments_of(std::string_view old, std::string_view fresh) {
  if (!contains(old, "#")) return std::string(fresh);
  const std::vector<std::string_view> lines = split(trim(fresh), "\n");
  std::unordered_map<std::string, size_t> line_of = {{"", 0}};
  KeyPath fresh_keys;
  for (size_t i = 0; i < lines.size(); ++i) line_of.emplace(fresh_keys.of(lines[i]), i);

  std::vector<std::vector<std::string_view>> above(lines.size() + 1);
  std::vector<std::string_view>& waiting = above.back();
  KeyPath old_keys;
  bool at_top = true;
  for (const std::string_view line : split(old, "\n")) {
    const std::string_view content = line.substr(0, comment_start(line));
    if (content.size() < line.size()) waiting.push_back(trim(line.substr(content.size())));
    if (trim(content).empty()) continue;
    std::string path = old_keys.of(content);
    if (std::exchange(at_top, false)) path.clear();
    while (!line_of.contains(path)) path.resize(path.rfind('\n'));
    std::vector<std::string_view>& place = above[line_of.at(path)];
    place.insert(place.end(), waiting.begin(), waiting.end());
    waiting.clear();
  }

  std::string text;
  for (size_t i = 0; i < above.size(); ++i) {
    const std::string_view line = i < lines.size() ? lines[i] : "";
    const std::string_view indent = line.substr(0, line.find_first_not_of(' '));
    for (const std::string_view comment : above[i]) text.append(indent).append(comment).append("\n");
    if (!line.empty()) text.append(line).append("\n");
  }
  return text;
}

}  // namespace planlint

#include "base/text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace planlint {
namespace {

std::optional<double> read_number(std::string_view text, bool whole) {
  if (text.empty() || is_letter(text[0])) return std::nullopt;
  double value = 0;
  const char* end = text.data() + text.size();
  // Apple's library has no from_chars for doubles.
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  if (error != std::errc() || (whole && stop != end) || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace

size_t find_text(std::string_view text, std::string_view part, size_t from) {
  if (from >= text.size()) return std::string_view::npos;
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

int line_at(std::string_view text, size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

std::string lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](char c) { return lower_letter(c); });
  return result;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return lower_letter(x) == lower_letter(y); });
}

bool one_ends_the_other(std::string_view a, std::string_view b, char separator) {
  if (a.size() < b.size()) std::swap(a, b);
  const size_t rest = a.size() - b.size();
  return !b.empty() && equals_ignoring_case(a.substr(rest), b) && (rest == 0 || a[rest - 1] == separator);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  parts.push_back(text);
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string replace_all(std::string_view text, std::string_view part, std::string_view replacement) {
  std::string result;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part)) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + part.size());
  }
  return result.append(text);
}

std::string in_words(std::span<const std::string> parts, size_t most) {
  if (parts.size() > most)
    return fmt::format("{} and {} more", join(parts.first(most), ", "), parts.size() - most);
  if (parts.size() < 2) return join(parts, "");
  return join(parts.first(parts.size() - 1), ", ") + " and " + parts.back();
}

std::string shorten(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  while (limit > 0 && !starts_code_point(text[limit])) --limit;
  return std::string(text.substr(0, limit)) + "...";
}

std::optional<double> parse_number(std::string_view text) { return read_number(text, true); }

std::optional<double> leading_number(std::string_view text) { return read_number(text, false); }

int64_t levenshtein(std::string_view a, std::string_view b) {
  std::vector<int64_t> distances(count_code_points(b) + 1);
  std::iota(distances.begin(), distances.end(), 0);
  for (; !a.empty(); a.remove_prefix(prefix_bytes(a, 1))) {
    int64_t diagonal = distances[0]++;
    std::string_view rest = b;
    for (size_t j = 1; j < distances.size(); ++j, rest.remove_prefix(prefix_bytes(rest, 1))) {
      const bool same = a.substr(0, prefix_bytes(a, 1)) == rest.substr(0, prefix_bytes(rest, 1));
      diagonal =
          std::exchange(distances[j], std::min({distances[j] + 1, distances[j - 1] + 1, diagonal + !same}));
    }
  }
  return distances.back();
}

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
  const std::string start = lower(word.substr(0, 100));
  const auto distance = [&](std::string_view choice) { return levenshtein(start, lower(choice)); };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest != choices.end() && distance(*nearest) <= std::max<int64_t>(2, std::ssize(start) / 3)) {
    return "did you mean '" + std::string(*nearest) + "'?";
  }
  return "the choices are " + in_words(std::vector<std::string>(choices.begin(), choices.end()));
}

}  // namespace planlint

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace planlint {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_letter(char c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }
constexpr char lower_letter(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

/// A table, since the readers ask this of nearly every byte.
inline constexpr std::array<bool, 256> kWordCharacters = [] {
  std::array<bool, 256> table{};
  for (char c = '0'; c <= 'z'; ++c) table[c] = is_letter(c) || is_digit(c) || c == '_';
  return table;
}();
constexpr bool is_word(char c) { return kWordCharacters[static_cast<unsigned char>(c)]; }

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

constexpr bool starts_code_point(char byte) { return (byte & 0xC0) != 0x80; }

constexpr int count_code_points(std::string_view text) {
  int count = 0;
  for (const char byte : text) count += starts_code_point(byte) ? 1 : 0;
  return count;
}

/// The bytes that the first `count` characters take.
constexpr size_t prefix_bytes(std::string_view text, int64_t count) {
  size_t at = 0;
  while (at < text.size() && (!starts_code_point(text[at]) || count-- > 0)) ++at;
  return at;
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether `name` is among the words of `names`, which spaces separate.
constexpr bool is_one_of(std::string_view name, std::string_view names) {
  for (size_t at = names.find(name); at != std::string_view::npos && !name.empty();
       at = names.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || names[at - 1] == ' ') && (end == names.size() || names[end] == ' ')) return true;
  }
  return false;
}

/// Removes `prefix` from the front of `text`, and says whether it was there.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr bool consume_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// What follows the first `marker`; empty if there is none.
constexpr std::string_view after(std::string_view text, std::string_view marker) {
  const size_t at = text.find(marker);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

/// What precedes the first `marker`; all of the text if there is none.
constexpr std::string_view before(std::string_view text, std::string_view marker) {
  return text.substr(0, text.find(marker));
}

/// As `text.find(part, from)`, but faster on a long text in which `part`'s first letter is common.
size_t find_text(std::string_view text, std::string_view part, size_t from = 0);

/// The line, from 1, that holds the byte at `offset`.
int line_at(std::string_view text, size_t offset);

std::string lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);

/// Whether the shorter is the whole of the other, or its end from a separator on, whatever the letter case.
bool one_ends_the_other(std::string_view a, std::string_view b, char separator);

std::vector<std::string_view> split(std::string_view text, std::string_view separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view part, std::string_view replacement);

/// "a", "a and b", "a, b and c" or, past `most` of them, "a, b and 7 more".
std::string in_words(std::span<const std::string> parts, size_t most = SIZE_MAX);

/// At most about `limit` bytes, cut between characters and ending in "..." if cut.
std::string shorten(std::string_view text, size_t limit);

/// The number that the first digits of `text` make, up to nine of them; 0 if there are none.
constexpr int leading_integer(std::string_view text) {
  int number = 0;
  for (size_t at = 0; at < text.size() && at < 9 && is_digit(text[at]); ++at)
    number = number * 10 + (text[at] - '0');
  return number;
}

/// The finite number that is all of `text`.
std::optional<double> parse_number(std::string_view text);

/// The finite number with which `text` starts.
std::optional<double> leading_number(std::string_view text);

/// The fewest characters to add, drop or replace that turn one into the other.
int64_t levenshtein(std::string_view a, std::string_view b);

/// "did you mean 'rows'?" for a near miss, otherwise the list of choices.
std::string suggest(std::string_view word, std::span<const std::string_view> choices);

}  // namespace planlint

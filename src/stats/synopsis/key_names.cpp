#include "stats/synopsis/key_names.h"

#include <algorithm>

#include "base/text.h"
#include "plan/plan.h"

namespace planlint {
namespace {

constexpr size_t kShortestAbbreviation = 3;

/// In lower case. A capital after a small letter starts a word too.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (size_t i = 0; i < name.size(); ++i) {
    const bool separates = name[i] == '_' || name[i] == ' ' || name[i] == '-' || name[i] == '.';
    const bool rises = i > 0 && is_upper(name[i]) && is_letter(name[i - 1]) && !is_upper(name[i - 1]);
    if ((separates || rises) && !words.back().empty()) words.emplace_back();
    if (!separates) words.back() += lower(name.substr(i, 1));
  }
  return words;
}

/// Takes the word that marks a key off the end, and says whether there was one.
bool drop_key_word(std::vector<std::string>& words) {
  if (is_one_of(words.back(), "id key sk pk fk uuid guid code no nr num number ref email")) {
    words.pop_back();
    return true;
  }
  std::string_view last = words.back();  // As in `custkey` and `userid`.
  const bool found = last.size() > 4 && (consume_suffix(last, "key") || consume_suffix(last, "id"));
  words.back().resize(last.size());
  return found;
}

/// The same for a word and its plural: "movi" for `movie` and `movies`, "citi" for `city` and `cities`.
std::string stem_of(std::string_view word) {
  if (!word.ends_with("ss") && word.size() > kShortestAbbreviation) consume_suffix(word, "s");
  if (word.ends_with("ie") || word.ends_with("se") || word.ends_with("xe") || word.ends_with("he"))
    word.remove_suffix(1);
  return consume_suffix(word, "y") ? std::string(word) + "i" : std::string(word);
}

bool speaks_of(const KeyName& column, std::string_view thing) {
  return thing.size() >= kShortestAbbreviation &&
         (stem_of(column.subject).ends_with(stem_of(thing)) ||
          (column.last.size() >= kShortestAbbreviation && thing.starts_with(column.last)));
}

/// Whether its last word, before any that marks a key, is one of these.
bool is_named_as(std::string_view column, std::string_view subjects) {
  std::vector<std::string> words = words_of(column);
  drop_key_word(words);
  return !words.empty() && is_one_of(words.back(), subjects);
}

}  // namespace

bool is_named_as_key(std::string_view column) {
  std::vector<std::string> words = words_of(column);
  return drop_key_word(words);
}

bool is_named_as_time(std::string_view column) {
  return is_named_as(column, "year season month week date day hour");
}

bool is_named_as_category(std::string_view column) {
  return is_named_as(column, "type kind status category class genre");
}

KeyName::KeyName(const TableStatistics& table, std::string_view column) {
  std::vector<std::string> words = words_of(column);
  const std::string_view prefix = column.substr(0, column.find('_') + 1);
  const auto has_prefix = [&](const ColumnStatistics& each) { return each.name.starts_with(prefix); };
  const bool is_abbreviation = !prefix.empty() && prefix.size() <= kShortestAbbreviation + 1;
  if (is_abbreviation && words.size() > 1 && std::ranges::all_of(table.columns, has_prefix))
    words.erase(words.begin());
  whole = join(words, "");
  drop_key_word(words);
  subject = join(words, "");
  if (!words.empty()) last = words.back();
}

int naming_strength(const KeyName& column, const KeyName& key, std::string_view owner) {
  if (column.subject.empty()) return 0;
  std::vector<std::string> words = words_of(last_name(owner));
  std::erase_if(words, [](const std::string& word) { return is_one_of(word, "dim fact fct stg tbl raw"); });
  const std::string thing = join(words, "");
  const bool is_its_id = key.subject.empty() || speaks_of(key, thing);
  const bool by_table = is_its_id && speaks_of(column, thing);
  const bool by_key = !key.subject.empty() && (column.whole == key.whole || speaks_of(column, key.subject));
  return (by_table ? 2 : 0) + (by_key ? 1 : 0) +
         (by_table && stem_of(column.subject) == stem_of(thing) ? 1 : 0);
}

}  // namespace planlint

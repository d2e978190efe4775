#include "read/statistics/sql_tokens.h"

#include <algorithm>

#include "base/text.h"

namespace planlint {
namespace {

constexpr size_t kLongestVariable = 100;

size_t word_length(std::string_view text) {
  size_t length = 0;
  while (length < text.size()) {
    const char c = text[length];
    const std::string_view ahead = c == '{' ? before(text.substr(length, kLongestVariable), "\n") : "";
    if (contains(ahead, "}")) {
      length += ahead.find('}');
    } else if (is_word(c) || c == '$' || c == '}' || static_cast<unsigned char>(c) > 127) {
      ++length;
    } else {
      break;
    }
  }
  return length;
}

/// 0 if the quote is not closed.
size_t quoted_length(std::string_view text) {
  const char quote = text[0];
  for (size_t i = 1; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    // In PostgreSQL a backslash escapes nothing, and its dumps cast each string.
    const bool is_escape = rest[0] == '\\' && quote != '`' && !rest.starts_with("\\'::");
    if (is_escape || (rest[0] == quote && rest.substr(1).starts_with(quote))) {
      ++i;
    } else if (rest[0] == quote) {
      return i + 1;
    } else if (rest.starts_with("\n\n")) {
      break;  // An apostrophe in the prose around the statements.
    }
  }
  return 0;
}

}  // namespace

bool SqlToken::is(std::string_view words) const { return is_one_of(lower(text), words); }

std::string SqlToken::value() const {
  if (!is_quoted() || text.size() < 2) return std::string(text);
  const std::string quote(1, text[0]);
  return replace_all(replace_all(text.substr(1, text.size() - 2), quote + quote, quote), "\\" + quote, quote);
}

std::vector<SqlToken> sql_tokens(std::string& text) {
  std::vector<SqlToken> tokens;
  for (std::string_view rest = text; !(rest = trim(rest)).empty();) {
    if (rest.starts_with("--") || rest.starts_with("/*")) {
      const auto start = text.begin() + (rest.data() - text.data());
      const size_t length = rest.size() - after(rest, rest[0] == '-' ? "\n" : "*/").size();
      std::replace_if(
          start, start + static_cast<ptrdiff_t>(length), [](char c) { return c != '\n'; }, ' ');
      continue;
    }
    const size_t length = SqlToken{rest}.is_quoted() ? quoted_length(rest) : word_length(rest);
    tokens.push_back({rest.substr(0, std::max<size_t>(1, length))});
    rest.remove_prefix(tokens.back().text.size());
  }
  return tokens;
}

std::string_view text_of(SqlTokens tokens) {
  return tokens.empty() ? std::string_view()
                        : std::string_view(tokens.front().text.begin(), tokens.back().text.end());
}

}  // namespace planlint

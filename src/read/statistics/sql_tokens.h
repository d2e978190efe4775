#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace planlint {

/// A word, a quoted name, a string or one sign, as it stands in the text. A word may hold a script's
/// variables: ${db}, {{ db }}.
struct SqlToken {
  std::string_view text;

  /// Whether it is one of these, which are in lower case and have spaces between.
  bool is(std::string_view words) const;
  bool is_quoted() const { return text[0] == '\'' || text[0] == '"' || text[0] == '`'; }
  std::string value() const;
};

using SqlTokens = std::span<const SqlToken>;

/// They point into `text`, whose comments become spaces.
std::vector<SqlToken> sql_tokens(std::string& text);

std::string_view text_of(SqlTokens tokens);

}  // namespace planlint

#include "base/secrets.h"

#include <algorithm>

#include "base/text.h"

namespace planlint {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kSecretWords[] = {"password",  "pwd",  "secret", "token",       "credential",
                                             "signature", "?sig", "&sig",   "account.key", "access.key"};

/// `part` lies in `text`.
void mask(std::string& text, std::string_view part) {
  if (!part.empty()) std::fill_n(text.begin() + (part.data() - text.data()), part.size(), '*');
}

std::string_view up_to_any(std::string_view text, std::string_view signs) {
  return text.substr(0, text.find_first_of(signs));
}

std::string_view past_all(std::string_view text, std::string_view signs) {
  return text.substr(std::min(text.find_first_not_of(signs), text.size()));
}

/// The value of the option in whose name `text` starts: it is in quotes, or follows an equals sign.
std::string_view option_value(std::string_view text) {
  while (!text.empty() && (is_word(text[0]) || text[0] == '.' || text[0] == '-')) text.remove_prefix(1);
  if (!consume(text, "'") && !consume(text, "\"")) consume(text, "`");
  text = past_all(text, " ");
  const bool assigned = consume(text, "=");
  text = past_all(text, " ");
  if (text.starts_with('\'') || text.starts_with('"')) return before(text.substr(1), text.substr(0, 1));
  return assigned ? up_to_any(text, "&; \t\r\n'\"") : "";
}

void mask_options(std::string& text, std::string_view options) {
  constexpr size_t kLongestOption = 4096;  // Keeps a text of nothing but such words from taking long.
  const std::string lowered = lower(options);
  for (const std::string_view word : kSecretWords) {
    for (size_t at = lowered.find(word); at != kNowhere; at = lowered.find(word, at + 1))
      mask(text, option_value(options.substr(at + word.size(), kLongestOption)));
  }
}

/// What follows "id:" in an authority, unless that is a port. Spark may have cut the URL short in it.
std::string_view password_in(std::string_view url) {
  const std::string_view rest = after(url, "://");
  const size_t colon = up_to_any(rest, "/@?;").find(':');
  if (colon == kNowhere) return {};
  std::string_view password = rest.substr(colon + 1);
  const std::string_view after_port = past_all(password, "0123456789");
  if (after_port.size() < password.size() && up_to_any(after_port, "/;?:.").empty()) return {};
  if (contains(password, "@")) return before(password, "@");
  return consume_suffix(password, "...") ? password : "";
}

/// `url` may start anywhere in its scheme.
void mask_url(std::string& text, std::string_view url) {
  mask(text, password_in(url));
  if (url.starts_with("jdbc:oracle:") && contains(url, "@")) mask(text, after(before(url, "@"), "/"));
  if (const size_t options = url.find_first_of("?;"); options != kNowhere)
    mask_options(text, url.substr(options));
}

/// A web address that opens no list of paths is a filter's value, which the join executor needs as it is.
bool is_web_value(std::string_view passed) {
  return (consume_suffix(passed, "http") || consume_suffix(passed, "https")) && !passed.ends_with('[');
}

}  // namespace

void mask_url_secrets(std::string& text) {
  const std::string_view all = text;
  // Every plan passes here, so each search starts with a rare character.
  for (const std::string_view marker : {"//", "jdbc:"}) {
    const size_t lead = marker == "//" ? 1 : 0;  // The colon of a scheme.
    for (size_t at = all.find(marker, lead); at != kNowhere;) {
      const size_t start = at - lead;
      const size_t end = at + up_to_any(all.substr(at), " \t\r\n,)]'\"").size();
      if (!is_web_value(all.substr(0, start))) mask_url(text, all.substr(start, end - start));
      at = all.find(marker, end);
    }
  }
}

void mask_statement_secrets(std::string& text) {
  mask_url_secrets(text);
  mask_options(text, text);
}

std::string_view credentials_in(std::string_view url) {
  const std::string_view password = password_in(url);
  if (password.empty() || !contains(url, "@")) return {};
  return {after(url, "://").data(), password.data() + password.size() + 1};
}

}  // namespace planlint
